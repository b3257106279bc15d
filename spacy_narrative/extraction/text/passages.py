"""What a parser is given of a text, a tidy paragraph at a time, and how its answers make one parse."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy
from spacy.tokens import Doc

from ... import limits
from .capitals import Reading, Stretch, is_clause, known_names, readings
from .layout import Layout, layout_of
from .marks import LINE_END, SENTENCE_ENDS
from .sentences import SentenceStarts
from .tokens import MARKUP_TAG, columns, fill, subtree
from .vocabulary import Lexicon
from .words import Words

_LONGEST_PASSAGE = 5_000
_INSIDE, _OUTSIDE = 1, 2


class Version(NamedTuple):
    doc: Doc
    rows: numpy.ndarray
    """Which of its tokens are the text's own."""


class Passage(NamedTuple):
    words: range
    versions: list[Version]
    """The first that parses as a clause is taken, or else the last."""


def _parts(words: Words, start: int, end: int) -> Iterator[range]:
    """A paragraph, or a huge one in parts that end at a full stop where there is one."""
    while end - start > _LONGEST_PASSAGE:
        ends = range(start + _LONGEST_PASSAGE, start, -1)
        stop = next((i for i in ends if words.forms[i - 1] in SENTENCE_ENDS and words.spaces[i - 1]), ends[0])
        yield range(start, stop)
        start = stop
    yield range(start, end)


def check_sentence_lengths(doc: Doc) -> None:
    """Refuse, before the parser's time is spent on it, a sentence that no parse could bring within the limit."""
    layout = layout_of(doc)
    words = layout.words
    for part in (part for start, end, _ in layout.blocks for part in _parts(words, start, end)):
        if words.ends[part[-1]] - words.starts[part.start] > limits.MAX_SENTENCE_CHARS:
            lasts = [i for i in part if words.forms[i] in SENTENCE_ENDS or i == part[-1]]
            firsts = [part.start, *(i + 1 for i in lasts)]
            longest = max(words.ends[last] - words.starts[first] for first, last in zip(firsts, lasts))
            limits.check_limit("A sentence's length", longest, limits.MAX_SENTENCE_CHARS, "Check that it is prose.")


def in_sentence_case(layout: Layout, lexicon: Lexicon) -> tuple[list[str], dict[range, list[Reading]]]:
    """The words with no needless capitals, and the ways to read each headline."""
    words, forms, headlines = layout.words, list(layout.words.forms), {}
    names = known_names(words, layout.capitals) if layout.capitals else set()
    for stretch in layout.capitals:
        found = readings(words, stretch, lexicon, names)
        forms[stretch.words.start : stretch.words.stop] = [form for form, _ in found[0]]
        if stretch.is_headline:
            headlines[stretch.words] = [*found, _fallback(words, stretch, found[0])]
    return forms, headlines


def passages(doc: Doc, lexicon: Lexicon, starts: SentenceStarts) -> Iterator[Passage]:
    layout = layout_of(doc)
    words, firsts, (forms, headlines) = layout.words, starts.among(layout.words), in_sentence_case(layout, lexicon)

    def version(part: range, reading: Reading) -> Version:
        numbers = iter(part)
        places = [next(numbers) if is_own else None for _, is_own in reading]
        spaces = [i is None or words.spaces[i] for i in places[:-1]] + [False]
        copy = Doc(doc.vocab, words=[form for form, _ in reading], spaces=spaces)
        norms = [form.lower() if i is None else words.norms[i] for (form, _), i in zip(reading, places)]
        fill(copy, NORM=numpy.array(list(map(doc.vocab.strings.add, norms)), dtype=numpy.uint64))
        for token, i in zip(copy, places) if firsts else ():
            if token.i and (i in firsts or starts.are_all):
                token.is_sent_start = i in firsts
        return Version(copy, numpy.flatnonzero([i is not None for i in places]))

    for part in (part for start, end, _ in layout.blocks for part in _parts(words, start, end)):
        plain = [(form, True) for form in forms[part.start : part.stop]]
        yield Passage(part, [version(part, reading) for reading in headlines.get(part, [plain])])


def _fallback(words: Words, stretch: Stretch, plainest: Reading) -> Reading:
    """A line in title case that is no clause is a title, and keeps its capitals."""
    return plainest if stretch.is_upper else [(words.forms[i], True) for i in stretch.words]


def assemble(doc: Doc, parsed: Iterable[Passage], attributes: Sequence[str]) -> None:
    """Give a Doc its passages' parses. With "DEP" among the `attributes`, it takes the tree too."""
    rows = layout_of(doc).words.rows
    values = {name: numpy.zeros(len(doc), dtype=numpy.uint64) for name in attributes}
    heads = numpy.full(len(doc), -1)
    for words, versions in parsed:
        copy, kept = next((version for version in versions[:-1] if is_clause(list(version.doc))), versions[-1])
        at = rows[words.start : words.stop]
        for name, column in zip(attributes, columns(copy, *attributes)):
            values[name][at] = column[kept]
        places, labels = subtree(copy, kept)
        if "DEP" in values:
            values["DEP"][at] = labels
        heads[at] = at[places]
    _hang_the_rest(doc, heads, values)
    fill(doc, **values, **({"HEAD": heads - numpy.arange(len(doc))} if "DEP" in values else {}))


def _hang_the_rest(doc: Doc, heads: numpy.ndarray, values: dict[str, numpy.ndarray]) -> None:
    """Whitespace and markup hang on the word before them, or markup that opens a line or a word on the one after."""
    add = doc.vocab.strings.add
    for _, numbered in groupby(enumerate(numpy.flatnonzero(heads < 0).tolist()), key=lambda pair: pair[1] - pair[0]):
        gap = [i for _, i in numbered]
        before, after = gap[0] - 1, gap[-1] + 1
        lines = [i + 1 for i in gap if doc[i].is_space and LINE_END.search(doc[i].text)]
        spaces = [i + 1 for i in (before, *gap) if i >= 0 and (doc[i].is_space or doc[i].whitespace_)]
        turn = after if after == len(doc) else 0 if before < 0 else max(lines or spaces or [after])
        for i in gap:
            heads[i] = max(before, 0) if i < turn else after
            tag, pos = ("_SP", "SPACE") if doc[i].is_space else (MARKUP_TAG, "X")
            for name, value in (("TAG", tag), ("POS", pos), ("LEMMA", doc[i].text), ("DEP", "dep")):
                if name in values:
                    values[name][i] = add(value)
        if "ENT_IOB" in values:
            is_inside = after < len(doc) and values["ENT_IOB"][after] == _INSIDE
            values["ENT_IOB"][gap] = _INSIDE if is_inside else _OUTSIDE
            values["ENT_TYPE"][gap] = values["ENT_TYPE"][after] if is_inside else 0
