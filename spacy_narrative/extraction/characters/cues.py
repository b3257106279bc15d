"""What the models are told of each reference and of each pair, beside the reader's states."""

from collections.abc import Sequence

import numpy

from ..text.first_names import FIRST_NAMES
from . import people
from .references import DETERMINERS, FORMS, PARTS, ROLES, Reference, Scene
from .speech import TAGS

REACH = 56
"""How many references back the pair scorer looks."""
_TYPES = ("person", "animal", "organization", "place")
_MARKS = ("?", "!", ",", ".")
_OWN_SIZES = (len(FORMS), len(ROLES), len(DETERMINERS), len(_TYPES) + 1, len(TAGS) + 1, len(_MARKS) + 1, 3, 7, 6, 5)
_OWN_FLAGS = 12
OWN_WIDTH = sum(_OWN_SIZES) + _OWN_FLAGS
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


def _own_row(own: Reference, scene: Scene) -> tuple[int, ...]:
    number = own.quote if own.quote >= 0 else own.tags
    speech = scene.speeches[number] if number >= 0 else None
    is_part, words = own.form in PARTS, own.name.words if own.name else ()
    return (
        *(FORMS.index(own.form), ROLES.index(own.role), DETERMINERS.index(own.determiner), _place(own.type, _TYPES)),
        _place(speech and speech.tag, TAGS),
        _place(speech.last_mark if speech and is_part else None, _MARKS),
        _place(own.gender, ["m", "f"]),
        min(6, (own.end - own.start).bit_length()),
        min(5, (speech.gap.bit_length() + 1) // 2) if speech else 0,
        min(4, len(words) + len(own.modifiers)),
        *(own.quote >= 0, own.tags >= 0, own.hears >= 0, own.is_plural, own.partner >= 0, scene.has_paragraphs),
        *(own.word in people.PERSON_NOUNS, own.word in people.PLAIN_PERSON_NOUNS, own.word in people.ANIMALS),
        *(bool(own.name and own.name.title), bool(words) and words[0] in FIRST_NAMES),
        bool(speech and number and scene.speeches[number - 1].turn == speech.turn),
    )


def own_cues(references: Sequence[Reference], scene: Scene) -> numpy.ndarray:
    """(references, OWN_WIDTH), of ones and zeros."""
    rows = numpy.array([_own_row(own, scene) for own in references], int).reshape(-1, len(_OWN_SIZES) + _OWN_FLAGS)
    classes = [rows[:, [i]] == numpy.arange(size) for i, size in enumerate(_OWN_SIZES)]
    return numpy.concatenate([*classes, rows[:, len(_OWN_SIZES) :] > 0], axis=1)


def anchors(references: Sequence[Reference]) -> numpy.ndarray:
    """(references, 3): the words whose states stand for each."""
    return numpy.array([(own.head, own.governor, own.start) for own in references], int).reshape(-1, 3)


def pair_table(references: Sequence[Reference], scene: Scene) -> numpy.ndarray:
    """(references, columns): what `pair_cues` compares. Equal texts have equal numbers, and -1 is none."""
    numbers: dict[str, int] = {"": -1}
    words = {own.head: own.word for own in references if own.form not in PARTS}

    def number(text: str) -> int:
        return numbers.setdefault(text, len(numbers))

    def row(own: Reference) -> tuple[int, ...]:
        place = own.quote if own.quote >= 0 else max(own.tags, own.hears)
        speech, name = scene.speeches[place] if place >= 0 else None, own.name.words if own.name else ("",)
        tagged = (speech.speaker, speech.hearer) if speech and own.quote >= 0 else (None, None)
        return (
            *(FORMS.index(own.form), -1 if own.form in PARTS else own.head, own.sentence),
            *(own.paragraph if scene.has_paragraphs else -1, own.quote, speech.turn if speech else -1),
            *map(number, (own.word, own.label.lower(), "".join(name[:1]), "".join(name[-1:]), own.gender or "")),
            *(own.is_plural, own.governor, own.possessor, own.partner, own.subject, own.role == "subject"),
            *(-1 if i is None else i for i in tagged),
            *(own.role == "called", own.tags, own.hears, number(words.get(own.possessor, ""))),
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
        *(same(own, "head") for own in ("possessor", "subject", "speaker", "hearer")),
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
