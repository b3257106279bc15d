"""What `recontextualizer` asks of its model."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy
from spacy.tokens import Token

from ..extraction.text.tidy import Tidy
from .contract import Featurizer
from .encoder import EncoderSpec
from .vectors import Need, Vectors

Sentences = Sequence[numpy.ndarray]
"""A story as a model's featurizer gives it: an array a sentence, with a row an event."""


class Events(NamedTuple):
    text: Tidy
    predicates: list[Token]
    is_verb: numpy.ndarray


class Contextualized(NamedTuple):
    vectors: numpy.ndarray
    attention: list[dict[int, float]]
    """For each event, its weight on each that it read."""
    story_vector: numpy.ndarray
    plain: numpy.ndarray | None = None
    """Each event within its sentence, from a model whose encoder's own vectors are not that."""


class ContextModel(Protocol):
    encoder: EncoderSpec
    featurizer: Featurizer

    def needs(self, events: Events) -> list[Need]: ...

    def contextualize(self, events: Events, vectors: Vectors) -> Contextualized: ...

    def alone(self, events: Events, vectors: Vectors) -> numpy.ndarray:
        """Vectors for the events of a phrase, which has no story, to compare with those of events that have."""

    def start_from(self, stories: Sequence[Sentences], texts: Sequence[str]) -> None:
        """Take from the training data whatever a new model needs before its first step."""

    def learn(self, stories: Sequence[Sentences]) -> float:
        """Add the stories' gradients, and return their loss."""

    def score(self, stories: Sequence[Sentences]) -> dict[str, float]: ...
