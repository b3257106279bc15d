"""The kinds of event that recur in a collection, which become the steps of its schemas."""

import numpy
from scipy.sparse import csr_array
from sklearn.preprocessing import normalize
from tqdm import tqdm

from ..formats.stacks import Rows
from .clustering import average_link

NO_STEP = -1
_MOST_CLUSTERED, _ROWS_AT_ONCE = 40_000, 1024
# Chosen on InScript's dev scenarios.
_NEIGHBOURS, _PULL, _SOFTNESS, _LEAST_NEIGHBOUR, _LEAST_LINK = 8, 1.5, 0.1, 0.35, 0.575


def _shared_part(vectors: numpy.ndarray, stories: numpy.ndarray, progress: bool) -> numpy.ndarray:
    """Each vector drawn towards its nearest in other stories. Else events cluster by the scene that they share."""
    count, parts = min(_NEIGHBOURS, len(vectors)), []
    for start in tqdm(range(0, len(vectors), _ROWS_AT_ONCE), "Comparing", delay=2, leave=False, disable=not progress):
        chunk = slice(start, start + _ROWS_AT_ONCE)
        table = vectors[chunk] @ vectors.T
        table[stories[chunk, None] == stories] = -1
        places = numpy.array([numpy.argpartition(row, -count)[-count:] for row in table])
        cosines = numpy.take_along_axis(table, places, axis=1)
        weights = numpy.exp((cosines - cosines.max(axis=1, keepdims=True)) / _SOFTNESS) * (cosines >= _LEAST_NEIGHBOUR)
        parts.append(vectors[chunk] + _PULL * numpy.einsum("ij,ijk->ik", normalize(weights, "l1"), vectors[places]))
    return numpy.asarray(normalize(numpy.concatenate(parts), copy=False))


def _recurring(labels: numpy.ndarray, stories: numpy.ndarray, min_support: int) -> numpy.ndarray:
    is_kept = numpy.bincount(numpy.unique([labels, stories], axis=1)[0]) >= min_support
    return numpy.where(is_kept, is_kept.cumsum() - 1, NO_STEP)[labels]


def _extended(vectors: Rows, sample: numpy.ndarray, labels: numpy.ndarray) -> numpy.ndarray:
    """An event outside the sample joins the nearest step, if it is as near as most of that step's own."""
    rows, step_of = sample[labels != NO_STEP], labels[labels != NO_STEP]
    steps, members = numpy.full(len(vectors), NO_STEP), vectors[rows].astype(numpy.float32)
    if len(rows) and len(sample) < len(vectors):
        membership = csr_array((numpy.ones(len(rows), numpy.float32), (step_of, range(len(rows)))))
        centres = normalize(membership @ members)
        floors = numpy.bincount(step_of, (members * centres[step_of]).sum(axis=1)) / numpy.bincount(step_of) * 0.8
        for start in range(0, len(vectors), _ROWS_AT_ONCE):
            table = vectors[start : start + _ROWS_AT_ONCE].astype(numpy.float32) @ centres.T
            best = table.argmax(axis=1)
            steps[start : start + len(best)] = numpy.where(table.max(axis=1) >= floors[best], best, NO_STEP)
    steps[sample] = labels
    return steps


def find_steps(vectors: Rows, stories: numpy.ndarray, min_support: int, progress: bool) -> numpy.ndarray:
    """Each event's step, counted from 0. `stories` has each one's document.

    Clustering is quadratic, so a large collection gives it a seeded sample of runs of events.
    """
    runs = numpy.arange(len(vectors)) // 100
    places = numpy.random.default_rng(0).permutation(runs[-1] + 1)[runs]
    sample = numpy.flatnonzero(places < _MOST_CLUSTERED // 100)
    shared = _shared_part(vectors[sample].astype(numpy.float32), stories[sample], progress)
    labels = _recurring(average_link(shared, _LEAST_LINK, progress), stories[sample], min_support)
    return _extended(vectors, sample, labels)
