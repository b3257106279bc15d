"""The entities that are known before any pronoun is resolved: the named, the narrator, and those of a cast."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from scipy.special import expit

from ...formats.cast import NO_ONE, Cast, CastRow
from .aliases import Bearer, find_bearers
from .entities import Entity
from .evidence import Evidence
from .names import Name
from .references import Reference

NARRATOR = "narrator"
_SEXES = {"he": "m", "she": "f"}
_NARRATED_SHARE, _CALLED_BELIEF, _USES_TO_SETTLE_SEX = 0.1, 0.3, 10
Anchors = dict[int, list[Entity]]
"""For a reference, the entities that it must be one of."""


def alias_key(text: str) -> Name:
    return Name.parse(re.findall(r"[^\W_]+(?:['’](?!s\b)\w+)?", text))


def _key_of(own: Reference) -> Name | None:
    """A cast can name someone by a definite description, but "a king" is not "the king"."""
    if own.form == "I" and own.quote < 0:
        return alias_key(NARRATOR)
    is_fit = own.form == "name" or (own.form == "noun" and own.determiner in ("the", "none"))
    return alias_key(own.label) if is_fit else None


def _rows_by_alias(cast: Cast) -> dict[Name, list[CastRow]]:
    """A row's own name counts too, unless another row has it as an alias."""
    rows: dict[Name, list[CastRow]] = defaultdict(list)
    for row in cast.rows:
        for key in dict.fromkeys(map(alias_key, row.aliases)):
            rows[key].append(row)
    return {**{alias_key(row.name): [row] for row in cast.rows}, **rows}


def listed_references(references: list[Reference], cast: Cast) -> tuple[set[int], set[int]]:
    """Those that a cast makes someone, and those that it makes no one."""
    rows, required, barred = _rows_by_alias(cast), set[int](), set[int]()
    for i, own in enumerate(references if cast.rows else ()):
        if (key := _key_of(own)) in rows:
            (barred if all(row.kind == NO_ONE for row in rows[key]) else required).add(i)
    return required, barred


def _narrators_names(evidence: Evidence, bearers: Iterable[Bearer]) -> list[Bearer]:
    """The narrator is whom others call by a name that the narration does not use, or who says "My name is"."""
    references, reach = evidence.references, evidence.sames.shape[1]
    own_rows = {i for i, own in enumerate(references) if own.form == "I" and own.quote < 0}
    own_heads = {references[i].head for i in own_rows}
    my_names = {own.head for own in references if own.word == "name" and own.possessor in own_heads}

    def belief(i: int) -> float:
        near = [j for j in range(i - reach, i + reach + 1) if j in own_rows]
        logits = [evidence.sames[max(i, j), abs(i - j) - 1] for j in near]
        return float(expit(logits).mean()) if near else 0.0

    scores = {}
    for bearer in bearers if own_rows else ():
        uses = [references[i] for i in bearer.rows]
        claims = sum(own.partner in own_heads or own.partner in my_names or own.gives_own_name for own in uses)
        narrated = sum(own.quote < 0 and own.role != "called" for own in uses) - claims
        calls = [belief(i) for i in bearer.rows if references[i].role == "called"]
        if narrated <= _NARRATED_SHARE * len(uses) and (claims or sum(calls) > _CALLED_BELIEF * len(calls)):
            scores[bearer] = sum(calls) + 3 * claims
    best = max(scores, key=lambda bearer: scores[bearer], default=None)
    others = [own for own in scores if best and scores[own] > max(3, 0.2 * scores[best]) and own is not best]
    return [best, *(own for own in others if own.sex in (None, best.sex))] if best else []


def _owner_of(bearer: Bearer, anchors: Anchors) -> list[Entity]:
    """For a form that the cast lacks: whoever has most uses of its other forms."""
    counts = Counter(anchors[i][0] for i in bearer.rows if len(anchors.get(i, ())) == 1)
    return [entity for entity, _ in counts.most_common(1)]


def _in_lower_case(references: list[Reference], anchors: Anchors) -> Anchors:
    """Where the text has "the Wolf", "the wolf" is the same."""
    definite = {i: own for i, own in enumerate(references) if own.determiner == "the" and not own.is_plural}
    named = {own.word: anchors[i] for i, own in definite.items() if i in anchors and own.name == Name("", (own.word,))}
    return {i: named[own.word] for i, own in definite.items() if own.form == "noun" and own.word in named}


def find_anchors(evidence: Evidence, cast: Cast) -> Anchors:
    references, rows = evidence.references, _rows_by_alias(cast)
    listed = {row: Entity(listed=row, sex=_SEXES.get(row.gender or "")) for row in cast.rows if row.kind != NO_ONE}
    anchors: Anchors = {}
    for i, own in enumerate(references if listed else ()):
        if (key := _key_of(own)) in rows and (entities := [listed[row] for row in rows[key] if row in listed]):
            anchors[i] = entities
    bearers = list(dict.fromkeys(find_bearers(evidence).values()))
    for bearer in bearers:
        sex = bearer.sex if bearer.count >= _USES_TO_SETTLE_SEX else None
        owner = (not cast.is_whole and _owner_of(bearer, anchors)) or [Entity(sex=sex)]
        anchors |= {i: owner for i in bearer.rows if i not in anchors}
    anchors = _in_lower_case(references, anchors) | anchors
    own_rows = [i for i, own in enumerate(references) if own.form == "I" and own.quote < 0]
    if own_rows and own_rows[0] not in anchors:
        names = _narrators_names(evidence, bearers)
        narrator = anchors[names[0].rows[0]][:1] if names else [Entity()]
        others = [i for bearer in names for i in bearer.rows if anchors[i][0].listed is None]
        anchors |= dict.fromkeys([*own_rows, *others], narrator)
    for i, entities in anchors.items():
        for entity in entities:
            _introduce(entity, references[i], evidence.sexes[i].tolist())
    return anchors


def _introduce(entity: Entity, own: Reference, sexes: list[float]) -> None:
    entity.is_narrator |= own.form == "I"
    if own.form != "I":
        entity.uses += 1
        entity.numbers[own.is_plural] += 1
        entity.sexes = [old + new for old, new in zip(entity.sexes, sexes)]
    if own.name and own.name not in entity.names:
        entity.names.append(own.name)
        entity.sex = entity.sex or own.name.titled_sex
