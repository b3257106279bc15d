"""The character linker: who is mentioned, which references corefer, and which entity each belongs to."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

UNKNOWN = -1
_NEVER = -1e4


class References(NamedTuple):
    states: Tensor
    """(references, 3, width): the reader's, of each one's head, governor and first word."""
    cues: Tensor


class ReferenceEncoder(nn.Module):
    """One vector for a reference."""

    def __init__(self, state_width: int, cue_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.views = nn.ModuleList(nn.Linear(state_width, size) for size in (width, width // 3, width // 6))
        self.mix = nn.Linear(width + width // 3 + width // 6 + cue_width, width)

    def forward(self, references: References) -> Tensor:
        states = references.states.float()
        states = functional.layer_norm(states.unflatten(2, (2, -1)), (states.shape[2] // 2,)).flatten(2)
        views = [self.dropout(view(states[:, i])) for i, view in enumerate(self.views)]
        return functional.gelu(self.mix(torch.cat([*views, 3 * references.cues.float()], dim=1)))


class MentionClassifier(nn.Module):
    """Logits of each reference's kind, and of the pronoun that it takes."""

    def __init__(self, state_width: int, cue_width: int, kinds: int, sexes: int, dropout: float) -> None:
        super().__init__()
        self.description, self.sizes = ReferenceEncoder(state_width, cue_width, 96, dropout), [kinds, sexes]
        self.classes = nn.Sequential(nn.Dropout(dropout), nn.Linear(96, kinds + sexes))

    def forward(self, references: References) -> list[Tensor]:
        return list(self.classes(self.description(references)).split(self.sizes, dim=1))

    def loss(self, references: References, *truths: Tensor) -> Tensor:
        losses = (
            functional.cross_entropy(logits, truth, ignore_index=UNKNOWN, reduction="sum")
            for logits, truth in zip(self(references), truths)
        )
        return torch.stack(list(losses)).sum() / len(references.cues)


class Pairs(NamedTuple):
    references: References
    """Runs of references, end to end."""
    lengths: list[int]
    rows: Tensor
    """Those that are to be scored, each against the `reach` before it."""
    depths: Tensor
    """How many references of its run come before each of `rows`."""
    cues: Tensor
    """(rows, reach, width)."""


class PairScorer(nn.Module):
    """score(i, j) = MLP(A x_i + B x_j + C (U x_i ⊙ V x_j) + D cues_ij), where x has been through a BiGRU."""

    def __init__(self, state_width: int, cue_width: int, pair_width: int, width: int, dropout: float) -> None:
        super().__init__()
        self.hidden, self.product = width // 2, width // 4
        self.description, self.dropout = ReferenceEncoder(state_width, cue_width, width, dropout), nn.Dropout(dropout)
        self.directions = nn.ModuleList(nn.GRU(width, width // 3, batch_first=True) for _ in range(2))
        whole = width + 2 * (width // 3) + cue_width
        self.later, self.earlier = (nn.Linear(whole, self.hidden + self.product) for _ in range(2))
        self.between = nn.Linear(self.product + pair_width, self.hidden, bias=False)
        self.scores = nn.Sequential(nn.ReLU(), nn.Linear(self.hidden, 48), nn.ReLU(), nn.Linear(48, 2))
        self.alone = nn.Sequential(nn.Linear(whole, 64), nn.ReLU(), nn.Linear(64, 1))

    def _in_context(self, pairs: Pairs) -> Tensor:
        vectors = self.dropout(self.description(pairs.references))
        runs, sides = vectors.split(pairs.lengths), []
        for gru, dims in zip(self.directions, ([], [0])):
            outputs, _ = gru(nn.utils.rnn.pad_sequence([run.flip(dims) for run in runs], batch_first=True))
            sides.append(torch.cat([output[: len(run)].flip(dims) for output, run in zip(outputs, runs)]))
        return torch.cat([vectors, self.dropout(torch.cat(sides, dim=1)), pairs.references.cues.float()], dim=1)

    def forward(self, pairs: Pairs) -> tuple[Tensor, Tensor]:
        """(rows, 1 + reach), the logits of each one's antecedent, the first being none; and (rows, reach), the
        logit that each pair corefers."""
        vectors, steps = self._in_context(pairs), torch.arange(1, pairs.cues.shape[1] + 1, device=pairs.rows.device)
        before = (pairs.rows[:, None] - steps).clamp(min=0)
        a, u = self.later(vectors[pairs.rows])[:, None].split([self.hidden, self.product], dim=2)
        b, v = (
            functional.embedding(before, part) for part in self.earlier(vectors).split([self.hidden, self.product], 1)
        )
        ranks, sames = self.scores(a + b + self.between(torch.cat([u * v, 3 * pairs.cues.float()], dim=2))).unbind(2)
        ranks = (2 * ranks).masked_fill(steps > pairs.depths[:, None], _NEVER)
        return torch.cat([self.alone(vectors[pairs.rows]), ranks], dim=1), 2 * sames

    def loss(self, pairs: Pairs, truth: Tensor) -> Tensor:
        """`truth` is (rows, reach): 1, 0 or UNKNOWN. Any right antecedent will do, and unlabelled ones take no part."""
        ranks, sames = self(pairs)
        is_known, is_same = truth != UNKNOWN, truth == 1
        is_alone = ~is_same.any(dim=1, keepdim=True)
        ranks = ranks.masked_fill(~torch.cat([torch.ones_like(is_alone), is_known], dim=1), _NEVER).log_softmax(1)
        right = ranks.masked_fill(~torch.cat([is_alone, is_same], dim=1), _NEVER).logsumexp(1)
        # With many unlabelled, the antecedent is more likely among them than absent.
        is_sure = ~is_alone[:, 0] | (is_known.sum(1) >= 0.7 * pairs.depths.clamp(max=truth.shape[1]))
        errors = functional.binary_cross_entropy_with_logits(sames, is_same.float(), reduction="none") * is_known
        weights = 0.4 / torch.arange(2, truth.shape[1] + 2, device=truth.device).sqrt()
        return ((errors * weights).sum() - (right * is_sure).sum()) / len(truth)


class Chooser(nn.Module):
    """Scores each entity that a reference or a piece might belong to. It starts from the pair scorer's verdict."""

    def __init__(self, features: int, width: int, dropout: float) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(features, width), nn.Linear(width, 1)
        self.direct, self.dropout = nn.Linear(features, 1, bias=False), nn.Dropout(dropout)
        nn.init.zeros_(self.output.weight)
        nn.init.eye_(self.direct.weight)

    def forward(self, options: Tensor) -> Tensor:
        options = options.float()
        scores: Tensor = 3 * (self.direct(options) + self.output(self.dropout(self.hidden(options).relu())))
        return scores[..., 0]

    def loss(self, options: Tensor, truth: Tensor) -> Tensor:
        """`options` is (choices, options, features), and `truth` has UNKNOWN for padding."""
        scores = self(options).masked_fill(truth == UNKNOWN, _NEVER).log_softmax(1)
        return -scores.masked_fill(truth != 1, _NEVER).logsumexp(1).mean()


class Calibrator(nn.Module):
    """The logit that a decision is right, from its grounds."""

    def __init__(self, features: int, width: int, dropout: float) -> None:
        super().__init__()
        self.linear = nn.Linear(features, 1)
        self.layers = nn.Sequential(nn.Linear(features, width), nn.ReLU(), nn.Dropout(dropout), nn.Linear(width, 1))

    def forward(self, cues: Tensor) -> Tensor:
        logits: Tensor = self.linear(cues.float()) + self.layers(cues.float())
        return logits[:, 0]

    def loss(self, cues: Tensor, truth: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(self(cues), truth.float())


class Linker(nn.Module):
    def __init__(
        self, mentions: MentionClassifier, pairs: PairScorer, chooser: Chooser, merger: Chooser, calibrator: Calibrator
    ) -> None:
        super().__init__()
        # Saved weights have these names.
        self.spotter, self.pairs, self.chooser, self.calibrator = mentions, pairs, chooser, calibrator
        self.merger = merger

    def forward(self, part: str, *batch: object) -> Tensor:
        """(1,): the loss of one part."""
        loss: Tensor = getattr(self, part).loss(*batch)
        return loss[None]
