"""How far predicted characters agree with labelled entities."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy
from scipy.optimize import linear_sum_assignment
from spacy.tokens import Doc, Span

from ...lang.en import people
from ...lang.en.references import PRONOUN_FORMS
from .constraints import cluster_groups
from .gold import gold_entities

Chains = Sequence[Sequence[Span]]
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
    personal = sum(PRONOUN_FORMS.get(mention.text.lower()) in ("he", "she", "I", "you") for mention in mentions)
    return len(mentions) >= _LEAST_MENTIONS and personal >= _PERSONAL_SHARE * len(mentions)


def find_gold_mentions(predicted: Chains, gold: Chains, *, are_characters: bool = False) -> list[Found]:
    """Those of characters: unless all are, the entities with three mentions, a fifth of them he, she, I or you.

    Each finds the predicted mention with its span or, if it has several words, the shortest with its last word.
    """
    spans = sorted(
        ((span, i) for i, mentions in enumerate(predicted) for span in mentions), key=lambda pair: -len(pair[0])
    )
    exact = {(span.start_char, span.end_char): i for span, i in spans}
    by_end = {span.end_char: i for span, i in spans}
    return [
        Found(
            span, entity, exact.get((span.start_char, span.end_char), by_end.get(span.end_char) if span[1:] else None)
        )
        for entity, mentions in enumerate(gold)
        if are_characters or _is_character(mentions)
        for span in mentions
    ]


def mention_outcomes(predicted: Chains, gold: Chains, *, are_characters: bool = False) -> list[bool]:
    """Whether each gold mention is with the character that best stands for its entity."""
    found = find_gold_mentions(predicted, gold, are_characters=are_characters)
    matching = best_matching((pair.entity, pair.character) for pair in found)
    return [pair.character is not None and matching.get(pair.entity) == pair.character for pair in found]


def pronoun_outcomes(predicted: Sequence[Sequence[Span]], reference: Doc) -> list[bool]:
    """For each "he" or "she" whose gold entity has a name: whether it went to that entity's character.

    `predicted` has each character's mentions. A character stands for the entity that most of its names belong to.
    """
    named, guesses = gold_entities(reference, names_only=True), dict[int, str]()
    for spans in predicted:
        votes = Counter(named[s.root.idx] for s in spans if s.root.idx in named and s.root.text[0].isupper())
        guesses.update({span.root.idx: key for span in spans for key, _ in votes.most_common(1)})
    return [
        guesses.get(span[0].idx) == key
        for key, group in cluster_groups(reference).items()
        if any(span.label_ == "NAME" for span in group)
        for span in group
        if len(span) == 1 and span[0].lower_ in people.PRONOUNS
    ]
