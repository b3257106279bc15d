"""Deciding by entity: each reference in turn joins one of those that it may be, or begins a new one."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import islice

import numpy

from ...lang.en import people
from .anchoring import Anchors
from .conversation import Conversation
from .entities import SINGULAR, Entity
from .evidence import Evidence
from .fits import FITS, fits
from .kin import Households
from .options import DESCRIPTION_WIDTH, Links, Question, describe
from .outlook import OUTLOOK_WIDTH, Outlook
from .references import PARTS, Reference

OPTION_WIDTH = DESCRIPTION_WIDTH + len(FITS) + OUTLOOK_WIDTH
Choose = Callable[[int, list[Entity], numpy.ndarray], numpy.ndarray]
"""From a reference's row, its options and their features, the scores of someone new and of each option."""
_LINKED, _BY_NOUN, _RECENT, _COMING = 6, 4, 3, 14
_LEAST_LINK, _SETTLED = 0.004, 0.995
SHARPNESS = 3
"""The chooser is trained on a softmax of so many times its scores."""
_PRONOUN_SEXES = {"he": [1.0, 0.0, 0.0], "she": [0.0, 1.0, 0.0], "it": [0.0, 0.0, 1.0], "they": [0.0, 0.0, 1.0]}


class Resolver:
    def __init__(self, evidence: Evidence, anchors: Anchors, choose: Choose) -> None:
        self.evidence, self.anchors, self.choose = evidence, anchors, choose
        self.talk, self.households = Conversation(evidence, anchors), Households(anchors)
        self.outlook = Outlook(evidence, anchors)
        self.owners: list[Entity] = []
        self.rows = {ref.head: i for i, ref in enumerate(evidence.references) if ref.form not in PARTS}
        self.anchored_rows = sorted(anchors)
        told = ((ref.chapter, anchors[i][0]) for i, ref in enumerate(evidence.references) if ref.is_narrator)
        self.narrators = {chapter: entity for (chapter, entity), _ in reversed(Counter(told).most_common())}
        self.sole_narrator = next(iter(self.narrators.values())) if len({*self.narrators.values()}) == 1 else None
        self.by_noun: dict[str, dict[Entity, None]] = defaultdict(dict)
        self.recent: dict[Entity, None] = {}
        """Those that have been referred to more than once, the latest last."""
        self.groups: dict[frozenset[Entity], Entity] = {}
        self.part_rows = {(ref.quote, ref.form): i for i, ref in enumerate(evidence.references) if ref.form in PARTS}
        self.choices: dict[int, tuple[list[Entity], list[float]]] = {}
        """For each row that had options: those, and the probabilities of someone new and of each."""
        self.settled_by: dict[int, int] = {}
        """For each that the form of the text has tied to an earlier row, that row."""
        self.merged: dict[int, float] = {}
        """For the first row and the names of each piece that has joined a whole, the probability of that."""

    def run(self) -> list[Entity]:
        """The entity of each reference."""
        for row, ref in enumerate(self.evidence.references):
            sexes = _PRONOUN_SEXES.get(ref.form) or self.evidence.sexes[row].tolist()
            kinds, owner = self.evidence.kinds[row].tolist(), self._entity_at(ref.possessor)
            alone = float(self.evidence.antecedents[row, 0])
            relative = self.households.relative(owner, ref.word) if ref.form == "noun" and not ref.is_plural else None
            question = Question(row, ref, sexes, kinds, owner, alone, self._coming(row), self._narrator(ref), relative)
            entity = self._settled(ref, row) or self._chosen(question)
            self.owners.append(entity)
            entity.add(row, ref, sexes, kinds, owner)
            self._remember(ref, entity)
        return self.owners

    def _entity_at(self, head: int | None) -> Entity | None:
        row = self.rows.get(head, len(self.owners)) if head is not None else len(self.owners)
        return self.owners[row] if row < len(self.owners) else None

    def _narrator(self, ref: Reference) -> Entity | None:
        return self.narrators.get(ref.chapter, self.sole_narrator)

    def _coming(self, row: int) -> list[Entity]:
        first, last = (bisect_right(self.anchored_rows, edge) for edge in (row, row + _COMING))
        return [self.anchors[i][0] for i in self.anchored_rows[first:last]]

    def _settled(self, ref: Reference, row: int) -> Entity | None:
        """Where the form of the text leaves no choice."""
        if ref.form in ("I", *PARTS) and row in self.anchors:
            return self.anchors[row][0]
        if ref.form == "I" and ref.quote in self.talk.speakers:
            self.settled_by[row] = self.part_rows[ref.quote, "speaker"]
            return self.talk.speakers[ref.quote]
        if ref.form == "list" and row not in self.anchors:
            return self.groups.get(frozenset(self._members(ref)))
        if ref.form in PARTS:
            speech, parts = self.evidence.speeches[ref.quote], getattr(self.talk, f"{ref.form}s")
            head = speech.speaker if ref.form == "speaker" else speech.hearer
            tagged = self._entity_at(head)
            entity = tagged or (parts.get(ref.quote - 1) if speech.tag == "continued" else None)
            if entity is not None and entity is not self.talk.speakers.get(ref.quote):
                self.settled_by[row] = (
                    self.rows[head] if tagged and head is not None else self.part_rows[ref.quote - 1, ref.form]
                )
                return entity
        return None

    def _links(self, row: int) -> dict[Entity, Links]:
        links: dict[Entity, Links] = {}
        probabilities, logits = self.evidence.antecedents[row, 1:].tolist(), self.evidence.sames[row].tolist()
        for entity, probability, logit in zip(reversed(self.owners), probabilities, logits):
            if entity in links:
                (link := links[entity]).probability += probability
                link.logits.append(logit)
            else:
                links[entity] = Links(probability, [logit])
        return links

    def _may_be(self, ref: Reference, entity: Entity) -> bool:
        if ref.form in ("he", "she"):
            is_narrator = ref.quote < 0 and entity is self._narrator(ref)
            if is_narrator or entity.sex not in (None, ref.gender) or entity is self.talk.speakers.get(ref.quote):
                return False
        if ref.form == "noun" and {ref.gender, entity.sex} == {"m", "f"}:
            return False
        if ref.form in ("you", "addressee") or ref.role == "called":
            return entity is not self.talk.speakers.get(ref.quote)
        if ref.form == "speaker" and entity in self.anchors.get(self.part_rows[ref.quote, "addressee"], ()):
            return False
        if ref.form == "they" and entity.sex and not entity.is_plural:
            return False
        if ref.form in ("we", "list") or (ref.is_plural and ref.form == "noun"):
            return entity.is_plural or entity.kinds[-1] > entity.kinds[1]
        return not (entity.members and (ref.form in SINGULAR or ref.form == "name"))

    def _options(self, question: Question, links: dict[Entity, Links]) -> list[Entity]:
        ref = question.reference
        likely = [entity for entity, link in links.items() if link.probability > _LEAST_LINK]
        options = sorted(likely, key=lambda entity: -links[entity].probability)[:_LINKED]
        if ref.form == "name":
            is_free = (entity for entity in options if not entity.is_anchored and links[entity].probability > 0.05)
            return [entity for entity in is_free if self._may_be(ref, entity)]
        is_settled = bool(options) and links[options[0]].probability > _SETTLED and ref.form not in PARTS
        if is_settled and ref.role != "object" and self._may_be(ref, options[0]):
            return options[:1]
        if ref.form == "noun":
            options += filter(None, [question.relative])
            options += islice(reversed(self.by_noun.get(ref.word, {})), _BY_NOUN)
        if ref.form in ("you", *PARTS) or ref.tags >= 0 or ref.role == "called":
            turns = [self.talk.turns[self.talk.place_of(ref) + step] for step in range(-3, 3)]
            options += (
                one for turn in turns for one in (turn.speaker, turn.addressee, turn.tagged, *turn.called) if one
            )
        if ref.form not in ("it", "list"):
            is_fit = (one for one in islice(reversed(self.recent), 30) if one.is_plural == ref.is_plural)
            options += islice((one for one in is_fit if one.sex in (None, ref.gender or one.sex)), _RECENT)
            options += (*question.coming[:2], *self.outlook.likeliest(question.row))
        return [entity for entity in dict.fromkeys(options) if self._may_be(ref, entity)]

    def _features(self, question: Question, options: list[Entity], links: dict[Entity, Links]) -> numpy.ndarray:
        ref, table = question.reference, numpy.zeros((1 + len(options), OPTION_WIDTH), numpy.float32)
        table[:, :DESCRIPTION_WIDTH] = describe(question, options, links, self.talk)
        subject, addressee = self._entity_at(ref.subject), self.talk.addressees.get(ref.quote)
        for number, fit in fits(question, options, links, subject, addressee):
            table[number, DESCRIPTION_WIDTH + fit] = 1
        table[:, -OUTLOOK_WIDTH:] = self.outlook.of(question.row, options)
        return table

    def _best(self, question: Question, options: list[Entity], links: dict[Entity, Links], first: int = 0) -> int:
        """The place of the best option, counted from 1. With `first` at 0, 0 is someone new."""
        if not options:
            return 0
        scores = self.choose(question.row, options, self._features(question, options, links))
        if first or question.row not in self.anchors:  # else it is asked only who turns out to have this name
            weights = numpy.exp(SHARPNESS * (scores - scores[first:].max()).clip(max=0))
            weights[:first] = 0
            self.choices[question.row] = options, (weights / weights.sum()).tolist()
        return first + int(scores[first:].argmax())

    def _chosen(self, question: Question) -> Entity:
        row, ref, links = question.row, question.reference, self._links(question.row)
        allowed = self.anchors.get(row)
        if allowed:
            entity = allowed[self._best(question, allowed, links, first=1) - 1] if allowed[1:] else allowed[0]
            options = self._options(question, links) if ref.form == "name" else []
            partner = self._entity_at(ref.partner)
            if ref.form == "list" and entity.is_given:
                self._give_members(entity, ref)
            if (
                ref.form == "name"
                and partner
                and not (partner.is_anchored or partner.is_plural or partner.is_other_sex(entity))
            ):
                self._merge(partner, entity, row)  # "I am Death", or "a dog called Sultan"
                return entity
            options = [one for one in options if not entity.sex or not one.forms[{"m": "she", "f": "he"}[entity.sex]]]
            options = [one for one in options if not one.is_other_sex(entity)]
            known = links[entity].probability if entity in links else 0.0
            if best := self._best(question._replace(alone=question.alone + known), options, links):
                self._merge(options[best - 1], entity, row)
            return entity
        options = self._options(question, links)
        best = self._best(question, options, links)
        entity = options[best - 1] if best else self._new(ref, row)
        if ref.form == "list" and not entity.is_anchored:
            self._give_members(entity, ref)
        return entity

    def _members(self, ref: Reference) -> tuple[Entity, ...]:
        return tuple(dict.fromkeys(filter(None, map(self._entity_at, ref.members))))

    def _give_members(self, group: Entity, ref: Reference) -> None:
        if not group.members:
            group.members = tuple(member for member in self._members(ref) if member is not group)
            self.groups[frozenset(group.members)] = group

    def _new(self, ref: Reference, row: int) -> Entity:
        """A "they" with no plural antecedent takes up two who have just been named apart: "Ann met Bo. They ate"."""
        if ref.form == "they":
            before = zip(self.evidence.references[max(0, row - 8) : row], self.owners[-8:])
            near = [
                entity
                for other, entity in before
                if ref.sentence - other.sentence <= 1 and other.quote == ref.quote and other.form not in PARTS
            ]
            pair = tuple(dict.fromkeys(near))
            if len(pair) == 2 and not any(entity.is_plural or entity.is_narrator for entity in pair):
                return self.groups.setdefault(frozenset(pair), Entity(members=pair))
        return Entity()

    def _merge(self, unnamed: Entity, named: Entity, row: int) -> None:
        self._hand_over(unnamed, named, row)
        for table in (self.recent, *(self.by_noun[word] for word in unnamed.nouns)):
            table.pop(unnamed, None)
            table[named] = None
        self.talk.rename(unnamed, named)

    def _hand_over(self, piece: Entity, whole: Entity, row: int) -> None:
        whole.absorb(piece, row)
        for i in piece.rows:
            self.owners[i] = whole
        piece.became = whole

    def unite(self, piece: Entity, whole: Entity, probability: float) -> None:
        """Once every reference has its entity."""
        rows = (i for i in piece.rows if i == piece.rows[0] or i in self.anchors)
        self.merged |= {i: self.merged.get(i, 1) * probability for i in rows}
        self._hand_over(piece, whole, len(self.owners))

    def _remember(self, ref: Reference, entity: Entity) -> None:
        if ref.form in PARTS:
            self.talk.note(ref, entity)
        tables = [self.recent] if len(entity.rows) > 1 or entity.is_anchored else []
        tables += [self.by_noun[ref.word]] if ref.form in ("noun", "name") else []
        if ref.name and ref.name.title:
            words = {word for word, short in people.SAME_TITLE.items() if short == ref.name.title}
            tables += [self.by_noun[word] for word in (ref.name.title, *words)]
        for table in tables:
            table.pop(entity, None)
            table[entity] = None
