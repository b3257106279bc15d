"""Reusing what a pipeline's own `transformer` component has computed."""

from typing import Any

import numpy
from spacy.tokens import Doc

from .engines import Pieces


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
    return {tuple(ids[:n]): own[:n] for ids, n, own in zip(data.wordpieces.input_ids.tolist(), lengths, states)}
