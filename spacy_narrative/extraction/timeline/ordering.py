"""From beliefs about pairs of events to one order of them all."""

from bisect import bisect_left
from collections.abc import Sequence
from datetime import date

import numpy

from ..text.tidy import Tidy

STEPS = numpy.array([*range(1, 21), 24, 28, 34, 42, 52, 64])
"""Each event is compared with those so many places later in the text, so the work is linear."""
# Saved weights rely on these.
_SENTENCE_GAPS = (1, 2, 3, 5)
RELATIONS = (3 + len(_SENTENCE_GAPS)) * 2 * 4
_TOLD_ORDER = 1.25
"""Added to each logit, so that the text's order stands unless the model is sure. Chosen on dev news and stories."""
_DEEPEST, _SWEEPS, _LEAST_GAIN, _DATED = 6, 6, 0.05, 6.0
Period = tuple[date, date]
"""The first day and the last."""


def relations(text: Tidy, heads: numpy.ndarray, firsts: numpy.ndarray, seconds: numpy.ndarray) -> numpy.ndarray:
    """How each word stands to a later one: in the tree or so many sentences on, in paragraphs, and in speech."""
    sentences, is_quoted = numpy.array(text.sentence_numbers), numpy.array(text.quotes) > 0
    paragraphs = numpy.searchsorted([one.start for one in text.paragraphs], [firsts, seconds], side="right")
    gaps = numpy.searchsorted(_SENTENCE_GAPS, sentences[seconds] - sentences[firsts], side="right")
    kinds = numpy.where(gaps > 0, gaps + 2, 0)
    for kind, below, above in ((1, seconds, firsts), (2, firsts, seconds)):
        for _ in range(_DEEPEST):
            kinds[(below := heads[below]) == above] = kind
    return numpy.asarray(8 * kinds + 4 * (paragraphs[0] == paragraphs[1]) + 2 * is_quoted[firsts] + is_quoted[seconds])


def compared(count: int) -> tuple[numpy.ndarray, numpy.ndarray]:
    """The places of the two events of each pair."""
    firsts, steps = numpy.nonzero(numpy.arange(count)[:, None] + STEPS < count)
    return firsts, firsts + STEPS[steps]


def _costs(keys: numpy.ndarray, pulls: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Each row's partners in their order, and what it costs to stand before them all and after each."""
    order = keys.argsort(axis=1)
    costs = -numpy.take_along_axis(pulls, order, axis=1).cumsum(axis=1)
    return numpy.take_along_axis(keys, order, axis=1), numpy.hstack([numpy.zeros((len(keys), 1)), costs])


def _sweep(keys: numpy.ndarray, partners: numpy.ndarray, pulls: numpy.ndarray) -> bool:
    """Move each event that would gain by it to its best place. A positive pull is to come after that partner."""
    others, costs = _costs(keys[partners], pulls)
    gains = costs[numpy.arange(len(keys)), (others < keys[:, None]).sum(axis=1)] - costs.min(axis=1)
    movers = numpy.argsort(-gains, kind="stable")[: (gains > _LEAST_GAIN).sum()]
    for event in movers.tolist():
        near = keys[partners[event]]
        order = near.argsort()
        near, wins = near[order], pulls[event, order].cumsum()
        best = int(wins.argmax()) + 1 if wins.max() > 0 else 0
        low = near[best - 1] if best else -numpy.inf
        high = near[best] if best < len(near) else numpy.inf
        if keys[event] <= low:
            keys[event] = min(low + 0.5, (low + high) / 2)
        elif keys[event] >= high:
            keys[event] = max(high - 0.5, (low + high) / 2)
    return bool(len(movers))


def _follow_dates(keys: numpy.ndarray, periods: Sequence[Period | None]) -> None:
    """An event goes back before any whose date is wholly later."""
    dated = sorted(((period, event) for event, period in enumerate(periods) if period), reverse=True)
    starts, least = [-period[0].toordinal() for period, _ in dated], [numpy.inf]
    for (_, end), event in dated:
        keys[event] = min(keys[event], least[bisect_left(starts, -end.toordinal())] - 1 / (len(dated) + 1))
        least.append(min(least[-1], keys[event]))


def _ranks(keys: numpy.ndarray) -> numpy.ndarray:
    return keys.argsort(kind="stable").argsort()


def rank_events(logits: numpy.ndarray, periods: Sequence[Period | None]) -> list[int]:
    """The order that goes least against the logits, by local search from the order of the text.

    Each logit is that a pair of `compared` happened in the order in which it is told. Dates overrule them.
    """
    (firsts, seconds), events = compared(len(periods)), numpy.arange(len(periods))
    days = numpy.array([[day.toordinal() for day in one] if one else [-numpy.inf, numpy.inf] for one in periods])
    starts, ends = days.reshape(-1, 2).T
    logits = numpy.select(
        [ends[firsts] < starts[seconds], ends[seconds] < starts[firsts]], [_DATED, -_DATED], logits + _TOLD_ORDER
    )
    # Far pairs are many and less often labelled, so together they must not outvote a near one.
    weights, places = logits / (seconds - firsts) ** 0.5, numpy.searchsorted(STEPS, seconds - firsts)
    partners = (events[:, None] + numpy.concatenate([STEPS, -STEPS])).clip(0, max(0, len(events) - 1))
    pulls = numpy.zeros(partners.shape)
    pulls[firsts, places], pulls[seconds, len(STEPS) + places] = -weights, weights
    keys = events.astype(float)
    for _ in range(_SWEEPS):
        has_moved = _sweep(keys, partners, pulls)
        _follow_dates(keys, periods)
        keys = _ranks(keys).astype(float)
        if not has_moved:
            break
    ranks: list[int] = keys.astype(int).tolist()
    return ranks
