"""What `ending_scorer` makes of each ending alone, and of the story as a whole."""

from typing import Any, NotRequired, TypedDict

from spacy.tokens import Doc, Span

from ..errors import NarrativeError
from . import storage
from .records import CONTRADICTION, ContradictionRecord
from .views import RecordView, place_dict, span_within, views_of

EXTENSION = "narrative_judgement"
FORMAT = 1


class Judgement(TypedDict):
    format: int
    plausibility: list[float]
    story: float | None
    sentences: list[float]
    continuity: NotRequired[bool]
    """Whether contradictions were looked for."""


class Contradiction(RecordView[ContradictionRecord]):
    """A sentence that cannot be true after an earlier one."""

    __slots__ = ()

    @property
    def span(self) -> Span:
        return span_within(self._doc, self._offset, self._record["span"])

    @property
    def earlier(self) -> Span:
        return span_within(self._doc, self._offset, self._record["earlier"])

    @property
    def score(self) -> float:
        """From 0 to 1. The higher, the surer."""
        return self._record["score"]

    def to_dict(self) -> dict[str, Any]:
        """Plain JSON data, with character offsets into the Doc's text."""
        return {**place_dict(self.span), "earlier": place_dict(self.earlier), "score": self.score}

    def __repr__(self) -> str:
        return f"Contradiction({self.span.text!r}, earlier={self.earlier.text!r}, score={self.score:.2f})"


def _stored(doc: Doc) -> dict[str, Any]:
    stored: dict[str, Any] = doc.user_data.get(storage.doc_key(EXTENSION)) or {}
    if stored.get("format", FORMAT) > FORMAT:
        raise NarrativeError("This Doc's scores are from a later version. Upgrade spacy_narrative.")
    return stored


def get_ending_plausibility(doc: Doc) -> list[float]:
    """For each ending, judged alone, the probability that it is a good one."""
    return list(_stored(doc).get("plausibility", ()))


def get_story_coherence(doc: Doc) -> float | None:
    """From 0 to 1. None unless `ending_scorer` ran with `coherence` on two or more sentences."""
    return _stored(doc).get("story")


def get_sentence_coherence(doc: Doc) -> list[float]:
    """For each sentence after the first, the probability that it follows from those before it."""
    return list(_stored(doc).get("sentences", ()))


def get_contradictions(doc: Doc) -> list[Contradiction] | None:
    """The surest first. None unless `ending_scorer` ran with `continuity`, so that `[]` always means a sound story."""
    # `Span.as_doc` may have left the earlier sentence out.
    found = [one for one in views_of(doc, CONTRADICTION, Contradiction) if one._offset + one._record["earlier"][1] > 0]
    return sorted(found, key=lambda one: -one.score) if found or _stored(doc).get("continuity") else None
