"""Choosing the five-event windows that the Re-Context network reads. Windows hold row numbers, or -1."""

import itertools
import math
import random
from collections.abc import Sequence

import numpy

from ..nn.recontext import WINDOW

EMPTY = -1


def padded(rows: Sequence[int]) -> list[int]:
    return [EMPTY] * (WINDOW - len(rows)) + list(rows)


def sliding(rows: Sequence[int]) -> list[list[int]]:
    """Every run of `WINDOW` rows, or one short window if there are fewer."""
    return [padded(rows[start : start + WINDOW]) for start in range(max(1, len(rows) - WINDOW + 1)) if rows]


def stack_units(units: Sequence[numpy.ndarray]) -> tuple[numpy.ndarray, list[range]]:
    """The units as one table, and the rows of each."""
    ends = list(itertools.accumulate(map(len, units)))
    rows = [range(end - len(unit), end) for unit, end in zip(units, ends)]
    return numpy.concatenate(units, dtype=numpy.float32), rows


def context_groups(story: Sequence[range]) -> list[Sequence[range]]:
    """The sentences in fours, counted back from the ending, so that a story of any length is read whole."""
    size = WINDOW - 1
    return [story[max(0, end - size) : end] for end in range(len(story), 0, -size)] or [[]]


def combinations(story: Sequence[range], ending: range, cap: int) -> list[list[int]]:
    """Each way to take one event from each sentence of a group and one from the ending.

    Past `cap` of them, a sample of that size. It depends only on the numbers of events, and so not on the
    batch or on the order of the endings.
    """
    groups = [[*group, ending] for group in context_groups(story)]
    if sum(math.prod(map(len, group)) for group in groups) <= cap:
        return [padded(rows) for group in groups for rows in itertools.product(*group)]
    rng = random.Random(0)
    drawn = itertools.islice(itertools.cycle(groups), max(cap, len(groups)))
    return [padded([rng.choice(rows) for rows in group]) for group in drawn]


def training_sample(story: Sequence[range], endings: Sequence[range], size: int) -> list[list[int]]:
    """`size` random combinations for each ending in turn, all with the same contexts."""
    groups = context_groups(story)
    contexts = [[random.choice(rows) for rows in random.choice(groups)] for _ in range(size)]
    orders = [random.sample(ending, len(ending)) for ending in endings]
    return [padded([*context, order[i % len(order)]]) for order in orders for i, context in enumerate(contexts)]
