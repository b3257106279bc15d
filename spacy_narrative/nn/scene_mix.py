"""The network of the weights "story": a fixed mix of whitened vectors. Stored collections and pipelines need it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from .scenes import Contexts, Scenes, Whitening

_HEADS, _HEAD_WIDTH = 4, 64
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


class SceneMix(nn.Module):
    """An event's own vectors beside means over its scene, each at its length in `SHARES`, on their principal axes."""

    axes: Tensor

    def __init__(self, *, word_width: int, sentence_width: int, width: int, reach: int) -> None:
        super().__init__()
        self.reach, self.widths = reach, [word_width, *[sentence_width] * 3]
        self.whitenings = nn.ModuleList(map(Whitening, self.widths, _POWERS))
        self.register_buffer("axes", torch.eye(word_width + 7 * sentence_width + 2, width))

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
        parts = {name: normalize(part, dim=1) for name, part in parts.items()} | {
            "position": scenes.position(self.reach)
        }
        itself = torch.eye(len(reads), device=reads.device)
        attention = sum((share**2 * heads.get(name, itself) for name, share in SHARES.items()), 0 * itself)
        return torch.cat([share * parts[name] for name, share in SHARES.items()], 1), attention


class SceneAttention(nn.Module):
    """What the other events of its scene lead one to expect of an event. It never sees the event itself."""

    def __init__(self, *, inputs: int, width: int, reach: int, dropout: float) -> None:
        super().__init__()
        inner = _HEADS * _HEAD_WIDTH
        self.reach = reach
        self.embed = nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, inner), nn.LayerNorm(inner))
        self.query, self.key_and_value = nn.Linear(inner, inner), nn.Linear(inner, 2 * inner)
        self.distances = nn.Parameter(torch.zeros(_HEADS, 2 * reach + 1))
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
        self.mix, self.share, self.reach, self.width = mix, share, mix.reach, mix.axes.shape[1]
        sizes = {"inputs": sum(mix.widths), "width": mix.axes.shape[1], "reach": mix.reach}
        self.block = SceneAttention(**sizes, dropout=dropout) if objective else None

    def plot_parts(self, rows: Tensor) -> Tensor:
        return self.mix.whiten(rows)[:, self.mix.widths[0] :].unflatten(1, (3, -1))

    def alone(self, rows: Tensor) -> Tensor:
        return self.mix.alone(self.mix.whiten(rows))

    def contexts(self, rows: Tensor, scenes: Scenes) -> Contexts:
        joined, attention = self.mix.joined(whitened := self.mix.whiten(rows), scenes)
        vectors, attention = normalize(joined @ self.mix.axes, dim=1), normalize(attention, p=1, dim=1)
        if self.block is None:
            return Contexts(vectors, attention)
        expected, weights = self.block(whitened, scenes)
        attention = normalize(attention + self.share**2 * weights, p=1, dim=1)
        return Contexts(normalize(vectors + self.share * expected, dim=1), attention)
