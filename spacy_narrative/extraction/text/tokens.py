"""Tokens that follow the words, where marks have misled the tokenizer. The text stays as it is."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy
from spacy.tokens import Doc

from .marking import marking_of
from .marks import Edit, find_edits
from .vocabulary import Vocabulary

MARKUP_TAG = "_MARKUP"
"""The tag of a token that is read as nothing."""
Tokenize = Callable[[str], Doc]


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
    words, spaces, norms = columns(doc, "ORTH", "SPACY", "NORM")
    return fill(Doc(doc.vocab, words=words.tolist(), spaces=spaces.tolist(), user_data=dict(doc.user_data)), NORM=norms)


def with_marks_read(doc: Doc, vocabulary: Vocabulary, tokenize: Tokenize, *, keep_tokens: bool = False) -> Doc | None:
    """An unparsed copy in which each word is a token and markup has `MARKUP_TAG`. None if the Doc is so already.

    Tokens that are not the tokenizer's own, such as a treebank's, stay as they are.
    """
    text = vocabulary.text
    edits = find_edits(text, vocabulary, marking_of(doc).markup)
    if not edits:
        return None
    read, starts, ends = _applied(text, edits)
    old_starts, old_ends = bounds(doc)
    words = [(int(starts[t.idx]), int(ends[t.idx + len(t) - 1]), t.norm) for t in tokenize(read) if not t.is_space]
    tokens = list(_with_leftovers(words, old_starts.tolist(), old_ends.tolist()))
    if [start for start, _, _ in tokens] != old_starts.tolist() and (
        keep_tokens or not numpy.array_equal(old_starts, bounds(tokenize(text))[0])
    ):
        is_read = numpy.zeros(len(text), dtype=bool)
        is_read[starts[[not character.isspace() for character in read]]] = True
        tokens = [(t.idx, t.idx + len(t), t.norm if is_read[t.idx : t.idx + len(t)].any() else 0) for t in doc]
    own_norms = {(t.idx, t.idx + len(t)): t.norm for t in doc if t.is_alpha}  # which the user may have set
    tokens = [(start, end, norm and own_norms.get((start, end), norm)) for start, end, norm in tokens]
    following = [start for start, _, _ in tokens[1:]] + [len(text)]
    copy = Doc(
        doc.vocab,
        words=[text[start:end] for start, end, _ in tokens],
        spaces=[end < next_start for (_, end, _), next_start in zip(tokens, following)],
        user_data=dict(doc.user_data),
    )
    norms = numpy.array([norm for _, _, norm in tokens], dtype=numpy.uint64)
    is_markup = (norms == 0) & (columns(copy, "IS_SPACE")[0] == 0)
    fill(copy, NORM=norms, TAG=is_markup * numpy.uint64(doc.vocab.strings.add(MARKUP_TAG)))
    is_same = len(copy) == len(doc) and numpy.array_equal(columns(copy, "ORTH", "NORM"), columns(doc, "ORTH", "NORM"))
    return None if is_same and not is_markup.any() else copy


def _applied(text: str, edits: list[Edit]) -> tuple[str, numpy.ndarray, numpy.ndarray]:
    """The edited text, and for each of its characters the offsets that it stands for."""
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
    return "".join(parts), firsts, lasts


def _with_leftovers(
    words: list[tuple[int, int, int]], starts: list[int], ends: list[int]
) -> Iterator[tuple[int, int, int]]:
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
