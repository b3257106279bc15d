"""Universal Dependencies treebanks, with gold roles from their enhanced dependencies."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..extraction.events.reading import Analysis
from ..formats.sources import read_lines

_ROLES = {
    "nsubj": "agent",
    "nsubj:xsubj": "agent",
    "obl:agent": "agent",
    "obj": "patient",
    "nsubj:pass": "patient",
}
# GUM opens a mention with its type, and four fields later says which of its words are its head.
_MENTION = re.compile(r"\(\d+-([a-z]+)(?:-[^-|()]*){3}-([\d,]+)")
_ID, _FORM, _LEMMA, _POS, _TAG, _FEATURES, _HEAD, _LABEL, _EDGES, _NOTES = range(10)


class GoldSentence(NamedTuple):
    rows: list[list[str]]
    """The ten columns of each word."""
    starts_paragraph: bool

    @property
    def words(self) -> list[str]:
        return [row[_FORM] for row in self.rows]

    @property
    def spaces(self) -> list[bool]:
        return ["SpaceAfter=No" not in row[_NOTES] for row in self.rows]

    @property
    def verbs(self) -> set[int]:
        return {i for i, row in enumerate(self.rows) if row[_POS] == "VERB"}

    @property
    def roles(self) -> set[tuple[int, str, int]]:
        """(verb, role, head of the argument)."""
        verbs = self.verbs
        edges = ((i, *edge.partition(":")[::2]) for i, row in enumerate(self.rows) for edge in row[_EDGES].split("|"))
        return {
            (int(head) - 1, _ROLES[relation], i)
            for i, head, relation in edges
            if relation in _ROLES and head.isdigit() and int(head) - 1 in verbs
        }

    def name_head(self, word: int) -> int:
        """The treebank heads a name by its first word. Any other word is its own head."""
        row = self.rows[word]
        return int(row[_HEAD]) - 1 if row[_LABEL].startswith("flat") else word

    def analysis(self, *, has_entities: bool) -> Analysis:
        tags, pos, labels = ([row[column] for row in self.rows] for column in (_TAG, _POS, _LABEL))
        heads = [int(row[_HEAD]) - 1 - i if row[_HEAD] != "0" else 0 for i, row in enumerate(self.rows)]
        roles: list[list[tuple[str, int]]] = [[] for _ in self.rows]
        for verb, role, word in sorted(self.roles):
            roles[verb].append((role, word - verb))
        types = {
            i + int(place) - 1: kind
            for i, row in enumerate(self.rows)
            for kind, places in _MENTION.findall(row[_NOTES])
            for place in places.split(",")
        }
        return Analysis(tags, pos, heads, labels, roles, [types.get(i, "none") for i in range(len(pos) * has_entities)])


def read_roles(path: Path) -> Iterator[GoldSentence]:
    for has_text, group in groupby(read_lines(path), key=lambda pair: bool(pair[1].strip())):
        lines = list(group)
        rows = [(number, line.split("\t")) for number, line in lines if has_text and not line.startswith("#")]
        for number, row in rows:
            if len(row) != 10:
                raise InputError.at(path, number, f"has {len(row)} columns, not CoNLL-U's 10. Get a fresh copy.")
        if words := [row for _, row in rows if row[_ID].isdigit()]:
            yield GoldSentence(words, any(line.startswith(("# newpar", "# newdoc")) for _, line in lines))


def gum_files(folder: Path, *, fiction: bool) -> list[Path]:
    """The genres under CC BY, which may be trained on, or else the fiction, which may only be measured."""
    genres = ("fiction",) if fiction else ("academic", "court", "interview", "news")
    folder = folder / "dep" if (folder / "dep").is_dir() else folder  # as in GUM's repository
    files = [file for genre in genres for file in sorted(folder.glob(f"GUM_{genre}_*.conllu"))]
    if not files:
        raise InputError.at(folder, None, f"has no GUM_{genres[0]}_*.conllu files. See docs/data.md.")
    return files
