"""The tidy copy of a Doc, which every rule and encoder reads, and the way back to the user's offsets."""

from bisect import bisect_left, bisect_right
from copy import copy
from functools import cached_property

import numpy
from spacy.tokens import Doc, Span, Token

from ...annotations.records import Offsets
from .capitals import recased
from .layout import Layout, layout_of
from .sentences import sentences_of
from .tokens import columns, fill, subtree

_CARRIED = ("TAG", "POS", "MORPH", "LEMMA", "ENT_TYPE")


class Tidy:
    """`doc` has the source's words and their parse, with no line breaks, markup, curly quotes or needless capitals."""

    def __init__(self, source: Doc) -> None:
        layout = layout_of(source)
        self.source, self._words = source, layout.words
        self.doc = source if layout.is_plain else _tidy_copy(source, layout)
        self.quotations, self.quotes = layout.quotations, layout.quotes
        """For each token: 0 in narration, else the number of its quotation, from 1."""
        self.paragraphs = [self.doc[start:end] for start, end, is_heading in layout.blocks if not is_heading]
        self.headings = [self.doc[start:end] for start, end, is_heading in layout.blocks if is_heading]

    def with_doc(self, doc: Doc) -> "Tidy":
        """The same text and sentences, with the tags and the tree of another Doc of these words."""
        twin = copy(self)
        twin.doc, twin.sentence_numbers = doc, self.sentence_numbers
        twin.paragraphs, twin.headings, twin.sentences = (
            [doc[span.start : span.end] for span in spans] for spans in (self.paragraphs, self.headings, self.sentences)
        )
        return twin

    @cached_property
    def sentences(self) -> list[Span]:
        """One for each of the source's sentences that has a word."""
        starts = (bisect_left(self._words.starts, sentence.start_char) for sentence in sentences_of(self.source))
        edges = sorted({*starts, len(self.doc)})
        return [self.doc[start:end] for start, end in zip(edges, edges[1:])]

    @cached_property
    def sentence_numbers(self) -> list[int]:
        return [number for number, sentence in enumerate(self.sentences) for _ in range(len(sentence))]

    def sentence_of(self, token: Token) -> Span:
        """As `token.sent`, in constant time."""
        return self.sentences[self.sentence_numbers[token.i]]

    def offset(self, token: Token) -> int:
        """Where the token starts in the source."""
        return self._words.starts[token.i]

    def offsets(self, anchor: Token, span: Span) -> Offsets:
        """The span's place in the source, counted from the anchor."""
        words, origin = self._words, self.offset(anchor)
        return [words.starts[span.start] - origin, words.ends[span.end - 1] - origin]

    def source_span(self, span: Span) -> Span:
        return self.source[int(self._words.rows[span.start]) : int(self._words.rows[span.end - 1]) + 1]

    def token_at(self, offset: int) -> Token:
        """The word at an offset into the source, or else the one before it."""
        return self.doc[max(0, bisect_right(self._words.starts, offset) - 1)]

    def span_at(self, start: int, end: int) -> Span:
        """The words that overlap a range of the source."""
        return self.doc[bisect_right(self._words.ends, start) : bisect_left(self._words.starts, end)]


def _tidy_copy(source: Doc, layout: Layout) -> Doc:
    words = layout.words
    annotations = {name: column[words.rows] for name, column in zip(_CARRIED, columns(source, *_CARRIED))}
    annotations["NORM"] = numpy.array([source.vocab.strings.add(norm) for norm in words.norms], dtype=numpy.uint64)
    if source.has_annotation("DEP"):
        heads, annotations["DEP"] = subtree(source, words.rows)
        annotations["HEAD"] = heads - numpy.arange(len(heads))
    forms = list(words.forms)
    for stretch in layout.capitals if source.has_annotation("POS") else []:
        rows = words.rows[stretch.words.start : stretch.words.stop].tolist()
        forms[stretch.words.start : stretch.words.stop] = recased(words, stretch, [source[row] for row in rows])
    return fill(Doc(source.vocab, words=forms, spaces=words.spaces), **annotations)
