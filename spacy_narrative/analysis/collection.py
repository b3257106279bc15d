"""`Collection`: many stories, to be searched and compared."""

import dataclasses
import difflib
import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy
from spacy.language import Language

from ..annotations.views import Event
from ..errors import InputError, NarrativeWarning, PipelineError
from ..export.annotator import Settings
from ..export.records import unpack_entry
from ..export.run import Run, Tally
from ..extraction.parsing.components import pipes_made_by
from ..extraction.parsing.paragraphs import parse_by_paragraph
from ..formats.collection import CollectionData, StoredDocument
from ..formats.collection_folder import CollectionWriter, open_for_writing, read_collection
from ..formats.documents import ReadOptions, StrPath
from ..models.weights import versioned
from ..pipeline.loading import base_pipeline
from ..pipeline.recontextualizer import Recontextualizer
from . import nearest
from .alignment import matched_rows
from .filters import Filters
from .indexing import Source, Update, merged
from .results import Hit, Match, Record, Schema, Similar
from .schemas import induce_schemas

_SETTINGS = Settings(vectors=True, as_collection=True)


def _recontextualizer(nlp: Language) -> Recontextualizer:
    for pipe in pipes_made_by(nlp, "recontextualizer"):
        assert isinstance(pipe, Recontextualizer)
        return pipe
    raise PipelineError('A collection needs context vectors. Call nlp.add_pipe("recontextualizer"), or give no nlp.')


def _shipped_contexts(data: CollectionData) -> str | None:
    """A collection keeps to the recontextualizer that it began with."""
    name = data.weights.get("recontextualizer", "").partition("@")[0]
    return name if name in Recontextualizer.shipped else None


def _check_count(k: int) -> None:
    if not isinstance(k, int | numpy.integer) or k < 1:
        raise InputError(f"k is {k!r}. Ask for 1 or more results.")


def _with_sketch(data: CollectionData) -> CollectionData:
    if len(data.vectors) <= nearest.EXACT_UP_TO or len(data.sketch):
        return data
    axes, sketch = nearest.sketch_of(data.vectors)
    return dataclasses.replace(data, axes=axes, sketch=sketch)


class Collection:
    """The events of many stories, with their context vectors.

    Make one with `build` or `from_disk`. `nlp` encodes new texts and phrases, and is the default pipeline if not given.
    """

    def __init__(self, nlp: Language | None = None, data: CollectionData | None = None) -> None:
        self._nlp, self._phrase_nlp = nlp, nlp
        self._last_seen: dict[Path, set[StoredDocument]] = {}
        """What each folder held when this object last read or wrote it."""
        self._set(data or CollectionData())
        if nlp is not None:
            self._check_vectors(_recontextualizer(nlp).weights_name, "the pipeline")

    def _set(self, data: CollectionData) -> None:
        self.data = _with_sketch(data)
        self._numbers = {doc_id: number for number, doc_id in enumerate(data.documents["doc_id"].to_pylist())}
        self._edges = numpy.cumsum([0, *data.event_counts])
        self._filtered: tuple[str, numpy.ndarray | None] = "", None

    def _check_vectors(self, weights: str | None, whose: str) -> None:
        self.data.check_weights({"recontextualizer": versioned(weights)} if weights else {}, whose)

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
        """
        reading, folder = ReadOptions(text_column, id_column, encoding), None if path is None else Path(path)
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
            its_own = dataclasses.replace(settings, contexts=_shipped_contexts(data))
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
        writer.write(data := _with_sketch(data))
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
        return slice(*self._edges[number : number + 2].tolist())

    def _records(self, rows: Sequence[int] | numpy.ndarray) -> list[Record]:
        # Row by row, since `take` first copies a large table's chunks into one.
        records = (self.data.events.slice(row, 1).to_pylist()[0] for row in rows)
        return [{**record, "meta": json.loads(record["meta"])} for record in records]

    def _hits(self, rows: numpy.ndarray, scores: numpy.ndarray) -> list[Hit]:
        found = zip(self._records(rows), scores.tolist(), rows.tolist())
        return [Hit(record["doc_id"], score, record, row) for record, score, row in found]

    def hit(self, row: int) -> Hit:
        """The event in this row of the collection, to search by."""
        if not 0 <= row < len(self.data.events):
            raise InputError(f"The collection has {len(self.data.events):,} events, and no row {row}. Count from 0.")
        return self._hits(numpy.array([row]), numpy.ones(1))[0]

    def events(self, doc_id: str) -> list[Record]:
        """A document's events, as the records that `extract` writes."""
        rows = self._rows(self._number(doc_id))
        return self._records(range(rows.start, rows.stop))

    def vectors(self, doc_id: str) -> numpy.ndarray:
        """(events, width): a document's context vectors, each of length 1."""
        return self.data.vectors[self._rows(self._number(doc_id))].astype(numpy.float32)

    def _phrase_vector(self, phrase: str) -> numpy.ndarray:
        if self._phrase_nlp is None:
            if (weights := _shipped_contexts(self.data)) is None:
                raise PipelineError("This collection was built on weights of your own. Open it with their pipeline.")
            self._phrase_nlp = base_pipeline()
            self._phrase_nlp.add_pipe("recontextualizer", config={"pretrained": weights})
        self._check_vectors(_recontextualizer(self._phrase_nlp).weights_name, "the phrase")
        [doc] = parse_by_paragraph(self._phrase_nlp, [phrase])
        return _recontextualizer(self._phrase_nlp).phrase_vector(doc)

    def _query_vector(self, query: str | Event | Hit) -> numpy.ndarray:
        if isinstance(query, str):
            return self._phrase_vector(query)
        if isinstance(query, Hit):
            if query.row >= len(self.data.events) or self._records([query.row]) != [query.event]:
                raise InputError("That hit is from another collection. Search by its sentence, or by an Event.")
            return self.data.vectors[query.row].astype(numpy.float32)
        if not isinstance(query, Event) or (vector := query.context_vector) is None:
            raise InputError("Search by a phrase, a Hit, or an Event from a pipeline with a recontextualizer.")
        self._check_vectors(query.context_weights, "that event")
        return numpy.asarray(vector / numpy.linalg.norm(vector))

    def search(
        self,
        query: str | Event | Hit,
        k: int = 10,
        *,
        character: str | None = None,
        role: str | None = None,
        realis: bool | None = None,
        meta: Mapping[str, Any] | None = None,
    ) -> list[Hit]:
        """The `k` events that are most like a phrase or an event, the nearest first.

        Args:
            query: A phrase such as "a servant betrays his master", an `Event`, or an earlier `Hit`.
            k: How many to give.
            character: Words of the name of someone who takes part.
            role: "agent", "patient" or "oblique": the character's, or with no character one that is filled.
            realis: Whether the text asserts that it happened.
            meta: Fields of the document, each with a value or a list of values.
        """
        _check_count(k)
        if isinstance(query, str) and not query.strip():
            raise InputError("The phrase is empty. Describe an event, such as 'a king returns'.")
        data, filters = self.data, Filters(character, role, realis, meta)
        if (filtered := self._filtered)[0] != repr(filters):
            filtered = self._filtered = repr(filters), filters.rows(data)
        if not len(data.events):
            return []
        vector = self._query_vector(query).astype(numpy.float32)
        rows = nearest.candidates(data.axes, data.sketch, vector, k, filtered[1])
        scores = nearest.product(data.vectors if rows is None else data.vectors[rows], vector)
        best = nearest.best_places(scores, k)
        return self._hits(best if rows is None else rows[best], scores[best])

    def align(self, left: str, right: str) -> list[Match]:
        """As the function `align`, for two of its documents."""
        ours, theirs = (self._rows(self._number(doc_id)) for doc_id in (left, right))
        sides = [
            (self.data.vectors[rows], self.data.events["sentence_start"][rows].to_numpy()) for rows in (ours, theirs)
        ]
        i, j, scores = matched_rows(*sides)
        return list(map(Match, self._records(ours.start + i), self._records(theirs.start + j), scores.tolist()))

    def similar(self, doc_id: str, k: int = 5) -> list[Similar]:
        """The `k` other documents with the most similar plots, each with the events that the two share.

        A document with no events is like none.
        """
        _check_count(k)
        number, others = self._number(doc_id), numpy.flatnonzero(self.data.event_counts)
        if number not in others:
            return []
        others, ids, vectors = others[others != number], self.doc_ids, self.data.story_vectors
        scores = nearest.product(vectors, vectors[number].astype(numpy.float32))[others].clip(max=1)
        found = ((ids[others[place]], float(scores[place])) for place in nearest.best_places(scores, k))
        return [Similar(other, score, self.align(doc_id, other)) for other, score in found]

    def schemas(self, *, min_support: int | None = None, progress: bool = False) -> list[Schema]:
        """The recurring sequences of events, the commonest first.

        Args:
            min_support: How many documents a step must occur in: 3, or 2 in a collection of under 20.
            progress: Whether to show a bar on standard error.
        """
        if min_support is not None and min_support < 2:
            raise InputError(f"min_support is {min_support}. A step recurs in 2 or more documents.")
        return induce_schemas(self.data, self._hits, min_support or (3 if len(self) >= 20 else 2), progress)
