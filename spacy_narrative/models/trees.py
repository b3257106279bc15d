"""From the scores of every possible head to a sentence's dependency tree."""

import numpy


def best_heads(scores: numpy.ndarray) -> numpy.ndarray:
    """The maximum spanning tree with one root, which is its own head. `scores` has a row for each dependent.

    This is Chu-Liu-Edmonds on a matrix. networkx's takes longer than the encoder does.
    """
    words, heads = numpy.arange(len(scores)), scores.argmax(axis=1)
    tops = _tops(heads)
    if (tops == tops[0]).all() and heads[tops[0]] == tops[0]:
        return heads
    arcs = numpy.full((len(words) + 1, len(words) + 1), -numpy.inf)
    arcs[1:, 1:] = scores
    arcs[1:, 0] = scores.diagonal() - len(words) * float(numpy.ptp(scores)) - 1  # no second root is worth its price
    numpy.fill_diagonal(arcs, -numpy.inf)
    heads = _arborescence(arcs)[1:] - 1
    return numpy.where(heads < 0, words, heads)


def _tops(heads: numpy.ndarray) -> numpy.ndarray:
    """Where each word's chain of heads ends: at a root, or in a cycle."""
    for _ in range(len(heads).bit_length()):
        heads = heads[heads]
    return heads


def _arborescence(arcs: numpy.ndarray) -> numpy.ndarray:
    """Node 0 is the root. A cycle of best heads becomes one node, and is opened where the smaller tree enters it."""
    heads = arcs.argmax(axis=1)
    cycle = [int(_tops(heads).max())]
    if not cycle[0]:
        return heads
    while heads[cycle[-1]] != cycle[0]:
        cycle.append(heads[cycle[-1]])
    inside, outside = numpy.array(cycle), numpy.delete(numpy.arange(len(arcs)), cycle)
    entering, leaving = arcs[inside][:, outside] - arcs[inside, heads[inside], None], arcs[outside][:, inside]
    smaller = numpy.full((len(outside) + 1, len(outside) + 1), -numpy.inf)
    smaller[:-1, :-1], smaller[:-1, -1], smaller[-1, :-1] = arcs[outside][:, outside], leaving.max(1), entering.max(0)
    *found, above = _arborescence(smaller).tolist()
    heads[outside] = numpy.where(
        numpy.equal(found, len(outside)), inside[leaving.argmax(1)], outside.take(found, mode="clip")
    )
    heads[inside[entering[:, above].argmax()]] = outside[above]
    return heads
