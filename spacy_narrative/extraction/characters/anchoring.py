"""The entities that are known before any pronoun is resolved: the named, the narrator, and those that are given."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from ...formats.cast import NO_ONE, Cast, CastRow
from .aliases import Bearer, find_bearers
from .casting import key_of, rows_by_alias
from .correcting import NO_PINS, Identity, Pins
from .entities import Entity
from .evidence import Evidence
from .names import Name
from .narrators import find_narrators
from .references import Reference

_SEXES = {"he": "m", "she": "f"}
_USES_TO_SETTLE_SEX = 10
Anchors = dict[int, list[Entity]]
"""For a reference, the entities that it must be one of."""


def _owner_of(bearer: Bearer, anchors: Anchors) -> list[Entity]:
    """For a form that the cast lacks: whoever has most uses of its other forms."""
    counts = Counter(anchors[i][0] for i in bearer.rows if len(anchors.get(i, ())) == 1)
    return [entity for entity, _ in counts.most_common(1)]


def _in_lower_case(references: list[Reference], anchors: Anchors) -> Anchors:
    """Where the text has "the Wolf", "the wolf" is the same."""
    definite = {i: ref for i, ref in enumerate(references) if ref.determiner == "the" and not ref.is_plural}
    named = {ref.word: anchors[i] for i, ref in definite.items() if i in anchors and ref.name == Name("", (ref.word,))}
    return {i: named[ref.word] for i, ref in definite.items() if ref.form == "noun" and ref.word in named}


def _with_narrators(anchors: Anchors, evidence: Evidence, bearers: list[Bearer]) -> Anchors:
    """Unless a cast has named the narrator."""
    told = [(i, ref.chapter) for i, ref in enumerate(evidence.references) if ref.is_narrator and i not in anchors]
    narrators, anchors = find_narrators(evidence, bearers) if told else {}, dict(anchors)
    entities = {names: anchors[names[0].rows[0]][:1] if names else [Entity()] for names in narrators.values()}
    for names, entity in entities.items():
        anchors |= {i: entity for bearer in names for i in bearer.rows if anchors[i][0].listed is None}
    return anchors | {i: entities[narrators[chapter]] for i, chapter in told}


def _with_clusters(anchors: Anchors, clusters: Iterable[list[int]]) -> Anchors:
    """A cluster is one entity, and joins those of its names. A cast overrules it."""
    anchors, joined = dict(anchors), dict[Entity, Entity]()

    def latest(entity: Entity) -> Entity:
        while entity in joined:
            entity = joined[entity]
        return entity

    for cluster in clusters:
        known = Counter(latest(anchors[i][0]) for i in cluster if len(anchors.get(i, ())) == 1)
        entity = max(known, key=lambda one: (one.listed is not None, known[one]), default=Entity(is_given=True))
        for other in known:
            if other is not entity and other.listed is None:
                joined[other], entity.sex = entity, entity.sex or other.sex
        anchors |= {i: [entity] for i in cluster if i not in anchors}
    return {i: list(map(latest, entities)) for i, entities in anchors.items()}


def _with_pins(anchors: Anchors, references: list[Reference], listed: dict[CastRow, Entity], pins: Pins) -> Anchors:
    """Corrections overrule all else."""
    rows, anchors, pinned = {ref: i for i, ref in enumerate(references)}, dict(anchors), Anchors()

    @cache
    def entity_of(identity: Identity) -> Entity:
        if identity.row in listed or identity.reference not in rows:
            return listed.get(identity.row) or Entity(listed=identity.row)
        return anchors.setdefault(rows[identity.reference], [Entity(is_given=True)])[0]

    for ref, identity in ({ref: pin[0] for ref, pin in pins.implied.items()} | pins.given).items():
        if ref in rows:
            pinned[rows[ref]] = [entity_of(identity) if identity else Entity(is_struck=True, is_given=True)]
    return anchors | pinned


def find_anchors(evidence: Evidence, cast: Cast, clusters: Iterable[list[int]] = (), pins: Pins = NO_PINS) -> Anchors:
    """`clusters` has rows that another component takes to corefer."""
    references, rows = evidence.references, rows_by_alias(cast)
    listed = {row: Entity(listed=row, sex=_SEXES.get(row.gender or "")) for row in cast.rows if row.kind != NO_ONE}
    anchors: Anchors = {}
    for i, ref in enumerate(references if listed else ()):
        if (key := key_of(ref)) in rows and (entities := [listed[row] for row in rows[key] if row in listed]):
            anchors[i] = entities
    bearers = list(dict.fromkeys(find_bearers(evidence).values()))
    for bearer in bearers:
        sex = bearer.sex if bearer.count >= _USES_TO_SETTLE_SEX else None
        owner = (not cast.is_whole and _owner_of(bearer, anchors)) or [Entity(sex=sex, name_shares=bearer.shares)]
        anchors |= {i: owner for i in bearer.rows if i not in anchors}
    anchors = _in_lower_case(references, anchors) | anchors
    anchors = _with_narrators(anchors, evidence, bearers)
    anchors = _with_pins(_with_clusters(anchors, clusters), references, listed, pins)
    for i, entities in anchors.items():
        for entity in entities:
            _introduce(entity, references[i], evidence.sexes[i].tolist())
    return anchors


def _introduce(entity: Entity, ref: Reference, sexes: list[float]) -> None:
    entity.is_narrator |= ref.is_narrator
    if ref.form in ("name", "noun", "list"):
        entity.uses += 1
        entity.numbers[ref.is_plural] += 1
        entity.sexes = [old + new for old, new in zip(entity.sexes, sexes)]
    if ref.name and ref.name not in entity.names:
        entity.add_name(ref.name)
