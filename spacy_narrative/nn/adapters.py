"""Low-rank adapters (Hu et al. 2021)."""

import torch
from torch import Tensor, nn


class LowRank(nn.Module):
    """The update `up @ down` to a frozen (outputs, inputs) matrix. It starts at zero."""

    def __init__(self, *, inputs: int, outputs: int, rank: int, scale: float = 2.0) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.empty(rank, inputs).uniform_(-(inputs**-0.5), inputs**-0.5))
        self.up = nn.Parameter(torch.zeros(outputs, rank))
        self.scale = scale

    def forward(self, inputs: Tensor) -> Tensor:
        return (inputs @ self.down.T * self.scale) @ self.up.T

    def merged_with(self, weight: Tensor) -> Tensor:
        return torch.addmm(weight, self.up, self.down, alpha=self.scale).detach()
