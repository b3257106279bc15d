const LISTED = 60, COMMONEST = 8, IN_NETWORK = 14;
const NO_CHARACTERS = "No characters. Does the pipeline have a character_linker?";

const personLink = (reader, who) => who.isNew ? who.name : link(who.name, () => reader.go({ person: who.id, view: "cast", decision: null, deed: "" }));
const tieCounts = ({ speaks, acts }) => `speaks ${counted(speaks, "time")}, acts ${counted(acts, "time")}`;

function merging(reader, who) {
  const others = reader.cast.all.filter((other) => other !== who && (other.row || reader.cast.all.length <= LISTED));
  const choice = make("select", { ariaLabel: "The same as" }, ...others.map((other) => make("option", { value: other.id }, other.name)));
  const onclick = () => {
    // A name outlives a description, whichever of the two was chosen first.
    const standing = (one) => Boolean(one.aliases.length) + Boolean(one.row);
    const [part, whole] = [who, reader.cast.get(Number(choice.value))].sort((a, b) => standing(a) - standing(b));
    reader.edits.add({ part: part.id, whole: whole.id });
    reader.go({ person: whole.id, decision: null });
  };
  return !others.length ? [] : [
    make("h3", {}, "The same as someone else?"),
    make("p", { className: "row" }, choice, make("button", { className: "action", onclick }, "Merge")),
  ];
}

function personView(reader, who) {
  const part = (title, items) => (items.length ? [make("h3", {}, title), make("p", { className: "row" }, ...items)] : []);
  const deeds = (role) => totals(who.chain.filter(([, part]) => part === role).map(([index]) => [reader.data.events[index].lemma, 1]))
    .slice(0, COMMONEST)
    .map(([word, count]) => link(`${word} (${count})`, () => reader.find({ ...NO_SEARCH, deed: `${who.id} ${role} ${word}`, view: "found" })));
  const talk = (end, other) => totals(reader.cast.ties.filter((tie) => tie[end] === who && tie.speaks).map((tie) => [tie[other], tie.speaks]))
    .slice(0, COMMONEST)
    .map(([partner, count]) => make("span", {}, personLink(reader, partner), ` (${count})`));
  const counts = [counted(who.mentions, "mention"), counted(who.chain.length, "event"), counted(who.quotes, "quote")];
  return [
    link("All characters", () => reader.go({ person: null, decision: null })),
    make("h2", {}, who.name),
    note([who.kind, who.gender && `called “${who.gender}”`, ...counts].filter(Boolean).join(" · ")),
    ...part("Names", who.aliases.length ? [who.aliases.join(", ")] : []),
    ...part("What they do (agent)", deeds("agent")),
    ...part("What they undergo (patient)", deeds("patient")),
    ...part("Speaks to", talk("source", "target")),
    ...part("Spoken to by", talk("target", "source")),
    ...merging(reader, who),
  ];
}

function castView(reader) {
  const { person, decision } = reader.state, { all } = reader.cast;
  const who = decision === null ? reader.cast.get(person) : reader.edits.who(decision);
  const box = decision === null ? [] : [correctionBox(reader, decision)];
  if (who || box.length) return [...box, ...(who?.chain ? personView(reader, who) : [])];
  if (!all.length) return [note(NO_CHARACTERS)];
  const rows = (people) => list(people.map((person) => [personLink(reader, person), ` ${counted(person.mentions, "mention")}`]));
  const more = link(`Show the other ${number(all.length - LISTED)}`, () => more.replaceWith(rows(all.slice(LISTED))));
  return [make("h2", {}, counted(all.length, "character")), action("Save cast.csv", () => reader.edits.saveCast()), rows(all.slice(0, LISTED)), all.length > LISTED ? more : ""];
}

function networkView(reader) {
  const weight = ({ speaks, acts }) => speaks + acts;
  const people = totals(reader.cast.ties.flatMap((tie) => [[tie.source, weight(tie)], [tie.target, weight(tie)]]))
    .slice(0, IN_NETWORK).map(([who]) => who);
  if (!people.length) return [note(reader.cast.all.length ? "No one speaks to another, or acts on another." : NO_CHARACTERS)];
  const pairs = people.flatMap((source) => people.map((target) => ({ source, target, speaks: 0, acts: 0 })));
  for (const { source, target, speaks, acts } of reader.cast.ties) {
    const pair = people.includes(source) && people.includes(target) && pairs[people.indexOf(source) * people.length + people.indexOf(target)];
    if (pair) Object.assign(pair, { speaks: pair.speaks + speaks, acts: pair.acts + acts });
  }
  const ties = pairs.filter(weight).sort((a, b) => weight(b) - weight(a));
  const at = (who, radius) => [Math.sin, (angle) => -Math.cos(angle)].map((f) => radius * f((2 * Math.PI * (people.indexOf(who) + 0.5)) / people.length));
  const lines = ties.map((tie) => {
    const [[x1, y1], [x2, y2]] = [at(tie.source, 110), at(tie.target, 110)];
    return draw("line", { x1, y1, x2, y2, "stroke-width": 0.5 + (10 * weight(tie)) / Math.max(4, weight(ties[0])) });
  });
  const nodes = people.flatMap((who) => {
    const [[cx, cy], [x, y]] = [at(who, 110), at(who, 121)];
    const dot = Object.assign(draw("circle", { cx, cy, r: 6 }, draw("title", {}, who.name)), { onclick: () => reader.go({ person: who.id, view: "cast", decision: null }) });
    const name = who.name.length > 17 ? `${who.name.slice(0, 16)}…` : who.name;
    return [dot, draw("text", { x, y: y + 4, "text-anchor": x < 0 ? "end" : "start" }, name)];
  });
  return [
    make("h2", {}, "Who speaks to, and acts on, whom"),
    draw("svg", { viewBox: "-230 -135 460 270", role: "img", "aria-label": "The strongest ties, which are listed below" }, ...lines, ...nodes),
    list(ties.slice(0, 30).map((tie) => [personLink(reader, tie.source), " → ", personLink(reader, tie.target), `: ${tieCounts(tie)}`])),
  ];
}
