"""Multiple-choice narrative cloze: which of five events comes next?"""

import random
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..errors import InputError, check_option

SETTINGS = ("windows", "other_sentence", "same_document", "chains")
DISTRACTORS = 4
_WINDOW_CONTEXT, _CHAIN_CONTEXT = 4, 8
NYT_DOCUMENTS = 830_643
"""The articles of Gigaword that the papers train on."""
_NYT_MIN_COUNT, _STOP_PREDICATES = 100, 10


class Occurrence(NamedTuple):
    row: int
    """Its place in the corpus's table of vectors."""
    lemma: str
    sentence: int
    entities: list[str | None]
    """Who or what fills the subject, the object and the prepositional phrase."""


class NextEventQuestion(NamedTuple):
    document: str
    context: list[int]
    candidates: list[int]
    label: int
    protagonist: tuple[int, int, list[int]] | None = None
    """For chains: the row and slot of the protagonist's vector, and the slot that it takes in each candidate."""


Corpus = dict[str, list[Occurrence]]


def split_of(text: str) -> str:
    """A document's split, from its opening, so that an article and its reprints stay on one side."""
    return {0: "dev", 1: "test", 2: "test"}.get(zlib.crc32(" ".join(text[:300].split()).encode()) % 10, "train")


def common_predicates(corpus: Corpus) -> set[str]:
    """All but the rare and the commonest lemmas, with Granroth-Wilding and Clark's bounds scaled to the corpus."""
    counts = Counter(event.lemma for events in corpus.values() for event in events)
    least = max(2, round(_NYT_MIN_COUNT * len(corpus) / NYT_DOCUMENTS))
    stop = min(_STOP_PREDICATES, len(counts) // 100)
    return {lemma for lemma, count in counts.most_common()[stop:] if count >= least}


def protagonist_chain(events: Sequence[Occurrence], lemmas: set[str]) -> list[tuple[Occurrence, int]]:
    """The longest chain of events that share an entity, one for each lemma, with the entity's slot in each."""
    chains: dict[str, dict[str, tuple[Occurrence, int]]] = defaultdict(dict)
    for event in events:
        for slot, entity in enumerate(event.entities, 1):
            if entity is not None and event.lemma in lemmas:
                chains[entity].setdefault(event.lemma, (event, slot))
    return list(max(chains.values(), key=len, default={}).values())


def _distractors(pool: Sequence[Occurrence], target: Occurrence, barred: range, rng: random.Random) -> list[Occurrence]:
    """Events with another verb than the target's, from outside the barred rows; fewer if the pool runs out."""
    drawn = (pool[i] for i in rng.sample(range(len(pool)), min(len(pool), 40)))
    return [event for event in drawn if event.lemma != target.lemma and event.row not in barred][:DISTRACTORS]


def _question(
    document: str, context: list[Occurrence], options: list[Occurrence], rng: random.Random
) -> NextEventQuestion:
    candidates = rng.sample(options, len(options))
    return NextEventQuestion(
        document, [e.row for e in context], [e.row for e in candidates], candidates.index(options[0])
    )


def _window_questions(corpus: Corpus, setting: str, rng: random.Random) -> Iterator[NextEventQuestion]:
    everything = [event for events in corpus.values() for event in events]
    for document, events in corpus.items():
        sentence_start = 0
        for at, target in enumerate(events):
            sentence_start = sentence_start if events[sentence_start].sentence == target.sentence else at
            end = sentence_start if setting == "other_sentence" else at
            if end < _WINDOW_CONTEXT:
                continue
            context = events[end - _WINDOW_CONTEXT : end]
            if setting == "same_document":
                wrong = _distractors(events, target, range(context[0].row, target.row + 1), rng)
            else:
                wrong = _distractors(everything, target, range(events[0].row, events[-1].row + 1), rng)
            if len(wrong) == DISTRACTORS:
                yield _question(document, context, [target, *wrong], rng)


def _chain_questions(corpus: Corpus, lemmas: set[str], rng: random.Random) -> Iterator[NextEventQuestion]:
    chains = {document: protagonist_chain(events, lemmas) for document, events in corpus.items()}
    slots = {event.row: slot for chain in chains.values() for event, slot in chain}
    everything = [event for chain in chains.values() for event, _ in chain]
    for document, chain in chains.items():
        events = [event for event, _ in chain]
        for at in range(_WINDOW_CONTEXT, len(events)):
            wrong = _distractors(everything, events[at], range(events[0].row, events[-1].row + 1), rng)
            if len(wrong) == DISTRACTORS:
                question = _question(document, events[max(0, at - _CHAIN_CONTEXT) : at], [events[at], *wrong], rng)
                last = events[at - 1].row
                yield question._replace(protagonist=(last, slots[last], [slots[row] for row in question.candidates]))


def make_questions(corpus: Corpus, setting: str, lemmas: set[str], seed: int = 0) -> list[NextEventQuestion]:
    """The questions of one split, whose distractors come from that split too.

    windows: five events in a row, as Wilner et al. have them.
    other_sentence: no context event is from the target's sentence.
    same_document: the distractors come from the target's own document.
    chains: one protagonist's events, among `lemmas`.
    """
    check_option("setting", setting, SETTINGS)
    rng = random.Random(seed)
    made = _chain_questions(corpus, lemmas, rng) if setting == "chains" else _window_questions(corpus, setting, rng)
    if not (questions := list(made)):
        raise InputError(f"{len(corpus)} documents give no {setting} questions. Use more, or longer, documents.")
    return questions
