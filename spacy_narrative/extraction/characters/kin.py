"""Whom a word of kinship means, where titles show it: Mr. Bennet's "wife" is Mrs. Bennet."""

from collections import defaultdict

from ...lang.en import people
from .anchoring import Anchors
from .entities import Entity

_WIVES_TITLES = people.MARRIED_TITLES - {"widow"}


class Households:
    def __init__(self, anchors: Anchors) -> None:
        self.by_surname: dict[str, list[Entity]] = defaultdict(list)
        """Those who have a title, the most often named first."""
        for entity in sorted(
            dict.fromkeys(named for row in anchors.values() for named in row), key=lambda named: -named.uses
        ):
            for surname in _surnames(entity) if any(name.title for name in entity.names) else ():
                self.by_surname[surname].append(entity)

    def relative(self, owner: Entity | None, word: str) -> Entity | None:
        sex = people.SPOUSES.get(word) or people.PARENTS.get(word)
        if owner is None or sex is None or owner.is_plural:
            return None
        if word in people.SPOUSES and not _may_head(owner, "m" if sex == "f" else "f"):
            return None
        if word in people.PARENTS and _may_head(owner, "f"):  # her parents have another name
            return None
        family = (member for surname in _surnames(owner) for member in self.by_surname.get(surname, ()))
        return next((member for member in family if member is not owner and _may_head(member, sex)), None)


def _surnames(entity: Entity) -> list[str]:
    return list(dict.fromkeys(name.words[-1] for name in entity.names if name.title or name.words[1:]))


def _may_head(entity: Entity, sex: str) -> bool:
    titles = entity.titles - {"", "master"}
    return not titles.isdisjoint(_WIVES_TITLES) if sex == "f" else bool(titles) and entity.sex == "m"
