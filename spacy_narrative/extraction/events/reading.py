"""What the reader is given of a text, and what it says of each word, in the terms of Universal Dependencies."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from itertools import pairwise
from typing import NamedTuple

import numpy

from ..text.layout import Layout
from ..text.marks import SENTENCE_ENDS
from ..text.sentences import SentenceStarts, marked_starts

WINDOW_WORDS = 96
LONGEST_SENTENCE = 200
ROLES = ("agent", "patient")


class Window(NamedTuple):
    """Whole sentences of one paragraph, or a part of a very long one."""

    words: tuple[str, ...]
    spaces: tuple[bool, ...]
    are_quoted: tuple[bool, ...]
    starts: tuple[int, ...] = ()
    """The words at which the Doc starts a sentence."""
    has_all_starts: bool = False
    continues: bool = False
    """Whether its first sentence began in the window before."""

    @classmethod
    def of(cls, layout: Layout, forms: Sequence[str], words: range) -> "Window":
        part = slice(words.start, words.stop)
        return cls(tuple(forms[part]), tuple(layout.words.spaces[part]), tuple(map(bool, layout.quotes[part])))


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

    def extend(self, other: "Analysis", *, continues: bool = False) -> None:
        """With `continues`, the first sentence of `other` is joined to the last of these words."""
        end = len(self.heads)
        for column in fields(self):
            getattr(self, column.name).extend(getattr(other, column.name))
        if continues:
            root, above = self.heads.index(0, end), end - 1
            while self.heads[above]:
                above += self.heads[above]
            self.heads[root], self.labels[root] = above - root, "conj" if self.pos[root] == "VERB" else "parataxis"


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


def windows_of(layout: Layout, forms: Sequence[str], given: SentenceStarts) -> Iterator[Window]:
    """Every word is in one window, and no window crosses the end of a paragraph."""
    starts = given.among(layout.words)
    for first, end, _ in layout.blocks:
        marked = marked_starts(forms[first:end], layout.words.spaces[first:end])
        edges = starts.intersection(range(first, end)) if given.are_all else {first + i for _, i in marked}
        for sentences in grouped(sorted({first, end, *edges}), WINDOW_WORDS):
            for part in _cut(forms, sentences):
                yield Window.of(layout, forms, part)._replace(
                    starts=tuple(i - part.start for i in part[1:] if i in starts),
                    has_all_starts=given.are_all,
                    continues=part.start > sentences.start and part.start not in starts,
                )


def sentence_starts(window: Window, pos: Sequence[str], heads: numpy.ndarray) -> list[int]:
    """Those that the Doc has, those that punctuation makes, and those that no word's likeliest head lies across."""
    starts, words = {0, *window.starts}, window.words
    if window.has_all_starts:
        return sorted(starts)
    for mark, start in marked_starts(words, window.spaces):
        is_title = mark > 0 and pos[mark - 1] == "PROPN" and (heads[mark - 1] == start or heads[start] == mark - 1)
        starts |= set() if is_title else {start}  # "Mme. Rolland"
    is_word = numpy.array([tag != "PUNCT" for tag in pos])
    lefts, rights = numpy.sort([numpy.arange(len(heads)), heads], axis=0)[:, is_word]
    crossing = (numpy.bincount(lefts, minlength=len(heads)) - numpy.bincount(rights, minlength=len(heads))).cumsum()
    is_punctuated = not set(words).isdisjoint(SENTENCE_ENDS)
    for last, first in pairwise(numpy.flatnonzero(is_word).tolist()):
        gap = range(last + 1, first + 1)
        runs_on = is_punctuated and (words[first].islower() or words[last + 1] in ",;")
        if not (crossing[last] or runs_on) and starts.isdisjoint(gap):
            starts.update([i for i in gap if window.spaces[i - 1]][-1:])
    return sorted(starts)


def part_run_on_clauses(analysis: Analysis, words: Sequence[str], quotes: Sequence[int]) -> None:
    """The treebanks have little dialogue, around which the reader takes a clause after ";" for a complement."""
    for i, (step, label) in enumerate(zip(analysis.heads, analysis.labels)):
        between = range(*sorted((i, i + step))) if label == "ccomp" else ()
        if any(words[j] == ";" and quotes[j] == quotes[i] == quotes[i + step] for j in between):
            analysis.labels[i] = "parataxis"
