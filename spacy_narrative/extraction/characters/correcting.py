"""Whom a user's corrections mean, and which other references they settle."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from ...errors import NarrativeWarning
from ...formats.cast import NO_ONE, Cast, CastRow
from ...formats.corrections import Correction
from ..text.tidy import Tidy
from .casting import Edits, alias_key, cast_aliases
from .placing import Placed
from .references import PARTS, Candidates, Reference
from .results import Linked, LinkedCharacter


class Identity(NamedTuple):
    row: CastRow
    """The cast's, or one that holds only the name."""
    reference: Reference | None = None
    """One that was theirs before the corrections. Someone new has none."""
    gender: str | None = None


class Pins(NamedTuple):
    given: dict[Reference, Identity | None]
    """What the user has said. None is no one."""
    implied: dict[Reference, tuple[Identity, Reference]]
    """The tag of a corrected speech and the rest of its turn, each with the reference that it follows."""


NO_PINS = Pins({}, {})


class _Identities:
    """A name means a row of the cast, a character as the linker names it, one of its aliases, or someone new."""

    def __init__(
        self, text: Tidy, candidates: Candidates, before: Linked, cast: Cast, edits: Edits, placed: Placed
    ) -> None:
        self.text, self.edits = text, edits
        self.by_head = {ref.head: ref for ref in candidates.references if ref.form not in PARTS}
        self.owners = {mention.head: one for one in before.characters for mention in one.mentions}
        self.corrected = {ref.head: row for (ref, is_everywhere), row in placed.items() if not is_everywhere}
        self.known: dict[LinkedCharacter, Identity] = {}
        largest_last = sorted(before.characters, key=lambda one: len(one.mentions))
        self.by_alias: dict[object, LinkedCharacter | CastRow] = {
            alias_key(alias): one for one, aliases in cast_aliases(largest_last).items() for alias in aliases
        }
        rows = [row for row in cast.rows if row.kind != NO_ONE]
        self.by_alias |= {alias_key(alias): row for row in rows if row in edits.anchored.rows for alias in row.aliases}
        self.by_name: dict[str, LinkedCharacter | CastRow] = {one.name.casefold(): one for one in largest_last}
        self.by_name |= {
            row.name.casefold(): row for row in rows if row in edits.anchored.rows or row.name not in edits.fitting
        }
        self.by_name |= {row.name.casefold(): one for one, row in edits.relabelled.items()}
        self.new: dict[str, Identity] = {}

    def of_character(self, character: LinkedCharacter) -> Identity:
        if character not in self.known:
            forms = Counter(mention.text for mention in character.mentions if mention.is_name)
            refs = [self.by_head[mention.head] for mention in sorted(character.mentions, key=lambda m: -forms[m.text])]
            settled = (ref for ref in refs if ref.name or ref.is_narrator)
            free = (ref for ref in refs if self._is_left_to(ref, character))
            row = self.edits.relabelled.get(character, CastRow(character.name))
            self.known[character] = Identity(row, next(settled, None) or next(free, None), character.gender)
        return self.known[character]

    def _is_left_to(self, ref: Reference, character: LinkedCharacter) -> bool:
        return ref.head not in self.corrected or self._meant(self.corrected[ref.head]) is character

    def _meant(self, row: Correction) -> LinkedCharacter | CastRow | None:
        name = row.character or ""
        found = self.by_name.get(name.casefold())
        is_description = found is None or (isinstance(found, LinkedCharacter) and not found.has_name)
        if row.character_at is not None and is_description and self.by_alias.get(alias_key(name)) in (None, found):
            words = self.text.span_at(at := row.character_at - self.text.source.user_data.get("offset", 0), at + 1)
            if words and words.start in self.owners and words.start not in self.corrected:
                return self.owners[words.start]
        return found or (self.by_alias.get(alias_key(name)) if name and not name.endswith(")") else None)

    def __call__(self, row: Correction) -> Identity | None:
        if row.character is None:
            return None
        if isinstance(meant := self._meant(row), LinkedCharacter):
            return self.of_character(meant)
        if meant is None and row.character.casefold() not in self.new:
            self._warn_if_misspelt(row, row.character)
        return (
            Identity(meant)
            if meant
            else self.new.setdefault(row.character.casefold(), Identity(CastRow(row.character)))
        )

    def _warn_if_misspelt(self, row: Correction, name: str) -> None:
        for alike in get_close_matches(name.casefold(), self.by_name, 1, 0.85):
            message = (
                f"{row.origin}: {name!r} is taken as someone new. If you meant {self.by_name[alike].name!r}, mend it."
            )
            warnings.warn(message, NarrativeWarning, stacklevel=2)

    def alike(self, ref: Reference) -> Iterator[Reference]:
        """Each use of a name, or each description of someone who has none."""
        yield ref
        owner = self.owners.get(ref.head)
        if ref.name:
            yield from (other for other in self.by_head.values() if other.name == ref.name)
        elif owner is not None:
            refs = [self.by_head[mention.head] for mention in owner.mentions]
            yield from (
                other for other in refs if other.form == ref.form and (other.word == ref.word or not owner.has_name)
            )


def _merges(identities: _Identities, moved: dict[Reference, Identity | None]) -> dict[Identity, Identity]:
    """Whoever is merged into another takes along the rows that name them. Two who change places are not merged."""
    steps = {
        identity: target
        for identity in list(identities.known.values())
        if identity.reference is not None and (target := moved.get(identity.reference)) not in (None, identity)
    }
    merges: dict[Identity, Identity] = {}
    for identity in steps:
        path = [identity]
        while (following := steps.get(path[-1])) is not None and following not in path:
            path.append(following)
        merges |= {identity: path[-1]} if following is None else {}
    return merges


def _implied(
    given: dict[Reference, Identity | None], candidates: Candidates, before: Linked, mentions: dict[int, Reference]
) -> Iterator[tuple[Reference, tuple[Identity, Reference]]]:
    speakers = {quote.start: quote.speaker for quote in before.quotes}
    turns = defaultdict(list)
    for ref in candidates.references:
        if ref.form == "speaker" and ref.start in speakers:
            turns[candidates.speeches[ref.quote].turn, speakers[ref.start]].append(ref)
    for ref, identity in given.items():
        if ref.form != "speaker" or identity is None:
            continue
        speech = candidates.speeches[ref.quote]
        for part in turns.get((speech.turn, speakers.get(ref.start)), [ref]):
            head = candidates.speeches[part.quote].speaker
            tag = None if head is None else mentions[head]
            is_other_sex = tag and tag.form in ("he", "she") and {tag.form, identity.gender} == {"he", "she"}
            if tag is None or not (tag.name or tag.is_narrator or is_other_sex):
                yield from ((follower, (identity, ref)) for follower in (part, tag) if follower)
            elif head == speech.speaker:  # the tag was misread, and so misled all that it stands between
                yield part, (identity, ref)


def find_pins(text: Tidy, candidates: Candidates, placed: Placed, before: Linked, cast: Cast, edits: Edits) -> Pins:
    """`before` is what the linker finds with no cast and no corrections."""
    if not placed:
        return NO_PINS
    identities = _Identities(text, candidates, before, cast, edits, placed)
    answers = {key: identities(row) for key, row in placed.items()}
    moved = {use: answer for (ref, is_all), answer in answers.items() if is_all for use in identities.alike(ref)}
    merges = _merges(identities, moved)
    given = moved | {ref: answer for (ref, is_everywhere), answer in answers.items() if not is_everywhere}
    given = {ref: answer and merges.get(answer, answer) for ref, answer in given.items()}
    implied = _implied(given, candidates, before, identities.by_head)
    return Pins(given, {ref: pin for ref, pin in implied if ref not in given})
