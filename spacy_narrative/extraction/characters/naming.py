"""From entities to the characters that a user sees: who counts as one, and under what name."""

import re
from collections import Counter
from collections.abc import Collection

from ...formats.cast import GENDERS
from ...lang.en import people
from ...lang.en.references import LEADING_DETERMINERS, PRONOUN_NAMES, QUANTIFIERS
from .entities import Entity
from .evidence import Evidence
from .references import PARTS, Reference
from .results import NARRATOR, Linked, LinkedCharacter, LinkedMention, LinkedQuote, number_namesakes, regular_forms
from .selection import KINDS


def _is_vague(mention: Reference) -> bool:
    """With no name or noun beside them, such words stand for people in general."""
    return mention.form in ("we", "they", "it", "you", "list") or mention.word in QUANTIFIERS


def _is_character(entity: Entity, mentions: list[Reference]) -> bool:
    """Someone unnamed counts once referred to again, or if they speak, or are someone's: "her sister"."""
    if not mentions or entity.is_struck:
        return entity.listed is not None  # a correction may give speech to someone who is never mentioned
    first = mentions[0]
    if not (entity.is_anchored or entity.members) and all(map(_is_vague, mentions)):
        return entity.forms["speaker"] > 0
    is_kin = first.determiner == "possessive" and not first.is_plural and first.role not in ("called", "predicate")
    return (
        entity.is_anchored
        or len(mentions) > 1
        or is_kin
        or bool(entity.forms["speaker"] or entity.members and first.form == "they")
    )


def _kind(entity: Entity, mentions: list[Reference]) -> str:
    kind = KINDS[max(range(1, len(KINDS)), key=entity.kinds.__getitem__)]
    words = [
        mention.word in people.ANIMALS and mention.word != "creature"
        for mention in mentions
        if mention.form in ("noun", "name")
    ]
    is_described = any(mention.form == "noun" or mention.determiner == "the" for mention in mentions)
    if entity.members or (entity.is_plural and kind != "organisation"):
        return "group"
    return "animal" if is_described and 2 * sum(words) >= len(words) > 0 else kind


def _text(mention: Reference) -> str:
    is_shouted = mention.name and mention.label.isupper() and mention.type != "organization"
    return mention.label.title() if is_shouted and (mention.tags >= 0 or " " in mention.label) else mention.label


def _proper_name(mentions: list[Reference]) -> str:
    """The fullest form in regular use."""
    forms = regular_forms(_text(mention) for mention in mentions if mention.name)

    def fullness(form: str) -> int:
        return len(form.split()) - form.startswith("Miss ")  # sisters share that title, so it tells little

    return max(forms, key=lambda form: (not re.search("[A-Z]{2}", form), '"' not in form, fullness(form), forms[form]))


class _Namer:
    def __init__(self, evidence: Evidence, owners: list[Entity]) -> None:
        self.at = {ref.head: entity for ref, entity in zip(evidence.references, owners) if ref.form not in PARTS}
        self.mentions = {
            entity: [mention for i in entity.rows if (mention := evidence.references[i]).form not in PARTS]
            for entity in dict.fromkeys(owners)
        }

    def __call__(self, entity: Entity, depth: int = 0) -> str:
        mentions = self.mentions[entity]
        if entity.listed or any(mention.name for mention in mentions):
            return entity.listed.name if entity.listed else _proper_name(mentions)
        if entity.is_narrator:
            return NARRATOR
        if entity.members and not depth:
            *others, last = (self(member.latest, 1) for member in entity.members)
            return " and ".join(filter(None, (", ".join(others), last)))
        nouns = [mention for mention in mentions if mention.form == "noun" and mention.word not in QUANTIFIERS]
        nouns = [mention for mention in nouns if mention.role not in ("called", "predicate")] or nouns
        if not nouns:
            form = Counter(mention.form for mention in mentions).most_common(1)[0][0] if mentions else "someone"
            return PRONOUN_NAMES.get(form, form)
        word = Counter(mention.word for mention in nouns).most_common(1)[0][0]
        uses = [mention for mention in nouns if mention.word == word]
        labels = Counter(mention.label.lower() for mention in uses)
        usual = max(
            uses, key=lambda mention: (labels[mention.label.lower()], mention.determiner == "the", -len(mention.label))
        )
        owner = self.at.get(usual.possessor)
        if (
            owner is not None
            and not depth
            and (owner.is_anchored or owner.nouns)
            and not usual.is_plural
            and word not in owner.nouns
        ):
            return f"{self(owner, 1)}'s {word}"
        label = usual.label[0].lower() + usual.label[1:] if usual.label[1:2].islower() else usual.label
        return f"the {LEADING_DETERMINERS.sub('', label)}" if usual.determiner in ("the", "a", "this") else label


def name_characters(
    evidence: Evidence, owners: list[Entity], corrected: Collection[Reference] = ()
) -> dict[Entity, LinkedCharacter]:
    """`owners` has the entity of each reference."""
    name_of, characters = _Namer(evidence, owners), {}
    for entity, mentions in name_of.mentions.items():
        if _is_character(entity, mentions):
            pronouns = Counter({form: entity.forms[form] for form in GENDERS if entity.forms[form]}).most_common(1)
            kind, gender = (entity.listed.kind, entity.listed.gender) if entity.listed else (None, None)
            kind, gender = kind or _kind(entity, mentions), gender or (pronouns[0][0] if pronouns else None)
            places = sorted(
                LinkedMention(one.head, one.start, one.end, _text(one), bool(one.name), one in corrected)
                for one in mentions
            )
            characters[entity] = LinkedCharacter(name_of(entity), kind, gender, places, entity.is_narrator)
    for entity, character in characters.items():
        character.members = [characters[member.latest] for member in entity.members if member.latest in characters]
    by_priority = sorted(characters, key=lambda entity: (not entity.listed, not entity.is_anchored))
    number_namesakes([characters[entity] for entity in by_priority])
    return characters


def linked_of(evidence: Evidence, owners: list[Entity], characters: dict[Entity, LinkedCharacter]) -> Linked:
    pairs = zip(evidence.references, owners)
    parts = {(ref.quote, ref.form): characters.get(entity) for ref, entity in pairs}
    quotes = [
        LinkedQuote(speech.start, speech.end, parts[i, "speaker"], list(filter(None, [parts[i, "addressee"]])))
        for i, speech in enumerate(evidence.speeches)
        if (i, "speaker") in parts
    ]
    return Linked(sorted(characters.values(), key=lambda one: (not one.mentions, one.mentions[:1])), quotes)
