"""The stored form of a collection: two Parquet tables and numpy arrays, in one folder. docs/collection.md has more."""

import hashlib
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypedDict

import numpy
import pyarrow
from pyarrow import parquet

from ..errors import InputError
from .files import atomic, read_json, write_json
from .writers import event_schema

FORMAT = 1
_META = "collection.json"
_TABLES, _ARRAYS = ("documents", "events"), ("vectors", "story_vectors", "axes", "sketch")
_FILES = (_META, *(f"{name}.parquet" for name in _TABLES), *(f"{name}.npy" for name in _ARRAYS))
_DOCUMENTS = pyarrow.schema([("doc_id", "string"), ("meta", "string"), ("digest", "string"), ("events", "int64")])


class Entry(TypedDict):
    """One document, on its way to the shelf."""

    doc_id: str
    meta: str
    digest: str
    weights: str | None
    story_vector: numpy.ndarray | None
    events: list[dict[str, Any]]
    vectors: numpy.ndarray | None


def text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="backslashreplace")).hexdigest()[:16]


def _empty(dtype: type = numpy.float16) -> numpy.ndarray:
    return numpy.zeros((0, 0), dtype)


def _stacked(parts: list[numpy.ndarray]) -> numpy.ndarray:
    """A part with no width has rows of zeros."""
    width = max(part.shape[1] for part in parts)
    return numpy.concatenate([part if part.shape[1] else numpy.zeros((len(part), width), part.dtype) for part in parts])


@dataclass(frozen=True)
class Shelf:
    weights: str | None = None
    """Those of the recontextualizer."""
    documents: pyarrow.Table = field(default_factory=_DOCUMENTS.empty_table)
    events: pyarrow.Table = field(default_factory=lambda: event_schema().empty_table())
    """Each document's in a run, in the order of `documents`."""
    vectors: numpy.ndarray = field(default_factory=_empty)
    story_vectors: numpy.ndarray = field(default_factory=_empty)
    axes: numpy.ndarray = field(default_factory=lambda: _empty(numpy.float32))
    sketch: numpy.ndarray = field(default_factory=lambda: _empty(numpy.int8))
    """The vectors on those axes, for a fast first pass. Only a large collection has them."""

    def check_weights(self, weights: str | None, whose: str) -> None:
        if None not in (self.weights, weights) and weights != self.weights:
            raise InputError(
                f"The collection's vectors are from the weights {self.weights!r}, and {whose} from {weights!r}. They "
                f"cannot be compared: use a pipeline whose recontextualizer has {self.weights!r}."
            )

    def extended(self, entries: Iterable[Entry]) -> "Shelf":
        weights, rows, schema = self.weights, [], event_schema()
        events, vectors, stories = [self.events], [self.vectors], [self.story_vectors]
        for entry in entries:
            self.check_weights(entry["weights"], "the new ones")
            weights, story = weights or entry["weights"], entry["story_vector"]
            rows.append({**entry, "events": len(entry["events"]), "vectors": None, "story_vector": None})
            events.append(pyarrow.Table.from_pylist(entry["events"], schema))
            vectors.append(_empty() if entry["vectors"] is None else entry["vectors"])
            stories.append(numpy.array([() if story is None else story], numpy.float16))
        documents = pyarrow.concat_tables([self.documents, pyarrow.Table.from_pylist(rows, _DOCUMENTS)])
        joined = pyarrow.concat_tables(events).combine_chunks()
        return Shelf(weights, documents, joined, _stacked(vectors), _stacked(stories)) if rows else self


def is_shelf(folder: Path) -> bool:
    return (folder / _META).exists()


def check_place(folder: Path) -> None:
    if folder.exists() and not is_shelf(folder) and (folder.is_file() or any(folder.iterdir())):
        raise InputError.at(folder, None, "is there already, and is not a collection. Name a new folder.")


def write_shelf(folder: Path, shelf: Shelf) -> None:
    """Any files of the user's in the folder stay."""
    check_place(folder)
    with atomic(folder) as draft:
        if folder.exists():
            shutil.copytree(folder, draft, True, lambda inside, _: _FILES if Path(inside) == folder else ())
        write_json(draft / _META, {"format": FORMAT, "weights": shelf.weights, "events": len(shelf.events)})
        for name in _TABLES:
            parquet.write_table(getattr(shelf, name), draft / f"{name}.parquet", write_page_checksum=True)
        for name in _ARRAYS:
            numpy.save(draft / f"{name}.npy", getattr(shelf, name), allow_pickle=False)


def read_shelf(folder: Path) -> Shelf:
    """The vectors stay on disk until they are used."""
    if not any((folder / name).exists() for name in _FILES):
        raise InputError.at(folder, None, "is not a collection. Make one with `spacy narrative index`.")
    try:
        if (meta := read_json(folder / _META))["format"] <= FORMAT:
            return _checked(_parts(folder, meta["weights"]))
    except (OSError, ValueError, KeyError, TypeError, EOFError, pyarrow.ArrowException) as error:
        raise InputError.at(folder, None, f"is a damaged collection ({error}). Index the texts again.") from None
    raise InputError.at(folder, None, "is a collection from a later version. Upgrade spacy_narrative.")


def _parts(folder: Path, weights: str | None) -> Shelf:
    tables = [parquet.read_table(folder / f"{name}.parquet", page_checksum_verification=True) for name in _TABLES]
    arrays = {name: numpy.load(folder / f"{name}.npy", "r", allow_pickle=False) for name in _ARRAYS}
    return Shelf(weights, tables[0].cast(_DOCUMENTS), tables[1].cast(event_schema()), **arrays)


def _checked(shelf: Shelf) -> Shelf:
    counts = {int(shelf.documents["events"].to_numpy().sum()), len(shelf.events), len(shelf.vectors)}
    counts |= {len(shelf.sketch)} if len(shelf.sketch) else set()
    if len(counts) > 1 or len(shelf.story_vectors) != len(shelf.documents):
        raise ValueError("its files have different numbers of rows")
    return shelf
