// The characters, as the reader has merged them.
class Cast {
  // `merges` is as the address holds it: "7-3.9-3" makes 7 and 9 part of 3.
  constructor(data, merges) {
    this.columns = data.castColumns;
    this.byId = new Map(data.characters.map((who) => [who.id, { ...who }]));
    for (const pair of merges.split(".").filter(Boolean)) this.merge(...pair.split("-").map((id) => this.get(Number(id))));
    this.all = [...this.byId].filter(([id, who]) => id === who.id).map(([, who]) => who);
    this.ties = data.ties
      .map(([source, target, speaks, acts]) => ({ source: this.get(source), target: this.get(target), speaks, acts }))
      .filter(({ source, target }) => source !== target);
  }

  get(id) {
    return this.byId.get(id);
  }

  merge(part, whole) {
    if (!part || !whole || part === whole) return;
    const union = (a = [], b = []) => [...new Set([...a, ...b])];
    whole.chain = [...new Map([...part.chain, ...whole.chain])].sort((a, b) => a[0] - b[0]);
    whole.aliases = union(whole.aliases, part.aliases);
    whole.mentions += part.mentions;
    whole.quotes += part.quotes;
    if (part.row || whole.row) whole.row = { ...part.row, ...whole.row, aliases: union(whole.row?.aliases, part.row?.aliases) };
    for (const [id, who] of this.byId) if (who === part) this.byId.set(id, whole);
  }

  csv() {
    const cell = (value) => {
      const text = Array.isArray(value) ? value.join(" | ") : String(value ?? "");
      // An apostrophe keeps a spreadsheet from running a name as a formula.
      return `"${(/^\s*[=+\-@＝＋－＠]/.test(text) ? "'" : "") + text.replaceAll('"', '""')}"`;
    };
    const rows = this.all.filter((who) => who.row).map(({ row, id, name, mentions, quotes, chain }) =>
      this.columns.map((column) => cell({ ...row, id, name, mentions, quotes, events: chain.length }[column])));
    return `\ufeff${[this.columns, ...rows].map((row) => row.join(",")).join("\r\n")}\r\n`;
  }

  save() {
    make("a", { href: URL.createObjectURL(new Blob([this.csv()], { type: "text/csv" })), download: "cast.csv" }).click();
  }
}
