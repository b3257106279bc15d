"""What a story will go on to, and what it leaves unsaid, by the steps of the stories that are most like it.

A step is an event together with those in the other stories that are near it, so each has a real event at its centre.
"""

from typing import NamedTuple

import numpy
from scipy.signal import lfilter
from scipy.special import expit, softmax
from sklearn.preprocessing import normalize

from ..formats.collection import CollectionData
from . import nearest
from .queries import Story

_LONGEST = 80
"""Of a longer text, so many events are taken."""
_LEAST_LIKENESS, _LEAST_SHARE_OF_BEST, _LEAST_SCORE = 0.15, 0.5, 0.002
# Chosen on InScript's dev scenarios.
_STORIES, _SAME_STEP, _TOLD, _SOFTNESS, _SAME_VERB = 50, 0.55, 0.5, 0.05, 0.2
_RECENT, _RECENCY, _PACE, _DECAY, _BEHIND, _USUAL = 8, 0.7, 3.0, 0.8, 0.5, 0.25


class Inferred(NamedTuple):
    row: int
    score: float
    support: int
    after: int


def _part(data: CollectionData, document: int, cue: numpy.ndarray) -> numpy.ndarray:
    rows = numpy.arange(*data.edges[document : document + 2])
    if len(rows) <= _LONGEST:
        return rows
    fits = numpy.convolve(nearest.product(data.vectors[rows], cue.T).max(axis=1), numpy.ones(len(cue)), "same")
    first = int(numpy.clip(fits.argmax() - _LONGEST // 2, 0, len(rows) - _LONGEST))
    return rows[first : first + _LONGEST]


def _similar_parts(data: CollectionData, story: Story, cue: numpy.ndarray) -> list[numpy.ndarray]:
    """The rows of each similar story. Of a long one, those of the part that is most like `cue`."""
    likeness = nearest.product(data.story_vectors, story.plot) if len(data.events) else numpy.zeros(0)
    best = nearest.best_places(likeness, _STORIES)
    least = _LEAST_SHARE_OF_BEST * likeness[best[:3]].min(initial=1)  # the very best may be the story itself
    return [_part(data, document, cue) for document in best[likeness[best] >= max(least, _LEAST_LIKENESS)].tolist()]


class Steps:
    """The events of some stories, end to end."""

    def __init__(self, data: CollectionData, parts: list[numpy.ndarray]) -> None:
        self.rows, lengths = numpy.concatenate(parts), numpy.array(list(map(len, parts)))
        self.owners, self.starts = numpy.repeat(numpy.arange(len(parts)), lengths), lengths.cumsum() - lengths
        self.places, self.lengths = numpy.arange(len(self.rows)) - self.starts[self.owners], lengths[self.owners]
        self.is_whole = self.lengths == data.event_counts[data.owners[self.rows]]
        self.vectors = data.vectors[self.rows].astype(numpy.float32)
        self.lemmas = numpy.array([data.events["lemma"][row].as_py() for row in self.rows.tolist()])
        self.members = expit((self.vectors @ self.vectors.T - _SAME_STEP) / _SOFTNESS)
        """(events, events): how far the second is of the first one's step."""
        self.members *= self.owners[:, None] != self.owners
        numpy.fill_diagonal(self.members, 1)
        self.by_story = numpy.maximum.reduceat(self.members, self.starts, axis=1)

    def support(self, step: int) -> int:
        return int((self.by_story[step] >= 0.5).sum())

    def ranked(self, scores: numpy.ndarray, k: int) -> list[int]:
        """The best first. One that is near a better one, or shares half its events with it, is the same step."""
        kept: list[int] = []
        is_free, members = scores >= _LEAST_SCORE, normalize(self.members)
        while is_free.any() and len(kept) < k:
            kept.append(step := int((scores * is_free).argmax()))
            least = numpy.where(self.lemmas == self.lemmas[step], _SAME_STEP - _SAME_VERB, _SAME_STEP)
            is_free &= (self.vectors @ self.vectors[step] < least) & (members @ members[step] < 0.5)
        return kept

    def told(self, story: Story, cosines: numpy.ndarray) -> numpy.ndarray:
        """(events, the story's events). The same verb makes up for another context."""
        return numpy.asarray(cosines + _SAME_VERB * (self.lemmas[:, None] == story.lemmas))

    def without_position(self, vectors: numpy.ndarray) -> numpy.ndarray:
        """A story so far seems to be ending, and so would match the others' ends. That direction is taken out."""
        angles = numpy.pi * (self.places + 0.5) / self.lengths
        positions = numpy.column_stack([numpy.cos(angles), numpy.sin(angles)])
        axes = numpy.linalg.qr(self.vectors.T @ (positions - positions.mean(axis=0)))[0]
        return numpy.asarray(normalize(vectors - vectors @ axes @ axes.T), numpy.float32)

    def ahead(self, beliefs: numpy.ndarray) -> numpy.ndarray:
        """From where the story may have come to in each, the weight of the events after that, less of those before."""
        table = numpy.zeros((len(self.starts), self.lengths.max()))
        table[self.owners, self.places] = beliefs
        after, before = lfilter([0, 1], [1, -_DECAY], table), lfilter([1], [1, -_DECAY], table[:, ::-1])[:, ::-1]
        return numpy.asarray((after - _BEHIND * before)[self.owners, self.places])


def _untold(cosines: numpy.ndarray) -> numpy.ndarray:
    return numpy.asarray(expit((_TOLD - cosines.max(axis=1)) / _SOFTNESS))


def next_steps(data: CollectionData, story: Story, k: int) -> list[Inferred]:
    """Each recent event votes for what follows the events that are like it, and about as far into their stories."""
    if not (parts := _similar_parts(data, story, story.vectors[-_RECENT:])):
        return []
    steps, recent = Steps(data, parts), numpy.arange(len(story.vectors))[-_RECENT:]
    cosines = steps.vectors @ steps.without_position(story.vectors).T
    pace = _PACE * numpy.log((steps.places[:, None] + 3) / (recent + 3)) ** 2 * steps.is_whole[:, None]
    weights = _RECENCY ** (recent[-1] - recent)
    ahead = steps.ahead(softmax(cosines[:, recent] / _SOFTNESS - pace, axis=0) @ weights / weights.sum())
    votes = steps.members @ ahead.astype(numpy.float32)
    scores = (votes * _untold(steps.told(story, cosines)) * steps.by_story.mean(axis=1) ** _USUAL).clip(0, 1)
    end = int(story.ends[-1])
    return [Inferred(int(steps.rows[i]), float(scores[i]), steps.support(i), end) for i in steps.ranked(scores, k)]


def _place(steps: Steps, step: int, cosines: numpy.ndarray) -> int:
    """How many of the story's events come before a step, by the order in which the others tell them."""
    votes = numpy.zeros(cosines.shape[1])
    for number, weight in enumerate(steps.by_story[step].tolist()):
        own = steps.owners == number
        sides = numpy.sign(steps.members[step, own].argmax() - cosines[own].argmax(axis=0))
        votes += weight * sides * (1 - _untold(cosines[own].T))
    return int(numpy.cumsum([0, *votes]).argmax())


def missing_steps(data: CollectionData, story: Story, k: int) -> list[Inferred]:
    """A step is usual if two or more of the similar stories have it, or the only one that there is."""
    if not (parts := _similar_parts(data, story, story.vectors[:: len(story.vectors) // _LONGEST + 1])):
        return []
    steps = Steps(data, parts)
    untold = _untold(cosines := steps.told(story, steps.vectors @ story.vectors.T))
    is_usual = (steps.by_story >= 0.5).sum(axis=1) >= min(2, len(parts))
    scores, ends = steps.by_story.mean(axis=1) * untold * (is_usual & (untold >= 0.5)), [0, *story.ends.tolist()]
    return [
        Inferred(int(steps.rows[i]), float(scores[i]), steps.support(i), ends[_place(steps, i, cosines)])
        for i in steps.ranked(scores, k)
    ]
