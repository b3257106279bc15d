"""Wilner et al.'s ending classifier, on the context vectors of a recontextualizer that reads whole scenes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy
import torch
from spacy.util import registry
from torch import Tensor, nn
from torch.nn import functional

from ..nn.scenes import Scenes
from .contract import Choice, EndingModel
from .wrapping import architecture, module_of, wrap

CONTEXT_SCORER = "spacy_narrative.ContextScorer.v1"


class ContextClassifier(nn.Module):
    """Scores an ending from its mean context vector and its story's, with the two read as one story."""

    def __init__(self, network: Any, hidden_width: int, dropout: float) -> None:
        super().__init__()
        self.network, inputs = network.requires_grad_(False), 3 * network.width
        self.dropout = nn.Dropout(dropout)
        self.hidden, self.output = nn.Linear(inputs, hidden_width), nn.Linear(hidden_width + inputs, 1)
        nn.init.zeros_(self.output.weight)

    def _features(self, rows: Tensor, ending: int) -> Tensor:
        is_verb = torch.ones(len(rows), dtype=torch.bool, device=rows.device)
        vectors, _ = self.network.eval().contexts(rows, Scenes.of(is_verb.long(), is_verb, self.network.reach))
        story, end = (functional.normalize(part.sum(0), dim=0) for part in vectors.tensor_split([len(rows) - ending]))
        story, end = story * len(story) ** 0.5, end * len(end) ** 0.5
        return torch.cat([story, end, story * end])

    def forward(self, rows: Tensor, lengths: list[int], endings: list[int]) -> Tensor:
        """`rows` has each story with each of its endings, which are the last `endings` of its `lengths` rows."""
        features = self.dropout(torch.stack(list(map(self._features, rows.split(lengths), endings))))
        scores: Tensor = self.output(torch.cat([functional.selu(self.hidden(features)), features], dim=1))
        return scores[:, 0]


def _collate(reach: int, choices: Sequence[Choice], is_train: bool) -> tuple[Any, ...]:
    """An ending reads no further back than `reach`."""
    stories = [
        numpy.concatenate([*choice.story, ending], dtype=numpy.float32)[-reach - len(ending) :]
        for choice in choices
        for ending in choice.endings
    ]
    endings = [len(ending) for choice in choices for ending in choice.endings]
    return numpy.concatenate(stories), list(map(len, stories)), endings


@architecture(CONTEXT_SCORER)
def build_context_scorer(
    base: str, settings: dict[str, Any], hidden_width: int = 61, dropout: float = 0.1
) -> EndingModel:
    """`base` names the recontextualizer's architecture, and `settings` are its own. It stays frozen."""
    model = registry.architectures.get(base)(**settings)
    module = ContextClassifier(module_of(model), hidden_width, dropout)
    collate = partial(_collate, module.network.reach)
    return wrap(module, collate, featurizer=model.featurizer, encoder_name=model.encoder_name)
