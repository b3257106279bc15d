"""What the networks that read an event's scene have in common."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize


class Contexts(NamedTuple):
    vectors: Tensor
    """(events, width), of unit length."""
    attention: Tensor
    """(events, events). Each row sums to 1."""


class Scenes(NamedTuple):
    """Who may read whom. Both are (events, events), with a row for each reader."""

    reads: Tensor
    distances: Tensor
    """In verb events, negative for those that came before."""

    @classmethod
    def of(cls, sections: Tensor, is_verb: Tensor, reach: int) -> "Scenes":
        """An event reads itself, and the verbs of its section that are within reach."""
        ranks = is_verb.cumsum(0) + 0.5 * ~is_verb
        distances = ranks - ranks[:, None]
        reads = (sections == sections[:, None]) & is_verb & (distances.abs() <= reach)
        return cls(reads | torch.eye(len(reads), dtype=torch.bool, device=reads.device), distances)

    def position(self, reach: int) -> Tensor:
        """A point on a half circle, from first to last. It fades to nothing where neither end is within reach."""
        before, after = ((self.reads & side).sum(1) for side in (self.distances < 0, self.distances > 0))
        angle = math.pi * (before + 0.5) / (before + after + 1)
        strength = 1 - (torch.minimum(before, after) / reach) ** 4
        return torch.stack([angle.cos(), angle.sin()], 1) * strength[:, None]


class Whitening(nn.Module):
    """x -> unit((x - mean) C^-power), where C is the covariance."""

    mean: Tensor
    matrix: Tensor

    def __init__(self, width: int, power: float) -> None:
        super().__init__()
        self.power = power
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("matrix", torch.eye(width))

    def fit(self, rows: Tensor) -> None:
        variances, axes = torch.linalg.eigh(torch.cov(rows.T).double())
        self.mean.copy_(rows.mean(0))
        # Layer norm leaves one axis with no variance.
        self.matrix.copy_(axes * (variances.clamp(min=0) / variances.mean() + 1e-3) ** -self.power)

    def forward(self, rows: Tensor) -> Tensor:
        return normalize((rows - self.mean) @ self.matrix, dim=-1)
