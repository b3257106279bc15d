"""`passages`, `next_events` and `missing_events` against people's labels, each beside its baselines."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy
from spacy.tokens import Doc

from ..analysis.collection import Collection
from ..analysis.results import Hit
from ..annotations.views import get_events
from ..datasets import locate
from ..datasets.tellings import ScriptStory, read_fairytale_questions
from ..extraction.parsing.paragraphs import run_by_paragraph
from ..pipeline.loading import base_pipeline
from .collections import Figures, by_split, cached_collection, scripts
from .tellings import Outcome, tf_idf

_EVERY, _AHEAD, _NEIGHBOURS, _CHOICES, _MISSING = 5, 3, 20, 5, 3
_SENTENCE = re.compile(r"[^.!?]+[.!?]+")


def passages() -> Figures:
    """Whether the middle of the first passage lies in the question's section. Each split is one collection."""
    tales, questions = read_fairytale_questions(locate.find("fairytaleqa"))
    names, outcomes = list(tales), defaultdict[str, list[Outcome]](list)
    collection = cached_collection("fairytaleqa", map("\n\n".join, tales.values()))
    sections = [(name, number) for name, parts in tales.items() for number in range(len(parts))]
    table = (words := tf_idf()).fit_transform([tales[name][number] for name, number in sections])
    for question in questions:
        start, end = question.section
        found = [(names[int(one.doc_id)], (one.start + one.end) // 2) for one in collection.passages(question.text, 1)]
        name, number = sections[(table @ words.transform([question.text]).T).toarray().argmax()]
        systems = {"ours": found, "tf_idf": [(name, sum(len(part) + 2 for part in tales[name][:number]))]}
        for system, places in systems.items():
            is_right = any(tale == question.tale and start <= middle < end for tale, middle in places)
            outcomes[system].append(Outcome(is_right, question.tale, question.is_dev))
    return by_split(outcomes)


class HeldOutScripts:
    """Every fifth story of InScript is asked about, and the others are the collection."""

    def __init__(self) -> None:
        self.stories, whole = scripts()
        self.asked = list(range(0, len(self.stories), _EVERY))
        self.collection = Collection(data=whole.data.only([number % _EVERY > 0 for number in range(len(whole))]))
        self.nlp = base_pipeline()
        self.nlp.add_pipe("recontextualizer")
        events = self.collection.data.events.select(["doc_id", "start", "lemma"]).to_pylist()
        self.types = [self.stories[int(one["doc_id"])].types.get(one["start"]) for one in events]
        self.lemmas = [one["lemma"] for one in events]
        self.lemma_at = {(int(one["doc_id"]), one["start"]): one["lemma"] for one in whole.data.events.to_pylist()}

    def read(self, text: str) -> Doc:
        return run_by_paragraph(self.nlp, [text])[0]

    def commonest(self, scenario: str, told: Sequence[str]) -> list[str]:
        """The types of a scenario that are not yet told. This baseline is given labels that the others lack."""
        others = (one for i, one in enumerate(self.stories) if i % _EVERY and one.scenario == scenario)
        counts = Counter(kind for story in others for kind in story.types.values())
        return [kind for kind, _ in counts.most_common() if kind not in told]

    def vote(self, doc: Doc) -> str | None:
        """The type of the next typed event after each neighbour of the last one."""
        owners, votes = self.collection.data.owners, Counter[str]()
        for hit in self.collection.search(get_events(doc)[-1], _NEIGHBOURS):
            later = numpy.flatnonzero(owners == owners[hit.row])
            votes.update(list(filter(None, (self.types[row] for row in later[later > hit.row])))[:1])
        return votes.most_common(1)[0][0] if votes else None

    def types_of(self, hits: Sequence[Hit]) -> list[str | None]:
        return [self.types[hit.row] for hit in hits]


def _cuts(story: ScriptStory) -> Iterator[int]:
    ends = numpy.array([sentence.end() for sentence in _SENTENCE.finditer(story.text)])
    for cut in (int(ends[abs(ends - len(story.text) * thirds / 3).argmin()]) for thirds in (1, 2)):
        yield from [cut] if any(offset > cut for offset in story.types) else []


def next_events(held: HeldOutScripts) -> dict[str, Figures]:
    """Whether the first answer has the type of one of the next three typed events, and the five-way question."""
    first, five_way, rng, counts = defaultdict(list), defaultdict(list), random.Random(0), Counter(held.lemmas)
    for number in held.asked:
        story = held.stories[number]
        for cut in _cuts(story):
            ahead = sorted(offset for offset in story.types if offset > cut)[:_AHEAD]
            hits = held.collection.next_events(doc := held.read(story.text[:cut]), 50)
            told = [kind for offset, kind in story.types.items() if offset < cut]
            guesses: dict[str, Any] = {"ours": held.types_of(hits[:1]), "neighbours": [held.vote(doc)]}
            for name, kinds in (guesses | {"commonest": held.commonest(story.scenario, told)[:1]}).items():
                is_right = any(story.types[offset] in kinds for offset in ahead)
                first[name].append(Outcome(is_right, str(number), story.is_dev))
            if truth := held.lemma_at.get((number, ahead[0])):
                others = rng.sample([lemma for lemma in held.lemmas if lemma != truth], _CHOICES - 1)
                scores = {hit.event["lemma"]: hit.score for hit in reversed(hits)}
                for name, table in (("ours", scores), ("commonest", counts)):
                    chosen = max([*others, truth], key=lambda lemma: (table.get(lemma, 0), counts[lemma]))
                    five_way[name].append(Outcome(chosen == truth, str(number), story.is_dev))
    return {"next_event": by_split(first), "five_way": by_split(five_way)}


def missing_events(held: HeldOutScripts) -> Figures:
    """A sentence with the only event of some type is cut out. Whether one of three answers has a type that it had."""
    outcomes, rng = defaultdict(list), random.Random(0)
    for number in held.asked:
        story = held.stories[number]
        counts = Counter(story.types.values())
        sole = {offset: kind for offset, kind in story.types.items() if counts[kind] == 1}
        holders = [
            one.span() for one in _SENTENCE.finditer(story.text) if any(one.start() <= at < one.end() for at in sole)
        ]
        for start, end in rng.sample(holders, min(1, len(holders))):
            lost = {kind for offset, kind in sole.items() if start <= offset < end}
            told = [kind for offset, kind in story.types.items() if not start <= offset < end]
            hits = held.collection.missing_events(held.read(story.text[:start] + story.text[end:]), _MISSING)
            systems: dict[str, Sequence[Any]] = {
                "ours": held.types_of(hits),
                "commonest": held.commonest(story.scenario, told)[:_MISSING],
            }
            for name, kinds in systems.items():
                outcomes[name].append(Outcome(not lost.isdisjoint(kinds), str(number), story.is_dev))
    return by_split(outcomes)


def evaluate_answers() -> dict[str, Figures]:
    held = HeldOutScripts()
    return {"passages": passages(), **next_events(held), "missing_events": missing_events(held)}
