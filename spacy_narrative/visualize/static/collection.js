// A collection's page. All that it shows follows from `state`, which the address holds.
const $ = (selector) => document.querySelector(selector), { stories, schemas, searches } = JSON.parse($("main > script").textContent);
const START = { view: "map", word: "", schema: null, story: null, start: null, end: null };
const map = new StoryMap($(".map svg"), stories, (story) => openStory(story));
let state = {}, found = null;

const openStory = (story, start = null, end = null) => go({ story, start, end }, { reveal: true });
const storyLink = (story) => link(stories[story].title, () => openStory(story));
const schemaLink = (schema) => link(schemas[schema].label, () => go({ view: "schemas", schema }));
// Python counts characters, and JavaScript the halves of some.
const units = (text, count) => (/[\ud800-\udbff]/.test(text) ? [...text].slice(0, count).join("").length : count);

// The stories that have the words in their title or their text, each with the first place that has them.
function search(word) {
  const { phrase, words, opening } = waysToMatch(word);
  for (const patterns of [phrase, words, opening]) {
    const has = (text) => patterns.every((pattern) => text.search(pattern) >= 0), all = [...stories.keys()];
    const numbers = [...new Set([...all.filter((story) => has(stories[story].title)), ...all.filter((story) => has(stories[story].text))])];
    if (numbers.length) return { numbers, patterns };
  }
  return { numbers: [], patterns: [] };
}

function foundEntry(story) {
  const { title, text } = stories[story], ranges = rangesIn(text, found.patterns).slice(0, 3);
  return make("button", { className: "entry", onclick: () => openStory(story, ...(ranges[0] ?? [])) }, make("b", {}, title), make("small", {}, ...excerpt(text, ranges)));
}

function hitEntry({ story, start, end, sentence, sentence_start: from, label, score }) {
  const { title, text, start: origin } = stories[story], range = [start, end].map((at) => units(sentence, at - from));
  const place = () => (origin === null ? range.map((at) => text.indexOf(sentence) + at) : [start, end].map((at) => units(text, at - origin)));
  return make("button", { className: "entry", onclick: () => openStory(story, ...place()) }, ...excerpt(sentence, [range]), make("small", {}, `${title} · ${label} · ${score.toFixed(2)}`));
}

function storiesView() {
  const saved = searches.find(([phrase]) => phrase === state.word);
  if (saved) return [make("h2", {}, `${counted(saved[1].length, "event")} like “${state.word}”`), ...paged(saved[1], hitEntry)];
  if (found) return [make("h2", {}, `${number(found.numbers.length)} of the stories have “${query(state.word)}”`), ...paged(found.numbers, foundEntry)];
  const phrases = searches.map(([word]) => link(word, () => go({ word })));
  return [
    ...(phrases.length ? [make("h2", {}, "Searches by meaning"), list(phrases)] : []),
    make("h2", {}, "All the stories"), ...paged([...stories.keys()].sort((a, b) => stories[a].title.localeCompare(stories[b].title)), storyLink, 100),
  ];
}

function schemasView() {
  if (!schemas?.length) return [note(schemas ? "No sequence of events recurs." : "This page was made without schemas.")];
  const schema = schemas[state.schema];
  if (!schema) return [make("h2", {}, counted(schemas.length, "schema")), ...paged([...schemas.keys()], (one) => [schemaLink(one), ` in ${number(schemas[one].stories.length)} stories`])];
  const step = ({ label, support, examples }) => [make("b", {}, label), ` in ${number(support)} stories`, list(examples.map(hitEntry))];
  return [
    make("p", { className: "row" }, link("All schemas", () => go({ schema: null })), link("Show its stories on the map", () => go({ view: "map", word: "" }))),
    make("h2", {}, schema.label),
    make("div", { className: "tellers" }, make("h3", {}, `Told in ${number(schema.stories.length)} stories`), ...paged(schema.stories, storyLink, 8)),
    make("div", { className: "steps" }, make("h3", {}, "Its steps, in their usual order"), ...paged(schema.steps, step)),
  ];
}

function textView({ text }, start, end) {
  let at = 0;
  return make("div", { className: "text" }, ...text.split(/(?<=\n\s*\n)(?=\S)/).map((part) => {
    const [from, to] = [start - at, end - at];
    at += part.length;
    return start === null || from < 0 || from >= part.length ? make("p", {}, part)
      : make("p", { className: "passage" }, part.slice(0, from), make("mark", {}, part.slice(from, to)), part.slice(to));
  }));
}

function storyView() {
  const story = stories[state.story];
  if (!story) return [note("Choose a story on the map or in a list, to read it here.")];
  const told = [...(schemas ?? []).keys()].filter((schema) => schemas[schema].stories.includes(state.story));
  return [
    make("h2", {}, story.title),
    make("div", { className: "nearest" }, make("h3", {}, "The nearest plots"),
      story.nearest.length ? list(story.nearest.map(([other, score]) => [storyLink(other), ` ${score.toFixed(2)}`])) : note("It has no events, or no other story has.")),
    ...(told.length ? [make("h3", {}, "Its schemas"), list(told.map(schemaLink))] : []),
    story.isWhole ? "" : note("The page holds only a part of this text."),
    textView(story, state.start, state.end),
  ];
}

function show(next) {
  const before = state, differs = (...names) => names.some((name) => next[name] !== before[name]);
  state = next;
  if (differs("word")) found = query(state.word) ? search(state.word) : null;
  if ($(".word").value !== state.word) $(".word").value = state.word;
  for (const tab of $(".tabs").children) tab.ariaPressed = String(tab.dataset.view === state.view);
  [$(".map").hidden, $(".listing").hidden] = [state.view !== "map", state.view === "map"];
  if (state.view !== "map" && differs("view", "word", "schema")) $(".listing").replaceChildren(...(state.view === "stories" ? storiesView() : schemasView()));
  if (differs("story", "start", "end")) {
    $(".story").replaceChildren(...storyView());
    $(".story").scrollTop = 0;
    // Twice, since paragraphs out of view have only a guessed height.
    const aim = () => $(".story mark")?.scrollIntoView({ block: "center" });
    aim();
    requestAnimationFrame(aim);
  }
  const hits = searches.find(([phrase]) => phrase === state.word)?.[1].map(({ story }) => story);
  if (state.view === "map") map.show(state.story, hits ?? found?.numbers ?? schemas?.[state.schema]?.stories ?? null);
}

function go(changes, { replace = false, reveal = false } = {}) {
  show({ ...state, ...changes });
  if (reveal) $(".story").scrollIntoView({ block: "nearest" });
  else if (!replace) $(".left").scrollIntoView({ block: "nearest" });
  if (document.activeElement === document.body) $(reveal ? ".story" : ".listing").focus({ preventScroll: true });
  setAddress(Object.entries(state).filter(([name, value]) => value !== START[name]), replace);
}

function followAddress() {
  const fields = new URLSearchParams(location.hash.slice(1)), next = { ...START, word: fields.get("word") ?? "" };
  for (const name of ["schema", "story", "start", "end"]) if (/^\d+$/.test(fields.get(name))) next[name] = Number(fields.get(name));
  show({ ...next, view: ["stories", "schemas"].find((view) => view === fields.get("view")) ?? "map" });
}

$(".tabs").addEventListener("click", ({ target: { dataset: { view } } }) => view && go({ view, ...(view === "schemas" && { schema: null }) }));
$(".word").addEventListener("input", ({ target }) => go({ word: target.value, view: "stories" }, { replace: Boolean(state.word) }));
addEventListener("popstate", followAddress);
followAddress();
