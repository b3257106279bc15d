"""Which numbered paragraphs count up as chapters do, with prose between them."""

import re
from itertools import pairwise
from typing import NamedTuple

from ...lang.en.headings import NUMBER_WORDS

_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}


class Numbered(NamedTuple):
    place: int
    """Among the paragraphs."""
    style: str
    number: int
    is_heading: bool
    interrupts: bool
    """Whether it stands inside a sentence, as the number of a page may."""


def number_of(opening: re.Match[str]) -> tuple[str, int]:
    if opening["arabic"]:
        return "arabic", int(opening["arabic"])
    if opening["spelled"]:
        return "spelled", NUMBER_WORDS.get(opening["spelled"].lower(), 0)
    digits = [_ROMAN_DIGITS[digit] for digit in opening["roman"]]
    return "roman", sum(-digit if digit < following else digit for digit, following in pairwise([*digits, 0]))


def in_sequence(paragraphs: list[Numbered]) -> list[int]:
    """The places of the chapters' headings. The count may begin again in a new part, and may skip one."""
    listed = {
        item.place
        for first, second in pairwise(paragraphs)
        if (first.place + 1, first.style, first.number + 1) == (second.place, second.style, second.number)
        for item in (first, second)
    }
    sequences: dict[str, list[list[Numbered]]] = {}
    for heading in (paragraph for paragraph in paragraphs if paragraph.is_heading and paragraph.place not in listed):
        begun = sequences.setdefault(heading.style, [])
        if heading.number == 1:
            begun.append([heading])
        elif begun and 0 < heading.number - begun[-1][-1].number <= min(2, len(begun[-1])):
            begun[-1].append(heading)
    sound = [
        [heading.place for sequence in begun if len(sequence) > 1 for heading in sequence]
        for begun in sequences.values()
        if not any(heading.interrupts for sequence in begun for heading in sequence[1:])
    ]
    return min(filter(None, sound), default=[])  # a style that comes later numbers the sections
