"""Search by a phrase. Vectors find events of its kind, and its own reading says who must do it to whom."""

from collections.abc import Iterable
from typing import Any

import numpy

from ..annotations.views import Event
from ..formats.collection import CollectionData
from . import nearest
from .queries import Phrase
from .results import Record

_SPREAD_BY_CHANCE = 0.067
"""Of an unrelated event's cosine. Chosen on the phrases of InScript's dev scenarios, there and among fables."""
_REREAD, _FEWEST = 60, 30
_SAME_PART, _OTHER_PART, _OTHER_POLARITY = 1.05, 0.75, 0.7
_PARTS = ("agents", "patients")


def least_fit(data: CollectionData) -> float:
    """About the cosine that the nearest of so many unrelated events would have."""
    return float(_SPREAD_BY_CHANCE * numpy.sqrt(2 * numpy.log(max(_FEWEST, len(data.events)))))


def _stem(word: str) -> str:
    return word.casefold().removesuffix("s")


def _heads(event: Event, part: str) -> set[str]:
    """A pronoun says nothing of who is meant."""
    heads = (span.root for span in getattr(event, part) if span.root.pos_ != "PRON")
    return {_stem(form) for head in heads for form in (head.text, head.lemma_)}


def _names(roles: Iterable[Record]) -> set[str]:
    """With the words of a character's name, so that "he" can be the hunter. An owner's are not its own."""
    named = (role["head"] + " " + (role["character"] or "").rpartition("'s ")[2] for role in roles)
    return {_stem(word) for words in named for word in words.split()}


def _agreement(wanted: Event, parts: list[set[str]], found: Record) -> float:
    """A factor on the cosine."""
    factor, theirs = 1.0 if wanted.negated == found["negated"] else _OTHER_POLARITY, [_names(found[p]) for p in _PARTS]
    # "The queen dies" has the queen as its agent, and is still like "they killed the queen".
    has_direction = all(parts) or wanted.lemma == found["lemma"]
    for ours, same, other in zip(parts, theirs, reversed(theirs)):
        factor *= _SAME_PART if ours & same else _OTHER_PART if has_direction and ours & other else 1
    return factor


def search(
    data: CollectionData, phrase: Phrase, k: int, allowed: numpy.ndarray | None, *, must_fit: bool
) -> tuple[numpy.ndarray, numpy.ndarray]:
    """Rows and their scores. Filters take no part in whether the phrase fits."""
    rows, cosines = nearest.nearest_events(data, phrase.vector, k + _REREAD, allowed)
    is_weak = must_fit and len(rows) and cosines[0] < least_fit(data)
    if is_weak and (allowed is None or nearest.nearest_events(data, phrase.vector, 1)[1][0] < least_fit(data)):
        return rows[:0], cosines[:0]
    readings = [(event, [_heads(event, part) for part in _PARTS]) for event in phrase.events]
    table, factors = data.events.select(["lemma", "negated", *_PARTS]), numpy.ones(len(rows))
    for place, row in enumerate(rows.tolist() if readings else ()):
        found: Any = table.slice(row, 1).to_pylist()[0]
        alike = [reading for reading in readings if reading[0].lemma == found["lemma"]] or readings
        factors[place] = max(_agreement(*reading, found) for reading in alike)
    best = nearest.best_places(scores := numpy.where(cosines > 0, cosines * factors, cosines).clip(max=1), k)
    return rows[best], scores[best]
