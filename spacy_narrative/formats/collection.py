"""What a collection holds: two tables and four arrays, whose rows correspond. Each change gives a new value."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypedDict

import numpy
import pyarrow

from ..errors import InputError
from .writers import event_schema

DOCUMENTS = pyarrow.schema([("doc_id", "string"), ("meta", "string"), ("digest", "string"), ("events", "int64")])
_COMPONENTS = ("recontextualizer", "event_extractor", "character_linker")


class Entry(TypedDict):
    """One annotated document, on its way into a collection."""

    doc_id: str
    meta: str
    digest: str
    weights: dict[str, str]
    story_vector: numpy.ndarray | None
    events: list[dict[str, Any]]
    vectors: numpy.ndarray | None


class StoredDocument(NamedTuple):
    id: str
    meta: str
    """As JSON."""
    digest: str
    """Of its text."""


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


def _empty(dtype: type = numpy.float16) -> numpy.ndarray:
    return numpy.zeros((0, 0), dtype)


def _stacked(parts: list[numpy.ndarray]) -> numpy.ndarray:
    """A part with no width has rows of zeros."""
    width = max(part.shape[1] for part in parts)
    return numpy.concatenate([part if part.shape[1] else numpy.zeros((len(part), width), part.dtype) for part in parts])


@dataclass(frozen=True, eq=False)
class CollectionData:
    weights: Mapping[str, str] = field(default_factory=dict)
    """By component: a name, and for shipped weights "@" and their file's digest."""
    documents: pyarrow.Table = field(default_factory=DOCUMENTS.empty_table)
    events: pyarrow.Table = field(default_factory=lambda: event_schema().empty_table())
    """Each document's in a run, in the order of `documents`."""
    vectors: numpy.ndarray = field(default_factory=_empty)
    story_vectors: numpy.ndarray = field(default_factory=_empty)
    axes: numpy.ndarray = field(default_factory=lambda: _empty(numpy.float32))
    sketch: numpy.ndarray = field(default_factory=lambda: _empty(numpy.int8))
    """The vectors on those axes, for a fast first pass. Only a large collection has them."""

    @classmethod
    def of_entry(cls, entry: Entry) -> "CollectionData":
        story, vectors = entry["story_vector"], entry["vectors"]
        return cls(
            {name: weights for name, weights in entry["weights"].items() if name in _COMPONENTS},
            pyarrow.Table.from_pylist([{**entry, "events": len(entry["events"])}], DOCUMENTS),
            pyarrow.Table.from_pylist(entry["events"], event_schema()),
            _empty() if vectors is None else vectors,
            numpy.array([() if story is None else story], numpy.float16),
        )

    @property
    def event_counts(self) -> numpy.ndarray:
        return numpy.asarray(self.documents["events"].to_numpy())

    def listed(self) -> list[StoredDocument]:
        return list(map(StoredDocument, *(self.documents[name].to_pylist() for name in ("doc_id", "meta", "digest"))))

    def check_weights(self, weights: Mapping[str, str], whose: str = "the new events") -> None:
        for component, other in weights.items():
            if (stored := self.weights.get(component, other)) != other:
                names = [version.partition("@")[0] for version in (stored, other)]
                ours, theirs = names if names[0] != names[1] else (stored, other)
                raise InputError(
                    f"The collection was made with the {component} weights {ours!r}, and {whose} with {theirs!r}. "
                    f"They do not mix: use {ours!r}, or make a new collection."
                )

    def extended(self, others: Iterable["CollectionData"]) -> "CollectionData":
        parts, weights = [self, *(other for other in others if len(other.documents))], dict(self.weights)
        if len(parts) == 1:
            return self
        for part in parts:
            replace(self, weights=weights).check_weights(part.weights)
            weights.update(part.weights)
        return CollectionData(
            weights,
            pyarrow.concat_tables(part.documents for part in parts).combine_chunks(),
            pyarrow.concat_tables(part.events for part in parts).combine_chunks(),
            _stacked([part.vectors for part in parts]),
            _stacked([part.story_vectors for part in parts]),
        )

    def only(self, is_kept: Sequence[bool]) -> "CollectionData":
        """`is_kept` has a value for each document."""
        if all(is_kept):
            return self
        if not any(is_kept):
            return CollectionData()
        documents = numpy.array(is_kept)
        events = numpy.repeat(documents, self.event_counts)
        tables = self.documents.filter(documents), self.events.filter(events)
        return CollectionData(self.weights, *tables, self.vectors[events], self.story_vectors[documents])

    def relabelled(self, documents: Sequence[StoredDocument]) -> "CollectionData":
        """With a new id and metadata for each document, and so for its events."""
        if documents == self.listed():
            return self

        def labelled(table: pyarrow.Table, rows: numpy.ndarray) -> pyarrow.Table:
            for name, values in zip(("doc_id", "meta"), zip(*documents)):
                column = pyarrow.array(numpy.array(values, object)[rows], pyarrow.string())
                table = table.set_column(table.schema.get_field_index(name), name, column)
            return table

        numbers = numpy.arange(len(documents))
        events = labelled(self.events, numpy.repeat(numbers, self.event_counts))
        return replace(self, documents=labelled(self.documents, numbers), events=events)
