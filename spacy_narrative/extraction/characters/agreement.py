"""How far predicted characters agree with labelled entities."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy
from scipy.optimize import linear_sum_assignment
from spacy.tokens import Span

from .phrases import PRONOUN_FORMS

_LEAST_MENTIONS, _PERSONAL_SHARE = 3, 0.2


class Found(NamedTuple):
    """A gold mention, with the predicted character that has it."""

    mention: Span
    entity: int
    character: int | None


def best_matching(pairs: Iterable[tuple[Hashable, Hashable | None]]) -> dict[Hashable, Hashable]:
    """The one-to-one map from gold to predicted labels under which most pairs agree."""
    counts = Counter(pair for pair in pairs if pair[1] is not None)
    golds, guesses = ({label: i for i, label in enumerate(dict.fromkeys(p[side] for p in counts))} for side in (0, 1))
    table = numpy.zeros((len(golds), len(guesses)))
    for (gold, guess), count in counts.items():
        table[golds[gold], guesses[guess]] = count
    gold_labels, guess_labels = list(golds), list(guesses)
    return {gold_labels[i]: guess_labels[j] for i, j in zip(*linear_sum_assignment(table, maximize=True))}


def _is_character(mentions: Sequence[Span]) -> bool:
    personal = sum(PRONOUN_FORMS.get(own.text.lower()) in ("he", "she", "I", "you") for own in mentions)
    return len(mentions) >= _LEAST_MENTIONS and personal >= _PERSONAL_SHARE * len(mentions)


def find_gold_mentions(predicted: Sequence[Sequence[Span]], gold: Sequence[Sequence[Span]]) -> list[Found]:
    """Those of entities with three mentions, a fifth of them forms of he, she, I or you.

    Each finds the predicted mention with its span or, if it has several words, the shortest with its last word.
    """
    spans = sorted(((span, i) for i, own in enumerate(predicted) for span in own), key=lambda pair: -len(pair[0]))
    exact = {(span.start_char, span.end_char): i for span, i in spans}
    by_end = {span.end_char: i for span, i in spans}
    return [
        Found(
            span, entity, exact.get((span.start_char, span.end_char), by_end.get(span.end_char) if span[1:] else None)
        )
        for entity, mentions in enumerate(gold)
        if _is_character(mentions)
        for span in mentions
    ]


def mention_outcomes(predicted: Sequence[Sequence[Span]], gold: Sequence[Sequence[Span]]) -> list[bool]:
    """Whether each gold mention is with the character that best stands for its entity."""
    found = find_gold_mentions(predicted, gold)
    matching = best_matching((own.entity, own.character) for own in found)
    return [own.character is not None and matching.get(own.entity) == own.character for own in found]
