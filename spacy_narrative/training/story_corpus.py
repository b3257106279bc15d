"""Unlabelled text for the story model: everyday stories, and passages of tales and plots."""

import random
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import spacy
from spacy.util import minibatch

from ..datasets import locate
from ..datasets.tellings import read_fable_pairs, read_folktales
from ..extraction.text.marks import plain_text
from ..formats.documents import Document, read_documents
from ..formats.stories import Story, write_stories
from ..models.fingerprints import letters_of

_PASSAGE_SENTENCES = 16
_SHARED_WORDS = 10
_DEV_SHARE = 0.03


def _word_runs(text: str) -> set[tuple[str, ...]]:
    words = re.findall(r"[^\W_]+", text.lower())
    return set(zip(*(words[start:] for start in range(_SHARED_WORDS))))


def apart_from(documents: Iterable[Document], held_out: Iterable[str]) -> list[Document]:
    """Those that share no ten words in a row with a held-out text. Collections of tales reprint each other."""
    taken = {run for text in held_out for run in _word_runs(text)}
    return [document for document in documents if taken.isdisjoint(_word_runs(document.text))]


def _passages(documents: list[Document], words: int) -> Iterator[list[Story]]:
    """The passages of each document, shortest documents first so that there are many, up to a number of words."""
    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    for document in sorted(documents, key=lambda document: len(document.text)):
        if (words := words - len(document.text.split())) < 0:
            return
        sentences = [span.text.strip() for span in nlp(plain_text(document.text)).sents if letters_of(span.text)]
        parts = enumerate(minibatch(sentences, _PASSAGE_SENTENCES))
        yield [Story(f"{document.id}:{number}", part[:-1], part[-1:], 0) for number, part in parts if len(part) > 2]


def prepare_stories(output: Path, rocstories: int, tale_words: int, plot_words: int) -> dict[str, int]:
    """Write train and dev, which share no document, and return their sizes."""
    measured = [tale.text for tale in read_folktales(locate.find("folktales/aat.csv"))]
    measured += [side.text for pair in read_fable_pairs(locate.find("aesop")) for side in (pair.left, pair.right)]
    groups = [[story] for story in locate.clean_rocstories(locate.find_story_cloze())[:rocstories]]
    for name, words in (("fairy_tales", tale_words), ("movie_plots", plot_words)):
        groups += _passages(apart_from(read_documents(locate.find(f"documents/{name}.jsonl")), measured), words)
    random.Random(0).shuffle(groups)
    dev = max(2, round(_DEV_SHARE * len(groups)))
    sizes = {}
    for name, part in (("train", groups[dev:]), ("dev", groups[:dev])):
        stories = [story for group in part for story in group]
        write_stories(output / f"{name}.jsonl", stories)
        sizes[name] = len(stories)
    return sizes
