"""Adapters on a frozen natural-language-inference model."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from .adapters import LowRank
from .deberta import PackedDeberta, linear


class AdaptedEntailment(nn.Module):
    """Scores a (story, ending) sequence as its entailment logit minus its contradiction logit.

    Only the adapters belong to this module. The frozen model is passed in, so it is shared and never saved.
    """

    def __init__(self, *, width: int, inner_width: int, layers: range, rank: int, scale: float = 1.0) -> None:
        super().__init__()
        self.scale = scale
        shapes = {
            "value": (width, width),
            "attended": (width, width),
            "up": (width, inner_width),
            "down": (inner_width, width),
        }
        self.adapters = nn.ModuleDict(
            {
                f"{depth}_{name}": LowRank(inputs=inputs, outputs=outputs, rank=rank)
                for depth in layers
                for name, (inputs, outputs) in shapes.items()
            }
        )
        self._merged: dict[str, Tensor] = {}
        self.register_load_state_dict_post_hook(_forget_merged)

    def forward(self, base: PackedDeberta, batches: Sequence[Sequence[Sequence[int]]], parts: list[int]) -> Tensor:
        """Batches of piece ids to one score an ending. `parts` counts each one's sequences: the worst decides."""
        if self.training:
            self._merged.clear()
        logits = torch.cat([base(batch, self._dense) for batch in batches])
        labels = {name.lower(): index for name, index in base.model.config.label2id.items()}
        scores = self.scale * (logits[:, labels["entailment"]] - logits[:, labels["contradiction"]])
        return torch.stack([own.amin() for own in scores.split(parts)])

    def _dense(self, name: str, frozen: nn.Linear, inputs: Tensor) -> Tensor:
        if name not in self.adapters:
            return linear(inputs, frozen.weight, frozen.bias)
        adapter: Any = self.adapters[name]
        if self.training:
            return linear(inputs, frozen.weight, frozen.bias).add_(adapter(inputs))
        if name not in self._merged or self._merged[name].dtype != frozen.weight.dtype:
            self._merged[name] = adapter.merged_with(frozen.weight.float()).to(frozen.weight.dtype)
        return linear(inputs, self._merged[name], frozen.bias)

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_merged": {}}


def _forget_merged(module: AdaptedEntailment, _: Any) -> None:
    module._merged.clear()
