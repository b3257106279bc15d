"""Tokens that follow the words, where marks have misled the tokenizer. The text stays as it is."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy
from spacy.tokens import Doc

from ...annotations.markings import marking_of
from .marks import Edit, find_edits, find_format_edits
from .vocabulary import Vocabulary

MARKUP_TAG = "_MARKUP"
"""The tag of a token that is read as nothing."""
Tokenize = Callable[[str], Doc]
_Word = tuple[int, int, int]
"""A start, an end and a norm."""
_SAMPLE_CHARS = 20_000


def columns(doc: Doc, *attributes: str) -> list[numpy.ndarray]:
    table: Any = doc.to_array(list(attributes))
    return list(table.reshape(len(doc), len(attributes)).T)


def fill(doc: Doc, **attributes: Any) -> Doc:
    table: Any = numpy.stack([numpy.asarray(values).astype(numpy.uint64) for values in attributes.values()], axis=1)
    return doc.from_array(list(attributes), table)


def bounds(doc: Doc) -> tuple[numpy.ndarray, numpy.ndarray]:
    """The offsets at which each token starts and ends."""
    starts, lengths = (column.astype(numpy.int64) for column in columns(doc, "IDX", "LENGTH"))
    return starts, starts + lengths


def subtree(doc: Doc, rows: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
    """For the tokens in `rows`, the place of each one's head among them, and its label.

    One whose head is left out takes the head above that, or becomes a root.
    """
    distances, labels = columns(doc, "HEAD", "DEP")
    heads = numpy.arange(len(doc)) + distances.astype(numpy.int64)
    places = numpy.full(len(doc), -1)
    places[rows] = numpy.arange(len(rows))
    for row in rows[places[heads[rows]] < 0].tolist():
        heads[row] = next((token.i for token in doc[row].ancestors if places[token.i] >= 0), row)
        if heads[row] == row:
            labels[row] = doc.vocab.strings.add("ROOT")
    return places[heads[rows]], labels[rows]


def unparsed_copy(doc: Doc) -> Doc:
    words, spaces, norms, tags = columns(doc, "ORTH", "SPACY", "NORM", "TAG")
    copy = Doc(doc.vocab, words=words.tolist(), spaces=spaces.tolist(), user_data=dict(doc.user_data))
    return fill(copy, NORM=norms, TAG=tags * (tags == numpy.uint64(doc.vocab.strings.add(MARKUP_TAG))))


class _Edited(NamedTuple):
    """A text, and for each of its characters the offsets that it stands for in the original."""

    text: str
    starts: numpy.ndarray
    ends: numpy.ndarray


def _characters(text: str) -> numpy.ndarray:
    return numpy.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<U1")


def with_marks_read(doc: Doc, vocabulary: Vocabulary, tokenize: Tokenize, *, keep_tokens: bool = False) -> Doc | None:
    """An unparsed copy in which each word is a token and markup has `MARKUP_TAG`. None if the Doc is so already.

    Tokens that are not the tokenizer's own, such as a treebank's, stay as they are.
    """
    text = vocabulary.text
    format_edits = find_format_edits(text, marking_of(doc).markup)
    plain = _applied(f"{text} ", format_edits)  # the space follows an edit at the very end
    edits = find_edits(plain.text, vocabulary)
    if not (edits or format_edits):
        return None
    read = _applied(plain.text, edits)
    read = _Edited(read.text, plain.starts[read.starts], numpy.append(0, plain.ends)[read.ends])
    old_starts, old_ends = bounds(doc)
    old_norms, is_alpha = columns(doc, "NORM", "IS_ALPHA")
    tokens = list(_with_leftovers(_words(doc, text, read, tokenize), old_starts.tolist(), old_ends.tolist()))
    is_retokenized = [token[:2] for token in tokens] != list(zip(old_starts.tolist(), old_ends.tolist()))
    if is_retokenized and (keep_tokens or not _has_tokens_of(doc, text, tokenize)):
        kept = read.starts[~numpy.char.isspace(_characters(read.text))]
        is_read = numpy.searchsorted(kept, old_starts) < numpy.searchsorted(kept, old_ends)
        tokens = list(zip(old_starts.tolist(), old_ends.tolist(), (old_norms * is_read).tolist()))
    starts, ends, norms = numpy.array(tokens, dtype=numpy.uint64).T
    rows = numpy.searchsorted(old_starts, starts, side="right") - 1
    is_same_word = (old_starts[rows] == starts) & (old_ends[rows] == ends) & (is_alpha[rows] > 0) & (norms > 0)
    norms = numpy.where(is_same_word, old_norms[rows], norms)  # which the user may have set
    spaces = ends < numpy.append(starts[1:], len(text))
    words = [text[start:end] for start, end, _ in tokens]
    copy = Doc(doc.vocab, words=words, spaces=spaces.tolist(), user_data=dict(doc.user_data))
    is_markup = (norms == 0) & (columns(copy, "IS_SPACE")[0] == 0)
    fill(copy, NORM=norms, TAG=is_markup * numpy.uint64(doc.vocab.strings.add(MARKUP_TAG)))
    is_same = len(copy) == len(doc) and numpy.array_equal(columns(copy, "ORTH", "NORM"), columns(doc, "ORTH", "NORM"))
    return None if is_same and not is_markup.any() else copy


def _applied(text: str, edits: list[Edit]) -> _Edited:
    parts, starts, widened, at, length = [], [], [], 0, 0
    for start, end, replacement in [*edits, Edit(len(text), len(text))]:
        parts += [text[at:start], replacement]
        starts.append(numpy.arange(at, start + len(replacement)))
        at, length = end, length + len(starts[-1])
        if replacement:
            widened.append((length - 1, end))
    firsts = numpy.concatenate(starts)
    lasts = firsts + 1
    for index, end in widened:
        lasts[index] = end
    return _Edited("".join(parts), firsts, lasts)


def _words(doc: Doc, text: str, read: _Edited, tokenize: Tokenize) -> list[_Word]:
    """The words of the edited text. Tokenizing is slow, so what no edit touches keeps its tokens."""
    characters = _characters(read.text)
    is_edited = (characters != _characters(f"{text} ")[read.starts]) | (read.ends != read.starts + 1)
    is_edited |= read.starts != numpy.append(0, read.ends[:-1])
    runs = numpy.cumsum(numpy.char.isspace(characters))
    is_touched = numpy.isin(runs, runs[is_edited | numpy.roll(is_edited, -1)])
    touched = tokenize("".join(characters[is_touched].tolist()))
    (firsts, lasts), (starts, ends) = bounds(touched), bounds(doc)
    new = read.starts[is_touched][firsts], read.ends[is_touched][lasts - 1]
    is_kept = numpy.isin(starts, read.starts[~is_touched])
    words: list[_Word] = []
    for source, offsets, is_wanted in ((touched, new, True), (doc, (starts, ends), is_kept)):
        norms, is_space = columns(source, "NORM", "IS_SPACE")
        words += zip(*(column[is_wanted & (is_space == 0)].tolist() for column in (*offsets, norms)))
    return sorted(words)


def _has_tokens_of(doc: Doc, text: str, tokenize: Tokenize) -> bool:
    """Whether no words have been merged, and the Doc opens as the tokenizer would have it."""
    starts, ends = bounds(doc)
    sample = text if len(text) <= _SAMPLE_CHARS else text[: text.rfind(" ", 0, _SAMPLE_CHARS) + 1]
    has_merged_words = (ends - starts)[columns(doc, "IS_SPACE")[0] == 0].sum() > sum(map(len, text.split()))
    return not has_merged_words and numpy.array_equal(starts[starts < len(sample)], bounds(tokenize(sample))[0])


def _with_leftovers(words: list[_Word], starts: list[int], ends: list[int]) -> Iterator[_Word]:
    """The words, and with a norm of 0 what they leave of each old token."""
    remaining, done = iter(words), 0
    word = next(remaining, None)
    for start, end in zip(starts, ends):
        while (start := max(start, done)) < end:
            if word is not None and word[0] <= start:
                yield word
                done, word = word[1], next(remaining, None)
            else:
                done = end if word is None else min(end, word[0])
                yield start, done, 0
