const NO_SEARCH = { character: null, role: "", word: "", deed: "" };
const SCENE_SENTENCES = 5;

// The shortest runs of sentences, of at most `longest`, that have all the patterns: [first, last].
function runsWith(sentences, patterns, longest) {
  const seen = patterns.map(() => -Infinity), runs = [];
  for (const [index, [text]] of sentences.entries()) {
    for (const [place, pattern] of patterns.entries()) if (text.search(pattern) >= 0) seen[place] = index;
    const first = Math.min(...seen);
    if (index - first < longest && first > (runs.at(-1)?.[1] ?? -1)) runs.push([first, index]);
  }
  return runs;
}

// The words as a phrase, or else in one sentence, or else near each other, or else as the start of longer ones.
function passagesWith(sentences, text, hasVerb) {
  const { phrase, words, opening } = waysToMatch(text), several = words.length > 1 ? [[words, 1], [words, SCENE_SENTENCES]] : [];
  for (const [patterns, longest] of [[phrase, 1], ...several, ...(hasVerb ? [] : [[opening, 1]])]) {
    const runs = runsWith(sentences, patterns, longest);
    if (runs.length) return { patterns, runs };
  }
  return { patterns: [], runs: [] };
}

function fittingEvents({ data: { events }, state, cast }) {
  const [id, part, ...verb] = state.deed.split(" "), role = state.deed ? part : state.role, who = cast.get(state.deed ? Number(id) : state.character);
  const fills = ([part]) => part === role || (role === "oblique" && part !== "agent" && part !== "patient");
  if (!who) return [...events.keys()].filter((index) => !role || events[index].roles.some(fills));
  return who.chain.filter(([index, part]) => (!role || part === role) && (!state.deed || events[index].lemma === verb.join(" "))).map(([index]) => index);
}

// The events that the search finds, the passage of each that its words led to, and the passages that have no event.
function search(reader) {
  const { events, sentences } = reader.data, { character, role } = reader.state, word = query(reader.state.word), fitting = fittingEvents(reader);
  if (!word) return { events: fitting, passages: new Map(), others: [], patterns: [] };
  const byVerb = fitting.filter((index) => events[index].lemma === word.toLowerCase()), passages = new Map(), others = [];
  const { patterns, runs } = passagesWith(sentences, word, byVerb.length);
  const bySentence = Map.groupBy(fitting, (index) => events[index].sentence), taken = new Set(byVerb.map((index) => events[index].sentence));
  for (const run of runs.filter(([first]) => !taken.has(first))) {
    const [[at]] = rangesIn(sentences[run[0]][0], patterns), distance = (index) => 1e6 * (events[index].sentence - run[0]) + Math.abs(events[index].at - at);
    const inside = Array.from({ length: run[1] - run[0] + 1 }, (_, step) => bySentence.get(run[0] + step) ?? []).flat();
    if (inside.length) passages.set(inside.sort((a, b) => distance(a) - distance(b))[0], run);
    else if (character === null && !role) others.push(run);
  }
  return { events: [...new Set([...byVerb, ...passages.keys()])].sort((a, b) => a - b), passages, others, patterns };
}

function passageEntry(reader, [first, last], onclick) {
  const { sentences, chapters } = reader.data, text = sentences.slice(first, last + 1).map(([one]) => one).join(" ");
  return make("button", { className: "entry", onclick }, ...excerpt(text, rangesIn(text, reader.found.patterns)), make("small", {}, chapters[sentences[first][1]] ?? ""));
}

function foundView(reader) {
  if (!reader.isSearching) return [note("Search for words, or choose a character or a role, above the text.")];
  const { events, passages, others } = reader.found, [id, role, ...verb] = reader.state.deed.split(" ");
  const entry = (event) => (passages.has(event) ? passageEntry(reader, passages.get(event), () => reader.go({ event }, { focus: true })) : eventEntry(reader, event));
  const show = (run) => () => {
    reader.markRun(run);
    reader.go({}, { top: reader.text.children[reader.data.sentences[run[0]][2]] });
  };
  return [
    make("h2", {}, `${counted(events.length, "event")} found`),
    reader.state.deed ? note(`“${verb.join(" ")}”, with ${reader.cast.get(Number(id))?.name} as its ${role}`) : "",
    ...paged(events, entry),
    ...(others.length ? [make("h3", {}, "In sentences with no event"), ...paged(others, (run) => passageEntry(reader, run, show(run)))] : []),
  ];
}
