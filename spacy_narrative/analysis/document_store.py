"""What a `Collection` keeps: its documents, how they are added, saved and opened, and how each is read."""

import dataclasses
import difflib
import json
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import numpy
from spacy.language import Language

from ..errors import InputError, NarrativeWarning, PipelineError
from ..export.annotator import Settings
from ..export.records import unpack_entry
from ..export.run import Run, Tally
from ..formats.collection import CollectionData, StoredDocument
from ..formats.collection_folder import CollectionWriter, open_for_writing, read_collection
from ..formats.documents import ReadOptions, StrPath
from ..formats.exported import CLAUSES
from . import nearest
from .indexing import Source, Update, merged
from .passages import Passages
from .queries import Queries, check_vectors, recontextualizer_of, shipped_contexts
from .results import Hit, Record

_SETTINGS = Settings(vectors=True, as_collection=True, timeline=True)


class DocumentStore:
    def __init__(self, nlp: Language | None = None, data: CollectionData | None = None) -> None:
        self._nlp, self._queries = nlp, Queries(nlp)
        self._last_seen: dict[Path, set[StoredDocument]] = {}
        """What each folder held when this object last read or wrote it."""
        self._set(data or CollectionData())
        if nlp is not None:
            check_vectors(self.data, recontextualizer_of(nlp).weights_name, "the pipeline")

    def _set(self, data: CollectionData) -> None:
        self.data = nearest.with_sketch(data)
        self._numbers = {doc_id: number for number, doc_id in enumerate(data.documents["doc_id"].to_pylist())}
        self._filtered: tuple[str, numpy.ndarray | None] = "", None
        self._passages = Passages(self.data)

    @classmethod
    def build(cls, source: Source, nlp: Language | None = None, **options: Any) -> Self:
        """A collection of `{id: text}`, or of the documents in files and folders. The options are those of `add`."""
        collection = cls(nlp)
        collection.add(source, **options)
        return collection

    def add(
        self,
        source: Source,
        *,
        path: StrPath | None = None,
        replace: bool = False,
        processes: int | None = None,
        ray: str | None = None,
        text_column: str | None = None,
        id_column: str | None = None,
        encoding: str | None = None,
        date_column: str | None = None,
    ) -> None:
        """Encode the documents that it lacks. One that fails is named on standard error, with a warning at the end.

        Args:
            source: `{id: text}`, documents, or files and folders.
            path: A folder to save in. Documents that are there already are kept, and join this collection. A run
                that was killed resumes when it is repeated.
            replace: Whether a new text replaces the stored one with the same id.
            processes: How many workers to start. A script that gives it must do its work under
                `if __name__ == "__main__":`.
            ray: The address of a Ray cluster to run on, or "local".
            text_column: As for `read_documents`.
            id_column: As for `read_documents`.
            encoding: As for `read_documents`.
            date_column: As for `read_documents`.
        """
        reading = ReadOptions(text_column, id_column, encoding, date_column)
        folder = None if path is None else Path(path)
        tally = self.index(source, _SETTINGS, reading, folder, replace=replace, processes=processes, ray=ray)
        if not tally.is_clean:
            warnings.warn(f"The collection lacks some documents: {tally}", NarrativeWarning, stacklevel=2)

    def index(
        self,
        source: Source,
        settings: Settings,
        reading: ReadOptions,
        folder: Path | None,
        *,
        replace: bool = False,
        processes: int | None = None,
        ray: str | None = None,
        restart: bool = False,
    ) -> Tally:
        if self._nlp is not None and (processes or ray):
            raise PipelineError("Workers load a pipeline of their own. Give nlp, or processes and ray, but not both.")

        def plan(data: CollectionData) -> tuple[Update, Run]:
            update = Update(data, source, reading, folder, replace=replace)
            documents, check = update.new_documents(), data.check_weights
            its_own = dataclasses.replace(settings, contexts=shipped_contexts(data))
            return update, Run(documents, its_own, processes=processes, ray=ray, nlp=self._nlp, check_weights=check)

        if folder is None:
            update, run = plan(self.data)
            self._set(update.apply(map(unpack_entry, run.payloads())))
            return run.tally
        with open_for_writing(folder) as writer:
            update, run = plan(self._merged_with(writer))
            with run.journalled(writer.folder, restart=restart, generation=writer.generation) as journal:
                self._write(writer, update.apply(map(unpack_entry, journal.payloads())))
        return run.tally

    def remove(self, ids: str | Iterable[str]) -> None:
        """Drop these documents and their events. `to_disk` saves the change."""
        numbers = set(map(self._number, [ids] if isinstance(ids, str) else ids))
        self._set(self.data.only([number not in numbers for number in range(len(self))]))

    def _merged_with(self, writer: CollectionWriter) -> CollectionData:
        """A folder that has been deleted since this object saw it is written afresh."""
        if not writer.generation:
            return self.data
        return merged(writer.data, self.data, self._last_seen.get(writer.folder, set()))

    def _write(self, writer: CollectionWriter, data: CollectionData) -> None:
        writer.write(data := nearest.with_sketch(data))
        self._set(data)
        self._last_seen[writer.folder] = set(self.data.listed())

    def to_disk(self, path: StrPath) -> None:
        """Write a folder of Parquet tables and numpy arrays, in place of any collection that is there.

        If this collection was read from that folder or saved there, what others have added to it since is kept.
        """
        with open_for_writing(Path(path)) as writer:
            self._write(writer, self._merged_with(writer) if writer.folder in self._last_seen else self.data)

    @classmethod
    def from_disk(cls, path: StrPath, nlp: Language | None = None) -> Self:
        """Open what `to_disk` or the command `index` wrote."""
        collection = cls(nlp, read_collection(Path(path)))
        collection._last_seen[Path(path).resolve()] = set(collection.data.listed())
        return collection

    @property
    def doc_ids(self) -> list[str]:
        return list(self._numbers)

    @property
    def titles(self) -> list[str]:
        """Each document's title where it has one, and else its id."""
        metas = map(json.loads, self.data.documents["meta"].to_pylist())
        return [str(meta.get("title") or doc_id) for doc_id, meta in zip(self._numbers, metas)]

    def __len__(self) -> int:
        return len(self._numbers)

    def __contains__(self, doc_id: object) -> bool:
        return str(doc_id) in self._numbers

    def __repr__(self) -> str:
        return f"Collection({len(self):,} documents, {len(self.data.events):,} events)"

    def _number(self, doc_id: str) -> int:
        if (key := str(doc_id)) in self._numbers:
            return self._numbers[key]
        near = [known for known in self._numbers if key in known][:3] or difflib.get_close_matches(key, self._numbers)
        advice = f"Its ids are such as {', '.join(map(repr, near or self.doc_ids[:3]))}." if self else "It is empty."
        raise InputError(f"The collection has no document {key!r}. {advice}")

    def _rows(self, number: int) -> slice:
        return slice(*self.data.edges[number : number + 2].tolist())

    def _records(self, rows: Sequence[int] | numpy.ndarray) -> list[Record]:
        # Row by row, since `take` first copies a large table's chunks into one.
        records = (self.data.events.slice(row, 1).to_pylist()[0] for row in rows)
        return [
            {**record, "meta": json.loads(record["meta"]), **{name: record[name] or [] for name in CLAUSES}}
            for record in records
        ]

    def _hits(self, rows: numpy.ndarray, scores: numpy.ndarray) -> list[Hit]:
        found = zip(self._records(rows), scores.tolist(), rows.tolist(), self._passages.around(rows, scores))
        return [Hit(record["doc_id"], score, record, row, context) for record, score, row, context in found]

    def hit(self, row: int) -> Hit:
        """The event in this row of the collection, to search by."""
        if not 0 <= row < len(self.data.events):
            raise InputError(f"The collection has {len(self.data.events):,} events, and no row {row}. Count from 0.")
        return self._hits(numpy.array([row]), numpy.ones(1))[0]

    def text(self, doc_id: str) -> str:
        """A document's text, which the offsets of its events and passages index."""
        return self._passages.text(self._number(doc_id))

    def events(self, doc_id: str) -> list[Record]:
        """A document's events, as the records that `extract` writes."""
        rows = self._rows(self._number(doc_id))
        return self._records(range(rows.start, rows.stop))

    def vectors(self, doc_id: str) -> numpy.ndarray:
        """(events, width): a document's context vectors, each of length 1."""
        return self.data.vectors[self._rows(self._number(doc_id))].astype(numpy.float32)
