"""`Collection`: a shelf of stories, to be searched and compared."""

import difflib
import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import numpy
from spacy.language import Language

from ..annotations.views import Event
from ..errors import InputError, NarrativeWarning, PipelineError
from ..export.annotator import Settings
from ..export.records import unpack_entry
from ..export.run import Run, Tally
from ..formats.documents import ReadOptions, StrPath
from ..formats.shelf import Shelf, check_place, is_shelf, read_shelf, write_shelf
from ..pipeline.loading import PARSER, load_parser
from ..pipeline.parsing import parse_by_paragraph
from ..pipeline.recontextualizer import Recontextualizer
from ..pipeline.stock import pipes_made_by
from . import nearest
from .alignment import matched_rows
from .filters import Filters
from .indexing import Source, documents_of, only_new, with_sketch
from .likeness import likest
from .results import Hit, Match, Record, Schema, Similar
from .schemas import induce_schemas

SETTINGS = Settings(vectors=True, as_shelf=True)


def _recontextualizer(nlp: Language) -> Recontextualizer:
    for pipe in pipes_made_by(nlp, "recontextualizer"):
        assert isinstance(pipe, Recontextualizer)
        return pipe
    raise PipelineError('A collection needs context vectors. Call nlp.add_pipe("recontextualizer"), or give no nlp.')


def _check_count(k: int) -> None:
    if not isinstance(k, int | numpy.integer) or k < 1:
        raise InputError(f"k is {k!r}. Ask for 1 or more results.")


class Collection:
    """The events of many stories, with their context vectors.

    Make one with `build` or `from_disk`. `nlp` encodes new texts and phrases, and is the default pipeline if not given.
    """

    def __init__(self, nlp: Language | None = None, shelf: Shelf | None = None) -> None:
        self._nlp, self._phrase_nlp = nlp, nlp
        self._set(shelf or Shelf())
        if nlp is not None:
            self.shelf.check_weights(_recontextualizer(nlp).weights_name, "the pipeline's")

    def _set(self, shelf: Shelf) -> None:
        self.shelf = with_sketch(shelf)
        self._numbers = {doc_id: number for number, doc_id in enumerate(shelf.documents["doc_id"].to_pylist())}
        self._edges = numpy.cumsum([0, *shelf.documents["events"].to_numpy()])
        self._filtered: tuple[str, numpy.ndarray | None] = "", None

    @classmethod
    def build(cls, source: Source, nlp: Language | None = None, **options: Any) -> Self:
        """A collection of `{id: text}`, or of the documents in files and folders. The options are those of `add`."""
        path = options.get("path")
        collection = cls.from_disk(path, nlp) if path is not None and is_shelf(Path(path)) else cls(nlp)
        collection.add(source, **options)
        return collection

    def add(
        self,
        source: Source,
        *,
        path: StrPath | None = None,
        processes: int | None = None,
        ray: str | None = None,
        text_column: str | None = None,
        id_column: str | None = None,
        encoding: str | None = None,
    ) -> None:
        """Encode the documents that it lacks. One that fails is named on standard error, with a warning at the end.

        With `path`, the collection is saved there, and a run that was killed resumes when it is repeated.
        """
        reading, folder = ReadOptions(text_column, id_column, encoding), None if path is None else Path(path)
        tally = self.index(source, SETTINGS, reading, folder, processes=processes, ray=ray)
        if not tally.is_clean:
            warnings.warn(f"The collection lacks some documents: {tally}", NarrativeWarning, stacklevel=2)

    def index(
        self,
        source: Source,
        settings: Settings,
        reading: ReadOptions,
        folder: Path | None,
        *,
        processes: int | None = None,
        ray: str | None = None,
        restart: bool = False,
    ) -> Tally:
        if self._nlp is not None and (processes or ray):
            raise PipelineError("Workers load a pipeline of their own. Give nlp, or processes and ray, but not both.")
        if self._nlp is None and settings.pipeline == PARSER:
            self.shelf.check_weights(Recontextualizer.shipped[0], "the default pipeline's")
        documents = only_new(documents_of(source, reading, folder), self.shelf)
        run = Run(documents, settings, processes=processes, ray=ray, nlp=self._nlp)
        if folder is None:
            with run.progress:
                self._set(self.shelf.extended(unpack_entry(one) for _, own in run.results() for one in own.payloads))
            return run.tally
        check_place(folder)
        with run.journalled(folder.resolve(), restart=restart) as journal:
            # A run that was killed as it finished has entries that are on the shelf already.
            entries = (own for own in map(unpack_entry, journal.payloads()) if own["doc_id"] not in self._numbers)
            self._set(self.shelf.extended(entries))
            self.to_disk(folder)
        return run.tally

    def to_disk(self, path: StrPath) -> None:
        """Write a folder of Parquet tables and numpy arrays."""
        write_shelf(Path(path), self.shelf)

    @classmethod
    def from_disk(cls, path: StrPath, nlp: Language | None = None) -> Self:
        """Open what `to_disk` or the command `index` wrote."""
        return cls(nlp, read_shelf(Path(path)))

    @property
    def doc_ids(self) -> list[str]:
        return list(self._numbers)

    @property
    def titles(self) -> list[str]:
        """Each document's title where it has one, and else its id."""
        metas = map(json.loads, self.shelf.documents["meta"].to_pylist())
        return [str(meta.get("title") or doc_id) for doc_id, meta in zip(self._numbers, metas)]

    def __len__(self) -> int:
        return len(self._numbers)

    def __contains__(self, doc_id: object) -> bool:
        return str(doc_id) in self._numbers

    def __repr__(self) -> str:
        return f"Collection({len(self):,} documents, {len(self.shelf.events):,} events)"

    def _number(self, doc_id: str) -> int:
        if (key := str(doc_id)) in self._numbers:
            return self._numbers[key]
        near = [own for own in self._numbers if key in own][:3] or difflib.get_close_matches(key, self._numbers)
        advice = f"Its ids are such as {', '.join(map(repr, near or self.doc_ids[:3]))}." if self else "It is empty."
        raise InputError(f"The collection has no document {key!r}. {advice}")

    def _rows(self, number: int) -> slice:
        return slice(*self._edges[number : number + 2].tolist())

    def _records(self, rows: Sequence[int] | numpy.ndarray) -> list[Record]:
        # Row by row, since `take` first copies a large table's chunks into one.
        records = (self.shelf.events.slice(row, 1).to_pylist()[0] for row in rows)
        return [{**record, "meta": json.loads(record["meta"])} for record in records]

    def _hits(self, rows: numpy.ndarray, scores: numpy.ndarray) -> list[Hit]:
        found = zip(self._records(rows), scores.tolist(), rows.tolist())
        return [Hit(record["doc_id"], score, record, row) for record, score, row in found]

    def hit(self, row: int) -> Hit:
        """The event in this row of the collection, to search by."""
        if not 0 <= row < len(self.shelf.events):
            raise InputError(f"The collection has {len(self.shelf.events):,} events, and no row {row}. Count from 0.")
        return self._hits(numpy.array([row]), numpy.ones(1))[0]

    def events(self, doc_id: str) -> list[Record]:
        """A document's events, as the records that `extract` writes."""
        rows = self._rows(self._number(doc_id))
        return self._records(range(rows.start, rows.stop))

    def vectors(self, doc_id: str) -> numpy.ndarray:
        """(events, width): a document's context vectors, each of length 1."""
        return self.shelf.vectors[self._rows(self._number(doc_id))].astype(numpy.float32)

    def _phrase_vector(self, phrase: str) -> numpy.ndarray:
        if self._phrase_nlp is None:
            if self.shelf.weights not in Recontextualizer.shipped:
                raise PipelineError("This collection was built on weights of your own. Open it with their pipeline.")
            self._phrase_nlp = load_parser(exclude=["ner"])
            self._phrase_nlp.add_pipe("recontextualizer", config={"pretrained": self.shelf.weights})
        [doc] = parse_by_paragraph(self._phrase_nlp, [phrase])
        return _recontextualizer(self._phrase_nlp).phrase_vector(doc)

    def _query_vector(self, query: str | Event | Hit) -> numpy.ndarray:
        if isinstance(query, str):
            return self._phrase_vector(query)
        if isinstance(query, Hit):
            if query.row >= len(self.shelf.events) or self._records([query.row]) != [query.event]:
                raise InputError("That hit is from another collection. Search by its sentence, or by an Event.")
            return self.shelf.vectors[query.row].astype(numpy.float32)
        if not isinstance(query, Event) or (vector := query.context_vector) is None:
            raise InputError("Search by a phrase, a Hit, or an Event from a pipeline with a recontextualizer.")
        self.shelf.check_weights(query.context_weights, "that event's")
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
        shelf, filters = self.shelf, Filters(character, role, realis, meta)
        if (filtered := self._filtered)[0] != repr(filters):
            filtered = self._filtered = repr(filters), filters.rows(shelf)
        if not len(shelf.events):
            return []
        vector = self._query_vector(query).astype(numpy.float32)
        rows = nearest.candidates(shelf.axes, shelf.sketch, vector, k, filtered[1])
        scores = nearest.product(shelf.vectors if rows is None else shelf.vectors[rows], vector)
        best = nearest.best_places(scores, k)
        return self._hits(best if rows is None else rows[best], scores[best])

    def align(self, left: str, right: str) -> list[Match]:
        """As the function `align`, for two of its documents."""
        ours, theirs = (self._rows(self._number(doc_id)) for doc_id in (left, right))
        sides = [
            (self.shelf.vectors[own], self.shelf.events["sentence_start"][own].to_numpy()) for own in (ours, theirs)
        ]
        i, j, scores = matched_rows(*sides)
        return list(map(Match, self._records(ours.start + i), self._records(theirs.start + j), scores.tolist()))

    def similar(self, doc_id: str, k: int = 5) -> list[Similar]:
        """The `k` other documents with the most similar plots, each with the events that the two share.

        A document with no events is like none.
        """
        _check_count(k)
        ids = self.doc_ids
        found = likest(self.shelf, self._edges, self._number(doc_id), k)
        return [Similar(ids[number], score, self.align(doc_id, ids[number])) for number, score in found]

    def schemas(self, *, min_support: int | None = None, progress: bool = False) -> list[Schema]:
        """The recurring sequences of events, the commonest first.

        Args:
            min_support: How many documents a step must occur in: 3, or 2 in a collection of under 20.
            progress: Whether to show a bar on standard error.
        """
        if min_support is not None and min_support < 2:
            raise InputError(f"min_support is {min_support}. A step recurs in 2 or more documents.")
        return induce_schemas(self.shelf, self._hits, min_support or (3 if len(self) >= 20 else 2), progress)
