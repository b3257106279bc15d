"""Where scenes begin: what the model is told of each paragraph, and which of its choices stand."""

from itertools import pairwise
from typing import NamedTuple

import numpy

from ..text.tidy import Tidy
from ..text.tokens import columns

# Saved weights rely on these.
VIEWS, CUES = 3, 19
_EDGE_WORDS, _SPANS = 24, (60, 200, 500)
_SHORTEST_SCENE = 150
_LEAST_LOGIT = -1.0
"""Below 0, since the model learns from chapters, and most scenes begin within one. Chosen on the dev novels."""


class Openings(NamedTuple):
    """One row for each paragraph but the first. Headings take no part, so the model cannot learn from them."""

    views: numpy.ndarray
    """(paragraphs, VIEWS, width): the reader's states, of its first word, its first words and those before it."""
    cues: numpy.ndarray


def _likeness(left: numpy.ndarray, right: numpy.ndarray) -> float:
    first, second = set(left.tolist()) - {0}, set(right.tolist()) - {0}
    return len(first & second) / (1 + len(first) * len(second)) ** 0.5


def openings(text: Tidy, states: numpy.ndarray) -> Openings:
    words = numpy.concatenate([numpy.arange(one.start, one.end) for one in text.paragraphs] or [numpy.arange(0)])
    edges = numpy.cumsum([0, *map(len, text.paragraphs)]).tolist()
    pos, types, forms = (column[words] for column in columns(text.doc, "POS", "ENT_TYPE", "LOWER"))
    is_quoted, string = numpy.array(text.quotes)[words] > 0, text.doc.vocab.strings.add
    names, nouns = (forms * (pos == string(tag)) for tag in ("PROPN", "NOUN"))
    kinds = [types == string("time"), types == string("place"), names > 0, pos == string("PRON")]
    flags, views, cues = numpy.column_stack(kinds), [], []
    for (previous, start), end in zip(pairwise(edges), edges[2:]):
        opening, closing = slice(start, min(end, start + _EDGE_WORDS)), slice(max(previous, start - _EDGE_WORDS), start)
        views.append([states[words[start]], *(states[words[part]].mean(0, "float32") for part in (opening, closing))])
        sides = [(slice(max(0, start - span), start), slice(start, start + span)) for span in _SPANS]
        cues.append(
            [
                *(_likeness(kind[before], kind[after]) for kind in (names, nouns) for before, after in sides),
                *(is_quoted[part].mean() for part in (opening, closing, *sides[0], *sides[1])),
                *flags[opening].max(axis=0),
                *(numpy.log(size) / 4 - 1 for size in (start - previous, end - start)),
                flags[start, 3],
            ]
        )
    shaped = numpy.array(views, numpy.float16).reshape(-1, VIEWS, states.shape[1])
    return Openings(shaped, numpy.array(cues, numpy.float32).reshape(-1, CUES))


def are_marked(text: Tidy) -> numpy.ndarray:
    """For each paragraph but the first: whether a heading, or a line of marks such as "* * *", comes before it."""
    has_words = [any(word.is_alpha or word.like_num for word in one) for one in text.paragraphs]
    pairs = zip(pairwise(text.paragraphs), pairwise(has_words))
    return numpy.array([now and (a.end < b.start or not before) for (a, b), (before, now) in pairs], bool)


def scene_starts(text: Tidy, logits: numpy.ndarray) -> list[int]:
    """The numbers of paragraphs. The marked ones stand, and then the likeliest that leave no scene too short."""
    if not text.paragraphs:
        return []
    starts, is_free = [0, *(numpy.flatnonzero(are_marked(text)) + 1).tolist()], numpy.ones(len(text.doc), bool)
    is_free[-_SHORTEST_SCENE:] = False

    def reserve(number: int) -> None:
        word = text.paragraphs[number].start
        is_free[max(0, word - _SHORTEST_SCENE) : word + _SHORTEST_SCENE] = False

    for number in starts:
        reserve(number)
    for number in (numpy.argsort(-logits, kind="stable")[: (logits > _LEAST_LOGIT).sum()] + 1).tolist():
        if is_free[text.paragraphs[number].start]:
            starts.append(number)
            reserve(number)
    return sorted(starts)
