"""Gold labels, put on the references that stand for them."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy

from ...lang.en import people
from ..text.tidy import Tidy
from .gold import Gold
from .references import PARTS, Candidates, reference_at
from .selection import ANIMAL, KINDS, NONE, PERSON, SEXES

UNKNOWN = -1
_SPOKEN_FORMS = ("I", "you", "we", *PARTS)


class Labels(NamedTuple):
    """One entry a reference."""

    entities: numpy.ndarray
    kinds: numpy.ndarray
    sexes: numpy.ndarray


def _speech_labels(candidates: Candidates, text: Tidy, gold: Gold) -> dict[tuple[int, str], str | None]:
    """The entity of each speech's parts, where the corpus has that speech."""
    found: dict[tuple[int, str], str | None] = {}
    for speech in gold.speeches:
        span = text.span_at(speech.start, speech.end)
        for number in {*text.quotes[span.start + 1 : span.end - 1], text.quotes[(span.start + span.end) // 2]} - {0}:
            found[number - 1, "speaker"] = speech.speaker
            found[number - 1, "addressee"] = speech.addressees[0] if len(speech.addressees) == 1 else None
    return found


def label(candidates: Candidates, text: Tidy, gold: Gold) -> Labels:
    by_head = {ref.head: ref for ref in candidates.references if ref.form not in PARTS}
    longest_first = sorted(gold.mentions, key=lambda mention: mention.start - mention.end)
    mentions = {reference_at(text.span_at(mention.start, mention.end), by_head): mention for mention in longest_first}
    names = {ref.name: mention for ref, mention in mentions.items() if ref and ref.name}
    parts = _speech_labels(candidates, text, gold)
    unsure = {reference_at(text.span_at(*place), by_head) for place in gold.unsure}
    entities: list[str | None] = []
    kinds = []
    for i, ref in enumerate(candidates.references):
        speaker, kind = parts.get((ref.quote, "speaker")), UNKNOWN
        if ref.form in PARTS:
            entity, is_spoken = parts.get((ref.quote, ref.form)), (ref.quote, ref.form) in parts
            kind = (PERSON if is_spoken else NONE) if gold.has_all_speeches else UNKNOWN
        elif mention := mentions.get(ref) or (None if gold.has_all_mentions or not ref.name else names.get(ref.name)):
            entity, kind = mention.entity, KINDS.index(mention.kind)
        elif not gold.has_all_mentions:
            entity = speaker if ref.form == "I" else parts.get((ref.tags, "speaker"))
        elif ref in unsure or ref.word in people.ANIMALS:  # LitBank passes over those that do not speak
            entity, kind = None, UNKNOWN
        else:
            entity, kind = (f"no one {i}" if ref.form in ("it", "they") else None), NONE
        is_animal = ref.word in people.ANIMALS and ref.form == "noun" and ref.word != "creature"
        entities.append(None if ref.form in _SPOKEN_FORMS and not gold.has_one_voice else entity)
        kinds.append(ANIMAL if is_animal and (kind == PERSON or ref.type == "animal") else kind)
    numbers = {entity: i for i, entity in enumerate(dict.fromkeys(entities))} | {None: UNKNOWN}
    return Labels(
        numpy.array([numbers[entity] for entity in entities], int),
        numpy.array(kinds, int),
        _sexes(candidates, entities),
    )


def _sexes(candidates: Candidates, entities: list[str | None]) -> numpy.ndarray:
    """By the pronoun that each entity gets most. Only nouns and names have anything to learn."""
    votes: dict[str | None, Counter[str]] = defaultdict(Counter)
    for ref, entity in zip(candidates.references, entities):
        if entity and ref.form in ("he", "she", "they", "it") and not entity.startswith("no one"):
            votes[entity][ref.gender or "other"] += 1
    sexes = {entity: SEXES.index(count.most_common(1)[0][0]) for entity, count in votes.items()}
    pairs = zip(candidates.references, entities)
    return numpy.array([sexes.get(e, UNKNOWN) if ref.form in ("name", "noun") else UNKNOWN for ref, e in pairs], int)
