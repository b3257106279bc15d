"""The records that components keep on a Doc, and the slot of each.

A pair of offsets is a span's first character and the one after its last, counted from the record's own place. A
third offset is the span's head, where the Doc's parse would give another.
"""

from dataclasses import dataclass
from typing import Generic, NotRequired, TypedDict, TypeVar

Offsets = list[int]
R = TypeVar("R")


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


class VectorRecord(TypedDict):
    encoder: str
    precision: str
    data: str


class ContextRecord(TypedDict):
    data: str
    attention: str | list[list[float]]
    """The offset of each event that was read, and its weight. Format 1 has a list, and format 2 packs it."""
    weights: NotRequired[str]


class StoryRecord(TypedDict):
    """It is kept with the story's first event."""

    data: str


class MentionRecord(TypedDict):
    """Each says all that is known of its character, so that any part of the Doc stands alone."""

    name: str
    span: Offsets
    # Format 1 lacks the rest.
    id: NotRequired[int]
    kind: NotRequired[str]
    gender: NotRequired[str | None]
    members: NotRequired[list[str]]
    alias: NotRequired[str]
    """The form of the name, where the mention is one."""


class QuoteRecord(TypedDict):
    span: Offsets
    speaker: str | None
    addressees: list[str]


class EvidenceRecord(TypedDict):
    """The linker's scores for the whole text, from which its decisions can be made again."""

    words: int
    """A checksum of the words that they are about."""
    data: str


class ChapterRecord(TypedDict):
    heading: str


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
MENTION = Slot[MentionRecord]("narrative_mention", format=2)
QUOTE = Slot[QuoteRecord]("narrative_quote")
EVIDENCE = Slot[EvidenceRecord]("narrative_evidence")
CHAPTER = Slot[ChapterRecord]("narrative_chapter")
FIXED_START = Slot[Flag]("narrative_fixed_start")
MARKING = Slot[MarkingRecord]("narrative_marking")
