"""Average-link clustering of unit vectors, in memory that is linear in their number."""

import numpy
from tqdm import tqdm

_ROWS_AT_ONCE = 1024


def _nearest(means: numpy.ndarray, rows: numpy.ndarray, active: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """For each of `rows`, the nearest other of `active`, which is sorted and holds them, and their product."""
    others, places, scores = means[active].T, [], []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        chunk = rows[start : start + _ROWS_AT_ONCE]
        table = means[chunk] @ others
        table[numpy.arange(len(chunk)), numpy.searchsorted(active, chunk)] = -numpy.inf
        places.append(table.argmax(axis=1))
        scores.append(table.max(axis=1))
    return active[numpy.concatenate(places)], numpy.concatenate(scores)


def average_link(vectors: numpy.ndarray, least: float, progress: bool = False) -> numpy.ndarray:
    """A number for each row's cluster. Two clusters join while the mean cosine between them is at least `least`.

    That mean is the product of their mean vectors. A union is never nearer to a third than its nearer half was, so
    all pairs that are each other's nearest can join at once, and only those who were nearest to one must look again.
    """
    means, sizes = numpy.array(vectors, numpy.float32), numpy.ones(len(vectors), numpy.float32)
    labels, partners, scores = numpy.arange(len(means)), numpy.zeros(len(means), int), numpy.zeros(len(means))
    active = stale = labels.copy()
    with tqdm(desc="Clustering", total=len(means), unit=" events", delay=2, leave=False, disable=not progress) as bar:
        while len(active) > 1:
            if len(stale):
                partners[stale], scores[stale] = _nearest(means, stale, active)
            active = active[scores[active] >= least]
            is_mutual = (partners[partners[active]] == active) & (active < partners[active])
            kept = active[is_mutual & numpy.isin(partners[active], active)]
            if not len(kept) and len(active):  # ties can make a ring, in which no two choose each other
                kept = active[[scores[active].argmax()]]
            gone = partners[kept]
            total = sizes[kept] + sizes[gone]
            means[kept] = (means[kept] * sizes[kept, None] + means[gone] * sizes[gone, None]) / total[:, None]
            sizes[kept], renamed = total, numpy.arange(len(means))
            renamed[gone] = kept
            labels, active = renamed[labels], numpy.setdiff1d(active, gone)
            stale = active[numpy.isin(active, kept) | ~numpy.isin(partners[active], numpy.setdiff1d(active, kept))]
            bar.update(len(means) - len(active) - bar.n)
    return numpy.unique(labels, return_inverse=True)[1]
