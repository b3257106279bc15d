"""A labelled passage retold as a tale, whose people go by "the miller" or "the fox" and have no names.

No corpus that may be trained on has such casts, nor animals that are called "it".
"""

import random
from collections import defaultdict

from ..extraction.characters import people
from ..extraction.characters.gold import GoldMention
from .litbank import Passage

_FIGURES = {
    "m": """king prince miller tailor huntsman soldier peasant giant dwarf shoemaker fisherman youth servant merchant
        shepherd robber innkeeper boy man smith farmer parson cook thief""",
    "f": "queen princess witch maiden girl woman widow bride maid fairy stepmother cook nurse",
}
_ADJECTIVES = ("old", "young", "little", "poor", "wicked", "good")
_AS_IT = {"he": "it", "she": "it", "him": "it", "his": "its", "himself": "itself", "herself": "itself"}
_RENAMED, _ANIMAL, _CALLED_IT = 0.85, 0.4, 0.5


def _new_words(words: list[str], mentions: list[GoldMention], noun: str, rng: random.Random) -> dict[range, list[str]]:
    is_it = noun in people.ANIMALS and rng.random() < _CALLED_IT
    adjective = [rng.choice(_ADJECTIVES)] * (rng.random() < 0.3)
    possessive_her = {own.start for own in mentions if words[own.end : own.end + 1] > ["a"]}
    changes = {}
    for own in mentions:
        word = words[own.start].lower()
        if own.is_name:
            article = "a" if own is mentions[0] and noun[0] not in "aeiou" and rng.random() < 0.5 else "the"
            is_called = {*words[own.start - 1 : own.start], *words[own.end : own.end + 1]} <= set(',!?.“”"')
            new = [*[article] * (not is_called), *adjective * (own is mentions[0] or rng.random() < 0.5), noun]
        elif is_it and own.end - own.start == 1 and word in (*_AS_IT, "her"):
            new = [_AS_IT.get(word) or ("its" if own.start in possessive_her else "it")]
        else:
            continue
        opens = not own.start or words[own.start - 1] in (".", "!", "?", "“")
        changes[range(own.start, own.end)] = [new[0].capitalize() if opens else new[0], *new[1:]]
    return changes


def as_tale(passage: Passage, seed: int) -> Passage:
    rng = random.Random(f"{passage.name} {seed}")
    entities: dict[str, list[GoldMention]] = defaultdict(list)
    for mention in passage.mentions:
        entities[mention.entity].append(mention)
    changes: dict[int, tuple[range, list[str]]] = {}
    animals, used = set(), set(passage.words)
    for entity, mentions in entities.items():
        genders = [people.PRONOUNS[w] for own in mentions if (w := passage.words[own.start].lower()) in people.PRONOUNS]
        if not genders or not any(own.is_name for own in mentions) or rng.random() > _RENAMED:
            continue
        figures = _FIGURES[str(max(sorted(set(map(str, genders))), key=genders.count))].split()
        nouns = sorted(set(people.ANIMALS if rng.random() < _ANIMAL else figures) - used)
        if nouns:
            used.add(noun := rng.choice(nouns))
            animals |= {entity} if noun in people.ANIMALS else set()
            changes |= {old.start: (old, new) for old, new in _new_words(passage.words, mentions, noun, rng).items()}
    words: list[str] = []
    places, i = {}, 0
    while i < len(passage.words):
        old, new = changes.get(i, (range(i, i + 1), [passage.words[i]]))
        places[i], i = len(words), old.stop
        words += new
    places[i] = len(words)
    mentions = [
        GoldMention(places[start], places[end], entity, False, "animal" if entity in animals else kind)
        for start, end, entity, _, kind in passage.mentions
        if start in places and end in places
    ]
    speeches = [own._replace(start=places[own.start], end=places[own.end]) for own in passage.speeches]
    return Passage(f"{passage.name} as tale {seed}", words, [], mentions, speeches=speeches)
