"""From the scores of every possible head to dependency trees."""

import numpy


def best_heads(scores: numpy.ndarray) -> numpy.ndarray:
    """Each word's best head, or itself for a root. A cycle is broken where that loses least.

    scores: (words, words), with a row for each dependent. There may be many roots, as there may be many sentences.
    """
    heads, words = scores.argmax(axis=1), numpy.arange(len(scores))
    while True:
        tops = heads
        for _ in range(len(heads).bit_length()):
            tops = tops[tops]
        is_rooted = heads[tops] == tops
        if is_rooted.all():
            return _unmingled(heads, tops, scores)
        cyclic = numpy.unique(tops[~is_rooted])
        allowed = numpy.where(is_rooted | (words == cyclic[:, None]), scores[cyclic], -numpy.inf)
        cheapest = (allowed.max(axis=1) - scores[cyclic, heads[cyclic]]).argmax()
        heads[cyclic[cheapest]] = allowed[cheapest].argmax()


def _unmingled(heads: numpy.ndarray, roots: numpy.ndarray, scores: numpy.ndarray) -> numpy.ndarray:
    """Join the trees whose words are mingled, as a sentence must be one stretch of text."""
    while True:
        runs = roots[numpy.flatnonzero(numpy.diff(roots, prepend=-1))].tolist()
        broken = next((place for place, root in enumerate(runs) if root in runs[place + 1 :]), None)
        if broken is None:
            return heads
        inner, outer = sorted(runs[broken : broken + 2], key=lambda root: (roots == root).sum())
        heads[inner] = numpy.where(roots == outer, scores[inner], -numpy.inf).argmax()
        roots = numpy.where(roots == inner, outer, roots)
