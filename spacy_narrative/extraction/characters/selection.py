"""Which references are to someone."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

import numpy

from ...lang.en import people
from .names import Name, is_first_name
from .references import PARTS, Candidates, Reference

KINDS = ("none", "person", "animal", "organisation")
SEXES = ("m", "f", "other")
NONE, PERSON, ANIMAL, ORGANISATION = range(len(KINDS))
_ALWAYS = ("I", "you", "we", "he", "she")
_IT_SENTENCES, _SPEAKING_SHARE, _PLACE_SHARE = 3, 0.1, 0.3


def _may_be_interjection(name: Name) -> bool:
    return not name.title and len(name.words) == 1 and name.gender is None and not is_first_name(name.words[0])


def _is_place(name: Name, uses: list[Reference], kinds: numpy.ndarray) -> bool:
    """A town that "thinks" or "disapproves" is still a town, but "France" may be an organisation."""
    places = sum(use.type == "place" for use in uses)
    is_personal = bool(name.title) or any(use.tags >= 0 or use.role == "called" for use in uses)
    return places > max(2, _PLACE_SHARE * len(uses)) and not is_personal and bool(kinds[PERSON] > kinds[ORGANISATION])


def pool_names(references: Sequence[Reference], kinds: numpy.ndarray, sexes: numpy.ndarray) -> None:
    """Give every use of a name the mean of their beliefs, so that it is someone's throughout the text or nowhere."""
    uses: dict[Name, list[int]] = defaultdict(list)
    for i, ref in enumerate(references):
        if ref.name:
            uses[ref.name].append(i)
    for name, rows in uses.items():
        kinds[rows] = kinds[rows].mean(axis=0)
        named = [references[i] for i in rows]
        is_interjection = all(use.is_exclaimed for use in named) and _may_be_interjection(name)
        if is_interjection or _is_place(name, named, kinds[rows[0]]):
            kinds[rows] = numpy.eye(len(KINDS))[NONE]
        sexes[rows] = [sex == name.titled_sex for sex in SEXES] if name.titled_sex else sexes[rows].mean(axis=0)


def _is_speech(candidates: Candidates, number: int, belief: float) -> bool:
    speech = candidates.speeches[number]
    return speech.tag in ("label", "continued") or belief > (0.1 if speech.tag == "after" else 0.4)


def _figures(references: Sequence[Reference], spoken: Collection[int]) -> set[int]:
    """The heads of "the fish" or "the broom", throughout a text in which one of those often speaks."""
    nouns = [ref for ref in references if ref.form == "noun" and ref.determiner in ("the", "a") and not ref.is_plural]
    uses, speaking = Counter(noun.word for noun in nouns), Counter(noun.word for noun in nouns if noun.tags in spoken)
    return {noun.head for noun in nouns if speaking[noun.word] >= _SPEAKING_SHARE * uses[noun.word]}


def select(
    candidates: Candidates, kinds: numpy.ndarray, required: Collection[int] = (), barred: Collection[int] = ()
) -> list[int]:
    """`kinds` is (references, KINDS). "It" counts only soon after an animal or an organisation."""
    references, is_someone = candidates.references, (1 - kinds[:, NONE]).tolist()
    is_neuter = (kinds[:, ANIMAL] + kinds[:, ORGANISATION] > 0.4).tolist()
    spoken = {
        ref.quote
        for i, ref in enumerate(references)
        if ref.form == "speaker" and i not in barred and _is_speech(candidates, ref.quote, is_someone[i])
    }
    spoken |= {references[i].quote for i in required if references[i].form in PARTS}
    spoken -= {references[i].quote for i in barred if references[i].form in PARTS}
    figures = _figures(references, spoken)
    chosen: list[int] = []
    heads: set[int] = set()
    last_neuter = -2 * _IT_SENTENCES
    for i, ref in enumerate(references):
        if ref.form in PARTS:
            counts = ref.quote in spoken
        elif ref.form == "list":
            counts = len(heads.intersection(ref.members)) > 1
        elif ref.form == "it":
            counts = ref.sentence - last_neuter <= _IT_SENTENCES or (ref.tags in spoken and last_neuter >= 0)
        else:
            is_animal = ref.word in people.ANIMALS and ref.role == "subject" and ref.type in ("animal", "person")
            speaks = ref.tags in spoken or ref.head in figures
            counts = ref.form in _ALWAYS or speaks or is_animal or is_someone[i] > 0.5
        if (counts or (i in required and ref.form not in PARTS)) and i not in barred:
            chosen.append(i)
            heads |= set() if ref.form in PARTS else {ref.head}
            if ref.form in ("name", "noun") and not ref.is_plural and (is_neuter[i] or ref.word in people.ANIMALS):
                last_neuter = ref.sentence
    return chosen
