"""The first layers of a DeBERTa-v3 as an encoder of words, with the lowest frozen and the rest fine-tuned."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .relative import Places, RelativeAttention

Attend = Callable[[Tensor, Tensor, Tensor, Places], Tensor]
Stored = Callable[[str], Tensor]
"""Gives a tensor of the published model, by its name there."""
_STORED_AS = {
    "projections": ["attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"],
    "attended": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "up": ["intermediate.dense"],
    "down": ["output.dense"],
    "output_norm": ["output.LayerNorm"],
}


class Packed(NamedTuple):
    """Windows of text end to end, with no padding."""

    ids: Tensor
    is_quoted: Tensor
    """(pieces,), as `ids` is."""
    pieces: list[int]
    """The length of each window."""
    edges: Tensor
    """(words, 2): each word's first and last piece."""
    words: list[int]
    """The number in each window."""


class Layer(nn.Module):
    def __init__(self, config: Mapping[str, Any], stored: Stored, depth: int, dropout: float) -> None:
        super().__init__()
        width, inner, epsilon = config["hidden_size"], config["intermediate_size"], config["layer_norm_eps"]
        with torch.device("meta"):
            self.projections, self.attended = nn.Linear(width, 3 * width), nn.Linear(width, width)
            self.up, self.down = nn.Linear(width, inner), nn.Linear(inner, width)
            self.attention_norm, self.output_norm = nn.LayerNorm(width, epsilon), nn.LayerNorm(width, epsilon)
        self.dropout = nn.Dropout(dropout)
        tensors = {
            f"{own}.{kind}": torch.cat([stored(f"encoder.layer.{depth}.{name}.{kind}") for name in names])
            for own, names in _STORED_AS.items()
            for kind in ("weight", "bias")
        }
        self.load_state_dict(tensors, assign=True)

    def forward(self, hidden: Tensor, attend: Attend, lengths: list[int], places: list[Places]) -> Tensor:
        windows = zip(self.projections(hidden).split(lengths), places)
        mixed = torch.cat([attend(*window.chunk(3, dim=1), own) for window, own in windows])  # type: ignore[call-arg]
        hidden = self.attention_norm(hidden + self.dropout(self.attended(mixed)))
        outputs: Tensor = self.output_norm(hidden + self.dropout(self.down(functional.gelu(self.up(hidden)))))
        return outputs


class FrozenBase:
    """What stays as it was published: the embeddings, the lowest layers, and every layer's view of positions."""

    def __init__(self, config: Mapping[str, Any], stored: Stored, frozen: int) -> None:
        def normed(rows: Tensor, name: str) -> Tensor:
            weight, bias = stored(f"{name}.LayerNorm.weight"), stored(f"{name}.LayerNorm.bias")
            return functional.layer_norm(rows, weight.shape, weight, bias, config["layer_norm_eps"])

        def projected(depth: int, name: str) -> Tensor:
            prefix = f"encoder.layer.{depth}.attention.self.{name}_proj"
            return functional.linear(positions, stored(f"{prefix}.weight"), stored(f"{prefix}.bias"))

        self.embeddings = stored("embeddings.word_embeddings.weight")
        self.norm = [stored(f"embeddings.LayerNorm.{kind}") for kind in ("weight", "bias")]
        self.epsilon = config["layer_norm_eps"]
        self.layers = [Layer(config, stored, depth, 0.0).requires_grad_(False) for depth in range(frozen)]
        positions = normed(stored("encoder.rel_embeddings.weight"), "encoder")
        self.attention = RelativeAttention(
            [(projected(depth, "query"), projected(depth, "key")) for depth in range(config["num_hidden_layers"])],
            heads=config["num_attention_heads"],
            limit=config["max_position_embeddings"],
        )


class WordEncoder(nn.Module):
    """Only the fine-tuned layers belong to this module. The base is passed in, so it is shared and never saved."""

    def __init__(self, config: Mapping[str, Any], stored: Stored, depths: range, dropout: float) -> None:
        super().__init__()
        self.layers = nn.ModuleList(Layer(config, stored, depth, dropout) for depth in depths)
        self.quoted = nn.Parameter(torch.zeros(config["hidden_size"]))

    def forward(self, base: FrozenBase, batch: Packed) -> tuple[Tensor, Tensor]:
        """(words, width) halfway through the fine-tuned layers and after them: each word's first and last piece."""
        weight, bias = base.norm
        hidden = functional.layer_norm(base.embeddings[batch.ids], weight.shape, weight, bias, base.epsilon)
        places = list(map(base.attention.places, batch.pieces))
        for depth, layer in enumerate([*base.layers, *self.layers]):
            if depth == len(base.layers):
                hidden = hidden + batch.is_quoted[:, None] * self.quoted * 10  # as it starts afresh, it learns faster
            hidden = layer(hidden, partial(base.attention, depth), batch.pieces, places)
            if depth == len(base.layers) + (len(self.layers) - 1) // 2:
                halfway = hidden
        return halfway[batch.edges].mean(dim=1), hidden[batch.edges].mean(dim=1)
