"""LitBank's event triggers and coreference (Sims et al. 2019; Bamman et al. 2020)."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError
from ..extraction.characters.gold import GoldMention, GoldSpeech
from ..formats.sources import read_lines

# Gutenberg numbers of the passages that are held out for testing.
TEST_BOOKS = frozenset({62, 84, 110, 120, 145, 217, 271, 351, 472, 541, 766, 969, 1661, 2084, 2891, 4217})
_DEV_EVERY = 5


class Passage(NamedTuple):
    name: str
    words: list[str]
    triggers: list[int]
    mentions: list[GoldMention]
    sentence_starts: Sequence[int] = (0,)
    speeches: Sequence[GoldSpeech] = ()


def _split_files(folder: Path, suffix: str, split: str) -> list[Path]:
    files = [file for file in sorted(folder.rglob(f"*{suffix}")) if file.name.split("_")[0].isdigit()]
    files = [file for file in files if "brat" not in file.relative_to(folder).parts[:-1]]
    test = [file for file in files if int(file.name.split("_")[0]) in TEST_BOOKS]
    rest = [file for file in files if file not in test]
    dev = rest[::_DEV_EVERY]
    chosen = {"train": [file for file in rest if file not in dev], "dev": dev, "test": test}[split]
    if not chosen:
        raise InputError.at(folder, None, f"has no LitBank {suffix} files for {split}. See docs/data.md.")
    return chosen


def read_events(litbank: Path, split: str) -> list[Passage]:
    passages = []
    for file in _split_files(litbank / "events", ".tsv", split):
        rows = [(number, line.split("\t")) for number, line in read_lines(file) if line.strip()]
        for number, row in rows:
            if len(row) < 2 or row[1] not in ("O", "EVENT"):
                raise InputError.at(file, number, "expected a word, a tab, and O or EVENT. Get a fresh copy.")
        triggers = [i for i, (_, row) in enumerate(rows) if row[1] == "EVENT"]
        starts = [i for i, (number, _) in enumerate(rows) if not i or number > rows[i - 1][0] + 1]
        passages.append(Passage(file.stem, [row[0] for _, row in rows], triggers, [], starts))
    return passages


def read_coreference(litbank: Path, split: str, *, organisations: bool = False) -> list[Passage]:
    """The people of each passage, and who speaks where LitBank's quotations are there too. Places count tokens."""
    kinds = {"PER": "person", **({"ORG": "organisation"} if organisations else {})}
    quotations = {file.name: file for file in (litbank / "quotations").rglob("*.ann")}
    files = _split_files(litbank / "coref", ".ann", split)
    return [_coreference(file, kinds, quotations.get(file.name)) for file in files]


def _speeches(file: Path, starts: list[int]) -> list[GoldSpeech]:
    rows = [line.split("\t") for _, line in read_lines(file) if line]
    speakers = {row[1]: row[2] for row in rows if row[0] == "ATTRIB"}
    places = {row[1]: list(map(int, row[2:6])) for row in rows if row[0] == "QUOTE"}
    return [
        GoldSpeech(starts[first] + start, starts[last] + end + 1, speakers.get(key))
        for key, (first, start, last, end) in places.items()
    ]


def _coreference(file: Path, kinds: dict[str, str], quotations: Path | None) -> Passage:
    words: list[str] = []
    starts = []
    for _, line in read_lines(file.with_suffix(".txt")):
        starts.append(len(words))
        words += line.split(" ") if line else []
    spans, entities = {}, {}
    for number, line in read_lines(file):
        try:
            kind, key, *rest = line.split("\t")
            if kind == "MENTION" and rest[5] in kinds:
                first, start, last, end = map(int, rest[:4])
                spans[key] = (starts[first] + start, starts[last] + end + 1, rest[6] == "PROP", kinds[rest[5]])
            elif kind == "COREF":
                entities[key] = rest[0]
        except (ValueError, IndexError):
            raise InputError.at(file, number, "is not a LitBank annotation. Get a fresh copy.") from None
    mentions = [GoldMention(*span[:2], entities.get(key, key), *span[2:]) for key, span in spans.items()]
    return Passage(file.stem, words, [], sorted(mentions), starts, _speeches(quotations, starts) if quotations else ())
