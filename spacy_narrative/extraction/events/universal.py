"""Turning the reader's trees, which follow Universal Dependencies, into those of spaCy's English pipelines.

The event rules are written for the second, in which a preposition heads its noun and a copula its clause.
"""

from collections import defaultdict
from itertools import pairwise

from .reading import Analysis

_RENAMED = {
    "acl:relcl": "relcl",
    "advcl:relcl": "advcl",
    "aux:pass": "auxpass",
    "cc:preconj": "preconj",
    "compound:prt": "prt",
    "csubj:outer": "csubj",
    "csubj:pass": "csubjpass",
    "det:predet": "predet",
    "discourse": "intj",
    "flat": "appos",
    "iobj": "dative",
    "nmod:desc": "compound",
    "nmod:poss": "poss",
    "nmod:unmarked": "npadvmod",
    "nsubj:outer": "nsubj",
    "nsubj:pass": "nsubjpass",
    "obj": "dobj",
    "obl": "npadvmod",
    "obl:agent": "npadvmod",
    "obl:unmarked": "npadvmod",
    "root": "dep",
}
# What depends on a copula's complement, but belongs to the clause.
_OF_THE_CLAUSE = {
    *("nsubj", "nsubj:outer", "csubj", "csubj:outer", "expl", "aux", "mark", "cc"),
    *("advcl", "parataxis", "discourse", "vocative", "punct", "dislocated", "obl:unmarked"),
}
_SUBJECTS = ("nsubj", "nsubj:pass", "nsubj:outer", "csubj", "expl")


class Tree:
    def __init__(self, words: list[str], analysis: Analysis) -> None:
        """`words` are in lower case."""
        self.words, self.tags = words, analysis.tags
        self.pos, self.labels, self.types = list(analysis.pos), list(analysis.labels), list(analysis.types)
        self.heads = [i + step for i, step in enumerate(analysis.heads)]
        self.names: dict[int, int] = {}
        """For each word of a name, the last, which heads it."""
        self._children: dict[int, set[int]] = defaultdict(set)
        for i, head in enumerate(self.heads):
            if head != i:
                self._children[head].add(i)
        for label, convert in (
            ("flat", self._head_name_by_last_word),
            ("cop", self._raise_copula),
            ("case", self._raise_preposition),
            ("mark", self._raise_preposition_of_gerund),
            ("conj", self._chain_conjuncts),
        ):
            for head in sorted({self.heads[i] for i, given in enumerate(self.labels) if given == label}):
                if found := self._below(head, label):
                    convert(head, found)
        self.labels = list(map(self._spacy_label, range(len(words))))

    def _below(self, head: int, *labels: str) -> list[int]:
        return sorted(i for i in self._children[head] if not labels or self.labels[i] in labels)

    def _attach(self, word: int, head: int, label: str | None = None) -> None:
        self._children[self.heads[word]].discard(word)
        self.heads[word], self.labels[word] = head, label or self.labels[word]
        if head != word:
            self._children[head].add(word)

    def _swap(self, head: int, child: int, label: str, child_label: str | None = None) -> None:
        """Put the child in its head's place, and the head below it with `label`."""
        above = self.heads[head]
        self._attach(child, child if above == head else above, child_label or self.labels[head])
        self._attach(head, child, label)

    def _head_name_by_last_word(self, first: int, rest: list[int]) -> None:
        last = max((i for i in rest if self.pos[i] == "PROPN"), default=first)
        if last > first:
            self._swap(first, last, "compound")
            for i in self._below(first):
                self._attach(i, last, "compound" if i in rest and i < last else None)
            self.names |= dict.fromkeys([first, *rest], last)
            self.types[last] = self.types[first]

    def _raise_copula(self, predicate: int, copulas: list[int]) -> None:
        copula, is_clause = copulas[0], bool(self._below(predicate, "nsubj:outer", "csubj:outer"))

        def belongs_to_copula(i: int) -> bool:
            if is_clause:  # "The trouble is that he left."
                return i < copula
            label = self.labels[i]
            if label == "conj":
                return self.pos[i] == "VERB" or bool(self._below(i, "cop", *_SUBJECTS))
            is_outside = (i < copula < predicate and label != "case") or self.words[i] in ("not", "n't", "never")
            return label in _OF_THE_CLAUSE or (is_outside and label in ("advmod", "obl"))

        moved = list(filter(belongs_to_copula, self._below(predicate)))
        label = "ccomp" if is_clause else "acomp" if self.pos[predicate] in ("ADJ", "ADV", "VERB") else "attr"
        self._swap(predicate, copula, label)
        for i in moved:
            if i != copula:
                self._attach(i, copula)

    def _raise_preposition(self, noun: int, markers: list[int]) -> None:
        markers = [i for i in markers if self.tags[i] != "POS"]
        if markers and self.labels[noun] != "nmod:poss":
            self._raise_markers(noun, markers, "pobj")

    def _raise_preposition_of_gerund(self, verb: int, markers: list[int]) -> None:
        markers = [i for i in markers if self.tags[i] == "IN" and self.words[i] not in ("if", "though", "although")]
        first = min([verb, *self._below(verb, "aux", "aux:pass")])
        if markers and self.tags[first] == "VBG" and not self._below(verb, *_SUBJECTS):
            self._raise_markers(verb, markers, "pcomp")

    def _raise_markers(self, head: int, markers: list[int], label: str) -> None:
        role = {"obl:agent": "agent", "conj": "conj"}.get(self.labels[head], "prep")
        joiners = self._below(head, "cc")
        markers = sorted([*markers, *(i for marker in markers for i in self._below(marker, "fixed"))])
        self._swap(head, markers[0], label, role)
        for above, marker in pairwise(markers):
            self._attach(marker, above, "prep")
        self._attach(head, markers[-1])
        for i in joiners:
            self._attach(i, markers[0])
        for marker in markers:
            self.pos[marker] = "ADP"

    def _chain_conjuncts(self, first: int, rest: list[int]) -> None:
        for before, conjunct in pairwise([first, *(i for i in rest if i > first)]):
            if before == first and self.pos[conjunct] == "ADP" and self.labels[first] == "pobj":
                before = self.heads[first]  # "to Rome and to Paris"
            self._attach(conjunct, before)
            for i in self._below(conjunct, "cc"):
                if i < conjunct:
                    self._attach(i, before)

    def _spacy_label(self, i: int) -> str:
        label, word, pos = self.labels[i], self.words[i], self.pos[i]
        if self.heads[i] == i:
            return "ROOT"
        if label == "advmod" and word in ("not", "n't", "never", "nt"):
            return "neg"
        if label == "mark" and self.tags[i] == "TO":
            return "aux"
        if label == "nmod:unmarked" and i < self.heads[i]:  # "May 5"
            return "nmod"
        if label == "xcomp" and pos not in ("VERB", "AUX"):
            return "oprd"
        if (label == "obl" and pos == "ADP") or (label in ("mark", "case", "fixed") and pos == "VERB"):
            return "prep"
        return _RENAMED.get(label, label)
