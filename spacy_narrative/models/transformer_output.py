"""Reusing what a pipeline's own `transformer` component has computed."""

from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc

from ..extraction.parsing.components import pipes_made_by
from . import hub
from .runtime import Pieces


def has_sentence_transformer(nlp: Language, encoder: str) -> bool:
    for last in pipes_made_by(nlp, "transformer")[-1:]:  # the one whose output stays in `doc._.trf_data`
        is_by_sentence = getattr(last.model.attrs["get_spans"], "__name__", "") == "get_sent_spans"
        is_same = hub.repository(last.model.attrs["name"]) == hub.repository(encoder)
        # One that is listened to has been fine-tuned, and is the same encoder only in name.
        return is_by_sentence and is_same and not last.listeners
    return False


def stored_states(doc: Doc, layer: int, depth: int) -> dict[Pieces, numpy.ndarray]:
    """One layer's states in `doc._.trf_data`, by the pieces of each span. Empty if it lacks that layer."""
    data = doc._.trf_data
    if data is None:
        return {}
    layers: dict[int, Any] = dict(enumerate(data.model_output.get("hidden_states") or ()))
    if "last_hidden_state" in data.model_output:
        layers[depth] = data.model_output.last_hidden_state
    if layer not in layers:
        return {}
    states = layers[layer].get() if hasattr(layers[layer], "get") else layers[layer]
    lengths = data.wordpieces.attention_mask.sum(axis=1).astype(int).tolist()
    return {tuple(ids[:n]): rows[:n] for ids, n, rows in zip(data.wordpieces.input_ids.tolist(), lengths, states)}
