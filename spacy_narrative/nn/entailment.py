"""Low-rank adapters (Hu et al. 2021) on a frozen natural-language-inference model."""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from .deberta import Checkpoint, Deberta

AdaptAt = Callable[[int, str, Tensor, Tensor], Tensor]
"""As `Adapt`, given the layer's depth first."""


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

    def update(self) -> Tensor:
        return 2 * self.up @ self.down


class InferenceModel(Deberta):
    """A whole DeBERTa-v3 with its classifier."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint, checkpoint.config["num_hidden_layers"])
        self.pooler, self.classifier = checkpoint.linear("pooler.dense"), checkpoint.linear("classifier")
        self.labels = {name.lower(): index for name, index in checkpoint.config["label2id"].items()}
        self.requires_grad_(False)

    def leads(self, sequences: Sequence[Sequence[int]], adapt: AdaptAt = lambda *given: given[-1]) -> Tensor:
        """For each sequence of piece ids: entailment's logit less contradiction's, and that less neutral's."""
        hidden, distances = self.embed(sequences)
        for depth, layer in enumerate(self.layers):
            is_last = depth == len(self.layers) - 1
            hidden = layer(hidden, self.attention[depth], distances, partial(adapt, depth), is_last)
        logits: Tensor = self.classifier(functional.gelu(self.pooler(hidden)))
        entailment, contradiction = (logits[:, self.labels[name]] for name in ("entailment", "contradiction"))
        neutral = logits[:, self.labels.get("neutral", self.labels["entailment"])]
        return torch.stack([entailment - contradiction, contradiction - neutral], dim=1)


def worst_parts(leads: Tensor, parts: list[int]) -> Tensor:
    """From a row a sequence to a row an ending: its lowest fit and its highest conflict."""
    return torch.stack([torch.stack([rows[:, 0].amin(), rows[:, 1].amax()]) for rows in leads.split(parts)])


class AdaptedEntailment(nn.Module):
    """Only the adapters belong to this module. The frozen model is passed in, so it is shared and never saved."""

    def __init__(self, *, width: int, inner_width: int, layers: range, rank: int, scale: float = 1.0) -> None:
        super().__init__()
        self.scale, self.first_layer = scale, layers.start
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
        """Batches of piece ids to an ending's fit and conflict. `parts` counts each ending's sequences."""
        return worst_parts(self.scale * torch.cat([base.leads(batch, self._adapt) for batch in batches]), parts)

    @torch.no_grad()
    def merge_into(self, base: InferenceModel) -> None:
        for key, adapter in self.adapters.items():
            depth, name = key.split("_")
            dense = base.layers[int(depth)].get_submodule(name.replace("value", "projections"))
            weight = dense.get_parameter("weight").clone()  # the published one may be a view of its file
            update = adapter.update()  # type: ignore[operator]
            weight[-len(update) :] += update
            dense.weight = nn.Parameter(weight, requires_grad=False)

    def _adapt(self, depth: int, name: str, inputs: Tensor, outputs: Tensor) -> Tensor:
        key = f"{depth}_{name.replace('projections', 'value')}"  # the values are the last of the three
        return self.adapters[key](inputs, outputs) if key in self.adapters else outputs
