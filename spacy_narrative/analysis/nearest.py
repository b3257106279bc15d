"""Nearest unit vectors: exactly among few, and among many by a fast first pass that is then checked exactly."""

import numkong
import numpy

EXACT_UP_TO = 30_000
_ROWS_AT_ONCE, _SAMPLE, _SKETCH_WIDTH, _CANDIDATES = 4096, 20_000, 256, 2000


def principal_axes(vectors: numpy.ndarray, count: int) -> numpy.ndarray:
    """(width, count), from an even sample."""
    sample = vectors[:: max(1, len(vectors) // _SAMPLE)].astype(numpy.float32)
    return numpy.ascontiguousarray(numpy.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :count])


def product(vectors: numpy.ndarray, other: numpy.ndarray) -> numpy.ndarray:
    """Half precision is widened a few rows at a time."""
    starts = range(0, max(1, len(vectors)), _ROWS_AT_ONCE)
    return numpy.concatenate([vectors[i : i + _ROWS_AT_ONCE].astype(numpy.float32) @ other for i in starts])


def _rounded(rows: numpy.ndarray) -> numpy.ndarray:
    """Scaled so that a half fills the byte, since a unit vector seldom has more on one axis."""
    return numpy.asarray((rows * 254).round().clip(-127, 127), numpy.int8)


def sketch_of(vectors: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Principal axes, and the vectors on them in a byte each."""
    axes, starts = principal_axes(vectors, _SKETCH_WIDTH), range(0, len(vectors), _ROWS_AT_ONCE)
    return axes, numpy.concatenate([_rounded(product(vectors[i : i + _ROWS_AT_ONCE], axes)) for i in starts])


def best_places(scores: numpy.ndarray, k: int) -> numpy.ndarray:
    places = numpy.sort(numpy.argpartition(-scores, k)[:k]) if k < len(scores) else numpy.arange(len(scores))
    return places[numpy.argsort(-scores[places], kind="stable")]


def candidates(
    axes: numpy.ndarray, sketch: numpy.ndarray, query: numpy.ndarray, k: int, allowed: numpy.ndarray | None
) -> numpy.ndarray | None:
    """The rows that are worth an exact look. None is all."""
    count = max(_CANDIDATES, 20 * k)
    if not len(sketch) or count >= len(sketch if allowed is None else allowed):
        return allowed
    table = numpy.asarray(sketch if allowed is None else sketch[allowed])
    scores = numkong.cdist(_rounded(query @ axes)[None], table, metric="dot")
    found = best_places(numpy.asarray(scores)[0], count)
    return numpy.sort(found if allowed is None else allowed[found])
