"""Who has spoken and been spoken to in each turn, and what names show of the turns that are still to come."""

from collections import defaultdict
from dataclasses import dataclass, field

from .anchoring import Anchors
from .entities import Entity
from .evidence import Evidence
from .references import Reference


@dataclass(slots=True)
class Turn:
    speaker: Entity | None = None
    addressee: Entity | None = None
    tagged: Entity | None = None
    called: list[Entity] = field(default_factory=list)
    discussed: list[Entity] = field(default_factory=list)
    gap: int = 0
    is_tagged: bool = False


class Conversation:
    def __init__(self, evidence: Evidence, anchors: Anchors) -> None:
        spoken = sorted({own.quote for own in evidence.references if own.form == "speaker"})
        places = {turn: i for i, turn in enumerate(dict.fromkeys(evidence.speeches[own].turn for own in spoken))}
        self.turn_of = {number: places[evidence.speeches[number].turn] for number in spoken}
        self.turns: dict[int, Turn] = defaultdict(Turn)
        self.speakers: dict[int, Entity] = {}
        self.addressees: dict[int, Entity] = {}
        self.latest = -1
        for number in reversed(spoken):
            turn = self.turns[self.turn_of[number]]
            turn.gap = evidence.speeches[number].gap
            turn.is_tagged |= evidence.speeches[number].speaker is not None
        for i, (entity, *others) in anchors.items():
            own = evidence.references[i]
            if own.tags in self.turn_of and not others:
                self.turns[self.turn_of[own.tags]].tagged = entity
            elif own.quote in self.turn_of:
                turn = self.turns[self.turn_of[own.quote]]
                (turn.called if own.role == "called" else turn.discussed).append(entity)

    def place_of(self, own: Reference) -> int:
        """The turn that it stands in or tags. Other narration looks to the next."""
        number = own.quote if own.quote >= 0 else max(own.tags, own.hears)
        return self.turn_of.get(number, self.latest + 1)

    def note(self, own: Reference, entity: Entity) -> None:
        self.latest = self.turn_of[own.quote]
        if own.form == "speaker":
            self.speakers[own.quote] = self.turns[self.latest].speaker = entity
            entity.last_turn = self.latest
        else:
            self.addressees[own.quote] = self.turns[self.latest].addressee = entity

    def rename(self, old: Entity, new: Entity) -> None:
        """In the turns that can still be asked about."""
        for turn in (self.turns[self.latest - back] for back in range(5)):
            turn.speaker, turn.addressee = (new if own is old else own for own in (turn.speaker, turn.addressee))
        for parts in (self.speakers, self.addressees):
            last = next(reversed(parts), 0)
            parts.update({number: new for number in range(last - 5, last + 1) if parts.get(number) is old})
