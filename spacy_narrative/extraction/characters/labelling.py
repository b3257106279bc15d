"""Gold labels, put on the references that stand for them."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy

from ..text.tidy import Tidy
from . import people
from .gold import Gold, GoldMention
from .references import PARTS, Reference, Scene
from .selection import ANIMAL, KINDS, NONE, PERSON, SEXES

UNKNOWN = -1
_SPOKEN_FORMS = ("I", "you", "we", *PARTS)


class Labels(NamedTuple):
    """One entry a reference."""

    entities: numpy.ndarray
    kinds: numpy.ndarray
    sexes: numpy.ndarray


def _reference_of(mention: GoldMention, text: Tidy, by_head: dict[int, Reference]) -> Reference | None:
    span = text.span_at(mention.start, mention.end)
    inside = [by_head[word.i] for word in span if word.i in by_head]
    root = span.root.i if inside else -1
    lists = [own for own in inside if own.members and root in own.members and own.members[-1] < span.end]
    exact = [own for own in inside if (own.start, own.end) == (span.start, span.end)]
    around = [own for own in inside if own.head == root or (own.name and own.start <= root <= own.head)]
    return next(iter(exact or lists or around), None)


def _speech_labels(scene: Scene, text: Tidy, gold: Gold) -> dict[tuple[int, str], str | None]:
    """The entity of each speech's parts, where the corpus has that speech."""
    found: dict[tuple[int, str], str | None] = {}
    for speech in gold.speeches:
        span = text.span_at(speech.start, speech.end)
        for number in {*text.quotes[span.start + 1 : span.end - 1], text.quotes[(span.start + span.end) // 2]} - {0}:
            found[number - 1, "speaker"] = speech.speaker
            found[number - 1, "addressee"] = speech.addressees[0] if len(speech.addressees) == 1 else None
    return found


def label(scene: Scene, text: Tidy, gold: Gold) -> Labels:
    by_head = {own.head: own for own in scene.references if own.form not in PARTS}
    longest_first = sorted(gold.mentions, key=lambda mention: mention.start - mention.end)
    mentions = {_reference_of(mention, text, by_head): mention for mention in longest_first}
    names = {own.name: mention for own, mention in mentions.items() if own and own.name}
    parts = _speech_labels(scene, text, gold)
    entities: list[str | None] = []
    kinds = []
    for i, own in enumerate(scene.references):
        speaker, kind = parts.get((own.quote, "speaker")), UNKNOWN
        if own.form in PARTS:
            entity, is_spoken = parts.get((own.quote, own.form)), (own.quote, own.form) in parts
            kind = (PERSON if is_spoken else NONE) if gold.has_all_speeches else UNKNOWN
        elif mention := mentions.get(own) or (None if gold.has_all_mentions or not own.name else names.get(own.name)):
            entity, kind = mention.entity, KINDS.index(mention.kind)
        elif not gold.has_all_mentions:
            entity = speaker if own.form == "I" else parts.get((own.tags, "speaker"))
        elif own.word in people.ANIMALS:  # LitBank passes over those that do not speak
            entity, kind = None, UNKNOWN
        else:
            entity, kind = (f"no one {i}" if own.form in ("it", "they") else None), NONE
        is_animal = own.word in people.ANIMALS and own.form == "noun" and own.word != "creature"
        entities.append(None if own.form in _SPOKEN_FORMS and not gold.has_one_voice else entity)
        kinds.append(ANIMAL if is_animal and (kind == PERSON or own.type == "animal") else kind)
    numbers = {entity: i for i, entity in enumerate(dict.fromkeys(entities))} | {None: UNKNOWN}
    return Labels(
        numpy.array([numbers[own] for own in entities], int), numpy.array(kinds, int), _sexes(scene, entities)
    )


def _sexes(scene: Scene, entities: list[str | None]) -> numpy.ndarray:
    """By the pronoun that each entity gets most. Only nouns and names have anything to learn."""
    votes: dict[str | None, Counter[str]] = defaultdict(Counter)
    for own, entity in zip(scene.references, entities):
        if entity and own.form in ("he", "she", "they", "it") and not entity.startswith("no one"):
            votes[entity][own.gender or "other"] += 1
    sexes = {entity: SEXES.index(count.most_common(1)[0][0]) for entity, count in votes.items()}
    pairs = zip(scene.references, entities)
    return numpy.array([sexes.get(e, UNKNOWN) if own.form in ("name", "noun") else UNKNOWN for own, e in pairs], int)
