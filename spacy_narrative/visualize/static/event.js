const ROLES = { agent: "Does it (agent)", patient: "Undergoes it (patient)", oblique: "Otherwise involved (oblique)" };
const STATUS = { negated: "denied (negated)", unreal: "not told as fact (not realis)", passive: "passive", quoted: "in speech" };
const EXCERPT_MARGIN = 45;

function excerpt(sentence, at, length) {
  const [start, end] = [Math.max(0, at - EXCERPT_MARGIN), at + length + EXCERPT_MARGIN];
  const before = start ? sentence.slice(start, at).replace(/^\S*/, "…") : sentence.slice(0, at);
  const after = sentence.slice(at + length, end);
  return [before, make("mark", {}, sentence.substr(at, length)), end < sentence.length ? after.replace(/\S*$/, "…") : after];
}

// An event among others: its sentence, and where that stands.
function eventEntry(reader, index, ...remarks) {
  const { sentence, at } = reader.data.events[index];
  const [text, chapter] = reader.data.sentences[sentence];
  const place = [reader.data.chapters[chapter], `event ${number(index + 1)}`, ...remarks].filter(Boolean).join(" · ");
  return make("button", { className: "entry", onclick: () => reader.go({ event: index, view: "event" }, { focus: true }) },
    ...excerpt(text, at, reader.marks[index].textContent.length), make("small", {}, place));
}

function eventView(reader) {
  const { events } = reader.data;
  if (!events.length) return [note("No events. Does the pipeline have an event_extractor?")];
  const event = events[reader.state.event];
  const roles = event.roles.map(([role, words, id]) => {
    const who = reader.cast.get(id);
    const label = make("b", {}, Object.hasOwn(ROLES, role) ? `${ROLES[role]}: ` : `${role} (oblique): `);
    return !who ? [label, words] : [label, who.name === words ? "" : `${words} → `, personLink(reader, who)];
  });
  const speaker = reader.cast.get(event.speaker);
  const related = (className, title, pairs, remark, hint) => make("div", { className }, make("h3", {}, title),
    pairs.length ? list(pairs.map(([index, weight]) => eventEntry(reader, index, remark(weight)))) : note(hint));
  return [
    make("h2", {}, event.label),
    note([`Event ${number(reader.state.event + 1)} of ${number(events.length)}`, ...event.status.map((name) => STATUS[name])].join(" · ")),
    list(speaker ? [...roles, [make("b", {}, "Said by: "), personLink(reader, speaker)]] : roles),
    related("similar", "Most like it", event.similar, (cosine) => `likeness ${cosine.toFixed(2)}`,
      "Needs the verb_embedder or the recontextualizer, and events in other sentences."),
    related("attended", "Read in the light of (attended to)", event.attention, (weight) => `weight ${weight.toFixed(2)}`,
      "Needs the recontextualizer, and other events."),
  ];
}
