"""Stories with a fact broken: model-written ones that fork, and holes planted in tales, film plots and novels."""

import random
import re
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import spacy

from ..extraction.draft import Draft
from ..formats.documents import Document, read_documents
from ..formats.stories import Story
from . import locate
from .judged import json_rows
from .overlap import GRIMM, apart_from

ASSETS = Path("assets/judge")
_SIDES = " || "
_FORK = re.compile(r"(?:(\d)[ab] )?(.*)")
_SCENES_PER_BOOK, _SCENE_WORDS = 6, 1000


class Text(NamedTuple):
    id: str
    kind: str
    sentences: list[str]
    starts: list[int]


class Holed(NamedTuple):
    id: str
    sentences: list[str]
    """The sound story."""
    at: int
    hole: str
    """In the place of sentence `at`, it conflicts with sentence `earlier`."""
    earlier: int

    @property
    def broken(self) -> list[str]:
        return [*self.sentences[: self.at], self.hole, *self.sentences[self.at + 1 :]]


def split_of(key: str) -> str:
    return {0: "test", 1: "test", 2: "dev"}.get(zlib.crc32(key.encode()) % 10, "train")


def as_text(document: Document, kind: str) -> Text:
    text = Draft(_blank()(document.text)).text
    return Text(
        document.id, kind, [one.text for one in text.sentences], [text.offset(one[0]) for one in text.sentences]
    )


@cache
def _blank() -> spacy.Language:
    return spacy.blank("en")


def read_texts(split: str) -> list[Text]:
    """Tales and plots, in a fixed random order. Those to train on share no ten words in a row with the others."""
    found = {
        row["id"]: (Document(row["id"], row["text"]), kind)
        for kind in ("fairy_tales", "movie_plots")
        for row in json_rows(locate.find(f"documents/{kind}.jsonl"))
    }
    unused = {*GRIMM, *(ASSETS / "held_out.txt").read_text(encoding="utf-8").split()}
    splits = {key: None if key in unused else split_of(key) for key in found}
    documents = [found[key][0] for key in found if splits[key] == split]
    if split == "train":
        documents = apart_from(documents, (found[key][0].text for key in found if splits[key] != split))
    return [as_text(*found[document.id]) for document in random.Random(0).sample(documents, len(documents))]


def _scenes(book: Document) -> Iterator[Document]:
    """Runs of whole paragraphs, spread evenly through the book."""
    paragraphs = [" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", book.text)]
    before = list(accumulate((len(paragraph.split()) for paragraph in paragraphs), initial=0))
    count = min(_SCENES_PER_BOOK, before[-1] // (2 * _SCENE_WORDS))
    for number in range(count):
        start = bisect_left(before, (before[-1] - _SCENE_WORDS) * (number + 0.5) / count)
        stop = bisect_left(before, before[start] + _SCENE_WORDS)
        yield Document(f"{Path(book.id).stem}-{number}", "\n\n".join(paragraphs[start:stop]))


def read_novel_scenes(split: str) -> list[Text]:
    """All those of one book are in one split."""
    books = (book for book in read_documents(locate.find("novels/plain")) if split_of(Path(book.id).stem) == split)
    return [as_text(scene, "novels") for book in books for scene in _scenes(book)]


def read_planted(texts: list[Text]) -> list[Holed]:
    """The sound story has the hole's twin in its place."""
    by_id, holed = {text.id: text for text in texts}, []
    for row in (row for path in sorted(ASSETS.glob("planted/*.jsonl")) for row in json_rows(path)):
        if (text := by_id.get(row["id"])) and {row["after"], row["earlier"]} <= set(text.starts):
            at, earlier = text.starts.index(row["after"]) + 1, text.starts.index(row["earlier"])
            holed.append(
                Holed(text.id, [*text.sentences[:at], row["twin"], *text.sentences[at:]], at, row["hole"], earlier)
            )
    return holed


def read_plot_holes(path: Path) -> list[Holed]:
    """JSONL with a `story`, its `hole`, the `earlier` sentence, and what stands for the hole once it is `mended`."""
    holed = []
    for row in json_rows(path):
        before, _, after = row["story"].partition(row["hole"])
        first, rest = (as_text(Document(row["id"], part), "") for part in (before, after))
        place = before.index(row["earlier"]) + len(row["earlier"]) // 2
        earlier = sum(start <= place for start in first.starts) - 1
        sentences = [*first.sentences, row["mended"], *rest.sentences]
        holed.append(Holed(row["id"], sentences, len(first.sentences), row["hole"], earlier))
    return holed


def _blocks(folder: str) -> Iterator[tuple[str, list[str]]]:
    for path in sorted(ASSETS.glob(f"{folder}/*.txt")):
        for number, block in enumerate(path.read_text(encoding="utf-8").strip().split("\n\n")):
            yield f"{path.stem}-{number}", block.strip().splitlines()


def read_forks(split: str, rng: random.Random) -> list[tuple[Holed, Holed]]:
    """The two sides of each fork, whose holes are each other's sound sentences. The other forks go either way."""
    pairs = []
    for key, lines in _blocks("forks"):
        forks, texts = zip(*(match.groups() for match in map(_FORK.match, lines) if match))
        versions = [text.split(_SIDES) for text in texts]
        for fork in sorted(set(forks) - {None}) if (split_of(key) == "dev") == (split == "dev") else ():
            earlier, at = (i for i, each in enumerate(forks) if each == fork)
            sides = {each: rng.randrange(2) if each else 0 for each in dict.fromkeys(forks)}
            left, right = (
                Holed(
                    key,
                    [both[(sides | {fork: side})[each]] for both, each in zip(versions, forks)],
                    at,
                    versions[at][1 - side],
                    earlier,
                )
                for side in (0, 1)
            )
            pairs.append((left, right))
    return pairs


def read_flips() -> list[list[Story]]:
    """Pairs of everyday stories that choose between the same two endings."""
    return [
        [
            Story(f"{key}-{side}", [line.split(_SIDES)[-side] for line in lines[:-1]], lines[-1].split(_SIDES), side)
            for side in (0, 1)
        ]
        for key, lines in _blocks("flips")
        if _SIDES in lines[-1] and any(_SIDES in line for line in lines[:-1])
    ]


def read_rewrites(rocstories: Iterable[Story]) -> list[list[Story]]:
    """Each ROCStory that has a rewrite with another outcome, and that rewrite. Both choose between the two endings."""
    by_id, pairs = {story.id: story for story in rocstories}, []
    for row in json_rows(ASSETS / "rewrites.jsonl"):
        if story := by_id.get(row["id"]):
            original = [*story.parts, story.endings[0]]
            words = [sentence.split() for sentence in original]
            for sentence, start, stop, text in reversed(row["edits"]):
                words[sentence][start:stop] = text.split()
            sides = original, [" ".join(each) for each in words]
            endings = [side[-1] for side in sides]
            pairs.append([Story(f"{story.id}-{i}", side[:-1], endings, i) for i, side in enumerate(sides)])
    return pairs
