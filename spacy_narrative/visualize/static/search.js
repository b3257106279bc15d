const FOUND_SHOWN = 40;
const plain = (text) => text.toLowerCase().replace(/[‘’]/g, "'").replace(/[“”]/g, '"');
const query = (word) => plain(word).trim().replace(/\s+/g, " ");

// The events that the search finds, and the sentences that have its words but no event.
function search(reader) {
  const { events, sentences } = reader.data, { role } = reader.state;
  const [who, word] = [reader.cast.get(reader.state.character), query(reader.state.word)];
  const fills = ([part]) => part === role || (role === "oblique" && part !== "agent" && part !== "patient");
  const fitting = who
    ? who.chain.filter(([, part]) => !role || part === role).map(([index]) => index)
    : [...events.keys()].filter((index) => !role || events[index].roles.some(fills));
  if (!word) return { events: fitting, sentences: [] };
  reader.plainSentences ??= sentences.map(([text]) => plain(text));
  const start = new RegExp(`(?<![\\p{L}\\p{N}])${word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")}`, "u");
  const places = reader.plainSentences.map((text) => (text.includes(word) ? text.search(start) : -1));
  const found = [], nearest = new Map(), byVerb = new Set();
  for (const index of fitting) {
    const { lemma, sentence, at } = events[index], distance = (offset) => Math.abs(offset - places[sentence] - word.length / 2);
    if (lemma === word) {
      found.push(index);
      byVerb.add(sentence);
    } else if (places[sentence] >= 0 && !(nearest.has(sentence) && distance(events[nearest.get(sentence)].at) <= distance(at))) {
      nearest.set(sentence, index);
    }
  }
  for (const [sentence, index] of nearest) if (!byVerb.has(sentence)) found.push(index);
  const others = who || role ? [] : [...places.keys()].filter((sentence) => places[sentence] >= 0 && !nearest.has(sentence) && !byVerb.has(sentence));
  return { events: found.sort((a, b) => a - b), sentences: others.map((sentence) => [sentence, places[sentence], word.length]) };
}

function foundView(reader) {
  if (!reader.isSearching) return [note("Search for words, or choose a character or a role, above the text.")];
  const { events, sentences } = reader.found;
  const paged = (items, entry, first) => {
    const rest = items.length - first - FOUND_SHOWN;
    const more = link(`Show more of the other ${number(rest)}`, () => more.replaceWith(...paged(items, entry, first + FOUND_SHOWN)));
    return [list(items.slice(first, first + FOUND_SHOWN).map(entry)), rest > 0 ? more : ""];
  };
  const sentenceEntry = ([index, at, length]) => {
    const [text, chapter] = reader.data.sentences[index];
    return make("button", { className: "entry", onclick: () => reader.showSentence(index) },
      ...excerpt(text, at, length), make("small", {}, reader.data.chapters[chapter] ?? ""));
  };
  return [
    make("h2", {}, `${counted(events.length, "event")} found`),
    ...paged(events, (index) => eventEntry(reader, index), 0),
    ...(sentences.length ? [make("h3", {}, "In sentences with no event"), ...paged(sentences, sentenceEntry, 0)] : []),
  ];
}
