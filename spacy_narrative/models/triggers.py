"""The event extractor's models, which judge whether each candidate is an event that happened."""

import zlib
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy
from spacy.tokens import Token
from thinc.api import Model

from ..extraction.events.status import Status
from ..extraction.events.trigger_features import FEATURE_COUNT, narration_tense, trigger_features
from ..extraction.text.prose import sentences_of
from ..nn.heads import TriggerHead
from . import hub
from .encoder import Encoder, EncoderSpec
from .vectors import encode_and_keep
from .wrapping import architecture, wrap


@dataclass(frozen=True, eq=False)
class TriggerInputs:
    """One row a candidate."""

    ids: numpy.ndarray
    vectors: numpy.ndarray

    def __deepcopy__(self, memo: Any) -> "TriggerInputs":
        # spaCy copies each example's user data at every training step.
        return self


@architecture("spacy_narrative.ParseTriggers.v1")
def build_parse_triggers(
    buckets: int = 32768, feature_width: int = 8, hidden_width: int = 32, dropout: float = 0.2
) -> Model:
    """A small network on features of the parse. It needs no transformer."""
    module = TriggerHead(
        buckets=buckets,
        feature_width=feature_width,
        vector_width=0,
        hidden_width=hidden_width,
        dropout=dropout,
    )
    return wrap(module, partial(_collate, buckets), encoder=None)


@architecture("spacy_narrative.EncoderTriggers.v1")
def build_encoder_triggers(
    encoder: str = hub.DEFAULT_ENCODER,
    layer: int | None = None,
    buckets: int = 16384,
    feature_width: int = 16,
    hidden_width: int = 256,
    dropout: float = 0.25,
) -> Model:
    """The same features, beside the token's vector from a frozen encoder."""
    spec = EncoderSpec.resolve(encoder, layer)
    module = TriggerHead(
        buckets=buckets,
        feature_width=feature_width,
        vector_width=spec.width,
        hidden_width=hidden_width,
        dropout=dropout,
    )
    return wrap(module, partial(_collate, buckets), encoder=spec, encoder_name=str(spec))


def _collate(buckets: int, batch: list[TriggerInputs], is_train: bool) -> tuple[Any, ...]:
    ids = numpy.concatenate([inputs.ids for inputs in batch]) % buckets
    return ids, numpy.concatenate([inputs.vectors for inputs in batch], dtype=numpy.float32)


def hashed_features(candidates: list[tuple[Token, str]], status: Status) -> numpy.ndarray:
    tense = narration_tense(candidates[0][0].doc, status) if candidates else ""
    rows = [trigger_features(token, kind, status, tense) for token, kind in candidates]
    hashes = [zlib.crc32(feature.encode()) for row in rows for feature in row]
    return numpy.array(hashes, dtype=numpy.int64).reshape(-1, FEATURE_COUNT)


def token_vectors(groups: list[list[Token]], encoder: Encoder | None) -> list[numpy.ndarray]:
    """For the tokens of each Doc, their vectors. With no encoder, these have no width."""
    width = encoder.spec.width if encoder else 0
    tables = [numpy.zeros((len(tokens), width), dtype=numpy.float32) for tokens in groups]
    if encoder is not None:
        rows = [{token.i: row for row, token in enumerate(tokens)} for tokens in groups]
        owned = [
            (owner, sentence)
            for owner, tokens in enumerate(groups)
            for sentence in (sentences_of(tokens[0].doc) if tokens else [])
            if any(token.i in rows[owner] for token in sentence)
        ]
        for i, encoded in encode_and_keep([sentence for _, sentence in owned], encoder):
            owner, sentence = owned[i]
            for token, vector in zip(sentence, encoded.words):
                if token.i in rows[owner]:
                    tables[owner][rows[owner][token.i]] = vector
    return tables
