"""Which events of two tellings are the same.

Each telling is read against the other as a hidden Markov model, as in word alignment: an event is likelier to match
one that is like it, and one just after its predecessor's match. Sentences match where both readings agree.
"""

from collections.abc import Iterable

import numpy
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from spacy.tokens import Doc, Span

from ..annotations.views import Event, get_events
from ..errors import InputError, PipelineError
from ..extraction.text.sentences import sentences_of
from .results import Match

Side = tuple[numpy.ndarray, numpy.ndarray]
"""A telling's unit vectors, and for each a number that those of one sentence share."""
_CANDIDATES, _ROWS_AT_ONCE = 48, 512
# Chosen on the dev half of Aesop's fables.
_TEMPERATURE, _USUAL_COSINE, _COSINE_WEIGHT, _LEAST_COSINE = 0.07, 0.4, 3.0, 0.25
_SKIP_COST, _BACK_COST, _STAY_COST, _JUMP = 0.2, 1.8, 0.5, 0.004
_SENTENCE_BELIEF, _EVENT_BELIEF = 0.38, 0.4
_NEAR = 60
_DISTANCES = numpy.arange(-_NEAR, _NEAR + 1)
_MOVES = _JUMP + numpy.exp(
    numpy.where(_DISTANCES > 0, _SKIP_COST * (1 - _DISTANCES), _BACK_COST * _DISTANCES - _STAY_COST)
)


class Alignment(list[Match]):
    """The matches, with the two tellings that `render` draws."""

    def __init__(self, matches: Iterable[Match], left: Doc | Span, right: Doc | Span) -> None:
        super().__init__(matches)
        self.left, self.right = left, right


def _candidates(vectors: numpy.ndarray, other: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Each event's nearest in the other telling, and their cosines."""
    count, places, cosines = min(_CANDIDATES, len(other)), [], []
    for start in range(0, len(vectors), _ROWS_AT_ONCE):
        table = vectors[start : start + _ROWS_AT_ONCE] @ other.T
        places.append(numpy.argpartition(table, -count, axis=1)[:, -count:].copy())
        cosines.append(numpy.take_along_axis(table, places[-1], axis=1))
    return numpy.concatenate(places), numpy.concatenate(cosines)


def _moves(sources: numpy.ndarray, targets: numpy.ndarray) -> numpy.ndarray:
    """Any far move has one small weight, which lets an episode be told elsewhere."""
    return numpy.asarray(_MOVES[(targets - sources[:, None]).clip(-_NEAR, _NEAR) + _NEAR])


def _beliefs(vectors: numpy.ndarray, other: numpy.ndarray) -> csr_array:
    """(vectors, other): each match's probability by the forward-backward algorithm, scaled by how alike the two are."""
    places, cosines = _candidates(vectors, other)
    fits = numpy.exp((cosines - cosines.max(axis=1, keepdims=True)).astype(float) / _TEMPERATURE)
    forward, backward = numpy.empty_like(fits), numpy.ones_like(fits)
    for i in range(len(vectors)):
        arrivals = forward[i - 1] @ _moves(places[i - 1], places[i]) if i else _moves(numpy.array([-1]), places[0])[0]
        forward[i] = fits[i] * arrivals / (fits[i] @ arrivals)
    for i in reversed(range(len(vectors) - 1)):
        backward[i] = _moves(places[i], places[i + 1]) @ (fits[i + 1] * backward[i + 1])
        backward[i] /= backward[i].sum()
    likeness = (1 + _COSINE_WEIGHT * (cosines - _USUAL_COSINE)).clip(max=2) * (cosines >= _LEAST_COSINE)
    beliefs = normalize(forward * backward, "l1") * likeness
    return csr_array(
        (beliefs.ravel(), places.ravel(), numpy.arange(len(vectors) + 1) * places.shape[1]), (len(vectors), len(other))
    )


def _members(sentences: numpy.ndarray) -> csr_array:
    """(sentences, events)."""
    return csr_array((numpy.ones(len(sentences)), (sentences, numpy.arange(len(sentences)))))


def matched_rows(left: Side, right: Side) -> tuple[numpy.ndarray, numpy.ndarray, numpy.ndarray]:
    """The left rows, the right rows and their cosines, in the left's order."""
    if not (len(left[0]) and len(right[0])):
        return numpy.empty(0, int), numpy.empty(0, int), numpy.empty(0)
    a, b = (numpy.asarray(vectors, numpy.float32) for vectors, _ in (left, right))
    in_a, in_b = (numpy.unique(sentences, return_inverse=True)[1] for _, sentences in (left, right))
    ours, theirs, of_a, of_b = _beliefs(a, b), _beliefs(b, a), _members(in_a), _members(in_b)
    agreement = (normalize(of_a, "l1") @ ours @ of_b.T).multiply((normalize(of_b, "l1") @ theirs @ of_a.T).T)
    linked = set(zip(*(axis.tolist() for axis in (agreement > _SENTENCE_BELIEF**2).nonzero())))
    both = ((ours + theirs.T) / 2).tocoo()
    likely = numpy.flatnonzero(both.data > _EVENT_BELIEF / 20)
    pairs, unmatched = [], set(linked)
    for k in likely[numpy.argsort(-both.data[likely], kind="stable")]:
        i, j = both.row[k], both.col[k]
        if (key := (in_a[i], in_b[j])) in unmatched or (key in linked and both.data[k] > _EVENT_BELIEF):
            unmatched.discard(key)
            pairs.append((i, j))
    rows, columns = numpy.array(sorted(pairs), int).reshape(-1, 2).T
    return rows, columns, numpy.array([a[i] @ b[j] for i, j in zip(rows, columns)]).clip(max=1)


def _side(tokens: Doc | Span, events: list[Event]) -> Side:
    vectors = [event.context_vector for event in events]
    if any(vector is None for vector in vectors):
        raise PipelineError('align needs context vectors. Call nlp.add_pipe("recontextualizer"), and then nlp(text).')
    starts = [sentence.start for sentence in sentences_of(tokens.doc)]
    sentences = numpy.searchsorted(starts, [event.predicate.i for event in events], side="right")
    return normalize(numpy.array(vectors), copy=False) if events else numpy.empty((0, 0)), sentences


def align(left: Doc | Span, right: Doc | Span) -> list[Match]:
    """The events that two tellings share, in the order of the left one.

    An event may match several, and an episode may be told elsewhere. What one telling lacks is left unmatched.
    """
    if not all(isinstance(telling, Doc | Span) for telling in (left, right)):
        raise InputError("align takes two Docs. Call align(nlp(one_telling), nlp(another)).")
    ours, theirs = list(get_events(left)), list(get_events(right))
    sides = _side(left, ours), _side(right, theirs)
    if len(weights := sorted({str(events[0].context_weights) for events in (ours, theirs) if events})) > 1:
        raise InputError(
            f"The tellings have vectors from different weights, {' and '.join(weights)}. Use one pipeline."
        )
    matches = (Match(ours[i], theirs[j], float(score)) for i, j, score in zip(*matched_rows(*sides)))
    return Alignment(matches, left, right)
