"""What the papers' models read from a sentence."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy
import spacy
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from ..annotations import storage
from ..errors import ModelError, check_option
from ..extraction.events.predicates import lemma_of, syntactic_tuple, verbs
from ..extraction.text.prose import sentences_of
from . import vectors
from .contract import Featurizer
from .encoder import Encoder, EncoderSpec

PARTS_OF_SPEECH = ("NOUN", "PROPN", "PRON", "VERB", "ADJ", "ADV")


def _regroup(units: list[Any], sentences: list[list[Span]]) -> list[list[Any]]:
    remaining = iter(units)
    return [[next(remaining) for _ in group] for group in sentences]


class VerbVectors(Featurizer):
    """(verbs, width). A sentence with no verb gives one row, the mean of its pieces."""

    def __init__(self, encoder: EncoderSpec) -> None:
        self.encoder, self.key = encoder, f"verbs {encoder}"

    def __call__(self, docs: Sequence[Doc], encoder: Any) -> list[list[numpy.ndarray]]:
        def unit(sentence: Span) -> numpy.ndarray:
            rows = [vectors.stored(verb) for verb in verbs(sentence)]
            return numpy.stack(rows or [vectors.stored(sentence[0], storage.SENTENCE_VECTOR)])

        vectors.embed(docs, encoder, verbless=True)
        return [[unit(sentence) for sentence in sentences_of(doc)] for doc in docs]


class SentenceVectors(Featurizer):
    """(1, width): the mean of the sentence's pieces."""

    needs_parse = False

    def __init__(self, encoder: EncoderSpec) -> None:
        self.encoder, self.key = encoder, f"sentences {encoder}"

    def __call__(self, docs: Sequence[Doc], encoder: Any) -> list[list[numpy.ndarray]]:
        sentences = [sentences_of(doc) for doc in docs]
        pooled = {i: encoded.sentence[None] for i, encoded in encoder([s for group in sentences for s in group])}
        return _regroup([pooled[i] for i in range(len(pooled))], sentences)


def event_slots(sentence: Span) -> list[tuple[Token | None, ...]]:
    """(verb, subject, object, preposition's object) for each verb, or for the root if there is no verb."""
    return [(verb, *syntactic_tuple(verb)) for verb in verbs(sentence) or [sentence.root]]


class EventTuples(Featurizer):
    """(events, 4, width), with zeros for a missing argument."""

    def __init__(self, encoder: EncoderSpec) -> None:
        self.encoder, self.key = encoder, f"tuples {encoder}"

    def __call__(self, docs: Sequence[Doc], encoder: Any) -> list[list[numpy.ndarray]]:
        sentences = [sentences_of(doc) for doc in docs]
        flat = [sentence for group in sentences for sentence in group]
        units = {}
        for i, encoded in vectors.encode_and_keep(flat, encoder):
            padded = numpy.concatenate([encoded.words, numpy.zeros_like(encoded.words[:1])])
            rows = [[-1 if t is None else t.i - flat[i].start for t in slots] for slots in event_slots(flat[i])]
            units[i] = padded[numpy.array(rows)]
        return _regroup([units[i] for i in range(len(flat))], sentences)


def encoder_featurizer(unit: str, encoder: EncoderSpec) -> Featurizer:
    featurizers = {"verbs": VerbVectors, "sentences": SentenceVectors, "events": EventTuples}
    check_option("unit", unit, tuple(featurizers))
    featurizer: Featurizer = featurizers[unit](encoder)
    return featurizer


@cache
def load_word_vectors(name: str) -> Vocab:
    try:
        meta_only = spacy.util.get_package_path(name) if spacy.util.is_package(name) else name
        components = spacy.util.get_model_meta(meta_only).get("components", [])
        vocab = spacy.load(name, exclude=components).vocab
    except OSError:
        raise ModelError(
            f"There is no spaCy pipeline named {name!r}. Run `python -m spacy narrative download --vectors` for "
            "en_core_web_lg, or make one from a file of vectors with `python -m spacy init vectors`."
        ) from None
    if not vocab.vectors_length:
        raise ModelError(f"{name} has no word vectors. Use a pipeline that has, such as en_core_web_lg.")
    return vocab


def _word_vector(vocab: Vocab, word: str) -> numpy.ndarray:
    vector: Any = vocab.get_vector(word if vocab.has_vector(word) else word.lower())
    return numpy.asarray(vector.get() if hasattr(vector, "get") else vector)


class _StaticVectors(Featurizer):
    name: str

    def __init__(self, pipeline: str, width: int) -> None:
        self.pipeline, self.width, self.key = pipeline, width, f"{self.name} {pipeline} {width}"

    @property
    def vocab(self) -> Vocab:
        vocab = load_word_vectors(self.pipeline)
        if vocab.vectors_length != self.width:
            raise ModelError(
                f"The vectors of {self.pipeline} are {vocab.vectors_length} wide, but the model's width is "
                f"{self.width}. Set width in its config."
            )
        return vocab


class WordVectors(_StaticVectors):
    """(words, width + 1): static vectors, then each word's place in `PARTS_OF_SPEECH` or -1."""

    name = "words"

    def __call__(self, docs: Sequence[Doc], encoder: Encoder | None) -> list[list[numpy.ndarray]]:
        vocab = self.vocab

        def row(token: Token) -> numpy.ndarray:
            tag = PARTS_OF_SPEECH.index(token.pos_) if token.pos_ in PARTS_OF_SPEECH else -1
            return numpy.append(_word_vector(vocab, token.text), numpy.float32(tag))

        return [
            [numpy.stack([row(token) for token in sentence if not token.is_space]) for sentence in sentences_of(doc)]
            for doc in docs
        ]


class WordTuples(_StaticVectors):
    """(events, 4, width): the static vectors of each event's lemmas."""

    name = "word tuples"

    def __call__(self, docs: Sequence[Doc], encoder: Encoder | None) -> list[list[numpy.ndarray]]:
        vocab = self.vocab
        absent = numpy.zeros(vocab.vectors_length, dtype=numpy.float32)

        def event(slots: tuple[Token | None, ...]) -> list[numpy.ndarray]:
            return [absent if token is None else _word_vector(vocab, lemma_of(token)) for token in slots]

        return [[numpy.array(list(map(event, event_slots(s)))) for s in sentences_of(doc)] for doc in docs]
