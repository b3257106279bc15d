"""Gold roles from the enhanced dependencies of a Universal Dependencies treebank."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..formats.sources import read_lines

_ROLES = {
    "nsubj": "agent",
    "nsubj:xsubj": "agent",
    "obl:agent": "agent",
    "obj": "patient",
    "nsubj:pass": "patient",
}


class GoldSentence(NamedTuple):
    words: list[str]
    spaces: list[bool]
    verbs: set[int]
    roles: set[tuple[int, str, int]]
    """(verb, role, head of the argument)."""


def read_roles(path: Path) -> Iterator[GoldSentence]:
    for has_text, lines in groupby(read_lines(path), key=lambda pair: bool(pair[1].strip())):
        rows = [(number, line.split("\t")) for number, line in lines if has_text and not line.startswith("#")]
        for number, row in rows:
            if len(row) != 10:
                raise InputError.at(path, number, f"has {len(row)} columns, not CoNLL-U's 10. Get a fresh copy.")
        if words := [row for _, row in rows if row[0].isdigit()]:
            verbs = {i for i, row in enumerate(words) if row[3] == "VERB"}
            edges = [(i, *edge.partition(":")[::2]) for i, row in enumerate(words) for edge in row[8].split("|")]
            roles = {
                (int(head) - 1, _ROLES[relation], i)
                for i, head, relation in edges
                if relation in _ROLES and head.isdigit() and int(head) - 1 in verbs
            }
            yield GoldSentence(
                [row[1] for row in words], ["SpaceAfter=No" not in row[9] for row in words], verbs, roles
            )
