"""The light extractor: rules on the Doc's parse, and a small network that judges whether each candidate happened."""

import zlib
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy
from scipy.special import expit
from spacy.language import Language
from spacy.scorer import PRFScore
from thinc.api import Model

from ..extraction.events.records import Candidate, Recorder, candidates
from ..extraction.events.status import Status
from ..extraction.events.trigger_features import FEATURE_COUNT, narration_tense, trigger_features
from ..extraction.parsing.paragraphs import Unread, parse_tidily
from ..nn.heads import TriggerHead
from . import hub
from .encoder import EncoderSpec
from .extracting import Judged, Options, ReadDraft
from .vectors import Need, Vectors
from .wrapping import TorchModel, architecture, to_numpy


class TriggerSample(NamedTuple):
    """One row a candidate."""

    ids: numpy.ndarray
    vectors: numpy.ndarray
    truth: Sequence[bool] = ()


class TriggerModel(TorchModel):
    """An `EventModel`."""

    parses = False

    def read(self, nlp: Language, texts: Sequence[Unread], options: Options, states: bool) -> list[None]:
        parse_tidily(nlp, [text for text in texts if text.needs_parse])
        return [None] * len(texts)

    def needs(self, draft: ReadDraft, options: Options) -> list[Need]:
        if self.encoder is None:
            return []
        return [Need(self.encoder, [token for token, _ in candidates(draft.text, options.kinds)])]

    def _inputs(self, found: list[Candidate], status: Status, vectors: Vectors) -> TriggerSample:
        tense = narration_tense(status)
        hashes = [zlib.crc32(name.encode()) for pair in found for name in trigger_features(*pair, status, tense)]
        table = (
            vectors.of(self.encoder, [token for token, _ in found]) if self.encoder else numpy.zeros((len(found), 0))
        )
        return TriggerSample(numpy.array(hashes, dtype=numpy.int64).reshape(-1, FEATURE_COUNT), table)

    def judge(self, draft: ReadDraft, vectors: Vectors, options: Options) -> Judged:
        """The network's estimates, overruled where the grammar settles the matter."""
        found, status = candidates(draft.text, options.kinds), Status(draft.text)
        estimates = expit(to_numpy(self, self.predict([self._inputs(found, status, vectors)]))) if found else []
        verdicts = (status.settled(token, kind, parse_only=self.encoder is None) for token, kind in found)
        probabilities = [float(guess if verdict is None else verdict) for guess, verdict in zip(estimates, verdicts)]
        return Judged(found, probabilities, Recorder.of_parse(status, found, draft.nlp))

    def samples(self, draft: ReadDraft, vectors: Vectors, options: Options, triggers: set[int]) -> list[TriggerSample]:
        found = candidates(draft.text, options.kinds)
        truth = [draft.text.offset(token) in triggers for token, _ in found]
        return [self._inputs(found, Status(draft.text), vectors)._replace(truth=truth)] if found else []

    def learn(self, samples: Sequence[TriggerSample]) -> float:
        logits, backprop = self.begin_update(samples)
        errors = expit(to_numpy(self, logits)) - numpy.concatenate([sample.truth for sample in samples])
        backprop(self.ops.asarray1f(errors / len(errors)))
        return float((errors**2).mean())

    def score(self, samples: Sequence[TriggerSample]) -> dict[str, float]:
        score, truth = PRFScore(), numpy.concatenate([sample.truth for sample in samples])
        score.score_set(
            set(numpy.flatnonzero(to_numpy(self, self.predict(samples)) > 0)), set(numpy.flatnonzero(truth))
        )
        return {"realis_p": score.precision, "realis_r": score.recall, "realis_f": score.fscore}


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
    return TriggerModel(module, partial(_collate, buckets))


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
    return TriggerModel(module, partial(_collate, buckets), encoder=spec, encoder_name=str(spec))


def _collate(buckets: int, batch: list[TriggerSample], is_train: bool) -> tuple[Any, ...]:
    ids = numpy.concatenate([inputs.ids for inputs in batch]) % buckets
    return ids, numpy.concatenate([inputs.vectors for inputs in batch], dtype=numpy.float32)
