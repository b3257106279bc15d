"""A small encoder of words on the reader's states, which passes messages along the dependency tree."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

_DOUBLINGS = 4


class Words(NamedTuple):
    """Whole sentences."""

    states: Tensor
    features: Tensor
    """(words, features), as numbers in one table."""
    heads: Tensor
    """A root is its own."""


def normalised(states: Tensor) -> Tensor:
    """Each of the reader's two layers on its own."""
    return functional.layer_norm(states.float().unflatten(-1, (2, -1)), (states.shape[-1] // 2,)).flatten(-2)


class TreeLayer(nn.Module):
    """Each word pools its dependents. Then h_i = gate_i · h_head(i) + value_i runs down from the root."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.up, self.down = nn.Linear(width, width), nn.Linear(width, width)
        self.cell, self.output = nn.Linear(3 * width, 2 * width), nn.Linear(width, width)
        self.norm, self.dropout = nn.LayerNorm(width), nn.Dropout(dropout)

    def forward(self, words: Tensor, heads: Tensor) -> Tensor:
        has_head = (heads != torch.arange(len(heads), device=heads.device))[:, None]
        messages = self.up(words).relu() * has_head
        below = torch.zeros_like(words).scatter_reduce(0, heads[:, None].expand_as(words), messages, "amax")
        above = functional.embedding(heads, self.down(words)) * has_head
        gates, values = self.cell(torch.cat([words, below, above], dim=1)).chunk(2, dim=1)
        gates, values = gates.sigmoid() * has_head, functional.gelu(values)
        for _ in range(_DOUBLINGS):  # each step doubles the number of ancestors that have been heard
            values = values + gates * functional.embedding(heads, values)
            gates, heads = gates * functional.embedding(heads, gates), heads[heads]
        output: Tensor = self.norm(words + self.dropout(self.output(values)))
        return output


class TreeEncoder(nn.Module):
    def __init__(self, state_width: int, features: int, width: int, dropout: float, depth: int = 2) -> None:
        super().__init__()
        self.states, self.features = nn.Linear(state_width, width), nn.Embedding(features, width)
        nn.init.normal_(self.features.weight, std=0.2)
        self.layers = nn.ModuleList(TreeLayer(width, dropout) for _ in range(depth))
        self.dropout = nn.Dropout(dropout)

    def forward(self, words: Words) -> Tensor:
        hidden: Tensor = self.dropout(self.states(normalised(words.states)) + self.features(words.features).sum(dim=1))
        for layer in self.layers:
            hidden = layer(hidden, words.heads)
        return hidden
