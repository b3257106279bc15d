"""From a text's scores to its characters and quotes, under any constraints. This needs no encoder."""

from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from typing import NamedTuple

import numpy

from ...errors import InputError
from ...formats.cast import Cast, warn_of_unfit
from ..text.tidy import Tidy
from .anchoring import find_anchors
from .casting import NO_EDITS, Edits, find_edits, key_of, listed_references, rows_by_alias
from .constraints import Cluster, Constraints
from .correcting import NO_PINS, Pins, find_pins
from .doubts import find_doubts
from .entities import Entity
from .evidence import Scores
from .merging import Score, merge_pieces
from .naming import linked_of, name_characters
from .placing import place_corrections
from .references import PARTS, Reference, reference_at
from .resolving import Choose, Resolver
from .results import Linked, LinkedCharacter
from .selection import select


class Networks(NamedTuple):
    choose: Choose
    merge: Score
    calibrate: Callable[[numpy.ndarray], numpy.ndarray]
    """From `Grounds.cues`, the probability that each decision is right."""


class _Decision:
    """One pass over the references."""

    def __init__(self, scores: Scores, clusters: list[list[int]], networks: Networks, cast: Cast, pins: Pins) -> None:
        references, self.pins = scores.candidates.references, pins
        required, barred = listed_references(references, cast)
        required.update(*clusters)
        if pins.given:
            rows = {ref: i for i, ref in enumerate(references)}
            no_one = {rows[ref] for ref, identity in pins.given.items() if not identity and ref.form != "addressee"}
            known = (identity.reference for identity in pins.given.values() if identity and identity.reference)
            someone = {rows[ref] for ref in (*pins.given, *pins.implied, *known)} - no_one
            required, barred = required | someone, barred - someone | no_one
        chosen = select(scores.candidates, scores.kinds, required, barred) if required or barred else scores.paired
        evidence, places = scores.evidence(chosen), {row: place for place, row in enumerate(chosen)}
        clusters = [[places[row] for row in cluster if row in places] for cluster in clusters]
        self.resolver = Resolver(evidence, find_anchors(evidence, cast, clusters, pins), networks.choose)
        self.resolver.run()
        merge_pieces(self.resolver, networks.merge)

    def name(self, edits: Edits = NO_EDITS, cast: Cast | None = None) -> Linked:
        """With the cast's new names and without those whom it strikes. Someone whom a correction names stays."""
        pairs = list(zip(self.resolver.evidence.references, self.resolver.owners))
        self._relabel_and_strike(pairs, edits, cast or Cast())
        for ref, entity in pairs:
            if identity := self.pins.given.get(ref):
                entity.listed, entity.is_struck = entity.listed or identity.row, False
        self.characters = name_characters(self.resolver.evidence, self.resolver.owners, self.pins.given)
        return linked_of(self.resolver.evidence, self.resolver.owners, self.characters)

    @staticmethod
    def _relabel_and_strike(pairs: list[tuple[Reference, Entity]], edits: Edits, cast: Cast) -> None:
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
        listed = {entity for ref, entity in pairs if keys and ref.name and key_of(ref) in keys}
        named = (entity for entity in {entity for _, entity in pairs} if entity.names and cast.is_whole)
        for entity in (*named, *(entity for character in edits.struck for entity in successors(character))):
            entity.is_struck = not (entity.listed or entity.is_narrator or entity in listed)


def decide(
    text: Tidy, scores: Scores, constraints: Constraints, networks: Networks, plain: Linked | None = None
) -> tuple[Linked, Linked]:
    """The result, and the plain one, with no cast and no corrections. To be given that saves a pass.

    A cast counts by how it differs from the result without one, so an unedited cast changes nothing.
    """
    scores, placed = place_corrections(text, scores, constraints.corrections)
    cast, references = constraints.cast, scores.candidates.references
    run = partial(_Decision, scores, _cluster_rows(text, scores, constraints.clusters or []), networks)
    unedited = cache(lambda: run(Cast(), NO_PINS))
    plain = plain or unedited().name()
    pins = partial(find_pins, text, scores.candidates, placed, plain)
    uncast = cache(lambda: run(Cast(), pins(Cast(), NO_EDITS))) if placed else unedited
    edits = find_edits(cast, plain.characters, references) if cast.rows else NO_EDITS
    if placed and edits.change_anything:  # the cast may have been written with these corrections in force
        later = find_edits(cast, uncast().name().characters, references)
        edits = edits if later.change_anything else later
    if cast.rows:
        _check_fit(text, cast, edits)
    is_changed = edits.anchored.rows or (placed and edits.change_anything)
    decision = run(edits.anchored, pins(cast, edits)) if is_changed else uncast()
    linked = decision.name(edits, cast) if edits.change_anything else decision.name()
    doubts = find_doubts(decision.resolver, decision.characters, decision.pins, networks.calibrate)
    return linked._replace(doubts=doubts, fitting_rows=edits.fitting if cast.rows else None), plain


def _check_fit(text: Tidy, cast: Cast, edits: Edits) -> None:
    if edits.struck and not edits.fitting:
        raise InputError(
            f"The cast fits no one in this text, which has {edits.struck[0].name} and lacks {cast.rows[0].name}. "
            "Check that the cast is this text's."
        )
    if not text.source.user_data.get("doc_id"):  # one of many documents need not have all the cast
        warn_of_unfit([row for row in cast.rows if row.name not in edits.fitting])


def _cluster_rows(text: Tidy, scores: Scores, clusters: list[Cluster]) -> list[list[int]]:
    """The candidates of each cluster that is about someone. An "it" does not show that."""
    references = scores.candidates.references if clusters else []
    by_head = {ref.head: ref for ref in references if ref.form not in PARTS}
    rows, paired = {ref: i for i, ref in enumerate(references)}, set(scores.paired)
    found = (filter(None, (reference_at(text.span_at(*place), by_head) for place in cluster)) for cluster in clusters)
    numbered = (sorted({rows[ref] for ref in cluster}) for cluster in found)
    return [cluster for cluster in numbered if any(i in paired and references[i].form != "it" for i in cluster)]
