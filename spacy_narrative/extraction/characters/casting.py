"""The cast of a text: what its rows know each character by, and what a user has changed in them."""

import re
from collections import Counter, defaultdict
from functools import lru_cache
from typing import NamedTuple

from ...formats.cast import NO_ONE, Cast, CastRow
from .names import Name
from .references import Reference
from .results import NARRATOR, LinkedCharacter

_LEAST_MENTIONS, _LEAST_SHARE, _LONGEST_DESCRIPTION = 4, 0.7, 4
_SEPARATORS = re.compile(r"\s*[|;,]+\s*")


@lru_cache(maxsize=2**14)
def alias_key(text: str) -> Name:
    return Name.parse(re.findall(r"[^\W_]+(?:['’](?!s\b)\w+)?", text))


def key_of(ref: Reference) -> Name | None:
    """A cast can name someone by a definite description, but "a king" is not "the king"."""
    if ref.is_narrator:
        return alias_key(NARRATOR)
    is_fit = ref.form == "name" or (ref.form == "noun" and ref.determiner in ("the", "none"))
    return alias_key(ref.label) if is_fit else None


def rows_by_alias(cast: Cast) -> dict[Name, list[CastRow]]:
    """A row's own name counts too, unless another row has it as an alias."""
    rows: dict[Name, list[CastRow]] = defaultdict(list)
    for row in cast.rows:
        for key in dict.fromkeys(map(alias_key, row.aliases)):
            rows[key].append(row)
    return {**{alias_key(row.name): [row] for row in cast.rows}, **rows}


def listed_references(references: list[Reference], cast: Cast) -> tuple[set[int], set[int]]:
    """Those that a cast makes someone, and those that it makes no one."""
    rows, required, barred = rows_by_alias(cast), set[int](), set[int]()
    for i, ref in enumerate(references if cast.rows else ()):
        if (key := key_of(ref)) in rows:
            (barred if all(row.kind == NO_ONE for row in rows[key]) else required).add(i)
    return required, barred


def _descriptions(character: LinkedCharacter) -> Counter[str]:
    short = (mention for mention in character.mentions if mention.end - mention.start <= _LONGEST_DESCRIPTION)
    return Counter(text for mention in short if (text := mention.text.lower()).startswith("the "))


def cast_aliases(characters: list[LinkedCharacter]) -> dict[LinkedCharacter, list[str]]:
    """Of those who get a row. Someone unnamed does if a description is mostly theirs.

    One corrected use of another's name does not make it an alias.
    """
    uncorrected = {use.text for one in characters for use in one.mentions if use.is_name and not use.is_corrected}
    names = {
        one: Counter(
            use.text for use in one.mentions if use.is_name and not (use.is_corrected and use.text in uncorrected)
        )
        for one in characters
    }
    name_keys = {alias_key(name) for counts in names.values() for name in counts}
    everyone = Counter(text for character in characters for text in _descriptions(character).elements())
    found, has_one_narrator = {}, sum(character.is_narrator for character in characters) == 1
    for character in characters:
        is_the_narrator = character.is_narrator and (has_one_narrator or not names[character])
        aliases = [*(name for name, _ in names[character].most_common()), *[NARRATOR] * is_the_narrator]
        if not aliases and len(character.mentions) >= _LEAST_MENTIONS:
            uses = _descriptions(character).most_common()
            usual = (text for text, count in uses if count > 1 and count >= _LEAST_SHARE * everyone[text])
            aliases = [text for text in usual if alias_key(text) not in name_keys]
        if aliases:
            found[character] = [_SEPARATORS.sub(" ", alias).strip() for alias in aliases]
    return found


class Edits(NamedTuple):
    """How a cast differs from the one that the linker would write. A row that is as written constrains nothing."""

    anchored: Cast
    """The rows that change who is who."""
    relabelled: dict[LinkedCharacter, CastRow]
    """Those that change only a name or a kind."""
    struck: list[LinkedCharacter]
    fitting: list[str]
    """The names of the rows that fit someone."""

    @property
    def change_anything(self) -> bool:
        return bool(self.anchored.rows or self.relabelled or self.struck)


NO_EDITS = Edits(Cast(), {}, [], [])


def find_edits(cast: Cast, characters: list[LinkedCharacter], references: list[Reference]) -> Edits:
    """`characters` are those that the linker finds with no cast."""
    written = {one: frozenset(map(alias_key, aliases)) for one, aliases in cast_aliases(characters).items()}
    by_name, by_keys = {one.name: one for one in written}, {keys: one for one, keys in written.items()}
    rows, in_text = rows_by_alias(cast), set(map(key_of, references))
    matched: dict[CastRow, LinkedCharacter] = {}
    for row in cast.rows:
        keys, namesake = frozenset(map(alias_key, row.aliases)), by_name.get(row.name)
        character = namesake if namesake and written[namesake] == keys else by_keys.get(keys)
        takes_a_name = (key := alias_key(row.name)) in in_text and key not in keys and row in rows[key]
        if character and row.kind != NO_ONE and row.gender in (None, character.gender):
            matched |= {row: character} if character is namesake or not takes_a_name else {}
    claims = Counter(matched.values())
    edited = {row for row in cast.rows if row not in matched or claims[matched[row]] > 1}
    edited.update(*[sharing for sharing in rows.values() if not edited.isdisjoint(sharing)])
    relabelled = {
        one: row
        for row, one in matched.items()
        if row not in edited and (row.name, row.kind or one.kind) != (one.name, one.kind)
    }
    # Only a row that was written for this text can be missed as a description's.
    is_for_text = any(row.doc_id for row in cast.rows)
    unlisted = (one for one, keys in written.items() if cast.is_whole and keys.isdisjoint(rows) and not one.is_narrator)
    struck = [one for one in unlisted if is_for_text or any(mention.is_name for mention in one.mentions)]
    fitting = {*matched, *(row for key, sharing in rows.items() if key in in_text for row in sharing)}
    anchored = Cast(tuple(row for row in cast.rows if row in edited and row in fitting), cast.is_whole)
    return Edits(anchored, relabelled, struck, [row.name for row in cast.rows if row in fitting])
