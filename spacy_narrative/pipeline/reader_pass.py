"""The reader's pass over a Doc, handed from the component that makes it to a later one that reads it too."""

from typing import NamedTuple

import numpy
from spacy.tokens import Doc

from ..annotations.scratch import scratch
from ..extraction.draft import Draft


class ReaderPass(NamedTuple):
    doc: Doc
    """The tidy words, with the reader's tags and tree."""
    states: numpy.ndarray
    """(words, width), at half precision."""


def put_by(draft: Draft, own: ReaderPass, reader: str) -> None:
    scratch(draft.source)[ReaderPass, reader] = own


def take(draft: Draft, reader: str) -> ReaderPass | None:
    """None if no pass was put by, or if another component has changed the tokens since."""
    own: ReaderPass | None = scratch(draft.source).pop((ReaderPass, reader), None)
    return own if own and numpy.array_equal(own.doc.to_array("ORTH"), draft.text.doc.to_array("ORTH")) else None
