"""How two tellings differ: what each has alone, what has moved, and which characters play the same part."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, product
from textwrap import shorten
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc, Span

from ..annotations.views import Character, Event, get_character, get_events, place_dict
from ..extraction.text.sentences import sentences_of
from .alignment import Alignment, matched_events
from .results import Match

_LEAST_MOVED, _GAP = 2, 3


@dataclass(frozen=True)
class Episode:
    """A run of whole sentences."""

    span: Span

    @property
    def events(self) -> list[Event]:
        return get_events(self.span)

    def to_dict(self) -> dict[str, Any]:
        return {**place_dict(self.span), "events": list(map(repr, self.events))}

    def __repr__(self) -> str:
        return f"Episode({shorten(self.span[:40].text, 60, placeholder='...')!r})"


class Move(NamedTuple):
    """An episode that the two tell at different places."""

    left: Episode
    right: Episode


class Counterparts(NamedTuple):
    """Two characters who play the same part."""

    left: Character
    right: Character
    events: int
    """How many matched events have the two in the same role."""


@dataclass(frozen=True)
class Differences:
    left_only: list[Episode]
    right_only: list[Episode]
    moved: list[Move]
    characters: list[Counterparts]
    """Empty unless `character_linker` has run on both."""
    matches: Alignment = field(repr=False)
    """What `align` gives."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "left_only": [episode.to_dict() for episode in self.left_only],
            "right_only": [episode.to_dict() for episode in self.right_only],
            "moved": [{"left": left.to_dict(), "right": right.to_dict()} for left, right in self.moved],
            "characters": [{"left": a.name, "right": b.name, "events": count} for a, b, count in self.characters],
        }


class _Sentences:
    """Those of a telling, and the number of each event's."""

    def __init__(self, telling: Doc | Span) -> None:
        self.whole, self.all = telling[:], list(sentences_of(telling.doc))
        places = [event.predicate.i for event in get_events(telling)]
        self.numbers = numpy.searchsorted([one.start for one in self.all], places, side="right") - 1

    def episode(self, numbers: Sequence[int]) -> Episode:
        start, end = self.all[min(numbers)].start, self.all[max(numbers)].end
        words = self.whole.doc[max(start, self.whole.start) : min(end, self.whole.end)]
        return Episode(words[:-1] if words[-1].is_space else words)

    def alone(self, is_shared: numpy.ndarray) -> list[Episode]:
        runs = groupby(zip(is_shared.tolist(), self.numbers.tolist()), lambda pair: pair[0])
        return [self.episode([number for _, number in run]) for has_both, run in runs if not has_both]


def _in_order(pairs: Sequence[tuple[int, int]]) -> set[int]:
    """The places of the longest run of these sorted pairs in which the second never falls."""
    tails: list[tuple[int, int]] = []
    before, kept = [], set()
    for place, (_, second) in enumerate(pairs):
        length = bisect_left(tails, (second, place))
        before.append(tails[length - 1][1] if length else -1)
        tails[length : length + 1] = [(second, place)]
    place = tails[-1][1] if tails else -1
    while place >= 0:
        kept.add(place)
        place = before[place]
    return kept


def _moves(pairs: list[tuple[int, int]]) -> Iterator[list[tuple[int, int]]]:
    """Runs of matches, as pairs of sentences, that are out of the order which most keep. A lone one is no episode."""
    kept = _in_order(pairs)
    for is_kept, places in groupby(range(len(pairs)), kept.__contains__):
        runs: list[list[tuple[int, int]]] = []
        for pair in [] if is_kept else map(pairs.__getitem__, places):
            is_near = runs and all(abs(new - old) <= _GAP for new, old in zip(pair, runs[-1][-1]))
            runs[-1].append(pair) if is_near else runs.append([pair])
        yield from (run for run in runs if len(run) >= _LEAST_MOVED)


def _counterparts(matches: Sequence[Match]) -> Iterator[Counterparts]:
    """The pairs that most often share a role go first, and no one is paired twice."""
    counts, taken = Counter[tuple[Any, Any]](), set[Character]()
    for match in matches:
        roles = ((getattr(match.left, role), getattr(match.right, role)) for role in ("agents", "patients"))
        pairs = (pair for spans in roles for pair in product(*(map(get_character, side) for side in spans)))
        counts.update({(ours, theirs): 1 for ours, theirs in pairs if ours and theirs})
    for (left, right), count in counts.most_common():
        if taken.isdisjoint((left, right)) and count > len(matches) // 20:
            taken |= {left, right}
            yield Counterparts(left, right, count)


def differences(left: Doc | Span, right: Doc | Span) -> Differences:
    """What each of two tellings has alone, what has moved, and which characters play the same part."""
    matches, matched = matched_events(left, right)
    ours, theirs = _Sentences(left), _Sentences(right)
    pairs = sorted(zip(ours.numbers[matched.left].tolist(), theirs.numbers[matched.right].tolist()))
    moved = [Move(*(side.episode(own) for side, own in zip((ours, theirs), zip(*run)))) for run in _moves(pairs)]
    left_only, right_only = (side.alone(is_shared) for side, is_shared in zip((ours, theirs), matched.shared))
    return Differences(left_only, right_only, moved, list(_counterparts(matches)), matches)
