"""Unlabelled text for the story model: everyday stories, and passages of tales, plots and novels."""

import random
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from ..datasets import locate
from ..datasets.overlap import GRIMM, apart_from
from ..datasets.tellings import read_fable_pairs, read_folktales
from ..formats.documents import Document, read_documents
from ..formats.stories import Story, write_stories
from .passages import passages_of

_DEV_SHARE = 0.03


def _passages(documents: list[Document], words: int) -> Iterator[list[Story]]:
    """The passages of each document, shortest documents first so that there are many, up to a number of words."""
    documents = sorted(documents, key=lambda document: len(document.text))
    totals = accumulate(len(document.text.split()) for document in documents)
    return passages_of(document for document, total in zip(documents, totals) if total <= words)


def _middle(novel: Document, words: int) -> Document:
    return Document(Path(novel.id).stem, " ".join(novel.text[len(novel.text) // 2 :].split()[:words]))


def prepare_stories(output: Path, rocstories: int, words: int) -> dict[str, int]:
    """Write train and dev, which share no document, and return their sizes. Each longer kind gives so many `words`."""
    measured = [tale.text for tale in read_folktales(locate.find("folktales/aat.csv"))]
    measured += [side.text for pair in read_fable_pairs(locate.find("aesop")) for side in (pair.left, pair.right)]
    groups = [[story] for story in locate.clean_rocstories(locate.find_story_cloze())[:rocstories]]
    for name in ("fairy_tales", "movie_plots"):
        documents = (found for found in read_documents(locate.find(f"documents/{name}.jsonl")) if found.id not in GRIMM)
        groups += _passages(apart_from(documents, measured), words)
    novels = list(read_documents(locate.find("novels/plain")))
    groups += _passages([_middle(novel, words // len(novels)) for novel in novels], words)
    random.Random(0).shuffle(groups)
    dev = max(2, round(_DEV_SHARE * len(groups)))
    sizes = {}
    for name, part in (("train", groups[dev:]), ("dev", groups[:dev])):
        stories = [story for group in part for story in group]
        write_stories(output / f"{name}.jsonl", stories)
        sizes[name] = len(stories)
    return sizes
