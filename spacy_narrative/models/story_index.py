"""A story's sentences by their people, things and topic, to find those that bear on a later one."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain

import numpy
from spacy.lang.en.stop_words import STOP_WORDS

from .passages import filling

Embed = Callable[[Sequence[str]], numpy.ndarray]
_STEM_LETTERS = 5
_NEAR, _MENTIONS, _OPENING = 400, 12, 8
"""Only so many are weighed of the latest sentences, of a word's latest uses, and of the first sentences."""
_WEIGHTS = numpy.array([7.94, -0.19, 0.93, 0.53, 0.48, 0.16, 0.23, 0.46])
"""Of the columns of `StoryIndex.features`, from `step judge-retrieval --fit`."""
_ALWAYS_READ = 2


@lru_cache(maxsize=50_000)
def stems(text: str) -> tuple[str, ...]:
    words = re.findall(r"[^\W_]{2,}", text.lower())
    return tuple(sorted({word.removesuffix("s")[:_STEM_LETTERS] for word in words if word not in STOP_WORDS}))


class StoryIndex:
    """A question costs the same however long the story is, and its answer depends on no later sentence."""

    def __init__(self, texts: Sequence[str], names: Sequence[str], lengths: Sequence[int], embed: Embed) -> None:
        """`names` has, for each text, those of the people whom it mentions."""
        self._texts, self._names, self._lengths, self._embed = texts, names, lengths, embed
        self._before = list(accumulate(lengths, initial=0))

    @cached_property
    def _vectors(self) -> numpy.ndarray:
        return self._embed(self._texts)

    def _stems(self, i: int) -> tuple[str, ...]:
        return stems(f"{self._texts[i]} {self._names[i]}")

    @cached_property
    def _uses(self) -> dict[str, list[int]]:
        uses = defaultdict(list)
        for i in range(len(self._texts)):
            for stem in self._stems(i):
                uses[stem].append(i)
        return uses

    def features(self, start: int, stop: int) -> tuple[numpy.ndarray, numpy.ndarray]:
        """The earlier sentences that may bear on those from `start` to `stop`, and a row for each.

        It has their cosine; the rarity of their shared words; that of the words last used there, and first; whether
        it follows or precedes a sentence with such words, as "he" or "it" may; how far back it is; and its length.
        """
        shared: dict[int, numpy.ndarray] = defaultdict(lambda: numpy.zeros(5))
        for stem in sorted({stem for i in range(start, stop) for stem in self._stems(i)}):
            uses = self._uses[stem]
            if count := bisect_left(uses, start):
                rarity = math.log((start + 1) / count) / math.log(start + 1)
                for i in {uses[0], *uses[max(0, count - _MENTIONS) : count]}:
                    shared[i][:3] += rarity, rarity * (i == uses[count - 1]), rarity * (i == uses[0])
                    shared[min(i + 1, start - 1)][3] += rarity
                    shared[max(i - 1, 0)][4] += rarity
        numbers = numpy.array(sorted({*shared, *range(max(0, start - _NEAR), start), *range(min(start, _OPENING))}))
        words = numpy.sqrt([shared[i] for i in numbers.tolist()])
        topic = (self._vectors[numbers] @ self._vectors[start:stop].T).max(axis=1)
        lengths = numpy.log1p([self._lengths[i] for i in numbers.tolist()])
        return numbers, numpy.column_stack([topic, words, numpy.log(start - numbers), lengths])

    def bearing_on(self, start: int, stop: int, room: int, needed: Sequence[int] = ()) -> list[int]:
        """All the earlier sentences if they fit. Else the `needed`, the last, and those that bear most."""
        if self._before[start] <= room:
            return list(range(start))
        ranked = []
        if stop > start:  # an ending may have no word that the encoder knows
            numbers, features = self.features(start, stop)
            ranked = numbers[numpy.argsort(-(features @ _WEIGHTS), kind="stable")].tolist()
        last = range(start - 1, -1, -1)[:_ALWAYS_READ]
        return filling(chain(needed, last[:1], ranked[:1], last, ranked), self._texts, self._lengths, room)
