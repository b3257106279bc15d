"""From entities to the characters that a user sees: who counts as one, and under what name."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from ...annotations.records import MENTION, QUOTE, MentionRecord, QuoteRecord
from ...formats.cast import GENDERS, Cast
from ..draft import Draft
from . import people
from .anchoring import NARRATOR
from .entities import Entity
from .evidence import Evidence
from .references import PARTS, Reference
from .selection import KINDS

_ARTICLE = re.compile(r"(?i)^(?:(?:all|such|both|the|an?|this|that|these|those|some|one|another|certain)\s+)+")
_UNNAMED = {"I": "the speaker", "you": "the listener"}
_REGULAR_USE = 0.1


class Mentioned(NamedTuple):
    head: int
    start: int
    end: int
    alias: str | None


@dataclass(eq=False)
class Portrait:
    name: str
    kind: str
    gender: str | None
    mentions: list[Mentioned]
    members: list["Portrait"] = field(default_factory=list)


class Spoken(NamedTuple):
    start: int
    end: int
    speaker: Portrait | None
    addressees: list[Portrait]


class Linked(NamedTuple):
    portraits: list[Portrait]
    quotes: list[Spoken]


def _is_character(entity: Entity, mentions: list[Reference], cast: Cast) -> bool:
    """Someone unnamed counts once referred to again, or if they speak, or are someone's: "her sister"."""
    if not mentions or (cast.is_whole and entity.names and entity.listed is None and not entity.is_narrator):
        return False
    first = mentions[0]
    is_kin = first.determiner == "possessive" and not first.is_plural and first.role not in ("called", "predicate")
    return (
        entity.is_anchored
        or len(mentions) > 1
        or is_kin
        or bool(entity.forms["speaker"] or entity.members and first.form == "they")
    )


def _kind(entity: Entity, mentions: list[Reference]) -> str:
    kind = KINDS[max(range(1, len(KINDS)), key=entity.kinds.__getitem__)]
    words = [own.word in people.ANIMALS and own.word != "creature" for own in mentions if own.form in ("noun", "name")]
    is_described = any(own.form == "noun" or own.determiner == "the" for own in mentions)
    if entity.members or (entity.is_plural and kind != "organisation"):
        return "group"
    return "animal" if is_described and 2 * sum(words) >= len(words) > 0 else kind


def _alias(own: Reference) -> str:
    is_shouted = own.label.isupper() and own.type != "organization" and (own.tags >= 0 or " " in own.label)
    return own.label.title() if is_shouted else own.label


def _proper_name(mentions: list[Reference]) -> str:
    """The fullest form in regular use."""
    forms = Counter(_alias(own) for own in mentions if own.name)
    regular = [form for form, count in forms.items() if count >= _REGULAR_USE * max(forms.values())]

    def fullness(form: str) -> int:
        return len(form.split()) - form.startswith("Miss ")  # sisters share that title, so it tells little

    return max(
        regular, key=lambda form: (not re.search("[A-Z]{2}", form), '"' not in form, fullness(form), forms[form])
    )


class _Namer:
    def __init__(self, evidence: Evidence, owners: list[Entity]) -> None:
        self.at = {own.head: entity for own, entity in zip(evidence.references, owners) if own.form not in PARTS}
        self.mentions = {
            entity: [own for i in entity.rows if (own := evidence.references[i]).form not in PARTS]
            for entity in dict.fromkeys(owners)
        }

    def __call__(self, entity: Entity, depth: int = 0) -> str:
        mentions = self.mentions[entity]
        if entity.listed or any(own.name for own in mentions):
            return entity.listed.name if entity.listed else _proper_name(mentions)
        if entity.is_narrator:
            return NARRATOR
        if entity.members and not depth:
            *others, last = (self(member.latest, 1) for member in entity.members)
            return " and ".join(filter(None, (", ".join(others), last)))
        nouns = [own for own in mentions if own.form == "noun"]
        nouns = [own for own in nouns if own.role not in ("called", "predicate")] or nouns
        if not nouns:
            form = Counter(own.form for own in mentions).most_common(1)[0][0] if mentions else "someone"
            return _UNNAMED.get(form, form)
        word = Counter(own.word for own in nouns).most_common(1)[0][0]
        uses = [own for own in nouns if own.word == word]
        labels = Counter(own.label.lower() for own in uses)
        usual = max(uses, key=lambda own: (labels[own.label.lower()], own.determiner == "the", -len(own.label)))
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
        return f"the {_ARTICLE.sub('', label)}" if usual.determiner in ("the", "a", "this") else label


def portray(evidence: Evidence, owners: list[Entity], cast: Cast) -> Linked:
    name_of, portraits = _Namer(evidence, owners), {}
    for entity, mentions in name_of.mentions.items():
        if _is_character(entity, mentions, cast):
            pronouns = Counter({form: entity.forms[form] for form in GENDERS if entity.forms[form]}).most_common(1)
            kind, gender = (entity.listed.kind, entity.listed.gender) if entity.listed else (None, None)
            places = [Mentioned(own.head, own.start, own.end, _alias(own) if own.name else None) for own in mentions]
            gender = gender or (pronouns[0][0] if pronouns else None)
            portraits[entity] = Portrait(name_of(entity), kind or _kind(entity, mentions), gender, sorted(places))
    for entity, portrait in portraits.items():
        portrait.members = [portraits[own.latest] for own in entity.members if own.latest in portraits]
    parts = {(own.quote, own.form): portraits.get(entity) for own, entity in zip(evidence.references, owners)}
    quotes = [
        Spoken(speech.start, speech.end, parts[i, "speaker"], list(filter(None, [parts[i, "addressee"]])))
        for i, speech in enumerate(evidence.speeches)
        if (i, "speaker") in parts
    ]
    _number_namesakes(sorted(portraits, key=lambda entity: (not entity.listed, not entity.is_anchored)), portraits)
    return Linked(sorted(portraits.values(), key=lambda portrait: portrait.mentions[0]), quotes)


def _number_namesakes(order: list[Entity], portraits: dict[Entity, Portrait]) -> None:
    taken: set[str] = set()
    uses: Counter[str] = Counter()
    for portrait in map(portraits.__getitem__, order):
        name = portrait.name
        while portrait.name in taken:
            uses[name] += 1
            portrait.name = f"{name} ({uses[name] + 1})"
        taken.add(portrait.name)


def record_characters(draft: Draft, linked: Linked) -> None:
    text, doc = draft.text, draft.text.doc
    draft.clear(MENTION)
    draft.clear(QUOTE)
    for number, own in enumerate(linked.portraits):
        members = [member.name for member in own.members]
        for head, start, end, alias in own.mentions:
            span = text.offsets(doc[head], doc[start:end]) + ([0] if end - start > 1 else [])
            record = MentionRecord(name=own.name, span=span, id=number, kind=own.kind, gender=own.gender)
            if members:
                record["members"] = members
            if alias:
                record["alias"] = alias
            draft.put(MENTION, doc[head], record)
    for start, end, speaker, addressees in linked.quotes:
        span, names = text.offsets(doc[start], doc[start:end]), [own.name for own in addressees]
        draft.put(
            QUOTE, doc[start], QuoteRecord(span=span, speaker=speaker.name if speaker else None, addressees=names)
        )
