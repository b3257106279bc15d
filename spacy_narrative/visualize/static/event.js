const ROLES = { agent: "Does it (agent)", patient: "Undergoes it (patient)", oblique: "Otherwise involved (oblique)" };
const STATUS = { negated: "denied (negated)", unreal: "not told as fact (not realis)", passive: "passive", quoted: "in speech" };
const FACTS = { claim: "Status", source: "On the word of", time: "When", date: "Date", place: "Where" };

// An event among others: its sentence, and where that stands.
function eventEntry(reader, index, ...remarks) {
  const { sentence, at } = reader.data.events[index];
  const [text, chapter] = reader.data.sentences[sentence];
  const place = [reader.data.chapters[chapter], `event ${number(index + 1)}`, ...remarks].filter(Boolean).join(" · ");
  return make("button", { className: "entry", onclick: () => reader.go({ event: index, view: "event" }, { focus: true }) },
    ...excerpt(text, [[at, at + reader.marks[index].textContent.length]]), make("small", {}, place));
}

function eventView(reader) {
  const { events } = reader.data;
  if (!events.length) return [note("No events. Does the pipeline have an event_extractor?")];
  const event = events[reader.state.event];
  const roles = event.roles.map(([role, words, mention]) => {
    const who = reader.edits.who(mention);
    const label = make("b", {}, Object.hasOwn(ROLES, role) ? `${ROLES[role]}: ` : `${role} (oblique): `);
    return !who ? [label, words] : [label, who.name === words ? "" : `${words} → `, personLink(reader, who), " ", correctLink(reader, mention)];
  });
  const speaker = reader.edits.who(event.quote);
  if (event.quote !== null) roles.push([make("b", {}, "Said by: "), speaker ? personLink(reader, speaker) : "no one", " ", correctLink(reader, event.quote)]);
  const facts = Object.entries(FACTS).filter(([name]) => event[name]).map(([name, label]) => [make("b", {}, `${label}: `), event[name]]);
  const neighbours = [[-1, "just before"], [1, "just after"]].map(([step, remark]) => [reader.byRank[event.rank + step], remark]);
  const ties = [...(event.causes ?? []).map((index) => [index, "its cause or purpose"]), ...neighbours].filter(([index]) => index !== undefined);
  const related = (className, title, pairs, remark, hint) => make("div", { className }, make("h3", {}, title),
    pairs.length ? list(pairs.map(([index, weight]) => eventEntry(reader, index, remark(weight)))) : note(hint));
  return [
    make("h2", {}, event.label),
    note([`Event ${number(reader.state.event + 1)} of ${number(events.length)}`, ...event.status.map((name) => STATUS[name])].join(" · ")),
    list([...roles, ...facts]),
    related("similar", "Most like it", event.similar, (cosine) => `likeness ${cosine.toFixed(2)}`,
      "Needs the verb_embedder or the recontextualizer, and events in other sentences."),
    related("attended", "Read in the light of (attended to)", event.attention, (weight) => `weight ${weight.toFixed(2)}`,
      "Needs the recontextualizer, and other events."),
    ties.length ? related("timing", "In the story's own time", ties, (remark) => remark) : "",
  ];
}
