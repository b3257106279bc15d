"""Text with what its format says about it, and building that from a format's paragraphs."""

import re
from collections.abc import Iterable
from typing import NamedTuple

Range = tuple[int, int]
"""A first character, and the one after the last."""


class Prose(NamedTuple):
    text: str
    headings: tuple[Range, ...] = ()
    markup: tuple[Range, ...] = ()


class Paragraph(NamedTuple):
    text: str
    is_heading: bool = False


def join_paragraphs(paragraphs: Iterable[Paragraph]) -> Prose:
    """The paragraphs that have text, with a blank line between them."""
    texts, headings, start = [], [], 0
    for paragraph in paragraphs:
        if text := re.sub(r" +\n *|\n +", "\n", re.sub(" {2,}", " ", paragraph.text)).strip():
            texts.append(text)
            if paragraph.is_heading:
                headings.append((start, start + len(text)))
            start += len(text) + 2
    return Prose("\n\n".join(texts), tuple(headings))
