"""Text with what its format says about it, and building that from a format's paragraphs."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import logger

Range = tuple[int, int]
"""A first character, and the one after the last."""

FRONT_MATTER, BACK_MATTER, NOTES = "front matter", "back matter", "notes"
NAVIGATION, HIDDEN = "contents and navigation", "hidden text"
# Soft hyphens and word joiners only steer the breaking of lines, and would split a word's tokens.
_INVISIBLE = re.compile("[\u00ad\u2060\ufeff]")


class Prose(NamedTuple):
    text: str
    headings: tuple[Range, ...] = ()
    markup: tuple[Range, ...] = ()


@dataclass(slots=True)
class Paragraph:
    text: str
    is_heading: bool = False
    left_out_as: str = ""
    """What it is, if it is no part of the story."""
    opens_page: bool = False
    """Whether the book begins a new page for it, and not merely because the last was full."""
    prominence: int = 0
    """How many of bold, large and centred it is."""
    is_drop_cap: bool = False
    is_link: bool = False
    """Whether all of it links to another place in the book."""
    anchors: tuple[str, ...] = ()
    listed_as: str = ""
    """What the book's guide or table of contents calls the part that begins here."""


def report_left_out(name: str, word_counts: Mapping[str, int]) -> None:
    sizes = [f"{part} ({count:,} word{'s' * (count > 1)})" for part, count in word_counts.items() if count]
    if sizes:
        logger.warning("%s: leaving out %s.", name, ", ".join(sizes))


def join_paragraphs(name: str, paragraphs: Iterable[Paragraph]) -> Prose:
    """The story's paragraphs, with a blank line between them."""
    texts, headings, start = [], [], 0
    left_out: Counter[str] = Counter()
    for paragraph in paragraphs:
        if paragraph.left_out_as:
            left_out[paragraph.left_out_as] += len(paragraph.text.split())
        elif text := re.sub(" ?\n ?", "\n", re.sub(" {2,}", " ", _INVISIBLE.sub("", paragraph.text))).strip():
            texts.append(text)
            if paragraph.is_heading:
                headings.append((start, start + len(text)))
            start += len(text) + 2
    report_left_out(name, left_out)
    return Prose("\n\n".join(texts), tuple(headings))


def without_markup(text: str, markup: Iterable[Range], filler: str = "") -> str:
    edges = [0, *(edge for unread in markup for edge in unread), len(text)]
    return filler.join(text[start:end] for start, end in zip(edges[::2], edges[1::2]))
