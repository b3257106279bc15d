"""Paragraphs and headings."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from .capitals import is_headline
from .marking import Range
from .marks import BULLETS, LINE_END
from .vocabulary import word_set
from .words import Words

_NUMBER = (
    r"(?:\d+|[IVXLC]+|(?i:(?:the )?(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|"
    r"\w+teen|(?:twen|thir|for|fif)ty(?:-\w+)?|first|second|third|last)))"
)
_LABEL = re.compile(rf"#+ .*|(?:CHAPTER|Chapter|BOOK|Book|PART|Part|VOLUME|Volume|STAVE) {_NUMBER}\b(?P<title>.*)")
_LIST_ITEM = re.compile(rf"[\n\r][ \t>]*(?:[{BULLETS}]|(?:[*+-]|\d+[.)])[ \t])")
_LONGEST_HEADING = 100
_SENTENCE_OPENERS = word_set("A An The He She It They We There This On In")


class Block(NamedTuple):
    """A run of words."""

    start: int
    end: int
    is_heading: bool


def _paragraphs(words: Words, breaks: set[int]) -> Iterator[list[range]]:
    """The lines of each. A blank line ends one, and an item of a list begins one."""
    lines, start = [], 0
    for i in sorted({*words.gaps, *breaks, len(words)} - {0}):
        gap = words.gaps.get(i, "")
        count = len(LINE_END.findall(gap))
        is_end = count > 1 or i in breaks or i == len(words) or bool(count and _LIST_ITEM.search(gap))
        if count or is_end:
            lines.append(range(start, i))
            start = i
        if is_end:
            yield lines
            lines = []


def _is_title(text: str) -> bool:
    found = re.findall(r"[^\W\d_][\w'’]*", text)
    return len(text) <= _LONGEST_HEADING and all(word[0].isupper() for word in found if len(word) > 4)


def _heading_lines(words: Words, lines: list[range], follows_label: bool) -> int:
    """How many of a paragraph's first lines are a heading."""

    def is_bare_title(line: range) -> bool:
        text = words.text(line)
        if text[-1] in "?!" and is_headline(words, line):
            return _is_title(text)
        return _is_title(text) and text[0].isupper() and (text[-1].isalnum() or text.isupper())

    first = words.text(lines[0][: _LONGEST_HEADING + 1])
    label = _LABEL.fullmatch(first) if len(first) <= _LONGEST_HEADING else None
    if label is None:
        return int(follows_label and len(lines) == 1 and is_bare_title(lines[0]))
    title = label["title"] or ""
    if not (re.match(r"\s*[.:—–-]", title) or (_is_title(title) and not title.strip()[:1].islower())):
        return 0
    return 2 if len(lines) == 2 and is_bare_title(lines[1]) else 1


def _opens_with_headline(words: Words, lines: list[range]) -> bool:
    if len(lines) < 2 or len(lines[0]) < 4 or words.forms[lines[1].start] not in _SENTENCE_OPENERS:
        return False
    return is_headline(words, lines[0]) and words.forms[lines[0][-1]].isalnum()


def find_blocks(words: Words, marked_headings: list[Range], turns: Iterable[int], *, is_one_line: bool) -> list[Block]:
    """`turns` are words that begin a speaker's line, and so a paragraph."""
    marked = [range(*(bisect_left(words.starts, offset) for offset in heading)) for heading in marked_headings]
    marked_words = {i for heading in marked for i in heading}
    blocks, follows_label = [], False
    starts = set(turns)
    for lines in _paragraphs(words, starts | {i for heading in marked for i in (heading.start, heading.stop)}):
        count = 0 if is_one_line or lines[0].start in starts else _heading_lines(words, lines, follows_label)
        follows_label = count == len(lines) == 1 and not follows_label and len(lines[0]) <= 3
        count = len(lines) if lines[0].start in marked_words else count
        cuts = sorted({0, count or int(_opens_with_headline(words, lines)), len(lines)})
        blocks += [Block(lines[first].start, lines[last - 1].stop, last <= count) for first, last in pairwise(cuts)]
    return blocks
