"""A collection's texts in passages: those around an event, and those that fit a query by words and by events."""

import re
import sqlite3
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

import numpy
from pyarrow import compute
from spacy.lang.en.stop_words import STOP_WORDS

from ..errors import InputError
from ..formats.collection import CollectionData
from . import nearest
from .phrases import least_fit
from .results import Passage

_CONTEXT_CHARS, _CANDIDATES, _MOST_TERMS = 200, 200, 64
# Chosen on the dev half of FairytaleQA's tales.
_BLOCK_CHARS, _DOCUMENT_WEIGHT, _EVENT_WEIGHT = 250, 0.75, 1.5
_LONGEST_BLOCK = 3 * _BLOCK_CHARS
_WORD, _SPACES = re.compile(r"[^\W_]+"), re.compile(r"\s+")
_TABLE = "CREATE VIRTUAL TABLE {} USING fts5(text, content='', tokenize='porter unicode61 remove_diacritics 2')"
_LACKS_TEXTS = (
    "The collection lacks the text of {!r}, as it was made before texts were kept. Run `spacy narrative index` on the "
    "same files with the same --output, or call `add` with the same source. Nothing is encoded again."
)


class Windows(NamedTuple):
    """Passages that overlap by half, in the order of the text."""

    documents: numpy.ndarray
    starts: numpy.ndarray
    ends: numpy.ndarray
    first_rows: numpy.ndarray
    end_rows: numpy.ndarray
    """With `first_rows`, the range of its events."""


def _cuts(text: str, start: int, end: int, sentences: numpy.ndarray) -> Iterator[int]:
    """The edges of blocks. Each begins a sentence that has an event, unless none is near."""
    while start < end:
        yield start
        place = numpy.searchsorted(sentences, start + _BLOCK_CHARS)
        following = int(sentences[place]) if place < len(sentences) else end
        if following - start > _LONGEST_BLOCK and (space := _SPACES.search(text, start + 2 * _BLOCK_CHARS, following)):
            following = space.end()
        start = following
    yield end


def _passage(doc_id: str, text: str, start: int, end: int, score: float) -> Passage:
    words = text[start:end].lstrip()
    return Passage(doc_id, end - len(words), end - len(words) + len(words.rstrip()), words.rstrip(), score)


class Passages:
    """The index of words is made in memory at the first query, so that no score depends on how a collection grew."""

    def __init__(self, data: CollectionData) -> None:
        self._data = data

    def _id(self, document: int) -> str:
        return str(self._data.documents["doc_id"][document].as_py())

    def text(self, document: int) -> str:
        if (text := self._data.texts["text"][document].as_py()) is None:
            raise InputError(_LACKS_TEXTS.format(self._id(document)))
        return str(text)

    @cached_property
    def _has_text(self) -> numpy.ndarray:
        return numpy.asarray(self._data.texts["text"].is_valid().to_numpy())

    def check_texts(self, allowed: numpy.ndarray) -> None:
        for document in numpy.flatnonzero(allowed & ~self._has_text)[:1].tolist():
            self.text(document)

    @cached_property
    def _sentences(self) -> tuple[numpy.ndarray, numpy.ndarray]:
        """Where each event's sentence starts and ends."""
        starts = self._data.events["sentence_start"].to_numpy()
        return starts, starts + compute.utf8_length(self._data.events["sentence"]).to_numpy()

    def around(self, rows: numpy.ndarray, scores: numpy.ndarray) -> Iterator[Passage | None]:
        (starts, ends), text, edges = self._sentences, cache(self.text), self._data.edges
        for row, score, document in zip(rows.tolist(), scores.tolist(), self._data.owners[rows].tolist()):
            own = slice(edges[document], edges[document + 1])
            first = starts[own][numpy.searchsorted(starts[own], starts[row] - _CONTEXT_CHARS)]
            last = ends[own][numpy.searchsorted(ends[own], ends[row] + _CONTEXT_CHARS, side="right") - 1]
            place = int(min(first, starts[row])), int(max(last, ends[row]))
            yield _passage(self._id(document), text(document), *place, score) if self._has_text[document] else None

    @cached_property
    def _index(self) -> tuple[sqlite3.Connection, Windows]:
        index, tables = sqlite3.connect(":memory:", check_same_thread=False), [numpy.zeros((0, 5), int)]
        for name in ("windows", "documents"):
            index.execute(_TABLE.format(name))
        data, offsets, count = self._data, self._data.events["start"].to_numpy(), 0
        for number in numpy.flatnonzero(self._has_text).tolist():
            text, start, end = data.texts.slice(number, 1).to_pylist()[0].values()
            own = slice(*data.edges[number : number + 2])
            cuts = numpy.array(list(_cuts(text, start, end, numpy.unique(self._sentences[0][own]))))
            places = numpy.column_stack([cuts[:-2], cuts[2:]] if len(cuts) > 2 else [cuts[:-1], cuts[1:]])
            windows = enumerate((text[first:last] for first, last in places.tolist()), count)
            index.executemany("INSERT INTO windows(rowid, text) VALUES (?, ?)", windows)
            index.execute("INSERT INTO documents(rowid, text) VALUES (?, ?)", (number, text[start:end]))
            rows, count = own.start + numpy.searchsorted(offsets[own], places), count + len(places)
            tables.append(numpy.column_stack([numpy.full(len(places), number), places, rows]))
        index.commit()
        return index, Windows(*numpy.concatenate(tables).T.copy())

    def _by_words(self, table: str, query: str, is_allowed: numpy.ndarray) -> numpy.ndarray:
        """BM25, as a share of the best."""
        words, scores = list(dict.fromkeys(_WORD.findall(query.lower()))), numpy.zeros(len(is_allowed))
        terms = " OR ".join(f'"{word}"' for word in ([w for w in words if w not in STOP_WORDS] or words)[:_MOST_TERMS])
        found = self._index[0].execute(f"SELECT rowid, -bm25({table}) FROM {table} WHERE {table} MATCH ?", (terms,))
        rows, values = numpy.array(found.fetchall()).reshape(-1, 2).T
        scores[rows.astype(int)] = values
        return numpy.asarray(scores * is_allowed / ((scores * is_allowed).max(initial=0) or 1))

    def _with_events(self, vector: numpy.ndarray, count: int, allowed: numpy.ndarray) -> numpy.ndarray:
        """The windows of the nearest events."""
        among = None if allowed.all() else numpy.flatnonzero(allowed[self._data.owners])
        rows, cosines = nearest.nearest_events(self._data, vector, count, among)
        windows, rows = self._index[1], rows[cosines >= least_fit(self._data)]
        return numpy.concatenate(
            [
                numpy.searchsorted(windows.first_rows, rows, "right") - 1,
                numpy.searchsorted(windows.end_rows, rows, "right"),
            ]
        )

    def _nearest_within(self, found: numpy.ndarray, vector: numpy.ndarray) -> numpy.ndarray:
        firsts, ends = self._index[1].first_rows[found], self._index[1].end_rows[found]
        rows = numpy.concatenate([numpy.arange(0), *map(numpy.arange, firsts, ends)])
        cosines, best = nearest.product(self._data.vectors[rows], vector.astype(numpy.float32)), numpy.zeros(len(found))
        numpy.maximum.at(best, numpy.repeat(numpy.arange(len(found)), ends - firsts), cosines)
        return best

    def find(self, query: str, vector: numpy.ndarray | None, k: int, allowed: numpy.ndarray) -> list[Passage]:
        """`allowed` has a flag for each document. A passage must share a word or have a like event."""
        windows, count = self._index[1], _CANDIDATES + 3 * k
        scores = self._by_words("windows", query, allowed[windows.documents])
        has_words = numpy.flatnonzero(scores)
        scores += _DOCUMENT_WEIGHT * self._by_words("documents", query, allowed)[windows.documents]
        found = has_words[nearest.best_places(scores[has_words], count)]
        if vector is not None:
            found = numpy.union1d(found, self._with_events(vector, count // 2, allowed))
            scores[found] += _EVENT_WEIGHT * self._nearest_within(found, vector)
        kept: list[int] = []
        for window in found[numpy.argsort(-scores[found], kind="stable")].tolist():
            beside = (other for other in (window - 1, window + 1) if other in kept)
            if len(kept) < k and not any(windows.documents[other] == windows.documents[window] for other in beside):
                kept.append(window)
        text, shares = cache(self.text), scores[kept] / (1 + _DOCUMENT_WEIGHT + _EVENT_WEIGHT)
        places = zip(*(column[kept].tolist() for column in windows[:3]), shares.tolist())
        return [_passage(self._id(document), text(document), *place) for document, *place in places]
