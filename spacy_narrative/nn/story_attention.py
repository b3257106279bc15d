"""Attention over a story's events, which has learned from unlabelled text which events bear on which."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, pad

from .scenes import Contexts, Scenes, Whitening

LENGTHS = {
    "word": 1.15,
    "form": 0.6,
    "clause": 1.0,
    "sentence": 0.9,
    "topic": 1.2,
    "near": 0.45,
    "before": 0.35,
    "after": 0.65,
    "position": 0.8,
    "cue": 0.75,
}
"""Of each part of a context vector. They and the gains were chosen on the dev splits."""
_GAINS = {"topic": 1.0, "usual": 0.5, "near": 0.5, "before": 0.5, "after": 0.5, "cue": 1.5}
"""How sharply each head follows the learned score."""
_POWERS = (0.4, 0.4, 0.4, 0.1, 0.1)
"""How far the predicate's three layers, the clause and the sentence are whitened: 0.5 would be fully."""
_DECAY = 0.7
_CUE_SHARE = 12
"""One in so many of a context vector's dimensions are the cue's."""


class WordHead(nn.Module):
    """An event within its sentence. Until it is distilled from a larger encoder, it gives its first inputs."""

    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.width, self.kept = width, nn.Parameter(torch.ones(1))
        last = nn.Linear(4 * width // 3, width, bias=False)
        self.layers = nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, last.in_features), nn.GELU(), last)
        nn.init.zeros_(last.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        first = pad(inputs, (0, self.width - inputs.shape[1]))
        return normalize(self.kept * first + self.layers(inputs * (inputs.shape[1] / 4) ** 0.5), dim=1)


class Relatedness(nn.Module):
    """score(i, j) = z_i·z_j + b(z_j) + g cos(clause_i, clause_j): how much likelier it is that j is of i's story."""

    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Dropout(dropout), nn.Linear(inputs, 512), nn.GELU(), nn.Linear(512, width))
        self.prior, self.likeness = nn.Linear(width, 1), nn.Parameter(torch.ones(1))

    def forward(self, clauses: Tensor) -> tuple[Tensor, Tensor]:
        """(events, events) scores, and (events, width) z."""
        z = self.embed(8 * clauses)
        return z @ z.T * z.shape[1] ** -0.5 + self.prior(z).T + 5 * self.likeness * clauses @ clauses.T, z


class StoryAttention(nn.Module):
    """Each head weighs a scene's events by distance and by the learned score, and gives a part of the vector."""

    axes: Tensor
    rarity: Tensor
    """Of words, for the story's own vector."""

    def __init__(self, *, layer_width: int, width: int, reach: int, words: int, dropout: float) -> None:
        super().__init__()
        self.reach, self.width, self.layer_width = reach, width, layer_width
        self.whitenings = nn.ModuleList(Whitening(layer_width, power) for power in _POWERS)
        self.word = WordHead(4 * layer_width, width, dropout).requires_grad_(False)
        self.relatedness = Relatedness(layer_width, width // _CUE_SHARE, dropout)
        self.register_buffer("axes", torch.eye(width + 7 * layer_width + 2, width - width // _CUE_SHARE))
        self.register_buffer("rarity", torch.ones(words))

    def fit_whitenings(self, rows: Tensor) -> None:
        for whitening, columns in zip(self.whitenings, rows.split(self.layer_width, 1)):
            whitening.fit(columns)  # type: ignore[operator]

    @torch.no_grad()
    def fit_axes(self, batches: Iterable[tuple[Tensor, Tensor]]) -> None:
        """Each batch has some stories' rows, and the story of each row."""
        moments = self.axes.new_zeros(len(self.axes), len(self.axes))
        for rows, stories in batches:
            scenes = Scenes.of(stories, torch.ones_like(stories, dtype=torch.bool), self.reach)
            joined = self._parts(rows, scenes)[0][:, : len(self.axes)]
            moments.addmm_(joined.T, joined)
        self.axes.copy_(torch.linalg.eigh(moments).eigenvectors.flip(1)[:, : self.axes.shape[1]])

    def whiten(self, rows: Tensor) -> list[Tensor]:
        return [whiten(part) for whiten, part in zip(self.whitenings, rows.split(self.layer_width, 1))]

    def word_inputs(self, whitened: list[Tensor]) -> Tensor:
        """Not the clause, which rests on a parse and so on the sentences around."""
        return torch.cat([*whitened[:3], whitened[4]], dim=1)

    def plot_parts(self, rows: Tensor) -> Tensor:
        """(events, 3, width): predicate, clause and sentence."""
        return torch.stack(self.whiten(rows)[2:], dim=1)

    def alone(self, rows: Tensor) -> Tensor:
        """(events, width): for a phrase, which has no story round it, and so is its own scene."""
        form, *_, clause, sentence = whitened = self.whiten(rows)
        parts = {"word": self.word(self.word_inputs(whitened)), "form": form, "clause": clause}
        parts |= {"sentence": sentence, "topic": sentence, "near": clause}
        joined = torch.cat([LENGTHS[name] * part for name, part in parts.items()], dim=1)
        return normalize(pad(joined @ self.axes[: joined.shape[1]], (0, self.width - self.axes.shape[1])), dim=1)

    def contexts(self, rows: Tensor, scenes: Scenes) -> Contexts:
        joined, attention = self._parts(rows, scenes)
        vectors = torch.cat([joined[:, : len(self.axes)] @ self.axes, joined[:, len(self.axes) :]], dim=1)
        return Contexts(normalize(vectors, dim=1), normalize(attention, p=1, dim=1))

    def _parts(self, rows: Tensor, scenes: Scenes) -> tuple[Tensor, Tensor]:
        """The parts side by side, and each event's weights over the others: the parts' own, by squared length."""
        form, *_, clause, sentence = whitened = self.whiten(rows)
        scores, z = self.relatedness(clause)
        heads = _heads(scores, scenes, self.reach)
        # What the whole scene shares says nothing of the event's part in it, so it is taken out, and is a part of
        # its own. One more in the divisor leaves something of an event that stands alone.
        size = scenes.reads.sum(1, keepdim=True)
        usual_clause, usual_sentence = (heads["usual"] @ part * size / (size + 1) for part in (clause, sentence))
        parts = {"word": self.word(self.word_inputs(whitened)), "form": form, "cue": heads["cue"] @ z}
        parts |= {"clause": clause - usual_clause, "sentence": sentence - usual_sentence}
        parts["topic"] = heads["topic"] @ sentence
        for name in ("near", "before", "after"):
            parts[name] = heads[name] @ clause - heads[name].sum(1, keepdim=True) * usual_clause
        parts = {name: normalize(part, dim=1) for name, part in parts.items()} | {
            "position": scenes.position(self.reach)
        }
        itself = torch.eye(len(rows), device=rows.device)
        attention = sum((length**2 * heads.get(name, itself) for name, length in LENGTHS.items()), 0 * itself)
        return torch.cat([length * parts[name] for name, length in LENGTHS.items()], dim=1), attention

    def forward(self, rows: Tensor, stories: Tensor, sentences: Tensor) -> Tensor:
        """(2,): the loss and the accuracy of finding, among all these events, those of each one's own story.

        Those of its own sentence and the next do not count, as they would teach it only to match words.
        """
        is_own = stories[:, None] == stories
        is_near = is_own & ((sentences[:, None] - sentences).abs() <= 1)
        scores = self.relatedness(self.whitenings[3](rows.split(self.layer_width, 1)[3]))[0].masked_fill(is_near, -1e4)
        is_right = is_own & ~is_near
        counts = is_right.sum(1)
        losses = -(scores.log_softmax(1) * is_right).sum(1) / counts.clamp(min=1)
        found = is_right.gather(1, scores.argmax(1, keepdim=True))
        return torch.stack([losses.sum(), found.sum()]) / counts.count_nonzero().clamp(min=1)


def _heads(scores: Tensor, scenes: Scenes, reach: int) -> dict[str, Tensor]:
    """(events, events) for each. An event keeps its weight on itself, and the score shares out the rest."""
    reads, distances, itself = scenes.reads.float(), scenes.distances, torch.eye(len(scores), device=scores.device)
    near = reads * _DECAY ** distances.abs().clamp(max=reach)
    by_distance = {"topic": reads, "usual": reads, "cue": reads - itself, "near": near}
    by_distance |= {"before": near * (distances < 0), "after": near * (distances > 0)}
    heads = {}
    for name, weights in by_distance.items():
        others = weights * (1 - itself)
        shares = (_GAINS[name] * scores + others.log().clamp(min=-1e4)).softmax(1)
        heads[name] = normalize(shares * others.sum(1, keepdim=True) + weights * itself, p=1, dim=1)
    return heads
