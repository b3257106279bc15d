"""Grouping the forms of a name: "Mr. Holmes", "Sherlock Holmes" and "Holmes", but not "Mrs. Holmes"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from nicknames import NickNamer

from ...lang.en import people
from ...lang.en.first_names import FIRST_NAMES

_GLUED = re.compile(r"(?<=\w) ?- ?([a-z]+)\b")
"""The second half of "Ji-woo" or "Ishida-san"."""


class Name(NamedTuple):
    title: str
    words: tuple[str, ...]

    @classmethod
    def parse(cls, tokens: Iterable[str]) -> "Name":
        text = _GLUED.sub(lambda part: "" if part[1] in people.HONORIFIC_SUFFIXES else f"-{part[1]}", " ".join(tokens))
        words = [word for token in text.split() if (word := token.lower().strip(".-_\"'"))]
        while len(words) > 1 and words[0] in people.NAME_DECORATIONS:
            words.pop(0)
        if words and words[0] not in people.TITLES:
            words = words[next((i for i, word in enumerate(words[:-1]) if word in people.OPENING_TITLES), 0) :]
        title = ""
        while len(words) > 1 and words[0] in people.TITLES:
            word = words.pop(0)
            title = title or people.SAME_TITLE.get(word, word)
        return cls(title, tuple(words))

    @property
    def titled_sex(self) -> str | None:
        return people.TITLES.get(self.title)

    @property
    def gender(self) -> str | None:
        if not self.words:
            return None
        first, last = self.words[0], self.words[-1]
        by_word = FIRST_NAMES.get(first) or people.TITLES.get(last) or people.PERSON_NOUNS.get(last)
        return people.TITLES.get(self.title) or by_word


@cache
def _nicknamer() -> NickNamer:
    return NickNamer()


@lru_cache(maxsize=4096)
def familiar_forms(word: str) -> frozenset[str]:
    spellings = {word, word.removesuffix("y") + "ie", word.removesuffix("ie") + "y"}
    found = {
        other
        for spelling in spellings
        for other in _nicknamer().canonicals_of(spelling) | _nicknamer().nicknames_of(spelling)
    }
    return frozenset((found | spellings) - {word})


def is_first_name(word: str) -> bool:
    return word in FIRST_NAMES or bool(_nicknamer().canonicals_of(word) | _nicknamer().nicknames_of(word))


def _is_variant(short: Name, full: Name) -> bool:
    """Whether the shorter form could be a way of saying the fuller one."""
    titles = {short.title, full.title} - {""}
    # "Dr. Grey" may be "Mr. Grey", but "Miss Grey" is more likely his daughter.
    if len(titles) > 1 and {people.TITLES[title] for title in titles} != {None, "m"}:
        return False
    if len(short.words) > 1 and short.words[0] != full.words[0] and full.words[0] in FIRST_NAMES:
        return False
    remaining = iter(full.words)
    return all(word in remaining for word in short.words)


def group_names(counts: Counter[Name], hinted: Mapping[Name, str]) -> dict[Name, Name]:
    """Map each form to the fullest form of its group. `hinted` has the genders that pronouns suggest."""
    groups: dict[Name, Name] = {}
    by_word: dict[str, list[Name]] = defaultdict(list)
    by_title: dict[str, list[Name]] = defaultdict(list)
    genders: dict[Name, str | None] = {}
    titles: dict[Name, set[str]] = defaultdict(set)
    sizes: Counter[Name] = Counter()
    family: dict[str, set[str]] = defaultdict(set)
    for name in counts:
        family[name.words[-1]].add(name.title)

    def fits(name: Name, full: Name) -> bool:
        gender = name.gender or hinted.get(name)
        if gender and genders[full] and gender != genders[full]:
            return False
        if not all(_is_variant(name, Name(title, full.words)) for title in titles[full] or {""}):
            return False
        if not name.title or name.title in titles[full] or name.words[0] == full.words[0]:
            return True
        # A title and a surname: with several of the family about, only a known gender can tell them apart.
        relatives = family[name.words[-1]] - {"", name.title}
        return not relatives or (genders[full] is not None and name.title not in people.MARRIED_TITLES)

    for name in sorted(counts, key=lambda name: (-len(name.words), not name.title, -counts[name], name)):
        fuller = [full for full in by_word[name.words[-1]][:50] if fits(name, full)]
        fuller = [full for full in fuller if name.title in titles[full]] or fuller
        if len(fuller) > 1 and not name.title:
            # A bare first name goes to whoever has it as one, and a bare surname to a man, as in older prose.
            given = [full for full in fuller if len(full.words) > 1 and full.words[0] == name.words[0]]
            men = [full for full in fuller if genders[full] == "m"]
            fuller = sorted(given or men, key=lambda full: -sizes[full])[:1]
        if not name.title and name.words[1:] == () and name.words[0] in people.TITLES:  # "the Colonel"
            fuller = fuller or by_title[people.SAME_TITLE.get(name.words[0], name.words[0])]
        group = groups[name] = fuller[0] if len(fuller) == 1 else name
        if group == name:
            for word in set(name.words):
                by_word[word].append(name)
        genders[group] = genders.get(group) or name.gender or hinted.get(name)
        if name.title and name.title not in titles[group]:
            titles[group].add(name.title)
            by_title[name.title].append(group)
        sizes[group] += counts[name]
    return groups
