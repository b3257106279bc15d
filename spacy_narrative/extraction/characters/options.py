"""What the chooser is told of each entity that a reference might belong to."""

from dataclasses import dataclass
from math import log, log1p
from struct import Struct
from typing import NamedTuple

import numpy

from ...lang.en import people
from .conversation import Conversation
from .entities import Entity
from .references import DETERMINERS, FORMS, Reference

_ENTITY_WIDTH, _REFERENCE_FLAGS = 57, 11
DESCRIPTION_WIDTH = _ENTITY_WIDTH + len(FORMS) + len(DETERMINERS) + _REFERENCE_FLAGS
_FLOOR = 0.002
# `struct` converts mixed bools and floats several times as fast as numpy, and this runs for every reference.
_pack_entity, _pack_flags = Struct(f"{_ENTITY_WIDTH}f").pack, Struct(f"{_REFERENCE_FLAGS}f").pack
_CLASSES = {
    (form, determiner): numpy.array(
        [*(form == other for other in FORMS), *(determiner == other for other in DETERMINERS)], numpy.float32
    ).tobytes()
    for form in FORMS
    for determiner in DETERMINERS
}


@dataclass(slots=True)
class Links:
    """The pair scorer's evidence on one entity: every link counts, and not only the best."""

    probability: float
    logits: list[float]
    """The nearest first."""

    def summary(self) -> tuple[float, ...]:
        return self.logits[0] / 4, sum(self.logits) / len(self.logits) / 4, max(self.logits) / 4, log(len(self.logits))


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
    narrator: Entity | None
    relative: Entity | None = None
    """Whom titles give, for "his wife" and the like."""


def _agreement(beliefs: list[float], totals: list[float]) -> float:
    first, second, third = totals[-3:]
    return (beliefs[-1] * third + beliefs[-2] * second + beliefs[-3] * first) / (first + second + third + 1e-6)


def describe(
    question: Question, options: list[Entity], links: dict[Entity, Links], talk: Conversation
) -> numpy.ndarray:
    """(1 + options, DESCRIPTION_WIDTH). The first is someone new."""
    row, ref, sexes, kinds, owner, alone, coming, narrator, _ = question
    place = talk.place_of(ref)
    now, last, second, third, following, after_next = (talk.turns[place + step] for step in (0, -1, -2, -3, 1, 2))
    speaker, addressee = talk.speakers.get(ref.quote), talk.addressees.get(ref.quote)
    label, is_noun = ref.label.lower(), ref.form == "noun"
    rows: list[list[float]] = [[log(alone + _FLOOR) / 3, 1.0, *[0.0] * (_ENTITY_WIDTH - 2)]]
    for entity in options:
        link, size, forms = links.get(entity), len(entity.rows), entity.forms
        quick, slow, present = entity.salience(row)
        uses = entity.nouns.get(ref.word, 0) if is_noun else 0
        ties = [other for other, word in entity.ties if word == ref.word] if uses else []
        evidence = link.summary() if link else (0,) * 4
        rows.append([
            log((link.probability if link else 0.03 * alone) + _FLOOR) / 3, 0.0, link is None, *evidence,
            _agreement(sexes, entity.sexes), _agreement(kinds, entity.kinds),
            entity.numbers[ref.is_plural] / (entity.numbers[0] + entity.numbers[1]),
            forms.get(ref.form, 0) / (size + 1), log1p(size) / 3, log1p(entity.uses) / 3,
            log1p(quick), log1p(slow) / 2, log1p(present) / 2,
            log(row - entity.rows[-1]) / 3 if size else 3.0, log(row - entity.last_narrated) / 4,
            not size, bool(entity.names), entity is narrator, bool(entity.members), entity in coming,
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
            is_noun and not ref.modifiers.isdisjoint(entity.modifiers),
            bool(uses and ref.modifiers and entity.modifiers) and ref.modifiers.isdisjoint(entity.modifiers),
            owner is not None and owner in ties, owner is not None and bool(ties) and owner not in ties,
            entity is owner, is_noun and entity.answers_to(ref.word),
        ])  # fmt: skip
    shared = _CLASSES[ref.form, ref.determiner] + _pack_flags(
        *(alone, ref.quote >= 0, ref.tags >= 0, ref.role == "called", ref.is_plural, bool(ref.modifiers)),
        *(ref.word in people.PLAIN_PERSON_NOUNS, log1p(now.gap) / 3, log1p(following.gap) / 3),
        *(last.is_tagged, second.is_tagged),
    )
    packed = b"".join([_pack_entity(*row) + shared for row in rows])
    return numpy.frombuffer(packed, numpy.float32).reshape(-1, DESCRIPTION_WIDTH)
