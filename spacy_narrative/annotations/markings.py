"""What a file's format says of a Doc's text, which the text alone does not show."""

from typing import NamedTuple

from spacy.tokens import Doc

from . import storage
from .records import MARKING


class Marking(NamedTuple):
    headings: list[tuple[int, int]]
    markup: list[tuple[int, int]]


def marking_of(doc: Doc) -> Marking:
    marking = Marking([], [])
    for offset, record in storage.find(doc, MARKING):
        marking.headings.extend((offset + start, offset + end) for start, end in record["headings"])
        marking.markup.extend((offset + start, offset + end) for start, end in record["markup"])
    return marking
