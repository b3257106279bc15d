"""The character linker's model."""

from typing import Any

import numpy
from thinc.api import Model

from ..extraction.characters.ranked.antecedents import FEATURE_COUNT
from ..nn.heads import pair_ranker
from .wrapping import architecture, wrap


@architecture("spacy_narrative.AntecedentRanker.v1")
def build_antecedent_ranker(hidden_width: int = 64, dropout: float = 0.2) -> Model:
    """Scores (pronoun, candidate) pairs from their rows of `pair_features`."""
    return wrap(pair_ranker(features=FEATURE_COUNT, hidden_width=hidden_width, dropout=dropout), _collate)


def _collate(rows: list[list[float]], is_train: bool) -> tuple[Any, ...]:
    return (numpy.array(rows, dtype=numpy.float32),)
