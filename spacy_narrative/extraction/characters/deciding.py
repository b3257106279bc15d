"""From a text's scores to its characters and quotes, under any constraints. This needs no encoder."""

from collections import Counter

from ...errors import InputError
from ...formats.cast import Cast, warn_of_unfit
from ..text.tidy import Tidy
from .anchoring import find_anchors
from .casting import Edits, find_edits, key_of, listed_references, rows_by_alias
from .constraints import Cluster, Constraints
from .entities import Entity
from .evidence import Evidence, Scores
from .naming import name_characters
from .references import PARTS, reference_at
from .resolving import Choose, Resolver
from .results import Linked, LinkedCharacter
from .selection import select


def decide(text: Tidy, scores: Scores, constraints: Constraints, choose: Choose) -> Linked:
    """A cast counts by how it differs from the result without one, so an unedited cast changes nothing."""
    cast, clusters = constraints.cast, _cluster_rows(text, scores, constraints.clusters or [])
    evidence, owners = _resolve(scores, Cast(), clusters, choose)
    linked = name_characters(evidence, owners)
    if not cast.rows:
        return linked
    edits = find_edits(cast, linked.characters, scores.candidates.references)
    if edits.struck and not edits.fitting:
        raise InputError(
            f"The cast fits no one in this text, which has {edits.struck[0].name} and lacks {cast.rows[0].name}. "
            "Check that the cast is this text's."
        )
    if not text.source.user_data.get("doc_id"):  # one of many documents need not have all the cast
        warn_of_unfit([row for row in cast.rows if row.name not in edits.fitting])
    if edits.anchored.rows:
        evidence, owners = _resolve(scores, edits.anchored, clusters, choose)
    _relabel_and_strike(evidence, owners, edits, cast)
    return name_characters(evidence, owners)._replace(fitting_rows=edits.fitting)


def _cluster_rows(text: Tidy, scores: Scores, clusters: list[Cluster]) -> list[list[int]]:
    """The candidates of each cluster that is about someone. An "it" does not show that."""
    references = scores.candidates.references if clusters else []
    by_head = {ref.head: ref for ref in references if ref.form not in PARTS}
    rows, paired = {ref: i for i, ref in enumerate(references)}, set(scores.paired)
    found = (filter(None, (reference_at(text.span_at(*place), by_head) for place in cluster)) for cluster in clusters)
    numbered = (sorted({rows[ref] for ref in cluster}) for cluster in found)
    return [cluster for cluster in numbered if any(i in paired and references[i].form != "it" for i in cluster)]


def _resolve(scores: Scores, cast: Cast, clusters: list[list[int]], choose: Choose) -> tuple[Evidence, list[Entity]]:
    required, barred = listed_references(scores.candidates.references, cast)
    required.update(*clusters)
    rows = select(scores.candidates, scores.kinds, required, barred) if required or barred else scores.paired
    evidence, places = scores.evidence(rows), {row: place for place, row in enumerate(rows)}
    anchors = find_anchors(evidence, cast, [[places[row] for row in cluster if row in places] for cluster in clusters])
    return evidence, Resolver(evidence, anchors, choose).run()


def _relabel_and_strike(evidence: Evidence, owners: list[Entity], edits: Edits, cast: Cast) -> None:
    pairs = list(zip(evidence.references, owners))
    at = {ref.head: entity for ref, entity in pairs if ref.form not in PARTS}

    def successors(character: LinkedCharacter) -> list[Entity]:
        """Whoever has most of its mentions now, unless a row has them."""
        mentions = [mention for mention in character.mentions if mention.is_name] or character.mentions
        counts = Counter(at[mention.head] for mention in mentions if mention.head in at)
        return [entity for entity, _ in counts.most_common(1) if entity.listed is None]

    for character, row in edits.relabelled.items():
        for entity in successors(character):
            entity.listed = row
    keys = rows_by_alias(cast)
    listed = {entity for ref, entity in pairs if ref.name and key_of(ref) in keys}
    named = (entity for entity in set(owners) if entity.names and cast.is_whole)
    for entity in (*named, *(entity for character in edits.struck for entity in successors(character))):
        entity.is_struck = not (entity.listed or entity.is_narrator or entity in listed)
