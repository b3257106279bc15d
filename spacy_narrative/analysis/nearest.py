"""Nearest unit vectors: exactly among few, and among many by a fast first pass that is then checked exactly."""

from dataclasses import replace

import numkong
import numpy

from ..formats.collection import CollectionData
from ..formats.stacks import Rows

EXACT_UP_TO = 30_000
_SAMPLED_EVERY = 37
_ROWS_AT_ONCE, _SAMPLE, _SKETCH_WIDTH, _CANDIDATES = 4096, 20_000, 256, 2000


def principal_axes(vectors: Rows, count: int) -> numpy.ndarray:
    """(width, count), from an even sample."""
    sample = vectors[:: max(1, len(vectors) // _SAMPLE)].astype(numpy.float32)
    return numpy.ascontiguousarray(numpy.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :count])


def product(vectors: Rows, other: numpy.ndarray) -> numpy.ndarray:
    """Half precision is widened a few rows at a time."""
    starts = range(0, max(1, len(vectors)), _ROWS_AT_ONCE)
    return numpy.concatenate([vectors[i : i + _ROWS_AT_ONCE].astype(numpy.float32) @ other for i in starts])


def _rounded(rows: numpy.ndarray) -> numpy.ndarray:
    """Scaled so that a half fills the byte, since a unit vector seldom has more on one axis."""
    return numpy.asarray((rows * 254).round().clip(-127, 127), numpy.int8)


def _sketch(vectors: numpy.ndarray, axes: numpy.ndarray) -> numpy.ndarray:
    starts = range(0, len(vectors), _ROWS_AT_ONCE)
    return numpy.concatenate([_rounded(product(vectors[i : i + _ROWS_AT_ONCE], axes)) for i in starts])


def with_sketch(data: CollectionData) -> CollectionData:
    """With its vectors on principal axes, in a byte each, if it is large. The axes stay as the collection grows."""
    if len(data.sketch) == len(data.vectors) or (len(data.vectors) <= EXACT_UP_TO and not len(data.axes)):
        return data
    axes = data.axes if len(data.axes) else principal_axes(data.vectors, _SKETCH_WIDTH)
    segments = (
        one if len(one.sketch) == len(one.vectors) else replace(one, sketch=_sketch(one.vectors, axes))
        for one in data.segments
    )
    return replace(data, axes=axes, segments=tuple(segments))


def best_places(scores: numpy.ndarray, k: int) -> numpy.ndarray:
    places = numpy.sort(numpy.argpartition(-scores, k)[:k]) if k < len(scores) else numpy.arange(len(scores))
    return places[numpy.argsort(-scores[places], kind="stable")]


def _candidates(
    data: CollectionData, query: numpy.ndarray, k: int, allowed: numpy.ndarray | None
) -> numpy.ndarray | None:
    """The rows that are worth an exact look. None is all."""
    count = max(_CANDIDATES, 4 * k)
    if not len(data.sketch) or count >= len(data.sketch if allowed is None else allowed):
        return allowed
    parts, rounded = data.sketch.parts if allowed is None else [data.sketch[allowed]], _rounded(query @ data.axes)
    # NumKong's `cdist` would pack the whole sketch for each query, which takes ten times as long.
    scores = numpy.hstack([numpy.asarray(numkong.dot(numpy.asarray(part), rounded)) for part in parts if len(part)])
    # A sample gives a floor that about four times enough rows pass, which spares sorting them all.
    found = numpy.flatnonzero(scores >= numpy.quantile(scores[::_SAMPLED_EVERY], max(0, 1 - 4 * count / len(scores))))
    found = found[best_places(scores[found], count)] if len(found) >= count else best_places(scores, count)
    return numpy.sort(found if allowed is None else allowed[found])


def nearest_events(
    data: CollectionData, query: numpy.ndarray, k: int, allowed: numpy.ndarray | None = None
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Their rows and their cosines, the nearest first."""
    rows = _candidates(data, query := query.astype(numpy.float32), k, allowed)
    scores = product(data.vectors if rows is None else data.vectors[rows], query)
    best = best_places(scores, k)
    return best if rows is None else rows[best], scores[best]
