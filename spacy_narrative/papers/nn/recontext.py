"""The Re-Context network of Wilner et al. 2021, appendices A.2 and A.3."""

import torch
from torch import Tensor, nn
from torch.nn import functional

WINDOW = 5
_MASKED, _CONTEXT, _CANDIDATE = range(3)


class ReContext(nn.Module):
    """Position and segment embeddings, one attention block, and the head that reconstructs a masked event.

    A window has `WINDOW` slots. The last is the candidate; a shorter story leaves the first ones empty.
    With `bounded`, a reconstruction ends in tanh, as in the paper, and cannot reach values outside ±1.
    """

    def __init__(self, *, width: int, heads: int, head_width: int, dropout: float, bounded: bool = True) -> None:
        super().__init__()
        self.heads = heads
        self.positions = nn.Parameter(torch.randn(WINDOW, width) * 0.02)
        self.segments = nn.Parameter(torch.randn(3, width) * 0.02)
        self.query = nn.Linear(width, heads * head_width)
        self.key = nn.Linear(width, heads * head_width)  # the keys serve as the values too
        self.merge = nn.Linear(heads * head_width, width)
        self.attention_norm = nn.LayerNorm(width)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, 4 * width), nn.SELU(), nn.Linear(4 * width, width), nn.SELU()
        )
        self.output_norm = nn.LayerNorm(width)
        self.reconstruct = nn.Sequential(
            nn.Linear(width, width), nn.SELU(), nn.Linear(width, width), nn.Tanh() if bounded else nn.Identity()
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, events: Tensor, present: Tensor, masked: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Re-contextualise windows of events.

        events: (windows, WINDOW, width).
        present: (windows, WINDOW), false at empty slots.
        masked: (windows,), a slot to hide in each. Only those slots are then returned.
        Returns the new vectors, and attention of shape (windows, slots, WINDOW), averaged over heads.
        """
        segment = torch.full_like(present, _CONTEXT, dtype=torch.long)
        segment[:, -1] = _CANDIDATE
        if masked is not None:
            hidden = functional.one_hot(masked, WINDOW).bool()
            events, present = events * ~hidden[..., None], present & ~hidden
            segment = segment.masked_fill(hidden, _MASKED)
        inputs = self.dropout(events) + self.positions + self.segments[segment]
        keys = self.key(inputs).unflatten(2, (self.heads, -1)).transpose(1, 2)
        if masked is not None:
            inputs = inputs[hidden][:, None]
        queries = self.query(inputs).unflatten(2, (self.heads, -1)).transpose(1, 2)
        weights = _attention(queries, keys, present)
        return self._add_and_norm(inputs, self.merge((weights @ keys).transpose(1, 2).flatten(2))), weights.mean(1)

    def forward_shared(self, table: Tensor, windows: Tensor) -> Tensor:
        """The vectors of `forward`, for windows that have events in common, such as one context's candidates.

        table: (events, width). windows: (windows, WINDOW) rows of it, or -1.
        An event is projected once for each slot that it fills, and so has one dropout mask in all its windows.
        """
        filled, places = (windows.clamp(min=0) * WINDOW + torch.arange(WINDOW).to(windows)).unique(return_inverse=True)
        events, slots = self.dropout(table[filled // WINDOW]), filled % WINDOW
        offsets = self.positions + self.segments[[_CONTEXT] * (WINDOW - 1) + [_CANDIDATE]]

        def project(layer: nn.Linear) -> Tensor:  # apart, as only the offsets need a gradient
            return layer(events) + functional.embedding(slots, functional.linear(offsets, layer.weight))

        def by_window(rows: Tensor) -> Tensor:
            return functional.embedding(places, rows.flatten(1)).unflatten(2, (self.heads, -1))

        keys = project(self.key)
        queries = by_window(project(self.query)).transpose(1, 2)
        weights = _attention(queries, by_window(keys).transpose(1, 2), windows >= 0)
        # `merge` is linear, so each head's share of it can come before that head's weighted sum.
        shares = zip(keys.chunk(self.heads, dim=1), self.merge.weight.chunk(self.heads, dim=1))
        values = torch.cat([functional.linear(*share) for share in shares], dim=1)
        merged = weights.permute(0, 2, 3, 1).flatten(2) @ by_window(values).flatten(1, 2) + self.merge.bias
        return self._add_and_norm(events[places] + offsets, merged)

    def _add_and_norm(self, inputs: Tensor, merged: Tensor) -> Tensor:
        normed = self.attention_norm(inputs + self.dropout(functional.selu(merged)))
        outputs: Tensor = self.output_norm(normed + self.dropout(self.feed_forward(normed)))
        return outputs


def _attention(queries: Tensor, keys: Tensor, present: Tensor) -> Tensor:
    """(windows, heads, slots, head_width) twice, to (windows, heads, slots, WINDOW)."""
    scores = queries @ keys.mT * keys.shape[-1] ** -0.5
    return scores.masked_fill(~present[:, None, None], -torch.inf).softmax(-1)


class MaskedEventModel(nn.Module):
    """Reconstructs one hidden event of each window from the others."""

    def __init__(self, block: ReContext) -> None:
        super().__init__()
        self.block = block

    def forward(self, events: Tensor, present: Tensor, masked: Tensor) -> Tensor:
        guess: Tensor = self.block.reconstruct(self.block(events, present, masked)[0][:, 0])
        return guess


class Comparison(nn.Module):
    """A bilinear match between a window's candidate and its context, in which later sentences weigh more.

    It is no part of the paper, whose classifier adds its two inputs and so can hardly tell whether they agree.
    """

    # Under Adam, scaling a weight up scales its learning rate. These start afresh, where the rest is pretrained.
    _GAIN = 10

    def __init__(self, *, width: int, rank: int, dropout: float = 0.3) -> None:
        super().__init__()
        self.center: Tensor
        self.register_buffer("center", torch.zeros(width))
        self.recency = nn.Parameter(torch.tensor([0.3, 0.3, 0.4, 1.0]))
        self.sides = nn.Parameter(torch.empty(2, width, rank).uniform_(-1, 1) * width**-0.5 / self._GAIN)
        self.diagonal, self.prior = nn.Parameter(torch.zeros(width)), nn.Parameter(torch.zeros(width))
        self.dropout = nn.Dropout(dropout)

    def forward(self, events: Tensor, present: Tensor) -> Tensor:
        """(windows, WINDOW, width) and (windows, WINDOW) to (windows,)."""
        if self.training and not self.center.any():
            self.center.copy_(events[present].mean(0))
        events = self.dropout(events - self.center) * present[..., None]
        context, candidate = self.recency @ events[:, :-1], events[:, -1]
        left, right = self._GAIN * self.sides
        low_rank = ((context @ left) * (candidate @ right)).sum(1) * left.shape[1] ** -0.5
        return low_rank + self._GAIN * ((context * self.diagonal + self.prior) * candidate).sum(1)


class WindowClassifier(nn.Module):
    """Gives the log-odds that a window's candidate follows its context, and pools windows into endings."""

    def __init__(
        self,
        block: ReContext,
        *,
        hidden_width: int,
        flatten: bool,
        aggregate: str,
        comparison_rank: int,
        share_events: bool = False,
    ) -> None:
        super().__init__()
        self.block, self.flatten, self.aggregate, self.share_events = block, flatten, aggregate, share_events
        width = block.positions.shape[1]
        self.hidden = nn.Linear((WINDOW if flatten else 2) * width, hidden_width)
        self.output = nn.Linear(hidden_width, 1)
        self.comparison = Comparison(width=width, rank=comparison_rank) if comparison_rank else None

    def forward(self, table: Tensor, windows: Tensor, counts: list[int]) -> Tensor:
        """table: (events, width). windows: (sum(counts), WINDOW) rows of it, or -1. Returns (len(counts),)."""
        scores = torch.cat([self._score(table, part) for part in windows.split(256)])
        return torch.stack([self._pool(group) for group in scores.split(counts)])

    def _score(self, table: Tensor, windows: Tensor) -> Tensor:
        events, present = table[windows], windows >= 0
        vectors = self.block.forward_shared(table, windows) if self.share_events else self.block(events, present)[0]
        vectors = vectors * present[..., None]
        if not self.flatten:
            context = vectors[:, :-1].sum(1) / present[:, :-1].sum(1, keepdim=True).clamp(min=1)
            vectors = torch.stack([context, vectors[:, -1]], dim=1)
        hidden = functional.selu(self.hidden(self.block.dropout(vectors.flatten(1))))
        if hidden.requires_grad and self.training:
            penalty = 2 * 0.001 * hidden.detach() / len(hidden)  # the gradient of an L2 penalty on activity
            hidden.register_hook(lambda gradient: gradient + penalty)
            hidden = hidden + 0.01 * torch.randn_like(hidden)
        logits: Tensor = self.output(hidden)
        return logits[:, 0] if self.comparison is None else logits[:, 0] + self.comparison(events, present)

    def _pool(self, scores: Tensor) -> Tensor:
        if self.training or self.aggregate == "average":
            return scores.mean()
        return scores.topk(1 if self.aggregate == "max" else -(-len(scores) // 4)).values.mean()
