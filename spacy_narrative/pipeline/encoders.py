"""Choosing the encoders that a component runs, in agreement with the rest of its pipeline."""

from collections.abc import Collection

from spacy.language import Language

from ..models import hub
from ..models.encoder import Encoder, EncoderSpec
from .stock import pipes_made_by


def encoder_for(nlp: Language, spec: EncoderSpec, precision: str | None, int8_by_default: Collection[str]) -> Encoder:
    """The encoder at the precision of the pipeline's `verb_embedder`, reusing a `transformer`'s output."""
    for embedder in pipes_made_by(nlp, "verb_embedder"):
        is_same = hub.repository(embedder.encoder) == hub.repository(spec.name)
        if precision is None and (is_same or embedder.precision == "float32"):  # then nothing loads CTranslate2
            precision = embedder.precision
    if precision != "int8" and _has_sentence_transformer(nlp, spec):
        return Encoder(spec, precision, int8_by_default=(), reuses_transformer=True)
    return Encoder(spec, precision, int8_by_default=int8_by_default)


def _has_sentence_transformer(nlp: Language, spec: EncoderSpec) -> bool:
    transformers = pipes_made_by(nlp, "transformer")
    if not transformers:
        return False
    last = transformers[-1]  # the one whose output stays in `doc._.trf_data`
    is_by_sentence = getattr(last.model.attrs["get_spans"], "__name__", "") == "get_sent_spans"
    is_same = hub.repository(last.model.attrs["name"]) == hub.repository(spec.name)
    # One that is listened to has been fine-tuned, and is the same encoder only in name.
    return is_by_sentence and is_same and not last.listeners
