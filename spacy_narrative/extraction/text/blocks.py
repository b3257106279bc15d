"""Paragraphs and headings."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ...lang.en.headings import SENTENCE_OPENERS
from .capitals import is_headline
from .headings import heading_lines
from .marking import Range
from .marks import BULLETS
from .words import Words

_LIST_ITEM = re.compile(rf"[\n\r][ \t>]*(?:[{BULLETS}]|(?:[*+-]|\d+[.)])[ \t])")


class Block(NamedTuple):
    """A run of words."""

    start: int
    end: int
    is_heading: bool


def _paragraphs(words: Words, breaks: set[int]) -> Iterator[list[range]]:
    """The lines of each. A blank line ends one, and an item of a list begins one."""
    lines, start = [], 0
    for i in sorted({*words.line_ends, *breaks, len(words)} - {0}):
        count = words.line_ends.get(i, 0)
        is_end = count > 1 or i in breaks or i == len(words) or bool(_LIST_ITEM.search(words.gaps[i]))
        if count or is_end:
            lines.append(range(start, i))
            start = i
        if is_end:
            yield lines
            lines = []


def _opens_with_headline(words: Words, lines: list[range]) -> bool:
    if len(lines) < 2 or len(lines[0]) < 4 or words.forms[lines[1].start] not in SENTENCE_OPENERS:
        return False
    return is_headline(words, lines[0]) and words.forms[lines[0][-1]].isalnum()


def find_blocks(words: Words, marked_headings: list[Range], turns: Iterable[int], *, is_one_line: bool) -> list[Block]:
    """`turns` are words that begin a speaker's line, and so a paragraph."""
    marked = [range(*(bisect_left(words.starts, offset) for offset in heading)) for heading in marked_headings]
    marked_words = {i for heading in marked for i in heading}
    starts, blocks = set(turns), []
    paragraphs = list(_paragraphs(words, starts | {i for heading in marked for i in (heading.start, heading.stop)}))
    for lines, count in zip(paragraphs, heading_lines(words, paragraphs, marked_words)):
        if lines[0].start not in marked_words and (is_one_line or lines[0].start in starts):
            count = 0
        cuts = sorted({0, count or int(_opens_with_headline(words, lines)), len(lines)})
        blocks += [Block(lines[first].start, lines[last - 1].stop, last <= count) for first, last in pairwise(cuts)]
    return blocks
