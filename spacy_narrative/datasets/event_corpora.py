"""Corpora of time, cause and factuality, in one shape: TimeML with MATRES, CaTeRS, UW, MEANTIME and PropBank."""

import re
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, NamedTuple

from lxml import etree

from ..extraction.characters.gold import Gold
from ..formats.sources import read_lines
from . import litbank, locate
from .labelled_texts import LabelledText, from_tokens

Range = tuple[int, int]
_SPLITS = ("train",) * 6 + ("dev",) * 2 + ("test",) * 2
_PROPBANK_SPLITS = ("train",) * 5 + ("dev",) * 2 + ("test",) * 3
_PROPBANK_ROLES = (("ARGM-TMP",), ("ARGM-LOC",), ("ARGM-CAU", "ARGM-PRP"))
_CALENDAR_VALUE = re.compile(r"\d{4}(-\d\d){0,2}")
_TREEBANK_MARKS = {"``": '"', "''": '"', "-LRB-": "(", "-RRB-": ")"}
_SHARED_LETTERS = 40


class GoldEvent(NamedTuple):
    """What its corpus does not label is None."""

    offset: int
    factuality: float | None = None
    mark: str | None = None
    """One of `verdicts.MARKS`."""
    circumstances: Sequence[Sequence[Range]] | None = None
    """Its times, its places, and its causes and purposes."""


class EventText(NamedTuple):
    name: str
    text: str
    events: Sequence[GoldEvent] = ()
    order: Sequence[tuple[int, int]] = ()
    """The offsets of an earlier event and of a later one."""
    words: Sequence[str] = ()
    date: str | None = None
    dates: Sequence[tuple[int, int, str]] = ()
    """Each time whose value is a year, a month or a day."""
    triggers: Sequence[int] | None = None
    """The offsets of all that is realis."""

    @property
    def labelled(self) -> LabelledText:
        return LabelledText(self.name, self.text, Gold(()), self.words)


def _split_of(name: str, splits: Sequence[str] = _SPLITS) -> str:
    return splits[zlib.crc32(name.encode()) % len(splits)]


def _joined(name: str, words: list[str], spaces: list[bool] | None = None) -> tuple[EventText, list[int]]:
    """With the offset of each word."""
    text, starts, end = from_tokens(name, words, Gold(()), spaces).text, [], 0
    for word in words:
        starts.append(text.index(word, end))
        end = starts[-1] + len(word)
    return EventText(name, text, words=words), starts


def _matres() -> dict[str, list[tuple[str, str]]]:
    pairs = defaultdict(list)
    for file in sorted(locate.find("timeml/matres").glob("*.txt")):
        for name, _, _, first, second, relation in (line.split("\t") for _, line in read_lines(file) if line):
            if relation in ("BEFORE", "AFTER"):
                pairs[name].append((first, second) if relation == "BEFORE" else (second, first))
    return pairs


def _article(file: Path, pairs: list[tuple[str, str]]) -> EventText:
    root: Any = etree.parse(file, etree.XMLParser(resolve_entities=False)).getroot()
    text, offsets, dates = root.find("TEXT").text or "", {}, []
    for element in root.find("TEXT"):
        words = "".join(element.itertext())
        offsets[element.get("eid")] = len(text)
        if element.tag == "TIMEX3" and _CALENDAR_VALUE.fullmatch(element.get("value", "")):
            dates.append((len(text), len(text) + len(words), element.get("value")))
        text += words + (element.tail or "")
    places = {one.get("eiid")[2:]: offsets.get(one.get("eventID")) for one in root.iter("MAKEINSTANCE")}
    order = [(a, b) for first, second in pairs if (a := places.get(first)) and (b := places.get(second))]
    return EventText(file.stem, text, order=order, date=root.find("DCT/TIMEX3").get("value")[:10], dates=dates)


def timeml(split: str) -> list[EventText]:
    files, pairs = sorted(locate.find("timeml").rglob("*.tml")), _matres()
    return [_article(file, pairs[file.stem]) for file in files if _split_of(file.stem) == split]


def caters(split: str) -> Iterator[EventText]:
    for file in sorted(locate.find("caters").rglob("batch_*.txt")):
        rows = [line.split("\t")[:2] for _, line in read_lines(file.with_suffix(".ann")) if "\t" in line]
        offsets = {key: int(fields.split()[1]) for key, fields in rows if key.startswith("T")}
        links = (re.fullmatch(r"\w*BEFORE Arg1:(T\d+) Arg2:(T\d+)", fields) for _, fields in rows)
        pairs = [(offsets[link[1]], offsets[link[2]]) for link in links if link]
        stories = file.read_text(encoding="utf-8").split("***")
        for number, (story, start) in enumerate(zip(stories, accumulate((len(s) + 3 for s in stories), initial=0))):
            start, text = start + len(story) - len(story.lstrip()), story.strip().replace("\n", " ")
            order = [(a - start, b - start) for a, b in pairs if start <= min(a, b) and max(a, b) < start + len(text)]
            if order and _split_of(name := f"{file.stem} {number}") == split:
                yield EventText(name, text, order=order)


def _blocks(file: Path) -> Iterator[list[list[str]]]:
    for has_text, lines in groupby((line for _, line in read_lines(file)), key=lambda line: bool(line.strip())):
        if has_text:
            yield [line.split("\t") for line in lines]


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


def factuality(corpus: str, split: str, *, sentences: int = 20) -> Iterator[EventText]:
    """Of "uw" or "meantime". Their dev files are cut into runs of sentences, which are dev and test in turn.

    UW has TimeML's articles, so training leaves out the sentences of those that are measured on.
    """
    blocks = list(_blocks(locate.find(f"factuality/{corpus}_{'train' if split == 'train' else 'dev'}.conll")))
    if split == "train":
        held = "".join(_letters(article.text) for part in ("dev", "test") for article in timeml(part))
        openings = (_letters("".join(row[1] for row in block))[:_SHARED_LETTERS] for block in blocks)
        blocks = [block for block, opening in zip(blocks, openings) if opening not in held]
    for number, first in enumerate(range(0, len(blocks), sentences)):
        if split in ("train", ("dev", "test")[number % 2]):
            rows = [row for block in blocks[first : first + sentences] for row in (*block, ["", "\n\n", "_"])][:-1]
            text, starts = _joined(f"{corpus} {split} {number}", [_TREEBANK_MARKS.get(row[1], row[1]) for row in rows])
            yield text._replace(
                events=[GoldEvent(at, float(row[2]) / 3) for at, row in zip(starts, rows) if row[2] != "_"]
            )


def _propositions(name: str, sentences: list[list[list[str]]]) -> EventText:
    rows = [row for sentence in sentences for row in (*sentence, ["", "\n\n", *["SpaceAfter=No"] * 8])][:-1]
    spaces = ["SpaceAfter=No" not in row[9] and after[1] != "\n\n" for row, after in zip(rows, [*rows[1:], rows[0]])]
    (text, starts), events = _joined(name, [row[1] for row in rows], spaces), []
    for sentence, first in zip(sentences, accumulate((len(sentence) + 1 for sentence in sentences), initial=0)):
        placed = list(zip(starts[first:], sentence))
        predicates = [(at, row) for at, row in placed if row[10:] and row[10] not in ("_", "")]
        for column, (offset, predicate) in enumerate(predicates, 11):
            if predicate[3] == "VERB":
                heads = [
                    [(at, at + len(row[1])) for at, row in placed if row[column] in roles] for roles in _PROPBANK_ROLES
                ]
                events.append(GoldEvent(offset, circumstances=heads))
    return text._replace(events=events)


def propbank(split: str) -> Iterator[EventText]:
    """Its verbs, and the head of each of their circumstances."""
    documents: dict[str, list[list[list[str]]]] = {}
    for block in _blocks(locate.find("propbank/en_ewt-up-dev.conllu")):
        name = next(row[0] for row in block if row[0].startswith("# sent_id")).split()[-1].rpartition("-")[0]
        documents.setdefault(name, []).append([row for row in block if row[0].isdigit()])
    return (_propositions(*pair) for pair in documents.items() if _split_of(pair[0], _PROPBANK_SPLITS) == split)


def litbank_triggers(split: str) -> Iterator[EventText]:
    for passage in litbank.read_events(locate.find("litbank"), split):
        text, starts = _joined(passage.name, passage.words)
        yield text._replace(triggers=[starts[i] for i in passage.triggers])
