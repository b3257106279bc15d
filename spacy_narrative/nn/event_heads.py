"""The reader's heads for each predicate's status, factuality and realis, and for its times, places and causes."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .tree_encoder import TreeEncoder, Words

_LOSS_WEIGHTS = {"marks": 1.0, "factuality": 5.0, "realis": 1.0, "circumstances": 1.0}


class Predicates(NamedTuple):
    words: Words
    rows: Tensor
    pairs: Tensor
    """(pairs, 4): a predicate, a phrase's head, its noun or verb, and how the phrase hangs in the tree."""


class EventScores(NamedTuple):
    """As targets, what is not labelled is NaN."""

    marks: Tensor
    factuality: Tensor
    realis: Tensor
    circumstances: Tensor
    """(pairs, kinds)."""


class EventHeads(nn.Module):
    def __init__(
        self, encoder: TreeEncoder, *, marks: int, attachments: int, circumstances: int, dropout: float
    ) -> None:
        super().__init__()
        self.encoder, self.sizes, width = encoder, [marks, 1, 1], encoder.states.out_features
        self.classes = nn.Sequential(
            nn.Linear(width, width), nn.GELU(), nn.Dropout(dropout), nn.Linear(width, marks + 2)
        )
        self.parts, self.attachments = nn.Linear(3 * width, width), nn.Embedding(attachments, width)
        self.circumstances = nn.Sequential(nn.GELU(), nn.Dropout(dropout), nn.Linear(width, circumstances))

    def forward(self, predicates: Predicates, realis: Tensor) -> EventScores:
        """`realis` is the encoder's own logit for each predicate, which this corrects."""
        words, pairs = self.encoder(predicates.words), predicates.pairs
        marks, factuality, correction = self.classes(words[predicates.rows]).split(self.sizes, dim=1)
        phrases = self.parts(functional.embedding(pairs[:, :3], words).flatten(1)) + self.attachments(pairs[:, 3])
        return EventScores(marks, factuality[:, 0].tanh(), realis / 2 + correction[:, 0], self.circumstances(phrases))

    def loss(self, predicates: Predicates, realis: Tensor, truth: EventScores) -> Tensor:
        scores, binary = self(predicates, realis), functional.binary_cross_entropy_with_logits
        losses = {
            "marks": functional.cross_entropy(scores.marks, truth.marks.nan_to_num().long(), reduction="none"),
            "factuality": (scores.factuality - truth.factuality.nan_to_num()) ** 2,
            "realis": binary(scores.realis, truth.realis.nan_to_num(), reduction="none"),
            "circumstances": binary(scores.circumstances, truth.circumstances.nan_to_num(), reduction="none"),
        }
        known = [_LOSS_WEIGHTS[name] * loss[~getattr(truth, name).isnan()].sum() for name, loss in losses.items()]
        return torch.stack(known).sum()[None] / len(predicates.words.heads)
