"""Events within their scenes, as a fixed mix of whitened vectors."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

SHARES = {
    "word": 1.0,
    "predicate": 0.35,
    "clause": 0.85,
    "sentence": 0.7,
    "position": 0.6,
    "topic": 0.8,
    "near": 0.4,
    "before": 0.4,
    "after": 0.45,
}
"""The length of each part of the mix."""
_POWERS = (0.3, 0.4, 0.1, 0.1)
"""How far each of an event's four vectors is whitened: 0.5 would be fully."""
_DECAY = 0.7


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


class SceneMix(nn.Module):
    """An event's own vectors beside means over its scene, each at its length in `SHARES`, on their principal axes."""

    axes: Tensor

    def __init__(self, *, word_width: int, sentence_width: int, width: int, reach: int) -> None:
        super().__init__()
        self.reach, self.widths = reach, [word_width, *[sentence_width] * 3]
        self.whitenings = nn.ModuleList(map(Whitening, self.widths, _POWERS))
        self.register_buffer("axes", torch.eye(word_width + 7 * sentence_width + 2, width))

    def fit(self, batches: Sequence[tuple[Tensor, Tensor]]) -> None:
        """Each batch has some stories' rows, and the story of each row."""
        for whitening, columns in zip(self.whitenings, torch.cat([rows for rows, _ in batches]).split(self.widths, 1)):
            whitening.fit(columns)  # type: ignore[operator]
        moments = self.axes.new_zeros(len(self.axes), len(self.axes))
        for rows, sections in batches:
            scenes = Scenes.of(sections, torch.ones_like(sections, dtype=torch.bool), self.reach)
            joined, _ = self.joined(self.whiten(rows), scenes)
            moments.addmm_(joined.T, joined)
        self.axes.copy_(torch.linalg.eigh(moments).eigenvectors.flip(1)[:, : self.axes.shape[1]])

    def alone(self, whitened: Tensor) -> Tensor:
        """(events, width): the mix of each event's verb and clause, with nothing of its scene."""
        parts = torch.cat([share * part for share, part in zip(SHARES.values(), whitened.split(self.widths, 1)[:3])], 1)
        return normalize(parts @ self.axes[: parts.shape[1]], dim=1)

    def whiten(self, rows: Tensor) -> Tensor:
        return torch.cat([whiten(part) for whiten, part in zip(self.whitenings, rows.split(self.widths, 1))], 1)

    def joined(self, whitened: Tensor, scenes: Scenes) -> tuple[Tensor, Tensor]:
        """The parts side by side, and each event's weights over the others: the parts' own, by squared length."""
        word, predicate, clause, sentence = whitened.split(self.widths, 1)
        reads, distances = scenes.reads.float(), scenes.distances
        near = reads * _DECAY ** distances.abs().clamp(max=self.reach)
        heads = {"topic": reads, "near": near, "before": near * (distances < 0), "after": near * (distances > 0)}
        heads = {name: normalize(weights, p=1, dim=1) for name, weights in heads.items()}
        # What the whole scene shares says nothing of the event's part in it, so it is taken out, and is a part of
        # its own. One more in the divisor leaves something of an event that stands alone.
        common = reads / (reads.sum(1, keepdim=True) + 1)
        usual_clause, usual_sentence = common @ clause, common @ sentence
        parts = {"word": word, "predicate": predicate, "topic": usual_sentence}
        parts |= {"clause": clause - usual_clause, "sentence": sentence - usual_sentence}
        for name in ("near", "before", "after"):
            parts[name] = heads[name] @ clause - heads[name].sum(1, keepdim=True) * usual_clause
        parts = {name: normalize(part, dim=1) for name, part in parts.items()} | {"position": self._position(scenes)}
        itself = torch.eye(len(reads), device=reads.device)
        attention = sum((share**2 * heads.get(name, itself) for name, share in SHARES.items()), 0 * itself)
        return torch.cat([share * parts[name] for name, share in SHARES.items()], 1), attention

    def _position(self, scenes: Scenes) -> Tensor:
        """A point on a half circle, from first to last. It fades to nothing where neither end is within reach."""
        before, after = ((scenes.reads & side).sum(1) for side in (scenes.distances < 0, scenes.distances > 0))
        angle = math.pi * (before + 0.5) / (before + after + 1)
        strength = 1 - (torch.minimum(before, after) / self.reach) ** 4
        return torch.stack([angle.cos(), angle.sin()], 1) * strength[:, None]
