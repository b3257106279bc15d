"""A story's content words as hashed TF-IDF, which keeps the rare words that a mean of vectors loses."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy
from spacy.tokens import Token

from ..extraction.events.predicates import lemma_of

BUCKETS, WIDTH = 65_521, 2944
_STEM_LETTERS = 6
_NO_NAMES = ("NOUN", "VERB", "ADJ")


def _hash(word: str) -> int:
    return zlib.crc32(word[:_STEM_LETTERS].encode())


def rarities(texts: Sequence[str]) -> numpy.ndarray:
    """(BUCKETS,): inverse document frequencies."""
    buckets = (
        bucket for text in texts for bucket in {_hash(word) % BUCKETS for word in re.findall(r"\w+", text.lower())}
    )
    return numpy.log((len(texts) + 5) / (numpy.bincount(list(buckets), minlength=BUCKETS) + 5), dtype=numpy.float32)


def weighted_words(tokens: Iterable[Token], rarity: numpy.ndarray) -> numpy.ndarray:
    """(WIDTH,). Each word has a sign, so that those which share a place cancel on average."""
    vector = numpy.zeros(WIDTH, dtype=numpy.float32)
    for code, count in Counter(_hash(lemma_of(token)) for token in tokens if token.pos_ in _NO_NAMES).items():
        vector[code % WIDTH] += (1 - 2 * (code >> 31)) * (1 + numpy.log(count)) * rarity[code % BUCKETS]
    return vector
