"""What grammar, kinship and the sense of nouns say of each entity that a reference might belong to."""

from collections.abc import Iterator

from ...lang.en import people
from .entities import Entity
from .options import Links, Question
from .selection import ORGANISATION

# Saved weights rely on these, and on their order.
FITS = (
    *("new listener", "new kin", "spouse", "parent", "another's", "same noun", "same organisation", "other noun"),
    *("other species", "subject as object", "clear pronoun", "group", "addressee"),
)
_CLEAR_LINK = 0.7


def _is_anothers(question: Question, entity: Entity) -> bool:
    """As Ann's sister is, when the phrase is Rose's "her sister"."""
    if question.owner is None or entity.names:
        return False
    owners = {owner.latest for owner, word in entity.ties if word == question.reference.word}
    return bool(owners) and question.owner not in owners and all(one.names for one in (*owners, question.owner))


def _of_noun(question: Question, entity: Entity, is_linked: bool) -> dict[str, bool]:
    """Someone who has been "the giant" is seldom "the tailor", though either may be "the man"."""
    ref, is_definite = question.reference, question.reference.determiner == "the"
    if entity is question.relative:
        return {"spouse" if ref.word in people.SPOUSES else "parent": True}
    if _is_anothers(question, entity):
        return {"another's": True}
    if ref.word in entity.nouns or entity.answers_to(ref.word):
        return {"same noun": is_definite}
    if question.kinds[ORGANISATION] > 0.5:
        return {"same organisation": is_definite and is_linked and entity.kinds[ORGANISATION] == max(entity.kinds)}
    is_other = ref.word not in people.PLAIN_PERSON_NOUNS and not people.PLAIN_PERSON_NOUNS.issuperset(entity.nouns)
    return {"other noun": is_other and is_definite, "other species": ref.word in people.SPECIES and bool(entity.nouns)}


def fits(
    question: Question,
    options: list[Entity],
    links: dict[Entity, Links],
    subject: Entity | None,
    addressee: Entity | None,
) -> Iterator[tuple[int, int]]:
    """Each option's number, 0 being someone new, with each of its `FITS`. `subject` is that of the clause."""
    ref = question.reference

    def of_option(entity: Entity) -> dict[str, bool]:
        is_linked = entity in links and links[entity].probability > _CLEAR_LINK
        if ref.form == "noun":
            return _of_noun(question, entity, is_linked)
        if ref.form in ("he", "she"):
            is_subject = ref.role == "object" and entity is subject
            return {"subject as object": is_subject, "clear pronoun": is_linked and not is_subject}
        if ref.form == "they":
            return {"group": is_linked and bool(entity.members)}
        return {"addressee": ref.form == "you" and entity is addressee}

    is_new_kin = ref.form == "noun" and any(_is_anothers(question, entity) for entity in options)
    found = [{"new listener": ref.form == "you", "new kin": is_new_kin}, *map(of_option, options)]
    return ((number, FITS.index(name)) for number, fit in enumerate(found) for name, holds in fit.items() if holds)
