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
        spoken = sorted({ref.quote for ref in evidence.references if ref.form == "speaker"})
        places = {turn: i for i, turn in enumerate(dict.fromkeys(evidence.speeches[number].turn for number in spoken))}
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
            ref = evidence.references[i]
            if ref.tags in self.turn_of and not others:
                self.turns[self.turn_of[ref.tags]].tagged = entity
            elif ref.quote in self.turn_of:
                turn = self.turns[self.turn_of[ref.quote]]
                if ref.form in ("I", "speaker"):
                    turn.tagged = entity if ref.form == "speaker" else turn.tagged or entity
                else:
                    is_called = ref.role == "called" or ref.form in ("you", "addressee")
                    (turn.called if is_called else turn.discussed).append(entity)

    def place_of(self, ref: Reference) -> int:
        """The turn that it stands in or tags. Other narration looks to the next."""
        number = ref.quote if ref.quote >= 0 else max(ref.tags, ref.hears)
        return self.turn_of.get(number, self.latest + 1)

    def note(self, ref: Reference, entity: Entity) -> None:
        self.latest = self.turn_of[ref.quote]
        if ref.form == "speaker":
            self.speakers[ref.quote] = self.turns[self.latest].speaker = entity
            entity.last_turn = self.latest
        else:
            self.addressees[ref.quote] = self.turns[self.latest].addressee = entity

    def rename(self, old: Entity, new: Entity) -> None:
        """In the turns that can still be asked about."""
        for turn in (self.turns[self.latest - back] for back in range(5)):
            turn.speaker, turn.addressee = (
                new if entity is old else entity for entity in (turn.speaker, turn.addressee)
            )
        for parts in (self.speakers, self.addressees):
            last = next(reversed(parts), 0)
            parts.update({number: new for number in range(last - 5, last + 1) if parts.get(number) is old})
