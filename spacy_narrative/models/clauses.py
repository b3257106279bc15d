"""What the story model reads of an event: its predicate, its clause and its sentence."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy
from spacy.tokens import Span, Token

from ..extraction.draft import Draft
from ..extraction.events.predicates import verbs
from .contract import Featurizer
from .encoder import EncoderSpec
from .vectors import Need, Vectors

# Names and pronouns are left out, so that a story with another cast is the same story.
_CLAUSE_WORDS = {"NOUN", "ADJ", "ADV", "ADP"}


class Clause(NamedTuple):
    predicate: Token
    words: tuple[Token, ...]
    sentence: Span


def clause_of(predicate: Token, sentence: Span, others: Collection[int]) -> Clause:
    """The predicate and the content words below it, down to any token whose index is in `others`."""
    words, pending = [predicate], [predicate]
    while pending:
        for child in pending.pop().children:
            if child.i not in others and sentence.start <= child.i < sentence.end:
                pending.append(child)
                words += [child] * (child.pos_ in _CLAUSE_WORDS)
    return Clause(predicate, tuple(words), sentence)


def _verb_clauses(sentence: Span) -> list[Clause]:
    found = verbs(sentence)
    indices = {verb.i for verb in found}
    return [clause_of(verb, sentence, indices) for verb in found]


class ClauseVectors(Featurizer):
    """A row an event: its predicate in `encoder`, then its predicate, clause and sentence in `sentence_encoder`."""

    encoder: EncoderSpec

    def __init__(self, encoder: EncoderSpec, sentence_encoder: EncoderSpec) -> None:
        self.encoder, self.sentence_encoder = encoder, sentence_encoder
        self.key = f"clauses {encoder} {sentence_encoder}"

    def needs_of(self, clauses: Sequence[Clause]) -> list[Need]:
        return [
            Need(self.encoder, [clause.predicate for clause in clauses]),
            Need(self.sentence_encoder, [part for clause in clauses for part in clause]),
        ]

    def rows(self, clauses: Sequence[Clause], vectors: Vectors) -> numpy.ndarray:
        predicates, parts = (vectors.of(*need) for need in self.needs_of(clauses))
        return numpy.hstack([predicates, parts.reshape(len(clauses), len(Clause._fields) * parts.shape[1])])

    def needs(self, draft: Draft) -> list[Need]:
        return self.needs_of([clause for sentence in draft.text.sentences for clause in _verb_clauses(sentence)])

    def unit(self, sentence: Span, vectors: Vectors) -> numpy.ndarray:
        return self.rows(_verb_clauses(sentence), vectors)


class VerbRows(Featurizer):
    """A row for each verb, as `ClauseVectors` and `LayeredClauses` have: its vector."""

    encoder: EncoderSpec

    def __init__(self, encoder: EncoderSpec) -> None:
        self.encoder, self.key = encoder, f"verb rows {encoder}"

    def parts(self, sentence: Span) -> list[Token]:
        return verbs(sentence)

    def unit(self, sentence: Span, vectors: Vectors) -> numpy.ndarray:
        return vectors.of(self.encoder, verbs(sentence))


class LayeredClauses(ClauseVectors):
    """From one encoder: an event's predicate in several layers, then its clause and its sentence in the last."""

    shares_vectors = False

    def __init__(self, encoder: EncoderSpec) -> None:
        self.encoder, self.key = encoder, f"layered clauses {encoder}"
        self.layer_width = encoder.width // (1 + len(encoder.lower))

    def needs_of(self, clauses: Sequence[Clause]) -> list[Need]:
        return [Need(self.encoder, [part for clause in clauses for part in clause])]

    def rows(self, clauses: Sequence[Clause], vectors: Vectors) -> numpy.ndarray:
        parts = vectors.of(*self.needs_of(clauses)[0]).reshape(len(clauses), len(Clause._fields), self.encoder.width)
        return numpy.hstack([parts[:, 0], parts[:, 1, -self.layer_width :], parts[:, 2, -self.layer_width :]])
