"""Sentences: those that a Doc has, those that a new parse must keep, and those that punctuation makes."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc, Span

from ...annotations import storage
from ...annotations.records import FIXED_START
from ...lang.en.dialogue import SAID
from .marks import SENTENCE_ENDS
from .tokens import columns, fill
from .words import Words

_OPENING_MARKS, _QUOTATION_MARKS = ('"', "'", "(", "["), ('"', "'")
_LONGEST_TAG = 4


def sentences_of(doc: Doc) -> list[Span]:
    """The sentences that have any text. A Doc with no boundaries is split at punctuation, and left as it is."""
    if doc.has_annotation("SENT_START"):
        sentences = list(doc.sents)
    else:
        starts = [i for i, is_start in enumerate(Sentencizer().predict([doc])[0]) if is_start]
        sentences = [doc[start:end] for start, end in zip(starts, [*starts[1:], len(doc)])]
    return [sentence for sentence in sentences if not all(token.is_space for token in sentence)]


def with_its_marks(sentence: Span) -> Span:
    """Splitting at punctuation leaves an opening quotation mark with the sentence before."""

    def before_marks(i: int) -> int:
        first = i
        while 0 < first < len(doc) and doc[first - 1].text in _OPENING_MARKS and not doc[first - 1].whitespace_:
            first -= 1
        return first if not first or doc[first - 1].whitespace_ else i

    doc = sentence.doc
    return doc[before_marks(sentence.start) : before_marks(sentence.end)] or sentence


class SentenceStarts(NamedTuple):
    """Offsets at which a Doc's sentences start, and so at which those of a new parse must."""

    offsets: Sequence[int] = ()
    are_all: bool = False
    """Whether no other sentence may start."""
    may_be_parsers: bool = False
    """spaCy does not record whether a user or the parser has set a start."""

    @classmethod
    def of(cls, doc: Doc) -> "SentenceStarts":
        if storage.get(doc, FIXED_START, 0) is not None:  # a story that was given as a list of sentences
            return cls([offset for offset, _ in storage.find(doc, FIXED_START)], are_all=True)
        offsets, flags = (column.astype(numpy.int64) for column in columns(doc, "IDX", "SENT_START"))
        may_be_parsers = doc.has_annotation("DEP") and bool(doc.tensor.size)
        return cls(
            offsets[flags == 1].tolist(), len(doc) > 1 and bool(flags.all()) and not may_be_parsers, may_be_parsers
        )

    def set_on(self, doc: Doc) -> None:
        """For an unparsed Doc of the same text."""
        if len(self.offsets) > 1 or self.are_all:
            fill(doc, SENT_START=numpy.where(numpy.isin(columns(doc, "IDX")[0], self.offsets), 1, -self.are_all))

    def among(self, words: Words) -> set[int]:
        """The words at which they start."""
        firsts = {bisect_left(words.starts, offset) for offset in self.offsets} - {len(words)}
        if not self.may_be_parsers:
            return firsts
        # The parser gives quotation marks to the wrong sentence, parts speech from "she said", and trips on markup.
        moved = (_past_the_marks(words, first) for first in firsts)
        return {i for i in moved if not (_is_speech_tag(words, i) or _is_beside_markup(words, i))}


def _past_the_marks(words: Words, i: int) -> int:
    while i + 1 < len(words) and i and not words.spaces[i - 1] and not words.forms[i][0].isalnum():
        i += 1
    while i and not words.spaces[i - 1] and words.forms[i - 1] in _OPENING_MARKS:
        i -= 1
    return i


def _is_speech_tag(words: Words, i: int) -> bool:
    if i < 2 or words.forms[i - 1] not in _QUOTATION_MARKS or words.forms[i - 2] == ".":
        return False
    return words.forms[i].islower() or not SAID.isdisjoint(words.forms[i : i + _LONGEST_TAG])


def _is_beside_markup(words: Words, i: int) -> bool:
    return any(words.gaps.get(j, "").strip() for j in (i - 1, i, i + 1))


def marked_starts(forms: Sequence[str], spaces: Sequence[bool]) -> Iterator[tuple[int, int]]:
    """Each mark that ends a sentence, with the word that starts the next. Speech that ends in "!" or "?" may not."""
    for mark in (i for i, form in enumerate(forms) if form in SENTENCE_ENDS):
        last = mark
        while last + 1 < len(forms) and not spaces[last] and not forms[last + 1][0].isalnum():
            last += 1
        word = next((form for form in forms[last + 1 : last + 4] if form[0].isalnum()), "")
        if word and spaces[last] and not word[0].islower() and (forms[mark] == "." or last == mark):
            yield mark, last + 1
