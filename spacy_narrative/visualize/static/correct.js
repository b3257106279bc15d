const MOST_OPTIONS = 9;

const correctLink = (reader, decision) => link("correct", () => reader.go({ decision, view: "cast" }, { scroll: true }));

// Our answer and the likeliest others, and then no one.
function optionsFor(reader, decision) {
  const { who, others } = reader.data.decisions[decision];
  const people = [...new Set([who, ...others].map((id) => reader.cast.get(id)).filter(Boolean))].slice(0, MOST_OPTIONS);
  return new Map([...people.map((one, place) => [String(place + 1), one]), ["0", null]]);
}

function correctionBox(reader, decision, everywhere = false, then = () => {}) {
  const { kind, text, confidence } = reader.data.decisions[decision], { edits } = reader, current = edits.who(decision) ?? null;
  const answer = (who) => {
    edits.add({ decision, who, everywhere });
    then();
  };
  const options = [...optionsFor(reader, decision)].map(([key, who]) => {
    const button = link(who?.name ?? (kind === "speaker" ? "Not speech" : "No one"), () => answer(who?.id ?? null));
    button.ariaPressed = String(who === current);
    button.dataset.key = key;
    return [make("kbd", {}, key), " ", button];
  });
  const known = reader.cast.all.filter((who, place) => who.row || place < CHOOSABLE);
  const names = make("datalist", { id: `names-${reader.story}` }, ...known.map((who) => make("option", { value: who.name })));
  const other = make("input", { ariaLabel: "Someone else", placeholder: "Someone else", maxLength: 200 });
  other.setAttribute("list", names.id);
  const give = () => {
    const name = query(other.value), isCalled = (names) => (who) => names(who).some((one) => one.toLowerCase() === name.toLowerCase());
    const who = reader.cast.all.find(isCalled((one) => [one.name])) ?? reader.cast.all.find(isCalled((one) => one.aliases));
    if (name) answer(who?.id ?? name);
  };
  other.addEventListener("keydown", (press) => {
    if (press.key !== "Enter" || press.isComposing) return;
    press.preventDefault();
    give();
  });
  const sureness = edits.answers.has(decision) ? `You said: ${current?.name ?? "no one"}.` : confidence === undefined ? "" : `The model is ${Math.round(100 * confidence)}% sure.`;
  return make("div", { className: "correction" },
    make("h2", {}, kind === "speaker" ? `Who says “${text}”?` : `Who is “${text}”${everywhere ? ", throughout" : " here"}?`),
    note(sureness), list(options), make("p", { className: "row" }, other, names, action("Correct", give)));
}

function reviewView(reader) {
  const { questions } = reader.data, { question } = reader.state;
  if (!questions.length) return [note("There is nothing to review. A review needs the default character_linker, and some doubt.")];
  const [decision, everywhere] = questions[question];
  const answered = questions.filter(([one]) => reader.edits.answers.has(one)).length;
  return [
    note(`Question ${number(question + 1)} of ${number(questions.length)}, the most useful first. ${number(answered)} answered.`),
    correctionBox(reader, decision, everywhere, () => reader.ask(question + 1)),
    make("p", { className: "row" }, action("Previous (k)", () => reader.ask(question - 1)), action("Skip (j)", () => reader.ask(question + 1))),
    note("Press an answer's number. When a command reads the saved corrections, the pronouns and turns that hang on each answer follow it."),
  ];
}
