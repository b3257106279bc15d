"""The reader: one pass of a word encoder, and a small head for each thing that is read from it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from .deberta import Deberta
from .event_heads import EventHeads, EventScores, Predicates
from .word_encoder import WordEncoder, WordPieces

UNLABELLED = -100
# Under Adam, scaling a weight up scales its learning rate. The heads start afresh, where the encoder is pretrained.
_GAIN = 4
_PAIR_WIDTH, _REACH = 128, 24
_LOSS_WEIGHTS = {"tag": 0.3, "pos": 0.3, "type": 0.5, "label": 0.5, "head": 0.7, "roles": 1.5, "realis": 2.5}


class Targets(NamedTuple):
    """What a window's corpus labels. The rest is absent."""

    classes: Mapping[str, Tensor]
    """(words,) for each of the word classes, "head", "label" and "realis"."""
    verbs: Tensor | None = None
    roles: Tensor | None = None
    """(roles, verbs, words), 1 where the word has that role."""


class Scores(NamedTuple):
    """The logits of one window."""

    classes: dict[str, Tensor]
    """(words, classes) for each of the word classes, "head" and "realis". A root is its own head."""
    roles: Tensor
    """(roles, words, words): the verb, and then its argument."""
    label_parts: Tensor
    states: Tensor
    """(words, 2 * width): the encoder's own view, for other models to read."""


class Dense(nn.Linear):
    gain = _GAIN

    def reset_parameters(self) -> None:
        nn.init.normal_(self.weight, std=self.in_features**-0.5 / _GAIN / 2)
        nn.init.zeros_(self.bias)

    def forward(self, input: Tensor) -> Tensor:
        return self.gain * super().forward(input)


class PairHead(nn.Module):
    """score(i, j) = left(x_i)·right(x_j) + bias[j - i], for each of several relations."""

    def __init__(self, width: int, relations: int, prior: float) -> None:
        super().__init__()
        self.relations, self.prior = relations, prior
        self.sides = Dense(width, 2 * relations * _PAIR_WIDTH)
        self.distances = nn.Parameter(torch.zeros(relations, 2 * _REACH + 1))

    def forward(self, words: Tensor, counts: list[int]) -> Iterator[Tensor]:
        """(relations, words, words) for each window."""
        at = torch.arange(max(counts), device=words.device)
        bias = (_GAIN**2 * self.distances + self.prior)[:, (at - at[:, None]).clamp(-_REACH, _REACH) + _REACH]
        lefts, rights = self.sides(words).unflatten(1, (2, self.relations, -1)).permute(1, 2, 0, 3)
        for count, left, right in zip(counts, lefts.split(counts, 1), rights.split(counts, 1)):
            yield torch.baddbmm(bias[:, :count, :count], left, right.mT, alpha=_PAIR_WIDTH**-0.5)


class Reader(nn.Module):
    def __init__(
        self, encoder: WordEncoder, *, classes: Mapping[str, int], labels: int, roles: int, dropout: float
    ) -> None:
        super().__init__()
        width = len(encoder.quoted)
        self.encoder, self.dropout, self.sizes = encoder, nn.Dropout(dropout), {**classes, "realis": 1}
        self.mix = Dense(width, width)
        self.classes = Dense(width, sum(self.sizes.values()))
        self.arcs, self.roles = PairHead(width, 1, 0.0), PairHead(width, roles, -4.0)
        self.events: EventHeads | None = None
        self.label_parts, self.labels = Dense(width, 2 * _PAIR_WIDTH), Dense(_PAIR_WIDTH, labels)

    def _mixed(self, words: Tensor) -> Tensor:
        return words + functional.gelu(self.mix(words))

    @torch.no_grad()
    def _realis(self, predicates: Predicates) -> Tensor:
        logits: Tensor = self.classes(self._mixed(predicates.words.states[predicates.rows].float().chunk(2, dim=1)[1]))
        return logits[:, -1]

    def judge(self, predicates: Predicates) -> EventScores:
        assert self.events is not None
        scores: EventScores = self.events(predicates, self._realis(predicates))
        return scores

    def read(self, base: Deberta, windows: Sequence[WordPieces]) -> Iterator[Scores]:
        states, counts = self.encoder(base, windows), [len(window.edges) for window in windows]
        words = self._mixed(self.dropout(states.chunk(2, dim=1)[1]))
        for classes, arcs, *rest in zip(
            self.classes(words).split(counts),
            self.arcs(words, counts),
            self.roles(words, counts),
            self.label_parts(words).split(counts),
            states.split(counts),
        ):
            yield Scores({**dict(zip(self.sizes, classes.split([*self.sizes.values()], 1))), "head": arcs[0]}, *rest)

    def label_scores(self, scores: Scores, heads: Tensor) -> Tensor:
        """(words, labels), for each word's relation to that head."""
        dependent, governor = scores.label_parts.chunk(2, dim=1)
        is_root = heads == torch.arange(len(heads), device=heads.device)
        logits: Tensor = self.labels(functional.gelu(dependent + governor[heads] * ~is_root[:, None]))
        return logits

    def forward(self, part: str, *batch: object) -> Tensor:
        """(1,): the loss for each word, of the encoder with its heads for "words", or of the heads for "events"."""
        loss: Tensor = getattr(self, f"loss_of_{part}")(*batch)
        return loss

    def loss_of_events(self, predicates: Predicates, truth: EventScores) -> Tensor:
        assert self.events is not None
        return self.events.loss(predicates, self._realis(predicates), truth)

    def loss_of_words(self, base: Deberta, windows: Sequence[WordPieces], targets: Sequence[Targets]) -> Tensor:
        losses = (
            _LOSS_WEIGHTS[name] * loss
            for scores, truth in zip(self.read(base, windows), targets)
            for name, loss in self._losses(scores, truth)
        )
        return torch.stack(list(losses)).sum()[None] / sum(len(window.edges) for window in windows)

    def _losses(self, scores: Scores, targets: Targets) -> Iterator[tuple[str, Tensor]]:
        for name, truth in targets.classes.items():
            logits = self.label_scores(scores, targets.classes["head"]) if name == "label" else scores.classes[name]
            if name == "realis":
                yield name, functional.binary_cross_entropy_with_logits(logits[:, 0], truth.float(), reduction="sum")
            else:
                yield name, functional.cross_entropy(logits, truth, reduction="sum", ignore_index=UNLABELLED)
        if targets.roles is not None:
            logits = scores.roles[:, targets.verbs]
            yield "roles", functional.binary_cross_entropy_with_logits(logits, targets.roles, reduction="sum")
