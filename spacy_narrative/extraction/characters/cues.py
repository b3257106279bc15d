"""What the models are told of each reference and of each pair, beside the reader's states."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy

from ...lang.en import people
from ...lang.en.first_names import FIRST_NAMES
from .references import DETERMINERS, FORMS, PARTS, ROLES, Candidates, Reference
from .speech import TAGS

REACH = 56
"""How many references back the pair scorer looks."""
_TYPES = ("person", "animal", "organization", "place")
_MARKS = ("?", "!", ",", ".")
_CLASS_SIZES = (len(FORMS), len(ROLES), len(DETERMINERS), len(_TYPES) + 1, len(TAGS) + 1, len(_MARKS) + 1, 3, 7, 6, 5)
_REFERENCE_FLAGS = 12
REFERENCE_WIDTH = sum(_CLASS_SIZES) + _REFERENCE_FLAGS
_COLUMNS = """form head sentence paragraph quote turn word label first last gender plural governor possessor partner
    subject is_subject speaker hearer called tags hears kin""".split()  # noqa: SIM905
_EDGES = {
    "steps": (2, 3, 4, 6, 9, 14, 22, 36),
    "words": (-20, -6, 0, 3, 6, 12, 24, 48, 96, 192),
    "sentences": (0, 1, 2, 3, 5, 9),
    "paragraphs": (0, 1, 2, 3, 4, 7),
    "turns": (-1, 0, 1, 2, 3, 4, 5, 7),
    "rivals": (1, 2, 3, 5),
}
_PAIR_FLAGS = 25
PAIR_WIDTH = sum(len(edges) + 1 for edges in _EDGES.values()) + _PAIR_FLAGS


def _place(value: object, values: Sequence[object]) -> int:
    return values.index(value) if value in values else len(values)


def _reference_row(ref: Reference, candidates: Candidates) -> tuple[int, ...]:
    number = ref.quote if ref.quote >= 0 else ref.tags
    speech = candidates.speeches[number] if number >= 0 else None
    is_part, words = ref.form in PARTS, ref.name.words if ref.name else ()
    return (
        *(FORMS.index(ref.form), ROLES.index(ref.role), DETERMINERS.index(ref.determiner), _place(ref.type, _TYPES)),
        _place(speech and speech.tag, TAGS),
        _place(speech.last_mark if speech and is_part else None, _MARKS),
        _place(ref.gender, ["m", "f"]),
        min(6, (ref.end - ref.start).bit_length()),
        min(5, (speech.gap.bit_length() + 1) // 2) if speech else 0,
        min(4, len(words) + len(ref.modifiers)),
        *(ref.quote >= 0, ref.tags >= 0, ref.hears >= 0, ref.is_plural, ref.partner >= 0, candidates.has_paragraphs),
        *(ref.word in people.PERSON_NOUNS, ref.word in people.PLAIN_PERSON_NOUNS, ref.word in people.ANIMALS),
        *(bool(ref.name and ref.name.title), bool(words) and words[0] in FIRST_NAMES),
        bool(speech and number and candidates.speeches[number - 1].turn == speech.turn),
    )


def reference_cues(references: Sequence[Reference], candidates: Candidates) -> numpy.ndarray:
    """(references, REFERENCE_WIDTH), of ones and zeros."""
    rows = numpy.array([_reference_row(ref, candidates) for ref in references], int).reshape(
        -1, len(_CLASS_SIZES) + _REFERENCE_FLAGS
    )
    classes = [rows[:, [i]] == numpy.arange(size) for i, size in enumerate(_CLASS_SIZES)]
    return numpy.concatenate([*classes, rows[:, len(_CLASS_SIZES) :] > 0], axis=1)


def pair_table(references: Sequence[Reference], candidates: Candidates) -> numpy.ndarray:
    """(references, columns): what `pair_cues` compares. Equal texts have equal numbers, and -1 is none."""
    numbers: dict[str, int] = {"": -1}
    words = {ref.head: ref.word for ref in references if ref.form not in PARTS}

    def number(text: str) -> int:
        return numbers.setdefault(text, len(numbers))

    def row(ref: Reference) -> tuple[int, ...]:
        place = ref.quote if ref.quote >= 0 else max(ref.tags, ref.hears)
        speech, name = (candidates.speeches[place] if place >= 0 else None, ref.name.words if ref.name else ("",))
        tagged = (speech.speaker, speech.hearer) if speech and ref.quote >= 0 else (None, None)
        return (
            *(FORMS.index(ref.form), -1 if ref.form in PARTS else ref.head, ref.sentence),
            *(ref.paragraph if candidates.has_paragraphs else -1, ref.quote, speech.turn if speech else -1),
            *map(number, (ref.word, ref.label.lower(), "".join(name[:1]), "".join(name[-1:]), ref.gender or "")),
            *(ref.is_plural, ref.governor, ref.possessor, ref.partner, ref.subject, ref.role == "subject"),
            *(-1 if i is None else i for i in tagged),
            *(ref.role == "called", ref.tags, ref.hears, number(words.get(ref.possessor, ""))),
        )

    return numpy.array(list(map(row, references)), numpy.int32).reshape(-1, len(_COLUMNS))


def pair_cues(table: numpy.ndarray, rows: numpy.ndarray) -> numpy.ndarray:
    """(rows, REACH, PAIR_WIDTH), for each of these references with those 1, 2, ... places before it."""
    steps = numpy.arange(1, REACH + 1)
    before = (rows[:, None] - steps).clip(min=0)
    a = {name: table[rows, i, None] for i, name in enumerate(_COLUMNS)}
    b = {name: table[before, i] for i, name in enumerate(_COLUMNS)}

    def same(first: str, second: str = "") -> numpy.ndarray:
        return numpy.asarray((a[first] == b[second or first]) & (a[first] >= 0))

    def clash(name: str) -> numpy.ndarray:
        return numpy.asarray((a[name] != b[name]) & (a[name] >= 0) & (b[name] >= 0))

    same_voice = (a["quote"] >= 0) == (b["quote"] >= 0)
    is_rival = (b["is_subject"] > 0) & same_voice & ~clash("gender") & same("plural")
    distances = {
        "steps": numpy.broadcast_to(steps, before.shape),
        "words": numpy.where((a["head"] < 0) | (b["head"] < 0), -99, (a["head"] - b["head"]).clip(min=-19)),
        "sentences": a["sentence"] - b["sentence"],
        "paragraphs": numpy.where(a["paragraph"] < 0, -1, a["paragraph"] - b["paragraph"]),
        "turns": numpy.where((a["turn"] < 0) | (b["turn"] < 0), -2, a["turn"] - b["turn"]),
        "rivals": is_rival.cumsum(axis=1) - is_rival,
    }
    flags = [
        *map(
            same, ("form", "quote", "word", "label", "first", "last", "gender", "plural", "governor", "subject", "kin")
        ),
        *(same("first", "last") | same("last", "first"), clash("gender"), clash("first"), clash("kin"), same_voice),
        *(same(column, "head") for column in ("possessor", "subject", "speaker", "hearer")),
        same("partner", "head") | same("head", "partner"),
        same("head", "possessor") | same("head", "governor") | same("governor", "head"),
        same("turn") & (b["called"] > 0),
        same("form") & (same("form").cumsum(axis=1) == 1),
        same("word") & (same("word").cumsum(axis=1) == 1),
    ]
    cues = numpy.zeros((*before.shape, PAIR_WIDTH), bool)
    cues[..., -_PAIR_FLAGS:] = numpy.stack(flags, axis=-1)
    start = 0
    for name, edges in _EDGES.items():
        numpy.put_along_axis(cues, start + numpy.searchsorted(edges, distances[name], "right")[..., None], True, -1)
        start += len(edges) + 1
    return cues


class Inputs(NamedTuple):
    """What the networks read of some references of one text."""

    states: numpy.ndarray
    """The reader's, of all the text's words."""
    words: numpy.ndarray
    """(references, 3): the head, the governor and the first word, whose states stand for each."""
    cues: numpy.ndarray
    table: numpy.ndarray | None = None
    """The `pair_table`, once the references to pair have been chosen."""

    @classmethod
    def of(cls, candidates: Candidates, states: numpy.ndarray) -> "Inputs":
        words = [(ref.head, ref.governor, ref.start) for ref in candidates.references]
        return cls(states, numpy.array(words, int).reshape(-1, 3), reference_cues(candidates.references, candidates))

    def chosen(self, rows: list[int], candidates: Candidates) -> "Inputs":
        table = pair_table([candidates.references[i] for i in rows], candidates)
        return Inputs(self.states, self.words[rows], self.cues[rows], table)
