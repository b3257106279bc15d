"""What a collection holds: segments of documents, each with its tables and arrays. Each change gives a new value."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, NotRequired, TypedDict

import numpy
import pyarrow

from ..errors import InputError
from .documents import Document
from .stacks import Stack
from .writers import event_schema

DOCUMENTS = pyarrow.schema([("doc_id", "string"), ("meta", "string"), ("digest", "string"), ("events", "int64")])
TEXTS = pyarrow.schema([("text", "large_string"), ("start", "int64"), ("end", "int64")])
"""The text that a document's offsets index, and the range of it that was read."""
_COMPONENTS = ("recontextualizer", "event_extractor", "character_linker")
_MOST_SEGMENTS, _JOINED = 32, 8
_SUPERSEDED = {"reader@601fbdb29c5d": "reader"}
"""Released weights that better ones of their name have replaced. A collection that has them can still be added to."""


class Entry(TypedDict):
    """One annotated document, on its way into a collection."""

    doc_id: str
    meta: str
    digest: str
    weights: dict[str, str]
    story_vector: numpy.ndarray | None
    events: list[dict[str, Any]]
    vectors: numpy.ndarray | None
    text: NotRequired[dict[str, Any]]
    """A row of `TEXTS`."""


class StoredDocument(NamedTuple):
    id: str
    meta: str
    """As JSON."""
    digest: str
    """Of its text."""


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


def text_row(document: Document) -> dict[str, Any]:
    text = document.original or " " * document.offset + document.text
    return {"text": text, "start": document.offset, "end": document.offset + len(document.text)}


def no_rows(dtype: type = numpy.float16) -> numpy.ndarray:
    return numpy.zeros((0, 0), dtype)


def no_texts(count: int) -> pyarrow.Table:
    return pyarrow.Table.from_pylist([{}] * count, TEXTS)


def _listed(documents: pyarrow.Table) -> list[StoredDocument]:
    return list(map(StoredDocument, *(documents[name].to_pylist() for name in ("doc_id", "meta", "digest"))))


@dataclass(frozen=True, eq=False)
class Segment:
    """Documents that are stored together. A change to the others leaves this object, and so its files, as they are."""

    documents: pyarrow.Table = field(default_factory=DOCUMENTS.empty_table)
    texts: pyarrow.Table = field(default_factory=TEXTS.empty_table)
    story_vectors: numpy.ndarray = field(default_factory=no_rows)
    events: pyarrow.Table = field(default_factory=lambda: event_schema().empty_table())
    """Each document's in a run, in the order of `documents`."""
    vectors: numpy.ndarray = field(default_factory=no_rows)
    sketch: numpy.ndarray = field(default_factory=lambda: no_rows(numpy.int8))
    """The vectors on the collection's axes, for a fast first pass. Only a large collection has them."""

    @classmethod
    def of_entry(cls, entry: Entry) -> "Segment":
        story, vectors = entry["story_vector"], entry["vectors"]
        return cls(
            pyarrow.Table.from_pylist([{**entry, "events": len(entry["events"])}], DOCUMENTS),
            pyarrow.Table.from_pylist([entry.get("text", {})], TEXTS),
            numpy.array([() if story is None else story], numpy.float16),
            pyarrow.Table.from_pylist(entry["events"], event_schema()),
            no_rows() if vectors is None else vectors,
        )

    @classmethod
    def joined(cls, segments: Sequence["Segment"]) -> "Segment":
        def join(parts: list[Any]) -> Any:
            is_table = isinstance(parts[0], pyarrow.Table)
            return pyarrow.concat_tables(parts).combine_chunks() if is_table else _stacked(parts)

        return cls(*map(join, map(list, zip(*(vars(segment).values() for segment in segments)))))

    def only(self, is_kept: Sequence[bool]) -> "Segment":
        if all(is_kept):
            return self
        documents = numpy.array(is_kept)
        events = numpy.repeat(documents, self.documents["events"].to_numpy())
        return Segment(
            *(self.documents.filter(documents), self.texts.filter(documents), self.story_vectors[documents]),
            *(
                self.events.filter(events),
                self.vectors[events],
                self.sketch[events] if len(self.sketch) else self.sketch,
            ),
        )

    def relabelled(self, documents: Sequence[StoredDocument]) -> "Segment":
        if documents == _listed(self.documents):
            return self

        def labelled(table: pyarrow.Table, rows: numpy.ndarray) -> pyarrow.Table:
            for name, values in zip(("doc_id", "meta"), zip(*documents)):
                column = pyarrow.array(numpy.array(values, object)[rows], pyarrow.string())
                table = table.set_column(table.schema.get_field_index(name), name, column)
            return table

        numbers = numpy.arange(len(documents))
        events = labelled(self.events, numpy.repeat(numbers, self.documents["events"].to_numpy()))
        return replace(self, documents=labelled(self.documents, numbers), events=events)

    def with_texts(self, texts: Sequence[dict[str, Any] | None]) -> "Segment":
        if not any(texts):
            return self
        rows = [new or old for new, old in zip(texts, self.texts.to_pylist())]
        return replace(self, texts=pyarrow.Table.from_pylist(rows, TEXTS))


def _stacked(parts: list[numpy.ndarray]) -> numpy.ndarray:
    """A part with no width has rows of zeros."""
    width = max(part.shape[1] for part in parts)
    return numpy.concatenate([part if part.shape[1] else numpy.zeros((len(part), width), part.dtype) for part in parts])


def _compacted(segments: list[Segment]) -> tuple[Segment, ...]:
    """Where there are too many, the smallest neighbours are joined."""
    while len(segments) > _MOST_SEGMENTS:
        sizes = numpy.convolve([len(one.events) + len(one.documents) for one in segments], [1] * _JOINED, "valid")
        run = slice(first := int(sizes.argmin()), first + _JOINED)
        segments[run] = [Segment.joined(segments[run])]
    return tuple(segments)


@dataclass(frozen=True, eq=False)
class CollectionData:
    weights: Mapping[str, str] = field(default_factory=dict)
    """By component: a name, and for shipped weights "@" and their file's digest."""
    segments: tuple[Segment, ...] = ()
    axes: numpy.ndarray = field(default_factory=lambda: no_rows(numpy.float32))
    """Those of the sketches."""

    @classmethod
    def of_entries(cls, entries: Iterable[Entry]) -> "CollectionData":
        weights: dict[str, str] = {}
        segments = []
        for entry in entries:
            given = {name: value for name, value in entry["weights"].items() if name in _COMPONENTS}
            cls(weights).check_weights(given)
            weights |= given
            segments.append(Segment.of_entry(entry))
        return cls(weights, (Segment.joined(segments),) if segments else ())

    def _table(self, part: str) -> pyarrow.Table:
        return pyarrow.concat_tables(getattr(segment, part) for segment in self.segments or [Segment()])

    @cached_property
    def documents(self) -> pyarrow.Table:
        return self._table("documents")

    @cached_property
    def texts(self) -> pyarrow.Table:
        return self._table("texts")

    @cached_property
    def events(self) -> pyarrow.Table:
        return self._table("events")

    @cached_property
    def vectors(self) -> Stack:
        return Stack(segment.vectors for segment in self.segments)

    @cached_property
    def story_vectors(self) -> Stack:
        return Stack(segment.story_vectors for segment in self.segments)

    @cached_property
    def sketch(self) -> Stack:
        return Stack(segment.sketch for segment in self.segments)

    @cached_property
    def event_counts(self) -> numpy.ndarray:
        return numpy.asarray(self.documents["events"].to_numpy())

    @cached_property
    def edges(self) -> numpy.ndarray:
        """The row of each document's first event, and then the number of events."""
        return numpy.cumsum([0, *self.event_counts])

    @cached_property
    def owners(self) -> numpy.ndarray:
        """The number of each event's document."""
        return numpy.repeat(numpy.arange(len(self.documents)), self.event_counts)

    def listed(self) -> list[StoredDocument]:
        return _listed(self.documents)

    def check_weights(self, weights: Mapping[str, str], whose: str = "the new events") -> None:
        for component, other in weights.items():
            stored = self.weights.get(component, other)
            if stored != other and not (stored in _SUPERSEDED and other.startswith(f"{_SUPERSEDED[stored]}@")):
                names = [version.partition("@")[0] for version in (stored, other)]
                ours, theirs = names if names[0] != names[1] else (stored, other)
                raise InputError(
                    f"The collection was made with the {component} weights {ours!r}, and {whose} with {theirs!r}. "
                    f"They do not mix: use {ours!r}, or make a new collection."
                )

    def extended(self, other: "CollectionData") -> "CollectionData":
        if not (self.segments and other.segments):
            return self if self.segments else other
        self.check_weights(other.weights)
        added = (replace(one, sketch=no_rows(numpy.int8)) for one in other.segments)  # they were on other axes
        return replace(self, weights={**self.weights, **other.weights}, segments=_compacted([*self.segments, *added]))

    def _shares(self, values: Sequence[Any]) -> Iterator[tuple[Segment, Sequence[Any]]]:
        """Each segment, with those of a value for each document that are its own."""
        edges = accumulate((len(segment.documents) for segment in self.segments), initial=0)
        return ((segment, values[start:end]) for segment, (start, end) in zip(self.segments, pairwise(edges)))

    def _with(self, segments: Iterable[Segment]) -> "CollectionData":
        changed = tuple(segments)
        return self if changed == self.segments else replace(self, segments=changed) if changed else CollectionData()

    def only(self, is_kept: Sequence[bool]) -> "CollectionData":
        return self._with(segment.only(part) for segment, part in self._shares(is_kept) if any(part))

    def relabelled(self, documents: Sequence[StoredDocument]) -> "CollectionData":
        """With a new id and metadata for each document, and so for its events."""
        return self._with(segment.relabelled(part) for segment, part in self._shares(documents))

    def with_texts(self, texts: Sequence[dict[str, Any] | None]) -> "CollectionData":
        """With these rows of `TEXTS`, for the documents that were stored without theirs."""
        missing = [text if lacks else None for text, lacks in zip(texts, self.texts["text"].is_null().to_pylist())]
        return self._with(segment.with_texts(part) for segment, part in self._shares(missing))
