"""The first layers of a DeBERTa-v3 as an encoder of words, with the lowest frozen and the rest fine-tuned."""

from collections.abc import Sequence
from copy import deepcopy
from itertools import accumulate
from typing import NamedTuple

import torch
from torch import Tensor, nn

from .deberta import Checkpoint, Deberta, Layer


class WordPieces(NamedTuple):
    """One window of text."""

    ids: list[int]
    are_quoted: list[bool]
    """Both have an entry a piece."""
    edges: list[tuple[int, int]]
    """Each word's first and last piece."""


class WordEncoder(nn.Module):
    """Only the fine-tuned layers belong to this module. The base is passed in, so it is shared and never saved."""

    def __init__(self, checkpoint: Checkpoint, depths: range, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(deepcopy(Layer(checkpoint, depth, dropout)) for depth in depths)
        self.quoted = nn.Parameter(torch.zeros(checkpoint.config["hidden_size"]))

    def forward(self, base: Deberta, windows: Sequence[WordPieces]) -> Tensor:
        """(words, 2 * width): each word halfway through the fine-tuned layers, and after them."""
        hidden, distances = base.embed([window.ids for window in windows])
        for depth, layer in enumerate([*base.layers, *self.layers]):
            if depth == len(base.layers):
                is_quoted = hidden.new_tensor([flag for window in windows for flag in window.are_quoted])
                hidden = hidden + is_quoted[:, None] * self.quoted * 10  # as it starts afresh, it learns faster
            hidden = layer(hidden, base.attention[depth], distances)
            if depth == len(base.layers) + (len(self.layers) - 1) // 2:
                halfway = hidden
        starts = accumulate((len(window.ids) for window in windows), initial=0)
        edges = torch.cat([torch.tensor(window.edges) + start for window, start in zip(windows, starts)])
        firsts, lasts = (torch.cat([halfway[pieces], hidden[pieces]], dim=1) for pieces in edges.T)
        return (firsts + lasts) / 2
