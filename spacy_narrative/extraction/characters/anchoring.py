"""The entities that are known before any pronoun is resolved: the named, the narrator, and those that are given."""

from collections import Counter
from collections.abc import Iterable
from functools import cache

from scipy.special import expit

from ...formats.cast import NO_ONE, Cast, CastRow
from .aliases import Bearer, find_bearers
from .casting import key_of, rows_by_alias
from .correcting import NO_PINS, Identity, Pins
from .entities import Entity
from .evidence import Evidence
from .names import Name
from .references import Reference

_SEXES = {"he": "m", "she": "f"}
_NARRATED_SHARE, _CALLED_BELIEF, _USES_TO_SETTLE_SEX = 0.1, 0.3, 10
Anchors = dict[int, list[Entity]]
"""For a reference, the entities that it must be one of."""


def _narrators_names(evidence: Evidence, bearers: Iterable[Bearer]) -> list[Bearer]:
    """The narrator is whom others call by a name that the narration does not use, or who says "My name is"."""
    references, reach = evidence.references, evidence.sames.shape[1]
    narrator_rows = {i for i, ref in enumerate(references) if ref.is_narrator}
    narrator_heads = {references[i].head for i in narrator_rows}
    my_names = {ref.head for ref in references if ref.word == "name" and ref.possessor in narrator_heads}

    def belief(i: int) -> float:
        near = [j for j in range(i - reach, i + reach + 1) if j in narrator_rows]
        logits = [evidence.sames[max(i, j), abs(i - j) - 1] for j in near]
        return float(expit(logits).mean()) if near else 0.0

    scores = {}
    for bearer in bearers if narrator_rows else ():
        uses = [references[i] for i in bearer.rows]
        claims = sum(ref.partner in narrator_heads or ref.partner in my_names or ref.gives_own_name for ref in uses)
        narrated = sum(ref.quote < 0 and ref.role != "called" for ref in uses) - claims
        calls = [belief(i) for i in bearer.rows if references[i].role == "called"]
        if narrated <= _NARRATED_SHARE * len(uses) and (claims or sum(calls) > _CALLED_BELIEF * len(calls)):
            scores[bearer] = sum(calls) + 3 * claims
    best = max(scores, key=lambda bearer: scores[bearer], default=None)
    others = [
        bearer for bearer in scores if best and scores[bearer] > max(3, 0.2 * scores[best]) and bearer is not best
    ]
    return [best, *(bearer for bearer in others if bearer.sex in (None, best.sex))] if best else []


def _owner_of(bearer: Bearer, anchors: Anchors) -> list[Entity]:
    """For a form that the cast lacks: whoever has most uses of its other forms."""
    counts = Counter(anchors[i][0] for i in bearer.rows if len(anchors.get(i, ())) == 1)
    return [entity for entity, _ in counts.most_common(1)]


def _in_lower_case(references: list[Reference], anchors: Anchors) -> Anchors:
    """Where the text has "the Wolf", "the wolf" is the same."""
    definite = {i: ref for i, ref in enumerate(references) if ref.determiner == "the" and not ref.is_plural}
    named = {ref.word: anchors[i] for i, ref in definite.items() if i in anchors and ref.name == Name("", (ref.word,))}
    return {i: named[ref.word] for i, ref in definite.items() if ref.form == "noun" and ref.word in named}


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
    narrator_rows = [i for i, ref in enumerate(references) if ref.is_narrator]
    if narrator_rows and narrator_rows[0] not in anchors:
        names = _narrators_names(evidence, bearers)
        narrator = anchors[names[0].rows[0]][:1] if names else [Entity()]
        others = [i for bearer in names for i in bearer.rows if anchors[i][0].listed is None]
        anchors |= dict.fromkeys([*narrator_rows, *others], narrator)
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
