const CORRECTION_COLUMNS = ["format", "doc_id", "kind", "start", "end", "scope", "character", "predicted", "alternatives", "mentioned_at", "text"];

function csv(columns, rows) {
  const cell = (value) => {
    const text = Array.isArray(value) ? value.join(" | ") : String(value ?? "");
    // An apostrophe keeps a spreadsheet from running a name as a formula.
    return `"${(/^\s*[=+\-@＝＋－＠]/.test(text) ? "'" : "") + text.replaceAll('"', '""')}"`;
  };
  return `\ufeff${[columns, ...rows.map((row) => columns.map((column) => cell(row[column])))].map((row) => row.join(",")).join("\r\n")}\r\n`;
}

function download(name, text) {
  make("a", { href: URL.createObjectURL(new Blob([text], { type: "text/csv" })), download: name }).click();
}

// What the reader has changed in one story. An edit is a merge, { part, whole }, or an answer, { decision, who, everywhere },
// in which `who` is a character's id, a new name, or null for no one. The browser keeps them.
class Edits {
  constructor(reader) {
    Object.assign(this, { reader, data: reader.data, key: `spacy_narrative edits 1 ${reader.data.reading}`, list: [], saved: "[]" });
    this.load();
  }

  // A notebook's frame, or a browser's settings, may forbid storage. The warning on leaving still guards the edits.
  load() {
    try {
      Object.assign(this, JSON.parse(localStorage.getItem(this.key)));
    } catch {}
    this.apply();
  }

  store() {
    try {
      localStorage.setItem(this.key, JSON.stringify({ list: this.list, saved: this.saved }));
    } catch {}
    this.apply();
    this.reader.edited();
  }

  apply() {
    this.cast = new Cast(this.data, this.list.filter((edit) => "part" in edit));
    this.answers = new Map();
    const answers = this.list.filter((edit) => "decision" in edit);
    for (const { decision, who } of answers.filter((edit) => edit.everywhere)) for (const other of this.alike(decision)) this.answers.set(other, who);
    for (const { decision, who } of answers.filter((edit) => !edit.everywhere)) this.answers.set(decision, who);
  }

  alike(decision) {
    const { decisions } = this.data, { who, form } = decisions[decision];
    return [...decisions.keys()].filter((other) => decisions[other].form === form && decisions[other].who === who);
  }

  add(edit) {
    this.list.push(edit);
    this.store();
  }

  undo() {
    if (this.list.pop()) this.store();
  }

  get isSaved() {
    return !this.list.length || this.saved === JSON.stringify(this.list);
  }

  // A character, someone new with only a name, or undefined.
  who(decision) {
    const who = this.answers.has(decision) ? this.answers.get(decision) : this.data.decisions[decision]?.who;
    return typeof who === "string" ? { name: who, isNew: true } : this.cast.get(who);
  }

  row(decision, who, everywhere) {
    const { decisions, characters, docId, correctionsFormat } = this.data, { kind, start, end, text } = decisions[decision];
    const meant = typeof who === "number" ? this.cast.get(who) : null, predicted = characters.find((one) => one.id === decisions[decision].who);
    // Where each was mentioned tells "the king" from "the king (2)" in any later reading.
    const place = ({ id }) => decisions.find((one) => one.kind === "mention" && one.who === id)?.head;
    return {
      format: correctionsFormat, doc_id: docId, kind, start, end, text, scope: everywhere ? "everywhere" : "here",
      character: meant?.name ?? who ?? "none", predicted: predicted?.name, alternatives: meant?.name,
      mentioned_at: [predicted, meant].filter(Boolean).map((one) => (place(one) === undefined ? "nowhere" : `at ${place(one)}`)),
    };
  }

  // A merge is an answer for each name and noun of the one who goes, or for the pronouns of one who has none.
  corrections() {
    const { decisions } = this.data, rows = new Map();
    const put = (decision, who, everywhere) => rows.set(`${decision} ${everywhere}`, this.row(decision, who, everywhere));
    for (const { part, whole, decision, who, everywhere = false } of this.list) {
      if (part === undefined) put(decision, who, everywhere);
      const own = part === undefined ? [] : [...decisions.keys()].filter((index) => decisions[index].who === part);
      const mentions = own.filter((index) => decisions[index].kind === "mention"), nouns = mentions.filter((index) => !decisions[index].pronoun);
      for (const index of new Map((nouns.length ? nouns : mentions).reverse().map((index) => [decisions[index].form, index])).values()) put(index, whole, true);
      for (const index of mentions.length ? [] : own) put(index, whole, false);
    }
    return csv(CORRECTION_COLUMNS, [...rows.values()]);
  }

  get fitsCast() {
    const hasRow = (id) => this.data.characters.find((who) => who.id === id)?.row;
    return this.list.every((edit) => hasRow(edit.part) && hasRow(edit.whole));
  }

  saveCorrections() {
    download("corrections.csv", this.corrections());
    this.saved = JSON.stringify(this.list);
    this.store();
  }

  saveCast() {
    download("cast.csv", csv(this.data.castColumns, this.cast.rows()));
    if (this.fitsCast) this.saved = JSON.stringify(this.list);
    this.store();
  }

  bar() {
    if (!this.list.length) return [];
    return [
      make("b", {}, `${counted(this.list.length, "edit")}, ${this.isSaved ? "saved" : "not saved"}.`),
      action("Undo", () => this.undo()),
      action("Save corrections.csv", () => this.saveCorrections()),
      this.fitsCast ? action("Save cast.csv", () => this.saveCast()) : "",
      this.fitsCast ? "Give either to any command, with --corrections or --cast." : "Give it to any command with --corrections. A cast cannot hold all of these edits.",
    ];
  }
}
