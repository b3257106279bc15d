"""Which events of two tellings are the same.

Each telling is read against the other as a hidden Markov model, as in word alignment: an event is likelier to match
one that is like it, and one just after its predecessor's match. Sentences match where both readings agree, unless the
episode that they are in is like nothing in the other telling.
"""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Doc, Span

from ..annotations.views import Event, get_events
from ..errors import InputError, PipelineError
from ..extraction.text.sentences import sentences_of
from .episodes import are_shared
from .results import Match

_CANDIDATES, _ROWS_AT_ONCE = 48, 512
# Chosen on the dev half of Aesop's fables.
_TEMPERATURE, _USUAL_COSINE, _COSINE_WEIGHT, _LEAST_COSINE = 0.05, 0.4, 3.0, 0.19
_SKIP_COST, _BACK_COST, _STAY_COST, _JUMP = 0.2, 1.8, 0.5, 0.004
_SENTENCE_BELIEF, _EVENT_BELIEF, _WORDS_SHARE, _STEM_LETTERS = 0.3, 0.4, 0.25, 5
_NEAR = 60
_DISTANCES = numpy.arange(-_NEAR, _NEAR + 1)
_MOVES = _JUMP + numpy.exp(
    numpy.where(_DISTANCES > 0, _SKIP_COST * (1 - _DISTANCES), _BACK_COST * _DISTANCES - _STAY_COST)
)


class Side(NamedTuple):
    """A telling, with one row for each event."""

    vectors: numpy.ndarray
    """Of length 1."""
    sentences: numpy.ndarray
    """A number that the events of one sentence share."""
    texts: Sequence[str]
    """Of its sentence."""


class Alignment(list[Match]):
    """The matches, with the two tellings that `render` draws."""

    def __init__(self, matches: Iterable[Match], left: Doc | Span, right: Doc | Span) -> None:
        super().__init__(matches)
        self.left, self.right = left, right


class _Telling(NamedTuple):
    vectors: numpy.ndarray
    sentences: numpy.ndarray
    """Each event's, counted from 0."""
    words: csr_array
    """(sentences, stems), by TF-IDF."""


class Matched(NamedTuple):
    """The pairs, in the left's order."""

    left: numpy.ndarray
    right: numpy.ndarray
    cosines: numpy.ndarray
    shared: tuple[numpy.ndarray, ...]
    """For each event of each side, whether the other telling has its episode."""


def _stems(text: str) -> list[str]:
    """The empty stem gives every sentence one."""
    return [word[:_STEM_LETTERS] for word in re.findall(r"\w+", text.lower()) if word not in STOP_WORDS] or [""]


def _tellings(*sides: Side) -> list[_Telling]:
    sentences = [numpy.unique(side.sentences, return_index=True, return_inverse=True)[1:] for side in sides]
    texts = [[side.texts[first] for first in firsts] for side, (firsts, _) in zip(sides, sentences)]
    words = TfidfVectorizer(analyzer=_stems, sublinear_tf=True, dtype=numpy.float32).fit(texts[0] + texts[1])
    return [
        _Telling(numpy.asarray(side.vectors, numpy.float32), numbers, csr_array(words.transform(own)))
        for side, (_, numbers), own in zip(sides, sentences, texts)
    ]


def _candidates(ours: _Telling, other: _Telling) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Each event's nearest in the other telling, and their cosines, of which the sentences' words give a share."""
    count, places, cosines = min(_CANDIDATES, len(other.vectors)), [], []
    for start in range(0, len(ours.vectors), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        table = (1 - _WORDS_SHARE) * ours.vectors[rows] @ other.vectors.T
        table += (_WORDS_SHARE * ours.words[ours.sentences[rows]] @ other.words.T).toarray()[:, other.sentences]
        places.append(numpy.argpartition(table, -count, axis=1)[:, -count:].copy())
        cosines.append(numpy.take_along_axis(table, places[-1], axis=1))
    return numpy.concatenate(places), numpy.concatenate(cosines)


def _moves(sources: numpy.ndarray, targets: numpy.ndarray) -> numpy.ndarray:
    """Any far move has one small weight, which lets an episode be told elsewhere."""
    return numpy.asarray(_MOVES[(targets - sources[:, None]).clip(-_NEAR, _NEAR) + _NEAR])


def _beliefs(places: numpy.ndarray, cosines: numpy.ndarray, others: int) -> csr_array:
    """(events, others): each match's probability by the forward-backward algorithm, scaled by how alike the two are."""
    fits = numpy.exp((cosines - cosines.max(axis=1, keepdims=True)).astype(float) / _TEMPERATURE)
    forward, backward = numpy.empty_like(fits), numpy.ones_like(fits)
    for i in range(len(places)):
        arrivals = forward[i - 1] @ _moves(places[i - 1], places[i]) if i else _moves(numpy.array([-1]), places[0])[0]
        forward[i] = fits[i] * arrivals / (fits[i] @ arrivals)
    for i in reversed(range(len(places) - 1)):
        backward[i] = _moves(places[i], places[i + 1]) @ (fits[i + 1] * backward[i + 1])
        backward[i] /= backward[i].sum()
    likeness = (1 + _COSINE_WEIGHT * (cosines - _USUAL_COSINE)).clip(max=2) * (cosines >= _LEAST_COSINE)
    beliefs = normalize(forward * backward, "l1") * likeness
    return csr_array(
        (beliefs.ravel(), places.ravel(), numpy.arange(len(places) + 1) * places.shape[1]), (len(places), others)
    )


def _members(sentences: numpy.ndarray) -> csr_array:
    """(sentences, events)."""
    return csr_array((numpy.ones(len(sentences)), (sentences, numpy.arange(len(sentences)))))


def matched_rows(left: Side, right: Side) -> Matched:
    if not (len(left.vectors) and len(right.vectors)):
        nothing = numpy.empty(0, int)
        return Matched(
            nothing, nothing, numpy.empty(0), tuple(numpy.zeros(len(s.vectors), bool) for s in (left, right))
        )
    (a, in_a, _), (b, in_b, _) = tellings = _tellings(left, right)
    nearest = _candidates(*tellings), _candidates(*tellings[::-1])
    shared = are_shared(*nearest[0], nearest[1][1], in_a), are_shared(*nearest[1], nearest[0][1], in_b)
    ours, theirs, of_a, of_b = (
        _beliefs(*nearest[0], len(b)),
        _beliefs(*nearest[1], len(a)),
        _members(in_a),
        _members(in_b),
    )
    agreement = (normalize(of_a, "l1") @ ours @ of_b.T).multiply((normalize(of_b, "l1") @ theirs @ of_a.T).T)
    linked = set(zip(*(axis.tolist() for axis in (agreement > _SENTENCE_BELIEF**2).nonzero())))
    both = ((ours + theirs.T) / 2).tocoo()
    likely = numpy.flatnonzero((both.data > _EVENT_BELIEF / 20) & shared[0][both.row] & shared[1][both.col])
    pairs, unmatched = [], set(linked)
    for k in likely[numpy.argsort(-both.data[likely], kind="stable")]:
        i, j = both.row[k], both.col[k]
        if (key := (in_a[i], in_b[j])) in unmatched or (key in linked and both.data[k] > _EVENT_BELIEF):
            unmatched.discard(key)
            pairs.append((i, j))
    rows, columns = numpy.array(sorted(pairs), int).reshape(-1, 2).T
    return Matched(rows, columns, numpy.array([a[i] @ b[j] for i, j in zip(rows, columns)]).clip(max=1), shared)


def _side(tokens: Doc | Span, events: list[Event]) -> Side:
    vectors = [event.context_vector for event in events]
    if any(vector is None for vector in vectors):
        raise PipelineError('align needs context vectors. Call nlp.add_pipe("recontextualizer"), and then nlp(text).')
    spans = list(sentences_of(tokens.doc))
    starts, texts = [one.start for one in spans], [one.text for one in spans]
    sentences = numpy.searchsorted(starts, [event.predicate.i for event in events], side="right") - 1
    table = normalize(numpy.array(vectors), copy=False) if events else numpy.empty((0, 0))
    return Side(table, sentences, [texts[number] for number in sentences.tolist()])


def matched_events(left: Doc | Span, right: Doc | Span) -> tuple[Alignment, Matched]:
    if not all(isinstance(telling, Doc | Span) for telling in (left, right)):
        raise InputError("Give two Docs, as in align(nlp(one_telling), nlp(another)).")
    ours, theirs = list(get_events(left)), list(get_events(right))
    sides = _side(left, ours), _side(right, theirs)
    if len(weights := sorted({str(events[0].context_weights) for events in (ours, theirs) if events})) > 1:
        raise InputError(
            f"The tellings have vectors from different weights, {' and '.join(weights)}. Use one pipeline."
        )
    matched = matched_rows(*sides)
    return Alignment(
        (Match(ours[i], theirs[j], float(score)) for i, j, score in zip(*matched[:3])), left, right
    ), matched


def align(left: Doc | Span, right: Doc | Span) -> list[Match]:
    """The events that two tellings share, in the order of the left one.

    An event may match several, and an episode may be told elsewhere. What one telling lacks is left unmatched.
    """
    return matched_events(left, right)[0]
