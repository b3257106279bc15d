"""Small networks over hashed and numeric features."""

import torch
from torch import Tensor, nn


class TriggerHead(nn.Module):
    """The log-odds that a token is a realis event, from hashed features and, optionally, an encoder's vector."""

    def __init__(
        self, *, buckets: int, feature_width: int, vector_width: int, hidden_width: int, dropout: float
    ) -> None:
        super().__init__()
        self.features = nn.Embedding(buckets, feature_width)
        nn.init.normal_(self.features.weight, std=0.01)
        self.dropout = dropout
        self.layers = nn.Sequential(
            nn.Dropout(dropout),
            nn.Linear(feature_width + vector_width, hidden_width),
            nn.GELU(),
            nn.Dropout(dropout),
            nn.Linear(hidden_width, 1),
        )

    def forward(self, ids: Tensor, vectors: Tensor) -> Tensor:
        """ids: (tokens, features). vectors: (tokens, vector_width). Returns (tokens,)."""
        embedded = nn.functional.dropout1d(self.features(ids), self.dropout, self.training)  # whole features
        logits: Tensor = self.layers(torch.cat([embedded.sum(1), vectors], dim=1))
        return logits[:, 0]


def pair_ranker(*, features: int, hidden_width: int, dropout: float) -> nn.Module:
    """(pairs, features) to (pairs,) scores."""
    return nn.Sequential(
        nn.Linear(features, hidden_width),
        nn.GELU(),
        nn.Dropout(dropout),
        nn.Linear(hidden_width, 1),
        nn.Flatten(0),
    )
