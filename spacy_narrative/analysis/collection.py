"""`Collection`: many stories, to be searched and compared."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy
from spacy.tokens import Doc

from ..annotations.views import Event
from ..errors import InputError
from ..formats.documents import Document
from . import inference, nearest, phrases
from .alignment import Side, matched_rows
from .document_store import DocumentStore
from .filters import Filters, described
from .queries import check_vectors
from .recurring import recurring_characters
from .results import Hit, Inference, Match, Passage, RecurringCharacter, Schema, Similar
from .schemas import induce_schemas


def _check_count(k: int) -> None:
    if not isinstance(k, int | numpy.integer) or k < 1:
        raise InputError(f"k is {k!r}. Ask for 1 or more results.")


def _check_phrase(phrase: str) -> None:
    if not isinstance(phrase, str) or not any(map(str.isalnum, phrase)):
        raise InputError("The phrase is empty. Describe an event, such as 'a king returns'.")


class Collection(DocumentStore):
    """The texts and events of many stories, with their context vectors.

    Make one with `build` or `from_disk`. `nlp` encodes new texts and phrases, and is the default pipeline if not given.
    """

    def _event_vector(self, query: Event | Hit) -> numpy.ndarray:
        if isinstance(query, Hit):
            if query.row >= len(self.data.events) or self._records([query.row]) != [query.event]:
                raise InputError("That hit is from another collection. Search by its sentence, or by an Event.")
            return self.data.vectors[query.row].astype(numpy.float32)
        if not isinstance(query, Event) or (vector := query.context_vector) is None:
            raise InputError("Search by a phrase, a Hit, or an Event from a pipeline with a recontextualizer.")
        check_vectors(self.data, query.context_weights, "that event")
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
        status: str | Sequence[str] | None = None,
        date: str | None = None,
        min_score: float | None = None,
    ) -> list[Hit]:
        """The `k` events that are most like a phrase or an event, the nearest first.

        A phrase is read for who does what to whom, and for negation. If no event is like it, the list is empty.

        Args:
            query: A phrase such as "a servant betrays his master", an `Event`, or an earlier `Hit`.
            k: How many to give.
            character: Words of the name of someone who takes part.
            role: "agent", "patient" or "oblique": the character's, or with no character one that is filled.
            realis: Whether the text asserts that it happened.
            meta: Fields of the document, each with a value or a list of values.
            status: "asserted", "reported", "possible" or "unreal", or a list of them.
            date: A period that the event's date lies in, such as "2020-03", "2019/2021" or "2020-03-05/".
            min_score: The lowest score to give. With -1, the nearest are given even if nothing fits.
        """
        _check_count(k)
        if isinstance(query, str):
            _check_phrase(query)
        data, filters = self.data, Filters(character, role, realis, meta, status, date)
        if (filtered := self._filtered)[0] != repr(filters):
            filtered = self._filtered = repr(filters), filters.rows(data)
        if not len(data.events):
            return []
        if isinstance(query, str):
            phrase = self._queries.phrase(data, query)
            rows, scores = phrases.search(data, phrase, k, filtered[1], must_fit=min_score is None)
        else:
            rows, scores = nearest.nearest_events(data, self._event_vector(query), k, filtered[1])
        is_kept = scores >= (-numpy.inf if min_score is None else min_score)
        return self._hits(rows[is_kept], scores[is_kept])

    def passages(self, query: str, k: int = 10, *, meta: Mapping[str, Any] | None = None) -> list[Passage]:
        """The `k` passages that best fit some words or a question, by their words and their events. None overlap.

        `meta` is as for `search`.
        """
        _check_count(k)
        _check_phrase(query)
        allowed = described(self.data, meta) if meta else numpy.ones(len(self), bool)
        self._passages.check_texts(allowed)
        vector = self._queries.phrase(self.data, query).vector if len(self.data.events) else None
        return self._passages.find(query, vector, k, allowed) if allowed.any() else []

    def next_events(self, story: str | Doc | Document, k: int = 5) -> list[Inference]:
        """What usually follows a story so far, the likeliest first: one typical event for each of `k` steps."""
        _check_count(k)
        return self._inferences(inference.next_steps(self.data, self._queries.story(self.data, story), k))

    def missing_events(self, story: str | Doc | Document, k: int = 5) -> list[Inference]:
        """The steps of similar stories that this one leaves unsaid, the most usual first, each with its place."""
        _check_count(k)
        return self._inferences(inference.missing_steps(self.data, self._queries.story(self.data, story), k))

    def _inferences(self, steps: Sequence[inference.Inferred]) -> list[Inference]:
        hits = self._hits(numpy.array([step.row for step in steps], int), numpy.array([step.score for step in steps]))
        return [Inference(**vars(hit), support=step.support, after=step.after) for hit, step in zip(hits, steps)]

    def characters(self, *, min_documents: int = 2) -> list[RecurringCharacter]:
        """Who takes part in events of several documents, the most widespread first."""
        return recurring_characters(self.data, min_documents)

    def _side(self, rows: slice) -> Side:
        events = self.data.events[rows]
        return Side(self.data.vectors[rows], events["sentence_start"].to_numpy(), events["sentence"].to_pylist())

    def align(self, left: str, right: str) -> list[Match]:
        """As the function `align`, for two of its documents."""
        ours, theirs = (self._rows(self._number(doc_id)) for doc_id in (left, right))
        i, j, scores, _ = matched_rows(self._side(ours), self._side(theirs))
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
