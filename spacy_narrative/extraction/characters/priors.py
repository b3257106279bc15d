"""What grammar and common sense add to the chooser's scores, where its labelled texts have too few examples."""

from ...lang.en import people
from .entities import Entity
from .options import Links, Question
from .selection import ORGANISATION

# Chosen on the dev tales.
_NEW_LISTENER, _ADDRESSEE, _SUBJECT_AS_OBJECT, _GROUP = -1.2, 0.5, -1.0, 0.8
_SAME_NOUN, _OTHER_NOUN, _OTHER_SPECIES, _OTHER_OWNER, _ORGANISATION = 0.5, -0.6, -1.5, -1.0, 0.6
_CLEAR_LINK, _CLEAR_PRONOUN = 0.7, 0.2
# Chosen on the dev novels. A name tells a spouse more surely than a parent.
_SPOUSE, _PARENT = 2.0, 0.5


def _is_anothers(question: Question, entity: Entity) -> bool:
    """As Ann's sister is, when the phrase is Rose's "her sister"."""
    if question.owner is None or entity.names:
        return False
    owners = {owner.latest for owner, word in entity.ties if word == question.reference.word}
    return bool(owners) and question.owner not in owners and all(one.names for one in (*owners, question.owner))


def _of_noun(question: Question, entity: Entity, is_linked: bool) -> float:
    """Someone who has been "the giant" is seldom "the tailor", though either may be "the man"."""
    ref, is_definite = question.reference, question.reference.determiner == "the"
    if entity is question.relative:
        return _SPOUSE if ref.word in people.SPOUSES else _PARENT
    if _is_anothers(question, entity):
        return _OTHER_OWNER
    if ref.word in entity.nouns or entity.answers_to(ref.word):
        return _SAME_NOUN * is_definite
    if question.kinds[ORGANISATION] > 0.5:
        return _ORGANISATION * (is_definite and is_linked and entity.kinds[ORGANISATION] == max(entity.kinds))
    is_other = ref.word not in people.PLAIN_PERSON_NOUNS and not people.PLAIN_PERSON_NOUNS.issuperset(entity.nouns)
    return _OTHER_NOUN * (is_other and is_definite) + _OTHER_SPECIES * (
        ref.word in people.SPECIES and bool(entity.nouns)
    )


def priors(
    question: Question,
    options: list[Entity],
    links: dict[Entity, Links],
    subject: Entity | None,
    addressee: Entity | None,
) -> list[float]:
    """For someone new, and for each option. `subject` is that of its clause."""
    ref = question.reference

    def prior(entity: Entity) -> float:
        is_linked = entity in links and links[entity].probability > _CLEAR_LINK
        if ref.form == "noun":
            return _of_noun(question, entity, is_linked)
        if ref.form in ("he", "she"):
            return _SUBJECT_AS_OBJECT if ref.role == "object" and entity is subject else _CLEAR_PRONOUN * is_linked
        if ref.form == "they":
            return _GROUP * (is_linked and bool(entity.members))
        return _ADDRESSEE * (ref.form == "you" and entity is addressee)

    is_new_kin = ref.form == "noun" and any(_is_anothers(question, entity) for entity in options)
    return [_NEW_LISTENER * (ref.form == "you") - 0.6 * _OTHER_OWNER * is_new_kin, *map(prior, options)]
