"""Low-rank adapters (Hu et al. 2021) on a frozen natural-language-inference model."""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from .deberta import Checkpoint, Deberta


class LowRank(nn.Module):
    """The update `2 * up @ down` to a frozen (outputs, inputs) matrix. It starts at zero."""

    def __init__(self, *, inputs: int, outputs: int, rank: int) -> None:
        super().__init__()
        self.down = nn.Parameter(torch.empty(rank, inputs).uniform_(-(inputs**-0.5), inputs**-0.5))
        self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, inputs: Tensor, outputs: Tensor) -> Tensor:
        """Add to the last columns of the frozen matrix's `outputs`."""
        outputs[:, -len(self.up) :].addmm_(inputs @ self.down.T, self.up.T, alpha=2)
        return outputs


class InferenceModel(Deberta):
    """A whole DeBERTa-v3 with its classifier."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint, checkpoint.config["num_hidden_layers"])
        self.pooler, self.classifier = checkpoint.linear("pooler.dense"), checkpoint.linear("classifier")
        self.labels = {name.lower(): index for name, index in checkpoint.config["label2id"].items()}
        self.requires_grad_(False)

    def lead(self, firsts: Tensor) -> Tensor:
        """From each sequence's first state to its entailment logit less its contradiction logit."""
        logits: Tensor = self.classifier(functional.gelu(self.pooler(firsts)))
        return logits[:, self.labels["entailment"]] - logits[:, self.labels["contradiction"]]


class AdaptedEntailment(nn.Module):
    """Only the adapters belong to this module. The frozen model is passed in, so it is shared and never saved."""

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

    def forward(self, base: InferenceModel, batches: Sequence[Sequence[Sequence[int]]], parts: list[int]) -> Tensor:
        """Batches of piece ids to one score an ending. `parts` counts each one's sequences: the worst decides."""
        scores = self.scale * torch.cat([self._leads(base, batch) for batch in batches])
        return torch.stack([ending.amin() for ending in scores.split(parts)])

    def _leads(self, base: InferenceModel, sequences: Sequence[Sequence[int]]) -> Tensor:
        hidden, distances = base.embed(sequences)
        for depth, layer in enumerate(base.layers):
            is_last = depth == len(base.layers) - 1
            hidden = layer(hidden, base.attention[depth], distances, partial(self._adapt, depth), is_last)
        return base.lead(hidden)

    def _adapt(self, depth: int, name: str, inputs: Tensor, outputs: Tensor) -> Tensor:
        key = f"{depth}_{name.replace('projections', 'value')}"  # the values are the last of the three
        return self.adapters[key](inputs, outputs) if key in self.adapters else outputs
