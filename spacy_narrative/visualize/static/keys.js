function inParagraph(reader, direction) {
  let block = reader.marks[reader.state.event].closest("p, h2")[direction];
  while (block && !block.querySelector("[data-event]")) block = block[direction];
  return block ? Number(block.querySelector("[data-event]").dataset.event) : reader.state.event;
}

function follow(reader, direction, options) {
  const actor = reader.data.events[reader.state.event]?.roles.map(([, , mention]) => reader.edits.who(mention)).find((who) => who?.chain);
  if (!reader.isSearching && actor) reader.show({ ...reader.state, character: actor.id });
  reader.step(direction, options);
}

function nextCharacter(reader, direction, options) {
  const order = [undefined, ...reader.cast.all.filter((who) => who.chain.length)];
  reader.find({ character: order.at((order.indexOf(reader.cast.get(reader.state.character)) + direction) % order.length)?.id ?? null }, options);
}

function onKey(reader, press) {
  const { key, target } = press, { event, question, view } = reader.state, move = { focus: true, replace: true };
  if (press.altKey || press.metaKey || press.ctrlKey || target.closest("input:not([type=checkbox]), select, dialog")) return;
  const to = (index) => () => reader.go({ event: index, view: "event" }, move);
  const chapter = (step) => () => reader.openChapter(Number(reader.$(".chapters").value) + step, move);
  const answers = [...reader.article.querySelectorAll(".correction [data-key]")].map((button) => [button.dataset.key, () => button.click()]);
  const keys = {
    "[": chapter(-1), "]": chapter(1), p: () => follow(reader, -1, move), n: () => follow(reader, 1, move),
    C: () => nextCharacter(reader, -1, move), c: () => nextCharacter(reader, 1, move),
    "/": () => reader.$(".word").focus(), "?": () => reader.$("dialog").showModal(),
    r: () => reader.ask(question), u: () => reader.edits.undo(), ...Object.fromEntries(answers),
    ...(view === "review" && { j: () => reader.ask(question + 1), k: () => reader.ask(question - 1) }),
    // Elsewhere these keys scroll, or press a button.
    ...(reader.marks.length && !target.closest(".details, .lanes, .overview") && {
      ArrowLeft: to(event - 1), ArrowRight: to(event + 1), Home: to(0), End: to(Infinity),
      ArrowUp: () => to(inParagraph(reader, "previousElementSibling"))(), ArrowDown: () => to(inParagraph(reader, "nextElementSibling"))(),
    }),
    ...(target.dataset.event && { Enter: to(event), " ": to(event) }),
  };
  if (!Object.hasOwn(keys, key)) return;
  press.preventDefault();
  keys[key]();
}
