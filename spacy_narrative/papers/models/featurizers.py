"""What the papers' models read from a sentence."""

from typing import Any

import numpy
import spacy
from spacy.tokens import Span, Token
from spacy.vocab import Vocab

from ...errors import ModelError, check_option
from ...extraction.events.predicates import lemma_of, predicate_kind, syntactic_tuple, verbs
from ...models.contract import Featurizer
from ...models.encoder import EncoderSpec
from ...models.sharing import Shared
from ...models.vectors import Part, Vectors

PARTS_OF_SPEECH = ("NOUN", "PROPN", "PRON", "VERB", "ADJ", "ADV")


class _EncoderVectors(Featurizer):
    name: str
    encoder: EncoderSpec

    def __init__(self, encoder: EncoderSpec) -> None:
        self.encoder, self.key = encoder, f"{self.name} {encoder}"

    def unit(self, sentence: Span, vectors: Vectors) -> numpy.ndarray:
        return vectors.of(self.encoder, self.parts(sentence))


class VerbVectors(_EncoderVectors):
    """(verbs, width). A sentence with no verb gives one row, the mean of its pieces."""

    name = "verbs"

    def parts(self, sentence: Span) -> list[Part]:
        return [*verbs(sentence)] or [sentence]


class PredicateVectors(_EncoderVectors):
    """As `VerbVectors`, with copulas too."""

    name = "predicates"

    def parts(self, sentence: Span) -> list[Part]:
        return [*filter(predicate_kind, sentence)] or [sentence]


class SentenceVectors(_EncoderVectors):
    """(1, width): the mean of the sentence's pieces."""

    name = "sentences"
    needs_parse = False

    def parts(self, sentence: Span) -> list[Part]:
        return [sentence]


def event_slots(sentence: Span) -> list[tuple[Token | None, ...]]:
    """(verb, subject, object, preposition's object) for each verb, or for the root if there is no verb."""
    return [(verb, *syntactic_tuple(verb)) for verb in verbs(sentence) or [sentence.root]]


class EventTuples(_EncoderVectors):
    """(events, 4, width), with zeros for a missing argument."""

    name = "tuples"

    def parts(self, sentence: Span) -> list[Part]:
        return [token for slots in event_slots(sentence) for token in slots if token is not None]

    def unit(self, sentence: Span, vectors: Vectors) -> numpy.ndarray:
        is_filled = numpy.array([[token is not None for token in slots] for slots in event_slots(sentence)])
        tuples = numpy.zeros((*is_filled.shape, self.encoder.width), dtype=numpy.float32)
        tuples[is_filled] = super().unit(sentence, vectors)
        return tuples


def encoder_featurizer(unit: str, encoder: EncoderSpec) -> Featurizer:
    featurizers = {
        "verbs": VerbVectors,
        "predicates": PredicateVectors,
        "sentences": SentenceVectors,
        "events": EventTuples,
    }
    check_option("unit", unit, tuple(featurizers))
    featurizer: Featurizer = featurizers[unit](encoder)
    return featurizer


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
        self._vocab = Shared(load_word_vectors)

    @property
    def vocab(self) -> Vocab:
        vocab = self._vocab(self.pipeline)
        if vocab.vectors_length != self.width:
            raise ModelError(
                f"The vectors of {self.pipeline} are {vocab.vectors_length} wide, but the model's width is "
                f"{self.width}. Set width in its config."
            )
        return vocab


class WordVectors(_StaticVectors):
    """(words, width + 1): static vectors, then each word's place in `PARTS_OF_SPEECH` or -1."""

    name = "words"

    def unit(self, sentence: Span, vectors: Vectors) -> numpy.ndarray:
        vocab = self.vocab

        def row(token: Token) -> numpy.ndarray:
            tag = PARTS_OF_SPEECH.index(token.pos_) if token.pos_ in PARTS_OF_SPEECH else -1
            return numpy.append(_word_vector(vocab, token.text), numpy.float32(tag))

        return numpy.stack([row(token) for token in sentence])


class WordTuples(_StaticVectors):
    """(events, 4, width): the static vectors of each event's lemmas."""

    name = "word tuples"

    def unit(self, sentence: Span, vectors: Vectors) -> numpy.ndarray:
        vocab = self.vocab
        absent = numpy.zeros(vocab.vectors_length, dtype=numpy.float32)

        def event(slots: tuple[Token | None, ...]) -> list[numpy.ndarray]:
            return [absent if token is None else _word_vector(vocab, lemma_of(token)) for token in slots]

        return numpy.array(list(map(event, event_slots(sentence))))
