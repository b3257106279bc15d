"""A text's tree as arrays, for the networks that read it with the reader's states."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy

from ...lang.en import word_set
from ..text.tidy import Tidy
from ..text.tokens import columns

# Saved weights rely on these, and on their order.
_LABELS = """ROOT acl acomp advcl advmod agent amod appos attr aux auxpass cc ccomp compound conj csubj dative det dobj
    expl mark neg nmod npadvmod nsubj nsubjpass nummod oprd parataxis pcomp pobj poss prep prt punct relcl xcomp"""
_TAGS = "CD DT IN JJ MD NN NNP NNS PRP RB TO VB VBD VBG VBN VBP VBZ WDT WP WRB"
_TYPES = "event organization person place time"
_TABLES = {"DEP": _LABELS, "TAG": _TAGS, "ENT_TYPE": _TYPES}
FEATURES = sum(len(names.split()) + 1 for names in _TABLES.values()) + 4
_MODIFIERS = word_set("advcl advmod npadvmod prep dep")
_OF_NOUNS = _MODIFIERS | word_set("amod compound nmod nummod poss acl")
_OWN, _OF_NOUN, _OF_EARLIER, _OF_LATER, _OF_GOVERNOR, _OF_COMPLEMENT, _OF_OBLIQUE = range(7)
ATTACHMENTS = 2 * 7
_MOST_CONJUNCTS = 4


class TreeInputs(NamedTuple):
    """One row a word."""

    states: numpy.ndarray
    features: numpy.ndarray
    heads: numpy.ndarray

    @classmethod
    def of(cls, text: Tidy, states: numpy.ndarray) -> "TreeInputs":
        *named, steps = columns(text.doc, *_TABLES, "HEAD")
        features, first, steps = [], 4, steps.astype(numpy.int64)
        for names, column in zip(_TABLES.values(), named):
            numbers = {text.doc.vocab.strings.add(name): i for i, name in enumerate(names.split(), first + 1)}
            features.append([numbers.get(value, first) for value in column.tolist()])
            first += len(numbers) + 1
        sides = 2 * (steps > 0) + numpy.array(text.quotes, bool)
        return cls(states, numpy.column_stack([*features, sides]), numpy.arange(len(steps)) + steps)

    def part(self, words: range) -> "TreeInputs":
        rows = slice(words.start, words.stop)
        return TreeInputs(self.states[rows], self.features[rows], self.heads[rows] - words.start)

    def runs(self, size: int) -> Iterator[range]:
        """Of about so many words, which no arc leaves."""
        words = numpy.arange(len(self.heads))
        lefts, rights = (numpy.bincount(ends, minlength=len(words)) for ends in numpy.sort([words, self.heads], axis=0))
        ends = numpy.flatnonzero((lefts - rights).cumsum() == 0) + 1
        cuts = ends[numpy.searchsorted(ends, numpy.arange(size, len(words), size))].tolist()
        return (range(*edges) for edges in pairwise(sorted({0, *cuts, len(words)})))


class Attachments:
    """The phrases that might say when, where or why each predicate happens."""

    def __init__(self, text: Tidy) -> None:
        labels, steps = columns(text.doc, "DEP", "HEAD")
        names = {label: text.doc.vocab.strings[label] for label in set(labels.tolist())}
        self.labels = [names[label] for label in labels.tolist()]
        self.heads = (numpy.arange(len(steps)) + steps.astype(numpy.int64)).tolist()
        self._children: list[list[int]] = [[] for _ in self.heads]
        for word, head in enumerate(self.heads):
            if head != word:
                self._children[head].append(word)

    def _below(self, head: int, labels: Sequence[str] | frozenset[str]) -> list[int]:
        return [word for word in self._children[head] if self.labels[word] in labels]

    def content(self, phrase: int) -> int:
        """A preposition's noun or verb. Any other phrase's head is its own."""
        while self.labels[phrase] == "prep" and (below := self._below(phrase, ("pobj", "pcomp", "prep"))):
            phrase = below[0]
        return phrase

    def _hosts(self, predicate: int) -> Iterator[tuple[int, int]]:
        """The words whose modifiers it may share, or that the tree may have given its own to."""
        above = predicate
        for _ in range(_MOST_CONJUNCTS):
            if self.labels[above] in ("conj", "xcomp"):
                yield self.heads[above], _OF_EARLIER if self.labels[above] == "conj" else _OF_GOVERNOR
                above = self.heads[above]
        yield from ((word, _OF_LATER) for word in self._below(predicate, ("conj",)))
        yield from ((word, _OF_COMPLEMENT) for word in self._below(predicate, ("dobj", "attr", "acomp", "oprd")))
        for word in self._below(predicate, ("prep", "advmod", "npadvmod")):
            yield self.content(word), _OF_OBLIQUE

    def of(self, predicate: int) -> Iterator[tuple[int, int, int, int]]:
        """Rows of `nn.event_heads.Predicates.pairs`."""
        own = (
            (word, _OWN if self.labels[word] in _MODIFIERS else _OF_NOUN) for word in self._below(predicate, _OF_NOUNS)
        )
        shared = (
            (word, how)
            for host, how in self._hosts(predicate)
            for word in self._below(host, ("prep", "npadvmod") if how == _OF_OBLIQUE else _MODIFIERS)
        )
        for phrase, how in dict(reversed([*own, *shared])).items():
            yield predicate, phrase, self.content(phrase), 2 * how + (phrase > predicate)

    def phrase_with(self, word: int, phrases: Sequence[int]) -> int | None:
        """The smallest of these phrases that holds the word."""
        while word not in phrases and self.heads[word] != word:
            word = self.heads[word]
        return word if word in phrases else None
