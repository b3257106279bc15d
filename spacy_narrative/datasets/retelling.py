"""A labelled passage retold as a tale, whose people go by "the miller" or "the fox" and have no names.

No corpus that may be trained on has such casts, nor animals that are called "it".
"""

import random
from collections import defaultdict

from ..extraction.characters.gold import GoldMention
from ..lang.en import people
from ..lang.en.tale_words import ADJECTIVES, AS_IT, FIGURES
from .litbank import Passage

_RENAMED, _ANIMAL, _CALLED_IT = 0.85, 0.4, 0.5


def _new_words(words: list[str], mentions: list[GoldMention], noun: str, rng: random.Random) -> dict[range, list[str]]:
    is_it = noun in people.ANIMALS and rng.random() < _CALLED_IT
    adjective = [rng.choice(ADJECTIVES)] * (rng.random() < 0.3)
    possessive_her = {mention.start for mention in mentions if words[mention.end : mention.end + 1] > ["a"]}
    changes = {}
    for mention in mentions:
        word = words[mention.start].lower()
        if mention.is_name:
            article = "a" if mention is mentions[0] and noun[0] not in "aeiou" and rng.random() < 0.5 else "the"
            is_called = {*words[mention.start - 1 : mention.start], *words[mention.end : mention.end + 1]} <= set(
                ',!?.“”"'
            )
            new = [*[article] * (not is_called), *adjective * (mention is mentions[0] or rng.random() < 0.5), noun]
        elif is_it and mention.end - mention.start == 1 and word in (*AS_IT, "her"):
            new = [AS_IT.get(word) or ("its" if mention.start in possessive_her else "it")]
        else:
            continue
        opens = not mention.start or words[mention.start - 1] in (".", "!", "?", "“")
        changes[range(mention.start, mention.end)] = [new[0].capitalize() if opens else new[0], *new[1:]]
    return changes


def as_tale(passage: Passage, seed: int) -> Passage:
    rng = random.Random(f"{passage.name} {seed}")
    entities: dict[str, list[GoldMention]] = defaultdict(list)
    for mention in passage.mentions:
        entities[mention.entity].append(mention)
    changes: dict[int, tuple[range, list[str]]] = {}
    animals, used = set(), set(passage.words)
    for entity, mentions in entities.items():
        genders = [people.PRONOUNS[w] for m in mentions if (w := passage.words[m.start].lower()) in people.PRONOUNS]
        if not genders or not any(mention.is_name for mention in mentions) or rng.random() > _RENAMED:
            continue
        figures = FIGURES[str(max(sorted(set(map(str, genders))), key=genders.count))].split()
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
    speeches = [s._replace(start=places[s.start], end=places[s.end]) for s in passage.speeches]
    return Passage(f"{passage.name} as tale {seed}", words, [], mentions, speeches=speeches)
