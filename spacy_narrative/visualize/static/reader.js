const VIEWS = { event: eventView, found: foundView, cast: castView, network: networkView };
const START = { event: 0, character: null, role: "", word: "", view: "event", person: null, merged: "" };
const CHOOSABLE = 300;

// One story on the page. All that it shows follows from `state`, which the address holds.
class Reader {
  constructor(article, story) {
    Object.assign(this, { article, story, state: {}, $: (selector) => article.querySelector(selector) });
    this.data = JSON.parse(this.$(":scope > script").textContent);
    this.text = this.$(".text");
    this.marks = this.text.querySelectorAll("[data-event]");
    this.lanes = new Lanes(this, this.$(".timeline"));
    this.$(".role").append(...Object.entries(ROLES).map(([value, label]) => make("option", { value }, label)));
    this.$(".chapters").append(make("option", { value: -1 }, "The opening"), ...this.data.chapters.map((label, value) => make("option", { value }, label)));
    this.$(".chapters").hidden = !this.data.chapters.length;
    this.listen();
    this.show(START);
  }

  get isSearching() {
    return Boolean(this.cast.get(this.state.character) || this.state.role || query(this.state.word));
  }

  chapterOf(index) {
    return this.data.sentences[this.data.events[index]?.sentence]?.[1] ?? -1;
  }

  // Listeners, since an `on...` handler that returns false would cancel the key or the click.
  listen() {
    const { $, article, text } = this;
    text.onclick = ({ target }) => {
      if (target.dataset.event) this.go({ event: Number(target.dataset.event), view: "event" }, { focus: true, scroll: false });
      else if (target.dataset.who) this.go({ person: Number(target.dataset.who), view: "cast" });
    };
    $(".back").addEventListener("click", () => this.step(-1));
    $(".forward").addEventListener("click", () => this.step(1));
    $(".chapters").addEventListener("change", ({ target }) => this.openChapter(Number(target.value)));
    $(".who").addEventListener("change", ({ target }) => this.find({ character: target.value ? Number(target.value) : null }));
    $(".role").addEventListener("change", ({ target }) => this.find({ role: target.value }));
    $(".word").addEventListener("input", ({ target }) => this.find({ word: target.value, view: target.value ? "found" : "event" }, { replace: Boolean(this.state.word) }));
    $(".word").addEventListener("keydown", ({ key, shiftKey, isComposing }) => {
      if (key === "Enter" && !isComposing) this.step(shiftKey ? -1 : 1);
    });
    $(".tabs").addEventListener("click", ({ target }) => target.dataset.view && this.go({ view: target.dataset.view }));
    $(".ask").addEventListener("click", () => $("dialog").showModal());
    $("dialog button").addEventListener("click", () => $("dialog").close());
    for (const box of article.querySelectorAll("[data-shows]")) {
      const apply = () => article.classList.toggle(box.dataset.shows, box.checked);
      box.addEventListener("change", apply);
      apply();
    }
    addEventListener("resize", () => this.lanes.update());
  }

  press(press) {
    const { key, target } = press, { event } = this.state, move = { focus: true, replace: true };
    if (press.altKey || press.metaKey || press.ctrlKey || target.closest("input[type=search], select, dialog")) return;
    const to = (index) => () => this.go({ event: index, view: "event" }, move);
    const keys = {
      "[": () => this.openChapter(Number(this.$(".chapters").value) - 1, move), "]": () => this.openChapter(Number(this.$(".chapters").value) + 1, move),
      p: () => this.follow(-1, move), n: () => this.follow(1, move), C: () => this.nextCharacter(-1, move), c: () => this.nextCharacter(1, move),
      "/": () => this.$(".word").focus(), "?": () => this.$("dialog").showModal(),
      // Elsewhere these keys scroll, or press a button.
      ...(this.marks.length && !target.closest(".details, .verdict, .timeline") && {
        ArrowLeft: to(event - 1), ArrowRight: to(event + 1), Home: to(0), End: to(Infinity),
        ArrowUp: () => to(this.inParagraph("previousElementSibling"))(), ArrowDown: () => to(this.inParagraph("nextElementSibling"))(),
      }),
      ...(target.dataset.event && { Enter: to(event), " ": to(event) }),
    };
    if (!Object.hasOwn(keys, key)) return;
    press.preventDefault();
    keys[key]();
  }

  inParagraph(direction) {
    let block = this.marks[this.state.event].closest("p, h2")[direction];
    while (block && !block.querySelector("[data-event]")) block = block[direction];
    return block ? Number(block.querySelector("[data-event]").dataset.event) : this.state.event;
  }

  openChapter(chapter, options) {
    if (chapter < -1 || chapter >= this.data.chapters.length) return;
    const event = this.data.events.findIndex((_, index) => this.chapterOf(index) >= chapter);
    this.go({ event: event < 0 ? Infinity : event }, { ...options, scroll: false });
    this.$(".chapters").value = chapter;
    this.scrollTo(this.text.querySelector(`[data-chapter="${chapter}"]`) ?? this.text.firstChild, 0.05);
  }

  // Change the search, and go to what it finds: the chosen event, or else the next.
  find(changes, options) {
    this.show({ ...this.state, ...changes });
    const { events } = this.found;
    this.go({ event: events.find((index) => index >= this.state.event) ?? events[0] ?? this.state.event }, { scroll: true, ...options });
  }

  step(direction, options) {
    const { events } = this.found, { event } = this.state;
    const next = direction > 0 ? events.find((index) => index > event) ?? events[0] : events.findLast((index) => index < event) ?? events.at(-1);
    if (next !== undefined) this.go({ event: next }, { scroll: true, ...options });
  }

  follow(direction, options) {
    const actor = this.data.events[this.state.event]?.roles.find(([, , id]) => id !== null);
    if (!this.isSearching && actor) this.show({ ...this.state, character: this.cast.get(actor[2]).id });
    this.step(direction, options);
  }

  nextCharacter(direction, options) {
    const order = [undefined, ...this.cast.all.filter((who) => who.chain.length)];
    this.find({ character: order.at((order.indexOf(this.cast.get(this.state.character)) + direction) % order.length)?.id ?? null }, options);
  }

  showSentence(index) {
    const { events, sentences } = this.data, earlier = events.findLastIndex((event) => event.sentence < index);
    let block = this.marks[earlier]?.closest("p, h2") ?? this.text.firstChild;
    while (block && !block.textContent.includes(sentences[index][0].slice(0, 20))) block = block.nextElementSibling;
    this.scrollTo(block ?? this.marks[earlier] ?? this.text.firstChild);
  }

  // Paragraphs out of view have only a guessed height, so the aim is corrected as they are laid out.
  scrollTo(element, height = 0.5) {
    cancelAnimationFrame(this.scrolling);
    const aim = (tries) => {
      const [box, frame] = [element.getBoundingClientRect(), this.text.getBoundingClientRect()];
      this.text.scrollTop += box.top + Math.min(box.height, 24) / 2 - frame.top - height * frame.height;
      if (tries) this.scrolling = requestAnimationFrame(() => aim(tries - 1));
    };
    aim(6);
  }

  go(changes, { focus = false, replace = false, scroll = "event" in changes } = {}) {
    this.show({ ...this.state, ...changes });
    const mark = this.marks[this.state.event];
    if (mark && scroll) this.scrollTo(mark);
    if (mark && focus) mark.focus({ preventScroll: true });
    else if (document.activeElement === document.body) this.$(".details").focus({ preventScroll: true });
    const set = Object.entries(this.state).filter(([name, value]) => value !== START[name]);
    const fields = new URLSearchParams([["story", this.story], ...set.map(([name, value]) => [name, name === "event" ? value + 1 : value])]);
    // A notebook's frame has no address of its own.
    if (location.href !== "about:srcdoc" && location.hash !== `#${fields}`) history[replace ? "replaceState" : "pushState"](null, "", `#${fields}`);
  }

  restore(fields) {
    const state = { ...START };
    for (const name of ["character", "person"]) if (/^\d+$/.test(fields.get(name))) state[name] = Number(fields.get(name));
    for (const name of ["word", "merged"]) state[name] = fields.get(name) ?? "";
    if (Object.hasOwn(ROLES, fields.get("role"))) state.role = fields.get("role");
    if (Object.hasOwn(VIEWS, fields.get("view"))) state.view = fields.get("view");
    this.show({ ...state, event: parseInt(fields.get("event")) - 1 || 0 });
    if (this.marks.length) this.scrollTo(this.marks[this.state.event]);
  }

  mark(index, isOn) {
    const mark = this.marks[index];
    if (!mark) return;
    mark.ariaCurrent = isOn ? "true" : null;
    for (const word of mark.closest("p, h2").querySelectorAll(`[data-of~="${index}"]`)) word.classList.toggle("involved", isOn);
  }

  recast(isFirst) {
    this.cast = new Cast(this.data, this.state.merged);
    const choosable = this.cast.all.filter((who, place) => who.chain.length && (who.row || place < CHOOSABLE));
    this.$(".who").replaceChildren(this.$(".who").firstChild, ...choosable.map((who) => make("option", { value: who.id }, who.name)));
    this.lanes.build();
    for (const element of isFirst ? [] : this.text.querySelectorAll("[data-who], [data-speaker]")) {
      const who = this.cast.get(Number(element.dataset.who ?? element.dataset.speaker)), trait = element.dataset.who ? "title" : "data-name";
      if (who && element.getAttribute(trait) !== who.name) element.setAttribute(trait, who.name);
    }
  }

  show(state) {
    const { $ } = this, before = this.state, differs = (...names) => names.some((name) => this.state[name] !== before[name]);
    this.state = { ...state, event: Math.max(0, Math.min(state.event, this.marks.length - 1)) };
    const { event, character, role, word, view } = this.state;
    if (differs("merged")) this.recast(before.merged === undefined);
    const isNewSearch = differs("merged", "character", "role", "word");
    if (isNewSearch) this.found = search(this);
    this.mark(before.event, false);
    this.mark(event, true);
    const who = this.cast.get(character), place = this.found.events.indexOf(event);
    if (who && !$(`.who [value="${who.id}"]`)) $(".who").append(make("option", { value: who.id }, who.name));
    [$(".who").value, $(".role").value, $(".chapters").value] = [who?.id ?? "", role, this.chapterOf(event)];
    if ($(".word").value !== word) $(".word").value = word;
    $(".count").textContent = `${place < 0 ? "–" : number(place + 1)} of ${number(this.found.events.length)}`;
    for (const tab of $(".tabs").children) tab.ariaPressed = String(tab.dataset.view === view);
    if (differs("view", "merged", "person") || (view === "event" && differs("event")) || (view === "found" && isNewSearch)) {
      $(".details").replaceChildren(...VIEWS[view](this));
      $(".details").scrollTop = 0;
    }
    this.lanes.update();
  }
}

const readers = [...document.querySelectorAll("article")].map((article, place) => new Reader(article, place + 1));

function followAddress() {
  const fields = new URLSearchParams(location.hash.slice(1)), reader = readers[(fields.get("story") ?? 1) - 1];
  reader?.restore(fields);
  if (readers.length > 1) reader?.article.scrollIntoView();
}

for (const anchor of document.querySelectorAll(".place a")) {
  anchor.onclick = (click) => {
    click.preventDefault();
    const reader = readers[anchor.hash.match(/\d+/)[0] - 1];
    reader.article.scrollIntoView();
    reader.go({}, { focus: true });
  };
}
addEventListener("keydown", (press) => {
  const inView = (reader) => reader.article.getBoundingClientRect().bottom > innerHeight / 2;
  (readers.find((reader) => reader.article.contains(press.target)) ?? readers.find(inView))?.press(press);
});
addEventListener("popstate", followAddress);
if (location.hash) followAddress();
