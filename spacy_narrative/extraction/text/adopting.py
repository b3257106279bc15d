"""Giving a user's Doc the tokens and the parse of a copy with the same text."""

from itertools import pairwise
from typing import Any

import numpy
from spacy.tokens import Doc

from .layout import hand_on_layout
from .tokens import bounds, columns, fill

WORD_ANNOTATIONS = ("TAG", "POS", "MORPH", "LEMMA")
SYNTAX = (*WORD_ANNOTATIONS, "DEP", "HEAD")


def adopt(doc: Doc, parsed: Doc) -> None:
    if not numpy.array_equal(bounds(doc)[0], bounds(parsed)[0]):
        _retokenize(doc, parsed)
    names = (*SYNTAX, "NORM")
    fill(doc, **dict(zip(names, columns(parsed, *names))))
    hand_on_layout(parsed, doc)


def _retokenize(doc: Doc, model: Doc) -> None:
    """Cut the tokens where the model's begin, then join the parts of each."""
    (old_starts, _), (starts, ends) = bounds(doc), bounds(model)
    groups = {
        key: [(span.start_char, span.end_char, span.label, span.kb_id, span.id) for span in group]
        for key, group in doc.spans.items()
    }
    # At each cut, spaCy would copy the tensor and walk the tree.
    tensor: Any = doc.tensor
    doc.tensor = tensor[:0]
    fill(doc, HEAD=numpy.zeros(len(doc)), DEP=numpy.zeros(len(doc)))
    cuts: dict[int, list[int]] = {}
    for offset in numpy.setdiff1d(starts, old_starts).tolist():
        cuts.setdefault(int(numpy.searchsorted(old_starts, offset)) - 1, []).append(offset)
    with doc.retokenize() as retokenizer:
        for i, offsets in cuts.items():
            token = doc[i]
            edges = [0, *(offset - token.idx for offset in offsets), len(token)]
            parts = [token.text[start:end] for start, end in pairwise(edges)]
            retokenizer.split(token, parts, [(token, number) for number in range(len(parts))])
    firsts, lasts = (numpy.searchsorted(bounds(doc)[0], offsets) for offsets in (starts, ends))
    with doc.retokenize() as retokenizer:
        for i in numpy.flatnonzero(lasts - firsts > 1).tolist():
            retokenizer.merge(doc[int(firsts[i]) : int(lasts[i])])
    doc.tensor = tensor[(numpy.searchsorted(old_starts, starts, side="right") - 1).tolist()]
    for key, group in doc.spans.items():
        for i, (start, end, label, kb_id, span_id) in enumerate(groups[key]):
            group[i] = doc.char_span(start, end, label, kb_id, alignment_mode="expand", span_id=span_id) or doc[:0]
