"""How sure each mention, speaker and addressee is, who else it may be, and what it hangs on."""

from collections.abc import Callable
from itertools import islice

import numpy

from ...formats.corrections import MENTION, SPEAKER
from .correcting import Pins
from .entities import Entity
from .grounds import find_grounds
from .references import PARTS, Reference
from .resolving import Resolver
from .results import Doubt, LinkedCharacter, Place

_ALTERNATIVES, _LEAST, _MOST = 3, 0.001, 0.999


def _place(ref: Reference) -> Place:
    return (ref.form, ref.start) if ref.form in PARTS else (MENTION, ref.head)


def _quotes_before_their_tags(references: list[Reference], bases: list[int], settled_by: dict[int, int]) -> list[int]:
    """To ask who speaks is to ask who the "he" of "said he" is, and a person would rather be asked the first."""
    bases, turned = bases[:], set[int]()
    for row, tag in settled_by.items():
        is_tag = references[row].form == SPEAKER and references[tag].form not in ("name", "I", *PARTS)
        if is_tag and tag not in turned and bases[row] == tag:
            bases[row], bases[tag] = bases[tag], row
            turned.add(tag)
    return bases


def _neighbours(resolver: Resolver, ref: Reference) -> list[Entity]:
    """Those who take part in the turns around a speech."""
    turns = (resolver.talk.turns[resolver.talk.place_of(ref) + step] for step in (0, -1, 1, -2, 2))
    return [one.latest for turn in turns for one in (turn.addressee, turn.speaker) if one] if ref.form in PARTS else []


def find_doubts(
    resolver: Resolver,
    characters: dict[Entity, LinkedCharacter],
    pins: Pins,
    calibrate: Callable[[numpy.ndarray], numpy.ndarray],
) -> dict[Place, Doubt]:
    """Only what a user has said is wholly sure."""
    references, owners = resolver.evidence.references, resolver.owners
    rows = {ref: row for row, ref in enumerate(references)}
    sure = {rows[ref] for ref in pins.given if ref in rows}
    follows = {rows[ref]: rows[leader] for ref, (_, leader) in pins.implied.items() if ref in rows}
    grounds = find_grounds(resolver, sure, follows)
    bases = _quotes_before_their_tags(references, grounds.bases, resolver.settled_by)
    confidences = calibrate(grounds.cues).astype(float).clip(_LEAST, _MOST).round(3).tolist()
    doubts = {}
    for row, (ref, entity) in enumerate(zip(references, owners)):
        if entity in characters or ref.form in PARTS:
            base = -1 if row in sure else bases[row]
            while base >= 0 and references[base].form == "addressee":
                base = bases[base]
            others = dict.fromkeys((*grounds.rivals[row], *_neighbours(resolver, ref)))
            alternatives = (characters[other] for other in others if other in characters and other is not entity)
            confidence = 1.0 if row in sure else confidences[row] if entity in characters else 0.0
            basis = _place(references[base]) if base >= 0 else None
            share = entity.name_shares.get(ref.name, 1.0) if ref.name else 1.0
            doubts[_place(ref)] = Doubt(confidence, list(islice(alternatives, _ALTERNATIVES)), basis, share)
    return doubts
