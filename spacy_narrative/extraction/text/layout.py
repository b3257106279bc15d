"""All that a Doc's tokens say of its shape. It is found once, and kept while the tokens stay the same."""

import warnings
from collections.abc import Iterator

import numpy
from spacy.tokens import Doc, Token

from ...annotations.cache import cache_of
from ...annotations.markings import marking_of
from ...errors import NarrativeWarning
from ...formats.prose import Range
from ...lang.en.detection import is_foreign
from .blocks import find_blocks
from .capitals import find_stretches
from .quotes import find_quotations, quote_numbers
from .scripts import find_script
from .tokens import MARKUP_TAG, columns
from .words import Words

_SAMPLE_WORDS = 1_000


class Layout:
    def __init__(self, doc: Doc, headings: list[Range]) -> None:
        self.words = words = Words(doc)
        _warn_if_foreign(words)
        script = find_script(words)
        self.blocks = find_blocks(words, headings, [*script.labels, *script.dashes], is_one_line=len(words) == len(doc))
        self.quotations = find_quotations(words, self.blocks, script)
        self.quotes = quote_numbers(len(words), self.quotations)
        paragraphs = (range(block.start, block.end) for block in self.blocks if not block.is_heading)
        self.capitals = [stretch for paragraph in paragraphs for stretch in find_stretches(words, paragraph)]
        self.is_plain = len(words) == len(doc) and not words.is_mended and not self.capitals
        """Whether the Doc is its own tidy copy."""


def _warn_if_foreign(words: Words) -> None:
    if is_foreign(words.forms[:: len(words) // _SAMPLE_WORDS + 1]):
        opening = words.text(range(min(8, len(words))))[:60]
        problem = "does not seem to be English, so its results mean nothing. Translate it, or leave it out."
        warnings.warn(f"The text that begins {opening!r} {problem}", NarrativeWarning, stacklevel=2)


def layout_of(doc: Doc) -> Layout:
    orths, spaces, norms, tags = columns(doc, "ORTH", "SPACY", "NORM", "TAG")
    is_markup = tags == numpy.uint64(doc.vocab.strings.add(MARKUP_TAG))
    headings = marking_of(doc).headings
    signature = hash((*(column.tobytes() for column in (orths, spaces, norms, is_markup)), *headings))
    if cache_of(doc).get(Layout, (None,))[0] != signature:
        cache_of(doc)[Layout] = signature, Layout(doc, headings)
    layout: Layout = cache_of(doc)[Layout][1]
    return layout


def printed_blocks(doc: Doc) -> Iterator[tuple[list[Token], bool]]:
    """Each paragraph or heading as the text has it, markup and all, and whether it is a heading."""
    layout = layout_of(doc)
    edges = [0]
    for block in layout.blocks[1:]:
        last, first = layout.words.rows[block.start - 1 : block.start + 1].tolist()
        edges.append(next((i + 1 for i in range(first - 1, last, -1) if doc[i].is_space), first))
    for start, end, block in zip(edges, [*edges[1:], len(doc)], layout.blocks):
        yield [token for token in doc[start:end] if not token.is_space], block.is_heading


def hand_on_layout(doc: Doc, twin: Doc) -> None:
    """Spare a Doc with the same tokens the work."""
    if Layout in cache_of(doc):
        cache_of(twin)[Layout] = cache_of(doc)[Layout]
