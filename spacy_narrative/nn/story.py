"""The story model: the mix, and attention that is learned as a residual on it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.functional import normalize

from .scene_mix import SceneMix, Scenes

_HEADS, _HEAD_WIDTH = 4, 64
_TEMPERATURE = 0.1
_DROPPED_EVENTS = 0.3


class Contexts(NamedTuple):
    vectors: Tensor
    """(events, width), of unit length."""
    attention: Tensor
    """(events, events). Each row sums to 1."""


class SceneAttention(nn.Module):
    """What the other events of its scene lead one to expect of an event. It never sees the event itself."""

    def __init__(self, *, inputs: int, width: int, reach: int, dropout: float) -> None:
        super().__init__()
        inner = _HEADS * _HEAD_WIDTH
        self.reach = reach
        self.embed = nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, inner), nn.LayerNorm(inner))
        self.query, self.key_and_value = nn.Linear(inner, inner), nn.Linear(inner, 2 * inner)
        # Each head starts out reading one side, near or far.
        steps, slopes = torch.arange(-reach, reach + 1), torch.tensor([[-1.0], [1.0], [-0.2], [0.2]])
        self.distances = nn.Parameter(-(slopes * steps).abs() - 4 * (slopes * steps < 0))
        self.output = nn.Sequential(nn.Linear(inner, 2 * inner), nn.GELU(), nn.Linear(2 * inner, width))

    def forward(self, whitened: Tensor, scenes: Scenes) -> Contexts:
        """Both parts are zero for an event that is alone."""
        others = scenes.reads & (scenes.distances != 0)
        events = self.embed(whitened)
        queries = self.query(normalize(others.float(), p=1, dim=1) @ events).unflatten(1, (_HEADS, -1)).transpose(0, 1)
        keys, values = self.key_and_value(events).unflatten(1, (2, _HEADS, -1)).permute(1, 2, 0, 3)
        steps = scenes.distances.sign() * scenes.distances.abs().ceil().clamp(max=self.reach)
        scores = queries @ keys.mT * _HEAD_WIDTH**-0.5 + self.distances[:, steps.long() + self.reach]
        weights = scores.masked_fill(~others, -1e9).softmax(-1) * others
        expected = normalize(self.output((weights @ values).transpose(0, 1).flatten(1)), dim=1)
        return Contexts(expected * others.any(1, keepdim=True), weights.mean(0))


class StoryNetwork(nn.Module):
    """vector = unit(mix + share · attention), or with no `objective` the mix alone."""

    rarity: Tensor
    """Of words, for the story's own vector."""

    def __init__(self, mix: SceneMix, *, words: int, objective: str | None, share: float, dropout: float) -> None:
        super().__init__()
        self.register_buffer("rarity", torch.ones(words))
        self.mix, self.objective, self.share = mix, objective, share
        sizes = {"inputs": sum(mix.widths), "width": mix.axes.shape[1], "reach": mix.reach}
        self.block = SceneAttention(**sizes, dropout=dropout) if objective else None

    def contexts(self, whitened: Tensor, scenes: Scenes) -> Contexts:
        joined, attention = self.mix.joined(whitened, scenes)
        vectors, attention = normalize(joined @ self.mix.axes, dim=1), normalize(attention, p=1, dim=1)
        if self.block is None:
            return Contexts(vectors, attention)
        expected, weights = self.block(whitened, scenes)
        attention = normalize(attention + self.share**2 * weights, p=1, dim=1)
        return Contexts(normalize(vectors + self.share * expected, dim=1), attention)

    def forward(self, rows: Tensor, sections: Tensor) -> Tensor:
        """(2, events, width): the block's guess at each event, and what training draws it towards.

        "masked" has the event itself as its target. "contrastive" has the guess from another view of the story, each
        view with some events dropped.
        """
        block = self.block
        assert block is not None, "the mix has nothing to learn"
        whitened = self.mix.whiten(rows)

        def guess(dropped: float) -> Tensor:
            kept = torch.rand(len(rows), device=rows.device) >= dropped
            return block.forward(whitened, Scenes.of(sections, kept, self.mix.reach)).vectors

        if self.objective == "masked":
            return torch.stack([guess(0), self.mix.alone(whitened)])
        return torch.stack([guess(_DROPPED_EVENTS), guess(_DROPPED_EVENTS)])


def matching_loss(pairs: Tensor) -> Tensor:
    """The cross-entropy of picking each guess's own target from those of the whole batch."""
    guesses, targets = pairs
    return functional.cross_entropy(guesses @ targets.T / _TEMPERATURE, torch.arange(len(guesses)).to(guesses.device))
