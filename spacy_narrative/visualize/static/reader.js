const VIEWS = { event: eventView, found: foundView, cast: castView, network: networkView, scenes: scenesView, review: reviewView };
const START = { event: 0, ...NO_SEARCH, view: "event", person: null, decision: null, question: 0 };
const CHOOSABLE = 300;

// One story on the page. All that it shows follows from the edits and from `state`, which the address holds.
class Reader {
  constructor(article, story) {
    Object.assign(this, { article, story, state: {}, wordMarks: [], asked: [], byRank: [], $: (selector) => article.querySelector(selector) });
    this.data = JSON.parse(this.$(":scope > script").textContent);
    for (const [index, { rank }] of this.data.events.entries()) if (rank !== undefined) this.byRank[rank] = index;
    this.text = this.$(".text");
    this.marks = this.text.querySelectorAll("[data-event]");
    this.decided = Map.groupBy(this.text.querySelectorAll("[data-decision]"), (element) => Number(element.dataset.decision));
    this.place = new Place(this.text, () => this.moved());
    this.edits = new Edits(this);
    this.lanes = new Lanes(this, this.$(".lanes"));
    this.$(".role").append(...Object.entries(ROLES).map(([value, label]) => make("option", { value }, label)));
    this.$(".chapters").append(make("option", { value: -1 }, "The opening"), ...this.data.chapters.map((label, value) => make("option", { value }, label)));
    this.$(".chapters").hidden = !this.data.chapters.length;
    this.listen();
    this.edited(START);
  }

  get cast() {
    return this.edits.cast;
  }

  get isSearching() {
    return Boolean(this.cast.get(this.state.character) || this.state.role || this.state.deed || query(this.state.word));
  }

  chapterOf(index) {
    return this.data.sentences[this.data.events[index]?.sentence]?.[1] ?? -1;
  }

  // Listeners, since an `on...` handler that returns false would cancel the key or the click.
  listen() {
    const { $, article, text } = this;
    text.addEventListener("click", ({ target }) => {
      const { event, decision } = target.closest("[data-event], [data-decision]")?.dataset ?? {};
      if (event) this.go({ event: Number(event), view: "event" }, { focus: true, scroll: false });
      else if (decision && getSelection().isCollapsed) this.go({ decision: Number(decision), view: "cast", deed: "" });
    });
    $(".contradictions")?.addEventListener("click", ({ target }) => {
      const { block } = target.closest("[data-block]")?.dataset ?? {};
      if (block) this.go({}, { top: text.children[block] });
    });
    $(".back").addEventListener("click", () => this.step(-1));
    $(".forward").addEventListener("click", () => this.step(1));
    $(".clear").addEventListener("click", () => this.go({ ...NO_SEARCH, view: "event" }, { focus: true }));
    $(".chapters").addEventListener("change", ({ target }) => this.openChapter(Number(target.value)));
    $(".who").addEventListener("change", ({ target }) => this.find({ character: target.value ? Number(target.value) : null }));
    $(".role").addEventListener("change", ({ target }) => this.find({ role: target.value }));
    $(".word").addEventListener("input", ({ target }) => this.find({ word: target.value, view: target.value ? "found" : "event" }, { replace: Boolean(this.state.word) }));
    $(".word").addEventListener("keydown", ({ key, shiftKey, isComposing }) => {
      if (key === "Enter" && !isComposing) this.step(shiftKey ? -1 : 1);
    });
    $(".tabs").addEventListener("click", ({ target: { dataset: { view } } }) => {
      if (view) this.go({ view, decision: null, ...(view === "cast" && { person: null }) }, { scroll: view === "review" });
    });
    $(".ask").addEventListener("click", () => $("dialog").showModal());
    $("dialog button").addEventListener("click", () => $("dialog").close());
    for (const box of article.querySelectorAll("[data-shows]")) {
      const apply = () => article.classList.toggle(box.dataset.shows, box.checked);
      box.addEventListener("change", apply);
      apply();
    }
    addEventListener("resize", () => this.lanes.update());
  }

  openChapter(chapter, options) {
    if (chapter < -1 || chapter >= this.data.chapters.length) return;
    const event = this.data.events.findIndex((_, index) => this.chapterOf(index) >= chapter);
    this.go({ event: event < 0 ? Infinity : event }, { ...options, top: this.text.querySelector(`[data-chapter="${chapter}"]`) ?? this.text.firstChild });
    this.$(".chapters").value = chapter;
    this.isAtChapter = true;
  }

  // Change the search, and go to what it finds: the chosen event, or else the next.
  find(changes, { replace = false, ...options } = {}) {
    this.go({ deed: "", ...changes }, { replace });
    const { events } = this.found;
    this.go({ event: events.find((index) => index >= this.state.event) ?? events[0] ?? this.state.event }, { ...options, replace: true });
  }

  step(direction, options) {
    const { events } = this.found, { event } = this.state;
    const next = direction > 0 ? events.find((index) => index > event) ?? events[0] : events.findLast((index) => index < event) ?? events.at(-1);
    if (next !== undefined) this.go({ event: next }, options);
  }

  ask(question) {
    this.go({ view: "review", question }, { replace: this.state.view === "review", scroll: true });
    this.$(".details").focus({ preventScroll: true });
  }

  get isAddressed() {
    return (new URLSearchParams(location.hash.slice(1)).get("story") ?? "1") === String(this.story);
  }

  address(replace) {
    const set = Object.entries(this.state).filter(([name, value]) => value !== START[name]), { at } = this.place;
    setAddress([["story", this.story], ...set.map(([name, value]) => [name, name === "event" ? value + 1 : value]), ...(at ? [["at", at]] : [])], replace);
  }

  // A last chapter may be too short to reach the top, so the box keeps one that was just chosen.
  moved() {
    if (!this.isAtChapter) this.$(".chapters").value = this.place.chapter;
    this.isAtChapter = false;
    if (this.isAddressed) this.address(true);
  }

  // `top` is a paragraph to scroll to, in place of the chosen event.
  go(changes, { focus = false, replace = false, scroll = "event" in changes, top = null } = {}) {
    if (!replace && location.hash && this.isAddressed) this.address(true);
    this.show({ ...this.state, ...changes });
    const mark = this.marks[this.state.event];
    if (top) this.place.show(top, 0.05);
    else if (scroll) this.place.show("event" in changes ? mark : this.asked[0] ?? mark);
    if (mark && focus) mark.focus({ preventScroll: true });
    else if (document.activeElement === document.body) this.$(".details").focus({ preventScroll: true });
    this.address(replace);
  }

  restore(fields) {
    const state = { ...START };
    for (const name of ["character", "person", "decision", "question"]) if (/^\d+$/.test(fields.get(name))) state[name] = Number(fields.get(name));
    for (const name of ["word", "deed"]) state[name] = fields.get(name) ?? "";
    if (!this.data.decisions[state.decision]) state.decision = null;
    if (Object.hasOwn(ROLES, fields.get("role"))) state.role = fields.get("role");
    if (Object.hasOwn(VIEWS, fields.get("view"))) state.view = fields.get("view");
    this.show({ ...state, event: parseInt(fields.get("event")) - 1 || 0 });
    if (fields.has("at") || !fields.has("event")) this.place.restore(Number(fields.get("at")) || 0);
    else this.place.show(this.marks[this.state.event]);
  }

  mark(index, isOn) {
    const mark = this.marks[index];
    if (!mark) return;
    mark.ariaCurrent = isOn ? "true" : null;
    for (const word of mark.closest("p, h2").querySelectorAll(`[data-of~="${index}"]`)) word.classList.toggle("involved", isOn);
  }

  markRun(run = []) {
    for (const mark of this.wordMarks) mark.replaceWith(...mark.childNodes);
    const [first, last] = run.map((sentence) => this.data.sentences[sentence][2]);
    this.wordMarks = Array.from({ length: last - first + 1 }, (_, step) => markWords(this.text.children[first + step], this.found.patterns)).flat();
  }

  relabel() {
    const put = (element, trait, value) => element.getAttribute(trait) !== value && element.setAttribute(trait, value);
    for (const [decision, elements] of this.decided) {
      const who = this.edits.who(decision), { kind, to, confidence } = this.data.decisions[decision], isAnswered = this.edits.answers.has(decision);
      const name = who?.name ?? (kind === "mention" ? "no one" : isAnswered ? "not speech" : "unknown speaker");
      for (const element of elements) {
        put(element, "title", [name, (to ?? []).map((id) => this.cast.get(id).name).join(", ")].filter(Boolean).join(" to "));
        if (to) put(element, "data-name", name);
        if (!isAnswered && !element.hasAttribute("data-corrected")) continue;
        element.toggleAttribute("data-corrected", isAnswered);
        element.toggleAttribute("data-struck", isAnswered && !who);
        element.toggleAttribute("data-doubtful", !isAnswered && confidence < this.data.doubtful);
      }
    }
  }

  edited(state = this.state) {
    const choosable = this.cast.all.filter((who, place) => who.chain.length && (who.row || place < CHOOSABLE));
    this.$(".who").replaceChildren(this.$(".who").firstChild, ...choosable.map((who) => make("option", { value: who.id }, who.name)));
    this.$(".edits").replaceChildren(...this.edits.bar());
    this.lanes.build();
    if (state !== START || this.edits.list.length) this.relabel();
    this.show(state, true);
    if (state !== START && document.activeElement === document.body) this.$(".details").focus({ preventScroll: true });
  }

  show(state, isEdited = false) {
    const { $ } = this, before = this.state, differs = (...names) => isEdited || names.some((name) => this.state[name] !== before[name]);
    const within = (value, count) => Math.max(0, Math.min(value, count - 1)), { questions } = this.data;
    this.state = { ...state, event: within(state.event, this.marks.length), question: within(state.question, questions.length) };
    const { event, character, role, word, view, decision, question } = this.state, isNewSearch = differs(...Object.keys(NO_SEARCH));
    if (isNewSearch) this.found = search(this);
    this.mark(before.event, false);
    this.mark(event, true);
    if (isNewSearch || differs("event")) this.markRun(this.found.passages.get(event));
    for (const element of this.asked) element.classList.remove("asked");
    this.asked = this.decided.get({ review: questions[question]?.[0], cast: decision }[view]) ?? [];
    for (const element of this.asked) element.classList.add("asked");
    const who = this.cast.get(character), place = this.found.events.indexOf(event);
    if (who && !$(`.who [value="${who.id}"]`)) $(".who").append(make("option", { value: who.id }, who.name));
    [$(".who").value, $(".role").value, $(".clear").hidden] = [who?.id ?? "", role, !this.isSearching];
    if (event !== before.event) $(".chapters").value = this.chapterOf(event);
    if ($(".word").value !== word) $(".word").value = word;
    $(".count").textContent = `${place < 0 ? "–" : number(place + 1)} of ${number(this.found.events.length)}`;
    for (const tab of $(".tabs").children) tab.ariaPressed = String(tab.dataset.view === view);
    if (differs("view", "person", "decision", "question") || (view === "event" && differs("event")) || (view === "found" && isNewSearch)) {
      $(".details").replaceChildren(...VIEWS[view](this));
      $(".details").scrollTop = 0;
    }
    this.lanes.update();
  }
}
