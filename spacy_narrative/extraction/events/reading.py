"""What the reader is given of a text, and what it says of each word, in the terms of Universal Dependencies."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from itertools import pairwise
from typing import NamedTuple

from ..text.tidy import Tidy

WINDOW_WORDS = 96
LONGEST_SENTENCE = 200
ROLES = ("agent", "patient")


class Window(NamedTuple):
    words: Sequence[str]
    are_quoted: Sequence[bool]


@dataclass
class Analysis:
    """One entry a word. In a corpus, what nobody labelled is empty."""

    tags: list[str] = field(default_factory=list)
    pos: list[str] = field(default_factory=list)
    heads: list[int] = field(default_factory=list)
    """How far to the right each word's head is. A root is its own."""
    labels: list[str] = field(default_factory=list)
    roles: list[list[tuple[str, int]]] = field(default_factory=list)
    """A verb's arguments: the role of each, and how far to the right its head is."""
    types: list[str] = field(default_factory=list)
    """What the phrase that a word heads refers to: "time", "place", "person" and so on."""
    realis: list[float] = field(default_factory=list)

    def __getitem__(self, words: slice) -> "Analysis":
        return Analysis(*(getattr(self, column.name)[words] for column in fields(self)))

    def extend(self, other: "Analysis") -> None:
        for column in fields(self):
            getattr(self, column.name).extend(getattr(other, column.name))


def grouped(edges: Iterable[int], size: int) -> Iterator[range]:
    """Runs of whole sentences, each within `size` words unless one sentence is longer. `edges` has both ends."""
    start = end = -1
    for first, last in pairwise(edges):
        if start >= 0 and last - start > size:
            yield range(start, first)
            start = -1
        start, end = first if start < 0 else start, last
    if start >= 0:
        yield range(start, end)


def _cut(words: Sequence[str], window: range) -> Iterator[range]:
    """A very long sentence in parts, which end at the strongest mark in their second half."""
    start = window.start
    while window.stop - start > LONGEST_SENTENCE:
        ends = range(start + LONGEST_SENTENCE, start + LONGEST_SENTENCE // 2, -1)
        end = next((i for marks in (".!?;:", ",") for i in ends if words[i - 1] in marks), ends[0])
        yield range(start, end)
        start = end
    yield range(start, window.stop)


def windows_of(text: Tidy) -> dict[range, Window]:
    """Every word is in one window, and no window crosses the end of a paragraph."""
    words, starts = [token.text for token in text.doc], {sentence.start for sentence in text.sentences}
    windows = {}
    for block in sorted([*text.paragraphs, *text.headings], key=lambda block: block.start):
        edges = sorted({block.start, block.end, *starts.intersection(range(block.start, block.end))})
        for own in (part for window in grouped(edges, WINDOW_WORDS) for part in _cut(words, window)):
            windows[own] = Window(words[own.start : own.stop], [bool(text.quotes[i]) for i in own])
    return windows
