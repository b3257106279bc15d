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
        # Lexical features overfit a corpus of this size long before the vectors do, so they are held back.
        self.feature_scale = 0.3 if vector_width else 1.0
        self.feature_dropout, self.vector_dropout = nn.Dropout1d(2 * dropout), nn.Dropout(dropout)
        self.layers = nn.Sequential(
            nn.Linear(feature_width + vector_width, hidden_width),
            nn.GELU(),
            nn.Dropout(dropout),
            nn.Linear(hidden_width, 1),
        )

    def forward(self, ids: Tensor, vectors: Tensor) -> Tensor:
        """ids: (tokens, features). vectors: (tokens, vector_width). Returns (tokens,)."""
        features = self.feature_scale * self.feature_dropout(self.features(ids)).sum(1)
        logits: Tensor = self.layers(torch.cat([features, self.vector_dropout(vectors)], dim=1))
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
