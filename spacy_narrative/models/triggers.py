"""The event extractor's models, which judge whether each candidate is an event that happened."""

import zlib
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy
from thinc.api import Model

from ..extraction.events.records import Candidate
from ..extraction.events.status import Status
from ..extraction.events.trigger_features import FEATURE_COUNT, narration_tense, trigger_features
from ..nn.heads import TriggerHead
from . import hub
from .encoder import EncoderSpec
from .wrapping import architecture, wrap


@dataclass(frozen=True, eq=False)
class TriggerInputs:
    """One row a candidate."""

    ids: numpy.ndarray
    vectors: numpy.ndarray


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
    return wrap(module, partial(_collate, buckets))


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


def hashed_features(candidates: list[Candidate], status: Status) -> numpy.ndarray:
    tense = narration_tense(status)
    rows = [trigger_features(token, kind, status, tense) for token, kind in candidates]
    hashes = [zlib.crc32(feature.encode()) for row in rows for feature in row]
    return numpy.array(hashes, dtype=numpy.int64).reshape(-1, FEATURE_COUNT)
