"""Which strings are words: those that the text itself uses, and those that the pipeline's lemmatizer lists."""

import re
from functools import cached_property

from spacy.lang.en.stop_words import STOP_WORDS
from spacy.lookups import Lookups

_WHOLE_WORD = re.compile(r"(?<!\w)(?<![-‐¬]\s)(?<![-‐¬]\s\s)[^\W\d_]++(?![-‐¬]\s)")
_COMPOUND = re.compile(r"(?<!\w)([^\W\d_]+)-(?=([^\W\d_]+))")


class Lexicon:
    """The words of a rule-based lemmatizer's tables, in any inflection."""

    def __init__(self, lookups: Lookups) -> None:
        self._tables = [lookups.get_table(name, {}) for name in ("lemma_index", "lemma_exc", "lemma_rules")]
        self._lemmas: dict[str, frozenset[str]] = {}

    def is_inflected(self, word: str, pos: str) -> bool:
        _, exceptions, rules = self._tables
        stems = (word.removesuffix(old) + new for old, new in rules.get(pos, ()) if word.endswith(old))
        return word in exceptions.get(pos, ()) or not self._listed(pos).isdisjoint(stems)

    def lists(self, word: str, pos: str) -> bool:
        return word in self._listed(pos)

    def __contains__(self, word: str) -> bool:
        return any(self.lists(word, pos) or self.is_inflected(word, pos) for pos in ("noun", "verb", "adj", "adv"))

    def _listed(self, pos: str) -> frozenset[str]:
        if pos not in self._lemmas:
            self._lemmas[pos] = frozenset(self._tables[0].get(pos, ()))
        return self._lemmas[pos]


class Vocabulary:
    """The words of one text, beside a lexicon. Most texts raise no question, so each list is made when asked for."""

    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text, self.lexicon = text, lexicon

    @cached_property
    def _words(self) -> set[str]:
        return set(_WHOLE_WORD.findall(self.text.lower()))

    @cached_property
    def _compounds(self) -> set[tuple[str, str]]:
        return set(_COMPOUND.findall(self.text.lower()))

    def uses(self, word: str) -> bool:
        return word.lower() in self._words

    def hyphenates(self, first: str, second: str) -> bool:
        return (first.lower(), second.lower()) in self._compounds

    def has(self, word: str) -> bool:
        return self.uses(word) or word.lower() in STOP_WORDS or word.lower() in self.lexicon
