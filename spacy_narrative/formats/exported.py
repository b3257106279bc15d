"""The records that `extract` writes. docs/commands.md describes each field."""

from typing import Any, Final, NotRequired, TypedDict

import numpy

FORMAT = 1
HEADS: Final = ("subject", "object", "prep")
ROLES: Final = ("agents", "patients", "obliques")
PHRASES: Final = ("time", "place", "complement", "source")
FLAGS: Final = ("negated", "passive", "quoted", "realis")
SITUATION: Final = ("speaker", "speaker_id", "chapter", "chapter_number", "speaker_confidence")
TIMING: Final = ("status", "factuality", "time_rank", "date")
CLAUSES: Final = ("content", "causes", "effects")
VECTORS: Final = ("vector", "context_vector")


class ExportedWord(TypedDict):
    text: str
    start: int
    end: int


class ExportedRole(ExportedWord):
    head: str
    character: str | None
    character_id: int | None
    character_confidence: float | None
    preposition: NotRequired[str]


class ExportedClause(ExportedWord):
    lemma: str


class ExportedEvent(ExportedWord):
    format: int
    doc_id: str
    lemma: str
    kind: str
    subject: ExportedWord | None
    object: ExportedWord | None
    prep: ExportedWord | None
    agents: list[ExportedRole]
    patients: list[ExportedRole]
    obliques: list[ExportedRole]
    negated: bool
    passive: bool
    quoted: bool
    realis: bool
    time: ExportedRole | None
    place: ExportedRole | None
    complement: ExportedRole | None
    source: ExportedRole | None
    content: list[ExportedClause]
    weights: str | None
    status: str | None
    factuality: float | None
    time_rank: int | None
    date: str | None
    causes: list[ExportedClause]
    effects: list[ExportedClause]
    characters: list[str]
    character_ids: list[int]
    speaker: str | None
    speaker_id: int | None
    speaker_confidence: float | None
    chapter: str | None
    chapter_number: int | None
    sentence: str
    sentence_start: int
    sentence_is_excerpt: bool
    meta: dict[str, Any]
    text_file: NotRequired[str]
    vector: NotRequired[numpy.ndarray]
    context_vector: NotRequired[numpy.ndarray]
