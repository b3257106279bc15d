"""Which references are to someone."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy

from . import people
from .names import Name, is_first_name
from .references import PARTS, Reference, Scene

KINDS = ("none", "person", "animal", "organisation")
SEXES = ("m", "f", "other")
NONE, PERSON, ANIMAL, ORGANISATION = range(len(KINDS))
_ALWAYS = ("I", "you", "we", "he", "she")
_IT_SENTENCES, _SPEAKING_SHARE, _PLACE_SHARE = 3, 0.1, 0.3


def _may_be_interjection(name: Name) -> bool:
    return not name.title and len(name.words) == 1 and name.gender is None and not is_first_name(name.words[0])


def _is_place(name: Name, uses: list[Reference], kinds: numpy.ndarray) -> bool:
    """A town that "thinks" or "disapproves" is still a town, but "France" may be an organisation."""
    places = sum(own.type == "place" for own in uses)
    is_personal = bool(name.title) or any(own.tags >= 0 or own.role == "called" for own in uses)
    return places > max(2, _PLACE_SHARE * len(uses)) and not is_personal and bool(kinds[PERSON] > kinds[ORGANISATION])


def pool_names(references: Sequence[Reference], kinds: numpy.ndarray, sexes: numpy.ndarray) -> None:
    """Give every use of a name the mean of their beliefs, so that it is someone's throughout the text or nowhere."""
    uses: dict[Name, list[int]] = defaultdict(list)
    for i, own in enumerate(references):
        if own.name:
            uses[own.name].append(i)
    for name, rows in uses.items():
        kinds[rows] = kinds[rows].mean(axis=0)
        named = [references[i] for i in rows]
        is_interjection = all(use.is_exclaimed for use in named) and _may_be_interjection(name)
        if is_interjection or _is_place(name, named, kinds[rows[0]]):
            kinds[rows] = numpy.eye(len(KINDS))[NONE]
        sexes[rows] = [sex == name.titled_sex for sex in SEXES] if name.titled_sex else sexes[rows].mean(axis=0)


def _is_speech(scene: Scene, number: int, belief: float) -> bool:
    speech = scene.speeches[number]
    return speech.tag in ("label", "continued") or belief > (0.1 if speech.tag == "after" else 0.4)


def _figures(references: Sequence[Reference], spoken: Collection[int]) -> set[int]:
    """The heads of "the fish" or "the broom", throughout a text in which one of those often speaks."""
    nouns = [own for own in references if own.form == "noun" and own.determiner in ("the", "a") and not own.is_plural]
    uses, speaking = Counter(own.word for own in nouns), Counter(own.word for own in nouns if own.tags in spoken)
    return {own.head for own in nouns if speaking[own.word] >= _SPEAKING_SHARE * uses[own.word]}


def select(
    scene: Scene, kinds: numpy.ndarray, required: Collection[int] = (), barred: Collection[int] = ()
) -> list[int]:
    """`kinds` is (references, KINDS). "It" counts only soon after an animal or an organisation."""
    references, is_someone = scene.references, (1 - kinds[:, NONE]).tolist()
    is_neuter = (kinds[:, ANIMAL] + kinds[:, ORGANISATION] > 0.4).tolist()
    spoken = {
        own.quote
        for i, own in enumerate(references)
        if own.form == "speaker" and (i in required or _is_speech(scene, own.quote, is_someone[i]))
    }
    figures = _figures(references, spoken)
    chosen: list[int] = []
    heads: set[int] = set()
    last_neuter = -2 * _IT_SENTENCES
    for i, own in enumerate(references):
        if own.form in PARTS:
            counts = own.quote in spoken
        elif own.form == "list":
            counts = len(heads.intersection(own.members)) > 1
        elif own.form == "it":
            counts = own.sentence - last_neuter <= _IT_SENTENCES or (own.tags in spoken and last_neuter >= 0)
        else:
            is_animal = own.word in people.ANIMALS and own.role == "subject" and own.type in ("animal", "person")
            speaks = own.tags in spoken or own.head in figures
            counts = own.form in _ALWAYS or speaks or is_animal or is_someone[i] > 0.5
        if (counts or i in required) and i not in barred:
            chosen.append(i)
            heads |= set() if own.form in PARTS else {own.head}
            if own.form in ("name", "noun") and not own.is_plural and (is_neuter[i] or own.word in people.ANIMALS):
                last_neuter = own.sentence
    return chosen
