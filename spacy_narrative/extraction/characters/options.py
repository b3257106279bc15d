"""What the chooser is told of each entity that a reference might belong to."""

from math import log, log1p
from typing import NamedTuple

import numpy

from . import people
from .conversation import Conversation
from .entities import Entity
from .references import DETERMINERS, FORMS, Reference

_ENTITY_WIDTH, _OWN_FLAGS = 57, 11
OPTION_WIDTH = _ENTITY_WIDTH + len(FORMS) + len(DETERMINERS) + _OWN_FLAGS
_FLOOR = 0.002


class Links:
    """The pair scorer's evidence on one entity: every link counts, and not only the best."""

    __slots__ = ("probability", "nearest", "total", "best", "count")

    def __init__(self, probability: float, logit: float) -> None:
        self.probability, self.nearest, self.total, self.best, self.count = probability, logit, logit, logit, 1


class Question(NamedTuple):
    row: int
    reference: Reference
    sexes: list[float]
    kinds: list[float]
    owner: Entity | None
    """The entity of its possessor."""
    alone: float
    """The probability that it has no antecedent in reach."""
    coming: list[Entity]
    """Those about to be named."""
    relative: Entity | None = None
    """Whom titles give, for "his wife" and the like."""


def _agreement(own: list[float], totals: list[float]) -> float:
    return (own[-1] * totals[-1] + own[-2] * totals[-2] + own[-3] * totals[-3]) / (sum(totals[-3:]) + 1e-6)


def describe(
    question: Question, options: list[Entity], links: dict[Entity, Links], talk: Conversation
) -> numpy.ndarray:
    """(1 + options, OPTION_WIDTH). The first is someone new."""
    row, own, sexes, kinds, owner, alone, coming, _ = question
    place = talk.place_of(own)
    now, last, second, third, following, after_next = (talk.turns[place + step] for step in (0, -1, -2, -3, 1, 2))
    speaker, addressee = talk.speakers.get(own.quote), talk.addressees.get(own.quote)
    label, is_noun = own.label.lower(), own.form == "noun"
    rows: list[list[float]] = [[log(alone + _FLOOR) / 3, 1.0, *[0.0] * (_ENTITY_WIDTH - 2)]]
    for entity in options:
        link, size, forms = links.get(entity), len(entity.rows), entity.forms
        quick, slow, present = entity.salience(row)
        uses = entity.nouns.get(own.word, 0) if is_noun else 0
        ties = [other for other, word in entity.ties if word == own.word] if uses else []
        evidence = (link.nearest / 4, link.total / link.count / 4, link.best / 4, log(link.count)) if link else (0,) * 4
        rows.append([
            log((link.probability if link else 0.03 * alone) + _FLOOR) / 3, 0.0, link is None, *evidence,
            _agreement(sexes, entity.sexes), _agreement(kinds, entity.kinds),
            entity.numbers[own.is_plural] / (entity.numbers[0] + entity.numbers[1]),
            forms.get(own.form, 0) / (size + 1), log1p(size) / 3, log1p(entity.uses) / 3,
            log1p(quick), log1p(slow) / 2, log1p(present) / 2,
            log(row - entity.rows[-1]) / 3 if size else 3.0, log(row - entity.last_narrated) / 4,
            not size, bool(entity.names), entity.is_narrator, bool(entity.members), entity in coming,
            not (entity.names or entity.nouns), (forms.get("addressee", 0) + forms.get("you", 0)) / (size + 1),
            log1p(forms.get("speaker", 0)) / 3, 1 / (1 + max(0, place - entity.last_turn)),
            entity is speaker, entity is addressee, entity is now.speaker, entity is now.addressee,
            entity is now.tagged, entity in now.called, entity in now.discussed,
            entity is last.speaker, entity is last.addressee, entity in last.called, entity in last.discussed,
            entity is second.speaker, entity is second.addressee, entity is third.speaker,
            entity is following.tagged, entity in following.called, entity in following.discussed,
            entity is after_next.tagged, entity in after_next.called,
            uses > 0, log1p(uses) / 2, uses / (entity.nouns.total() + 1) if uses else 0.0,
            is_noun and bool(entity.nouns) and not uses, is_noun and label in entity.labels,
            is_noun and not own.modifiers.isdisjoint(entity.modifiers),
            bool(uses and own.modifiers and entity.modifiers) and own.modifiers.isdisjoint(entity.modifiers),
            owner is not None and owner in ties, owner is not None and bool(ties) and owner not in ties,
            entity is owner, is_noun and entity.answers_to(own.word),
        ])  # fmt: skip
    table = numpy.zeros((len(rows), OPTION_WIDTH), numpy.float32)
    table[:, :_ENTITY_WIDTH] = rows
    table[:, _ENTITY_WIDTH + FORMS.index(own.form)] = 1
    table[:, _ENTITY_WIDTH + len(FORMS) + DETERMINERS.index(own.determiner)] = 1
    table[:, -_OWN_FLAGS:] = (
        *(alone, own.quote >= 0, own.tags >= 0, own.role == "called", own.is_plural, bool(own.modifiers)),
        *(own.word in people.PLAIN_PERSON_NOUNS, log1p(now.gap) / 3, log1p(following.gap) / 3),
        *(last.is_tagged, second.is_tagged),
    )
    return table
