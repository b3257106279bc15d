"""The records that components keep on a Doc, and the slot of each.

A record's id is its place: the offset of its word in the text. Records refer to a span or to one another by steps from
their own place, so those hold when Docs are cut or joined. A span is the steps to its first character and to the one
after its last. A third step is to its head, where the Doc's parse would give another.
"""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Generic, NotRequired, TypedDict, TypeVar

import numpy

PREFIX = "narrative_"
_WEIGHTS = numpy.dtype([("offset", "<i4"), ("weight", "<f4")])
Offsets = list[int]
R = TypeVar("R")
STATUSES = ("asserted", "reported", "possible", "unreal")


class EventRecord(TypedDict):
    kind: str
    lemma: str
    subject: Offsets | None
    object: Offsets | None
    prep: Offsets | None
    agents: list[Offsets]
    patients: list[Offsets]
    obliques: list[list[str | Offsets]]
    """Each is a preposition and the offsets of its object."""
    negated: bool
    passive: bool
    quoted: bool
    realis: bool
    # Docs that were saved by version 0.1 lack the rest.
    time: NotRequired[Offsets | None]
    place: NotRequired[Offsets | None]
    complement: NotRequired[Offsets | None]
    source: NotRequired[Offsets | None]
    content: NotRequired[list[int]]
    weights: NotRequired[str]
    status: NotRequired[str]
    factuality: NotRequired[float]
    reasons: NotRequired[list[int]]
    """The heads of its stated causes and purposes, which need not be events."""


class TimingRecord(TypedDict):
    """It is kept with its event."""

    rank: int | None
    date: str | None
    story: int
    """The step to the first event of those that were ranked with it."""


class VectorRecord(TypedDict):
    encoder: str
    precision: str
    data: str


class ContextRecord(TypedDict):
    data: str
    attention: str
    """The step to each event that was read, and its weight, packed."""
    weights: str


def pack_weights(pairs: Iterable[tuple[int, float]]) -> str:
    """Heaviest first. As lists, those of a novel would outweigh its vectors."""
    table = numpy.fromiter(pairs, _WEIGHTS)
    return base64.b64encode(table[numpy.argsort(-table["weight"], kind="stable")].tobytes()).decode("ascii")


def unpack_weights(packed: str) -> list[tuple[int, float]]:
    return [(step, round(weight, 4)) for step, weight in numpy.frombuffer(base64.b64decode(packed), _WEIGHTS).tolist()]


class StoryRecord(TypedDict):
    """It is kept with the story's first event."""

    data: str


class CharacterRecord(TypedDict):
    """It is kept at the character's first mention."""

    id: int
    """The number that users see."""
    name: str
    kind: str
    gender: str | None
    members: list[int]
    cast_aliases: list[str]
    """What its row in a cast knows it by. With none, it has no row."""


class DoubtRecord(TypedDict, total=False):
    """The light linker, and version 0.1, give none of these."""

    confidence: float
    alternatives: list[int]
    basis: list[Any]
    """What it most hangs on: "mention" or "speaker", and the step to that."""
    name_share: float


class MentionRecord(DoubtRecord):
    span: Offsets
    character: int
    alias: NotRequired[str]
    """The form of the name, where the mention is one."""


class QuoteRecord(DoubtRecord):
    """Its own doubt is about the speaker."""

    span: Offsets
    speaker: int | None
    addressees: list[int]
    addressee_doubt: NotRequired[DoubtRecord]


class ConstraintsRecord(TypedDict):
    """The rows of the cast and of the corrections under which the text was linked."""

    cast: list[list[Any]]
    is_whole: bool
    corrections: list[list[Any]]


class CastRecord(TypedDict):
    fitting: list[str]
    """The names of the rows of the user's cast that fit someone in this text."""


class EvidenceRecord(TypedDict):
    """The linker's scores for the whole text, from which its decisions can be made again."""

    words: int
    """A checksum of the words that they are about."""
    weights: str
    """The linker's name and digest."""
    data: str


class RelationRecord(TypedDict):
    """From the event at this place to others. Each kind of relation has a slot."""

    targets: list[int]


class SegmentRecord(TypedDict):
    """A part of the text that begins at this place. Each kind of segment has a slot."""

    heading: str
    length: NotRequired[int]
    """In characters. Without it, the segment runs to the next of its kind."""


class SceneRecord(TypedDict):
    length: int
    """In characters."""
    place: Offsets | None
    time: Offsets | None


class ContradictionRecord(TypedDict):
    """It is kept at the first word of the later sentence."""

    span: Offsets
    earlier: Offsets
    score: float


class MarkingRecord(TypedDict):
    """What a file's format says of the text that begins at this token."""

    headings: list[Offsets]
    markup: list[Offsets]


class Flag(TypedDict):
    """A record that says all by being there."""


@dataclass(frozen=True)
class Slot(Generic[R]):
    """A token extension that holds one type of record."""

    name: str
    format: int = 1


EVENT = Slot[EventRecord]("narrative_event")
EXTRACTED = Slot[Flag]("narrative_extracted")
VECTOR = Slot[VectorRecord]("narrative_vector")
CONTEXT = Slot[ContextRecord]("narrative_context", format=2)
STORY = Slot[StoryRecord]("narrative_story")
CONTENT = Slot[RelationRecord]("narrative_content")
TIMING = Slot[TimingRecord]("narrative_timing")
CAUSES = Slot[RelationRecord]("narrative_causes")
SCENE = Slot[SceneRecord]("narrative_scene")
CONTRADICTION = Slot[ContradictionRecord]("narrative_contradiction")
CHARACTER = Slot[CharacterRecord]("narrative_character")
MENTION = Slot[MentionRecord]("narrative_mention", format=3)
QUOTE = Slot[QuoteRecord]("narrative_quote", format=2)
CAST = Slot[CastRecord]("narrative_cast")
CONSTRAINTS = Slot[ConstraintsRecord]("narrative_constraints")
EVIDENCE = Slot[EvidenceRecord]("narrative_evidence")
CHAPTER = Slot[SegmentRecord]("narrative_chapter")
FIXED_START = Slot[Flag]("narrative_fixed_start")
MARKING = Slot[MarkingRecord]("narrative_marking")
