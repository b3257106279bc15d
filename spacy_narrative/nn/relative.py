"""DeBERTa's disentangled attention (He et al. 2021), within one unpadded sequence."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor


class Places(NamedTuple):
    used: slice
    """The range of position buckets that a sequence uses."""
    pairs: Tensor
    """(heads, length, length): each (query, key) pair's place in that range."""


class RelativeAttention:
    """score(i, j) = (q_i·k_j + q_i·K[i - j] + k_j·Q[i - j]) / sqrt(3d), where Q and K are of bucketed distances."""

    def __init__(self, projected: Sequence[Sequence[Tensor]], *, heads: int, limit: int) -> None:
        """projected: each layer's Q and K, both (2 * buckets, width). Distances past `limit` count as that."""
        self.heads, self.limit = heads, limit
        self._positions = [
            [table.unflatten(1, (heads, -1)).permute(1, 2, 0).contiguous() for table in layer] for layer in projected
        ]
        buckets, near = len(projected[0][0]) // 2, len(projected[0][0]) // 4
        distances = torch.arange(1 - limit, limit, device=projected[0][0].device)
        far = near + ((distances.abs().clamp(min=near) / near).log() / math.log((limit - 1) / near) * (near - 1)).ceil()
        signed = torch.where(distances.abs() <= near, distances, far.long() * distances.sign())
        self._bucket_of_distance = (signed + buckets).clamp(0, 2 * buckets - 1)

    def places(self, length: int) -> Places:
        at = torch.arange(length, device=self._bucket_of_distance.device)
        buckets = self._bucket_of_distance[(at[:, None] - at).clamp(1 - self.limit, self.limit - 1) + self.limit - 1]
        low, high = int(buckets[0, -1]), int(buckets[-1, 0])
        return Places(slice(low, high + 1), (buckets - low).expand(self.heads, -1, -1))

    def __call__(self, depth: int, query: Tensor, key: Tensor, value: Tensor, places: Places) -> Tensor:
        """All are (length, width), but `query` may have only the first positions."""
        query, key, value = (x.unflatten(1, (self.heads, -1)).transpose(0, 1) for x in (query, key, value))
        position_query, position_key = (x[..., places.used] for x in self._positions[depth])
        index = places.pairs[:, : query.shape[1]]
        scores = query @ key.mT + (query @ position_key).gather(2, index)
        scores = scores + (key @ position_query).gather(2, index.mT).mT
        weights = (scores * (3 * query.shape[2]) ** -0.5).softmax(2)
        return (weights @ value).transpose(0, 1).flatten(1)
