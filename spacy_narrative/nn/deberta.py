"""DeBERTa-v3 (He et al. 2021) on sequences that lie end to end, so that no padding reaches a dense layer."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

Adapt = Callable[[str, Tensor, Tensor], Tensor]
"""Changes a dense layer's outputs, given its name, its inputs and those outputs."""
_PUBLISHED_AS = {
    "projections": ["attention.self.query_proj", "attention.self.key_proj", "attention.self.value_proj"],
    "attended": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "up": ["intermediate.dense"],
    "down": ["output.dense"],
    "output_norm": ["output.LayerNorm"],
}


class Checkpoint(NamedTuple):
    """A published model."""

    config: Mapping[str, Any]
    tensor: Callable[[str], Tensor]
    """By its name there."""

    def fill(self, module: nn.Module, *names: str) -> Any:
        """The module, with the weights and biases of these published layers side by side."""
        tensors = {kind: [self.tensor(f"{name}.{kind}") for name in names] for kind in module.state_dict()}
        joined = {kind: torch.cat(parts) if parts[1:] else parts[0] for kind, parts in tensors.items()}
        module.load_state_dict(joined, assign=True)
        return module

    def norm(self, *names: str) -> nn.LayerNorm:
        norm: nn.LayerNorm = self.fill(nn.LayerNorm(self.config["hidden_size"], self.config["layer_norm_eps"]), *names)
        return norm

    def linear(self, *names: str) -> nn.Linear:
        outputs, inputs = self.tensor(f"{names[0]}.weight").shape
        linear: nn.Linear = self.fill(nn.Linear(inputs, outputs * len(names), device="meta"), *names)
        return linear


class Distances(NamedTuple):
    """Those within one sequence."""

    length: int
    buckets: slice | Tensor
    """That of each distance, from `1 - length` to `length - 1`."""


class RelativeAttention:
    """score(i, j) = (q_i·k_j + q_i·K[i - j] + k_j·Q[i - j]) / sqrt(3d), where Q and K are of bucketed distances."""

    def __init__(self, checkpoint: Checkpoint, depth: int, positions: Tensor) -> None:
        self.heads = checkpoint.config["num_attention_heads"]
        keys, queries = (
            checkpoint.linear(f"encoder.layer.{depth}.attention.self.{side}_proj")(positions).detach()
            for side in ("key", "query")
        )
        # K is reversed, so that one slice of distances serves both. Its end stands twice, to keep 0 in its place.
        both = torch.cat([torch.cat([keys[-1:], keys.flip(0)]), torch.cat([queries, queries[-1:]])], dim=1)
        self._positions = both.unflatten(1, (2 * self.heads, -1)).transpose(0, 1).contiguous()

    def __call__(self, projections: Tensor, distances: Distances, count: int) -> Tensor:
        """From a sequence's (3 * heads, length, d) queries, keys and values, to its first (count, heads, d) results."""
        heads, length = self.heads, distances.length
        products = torch.bmm(projections[: 2 * heads], self._positions[:, distances.buckets].mT)
        # A row has every distance. Reading each row from one place earlier gives the pairs, with no gathering.
        shape, row, block = (heads, count, length), 2 * length - 1, length * (2 * length - 1)
        scores = products.as_strided(shape, (block, row - 1, 1), length - 1)
        scores = scores + products.as_strided(shape, (block, 1, row - 1), heads * block + length - 1)
        scale = (3 * projections.shape[2]) ** -0.5
        scores.baddbmm_(projections[:heads, :count], projections[heads : 2 * heads].mT, beta=scale, alpha=scale)
        return torch.bmm(scores.softmax(2), projections[2 * heads :]).transpose(0, 1)


class Layer(nn.Module):
    def __init__(self, checkpoint: Checkpoint, depth: int, dropout: float = 0.0) -> None:
        super().__init__()
        for part, names in _PUBLISHED_AS.items():
            load = checkpoint.norm if part.endswith("norm") else checkpoint.linear
            self.add_module(part, load(*(f"encoder.layer.{depth}.{name}" for name in names)))
        self.dropout = nn.Dropout(dropout)

    def forward(
        self,
        hidden: Tensor,
        attend: RelativeAttention,
        sequences: Sequence[Distances],
        adapt: Adapt = lambda name, inputs, outputs: outputs,
        first_only: bool = False,
    ) -> Tensor:
        """With `first_only`, the result has a row for each sequence: that of its first piece."""

        def dense(name: str, inputs: Tensor) -> Tensor:
            return adapt(name, inputs, getattr(self, name)(inputs))

        def added(norm: str, inputs: Tensor, update: Tensor) -> Tensor:
            outputs: Tensor = getattr(self, norm)(self.dropout(update).add_(inputs))
            return outputs

        lengths = [distances.length for distances in sequences]
        projections = dense("projections", hidden).unflatten(1, (3 * attend.heads, -1)).transpose(0, 1)
        pairs = zip(projections.split(lengths, dim=1), sequences)
        mixed = torch.cat([attend(part, each, 1 if first_only else each.length) for part, each in pairs]).flatten(1)
        if first_only:
            hidden = torch.stack([sequence[0] for sequence in hidden.split(lengths)])
        hidden = added("attention_norm", hidden, dense("attended", mixed))
        return added("output_norm", hidden, dense("down", functional.gelu(dense("up", hidden))))


class Deberta(nn.Module):
    """What stays as it was published: the embeddings, the first layers, and every layer's view of positions."""

    def __init__(self, checkpoint: Checkpoint, layers: int) -> None:
        super().__init__()
        self.words = checkpoint.tensor("embeddings.word_embeddings.weight")
        self.norm = checkpoint.norm("embeddings.LayerNorm")
        self.layers = nn.ModuleList(Layer(checkpoint, depth) for depth in range(layers))
        positions = checkpoint.norm("encoder.LayerNorm")(checkpoint.tensor("encoder.rel_embeddings.weight"))
        depths = range(checkpoint.config["num_hidden_layers"])
        self.attention = [RelativeAttention(checkpoint, depth, positions) for depth in depths]
        self._limit, self._middle = checkpoint.config["max_position_embeddings"], len(positions) // 2
        self.requires_grad_(False).eval()

    def _distances(self, length: int) -> Distances:
        """A near one has a bucket to itself, and the buckets of the others widen logarithmically."""
        near = self._middle // 2
        if length <= near + 1:
            return Distances(length, slice(self._middle + 1 - length, self._middle + length))
        steps = torch.arange(1 - length, length, device=self.words.device)
        far = (
            near + ((steps.abs().clamp(min=near) / near).log() / math.log((self._limit - 1) / near) * (near - 1)).ceil()
        )
        signed = torch.where(steps.abs() <= near, steps, far.long() * steps.sign())
        return Distances(length, signed.clamp(-self._middle, self._middle) + self._middle)

    def embed(self, sequences: Sequence[Sequence[int]]) -> tuple[Tensor, list[Distances]]:
        """From piece ids to what the first layer takes."""
        ids = torch.tensor([piece for sequence in sequences for piece in sequence], device=self.words.device)
        return self.norm(self.words[ids]), [self._distances(len(sequence)) for sequence in sequences]
