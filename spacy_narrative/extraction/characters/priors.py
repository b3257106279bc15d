"""What grammar and common sense add to the chooser's scores, where its labelled texts have too few examples."""

from . import people
from .entities import Entity
from .references import Reference

# Chosen on the dev tales.
_NEW_LISTENER, _ADDRESSEE, _OWN_OBJECT = -1.2, 0.5, -1.0
_SAME_NOUN, _OTHER_NOUN, _OTHER_SPECIES = 0.5, -0.6, -1.5
_SPECIES = people.ANIMALS - {"beast", "bird", "creature"}


def _of_noun(own: Reference, entity: Entity) -> float:
    """Someone who has been "the giant" is seldom "the tailor", though either may be "the man"."""
    if own.word in entity.nouns or entity.answers_to(own.word):
        return _SAME_NOUN * (own.determiner == "the")
    is_other = own.word not in people.PLAIN_PERSON_NOUNS and not people.PLAIN_PERSON_NOUNS.issuperset(entity.nouns)
    is_other_species = own.word in _SPECIES and bool(entity.nouns)
    return _OTHER_NOUN * (is_other and own.determiner == "the") + _OTHER_SPECIES * is_other_species


def priors(own: Reference, options: list[Entity], subject: Entity | None, addressee: Entity | None) -> list[float]:
    """For someone new, and for each option. `subject` is that of its clause."""
    if own.form == "you":
        return [_NEW_LISTENER, *(_ADDRESSEE * (entity is addressee) for entity in options)]
    if own.form == "noun":
        return [0.0, *(_of_noun(own, entity) for entity in options)]
    is_object = own.form in ("he", "she") and own.role == "object"
    return [0.0, *(_OWN_OBJECT * (is_object and entity is subject) for entity in options)]
