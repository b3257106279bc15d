"""EventComp (Granroth-Wilding and Clark 2016), as Wilner et al. 2021 size it in appendix A.1."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Standardize(nn.Module):
    """Gives each input zero mean and unit variance, by the first batch that it is trained on.

    An encoder's vectors share a large offset, which otherwise hides their differences from a small network.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mean: Tensor
        self.scale: Tensor
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def forward(self, inputs: Tensor) -> Tensor:
        if self.training and len(inputs) > 1 and not self.mean.any():
            spread = inputs.std(0)
            self.mean.copy_(inputs.mean(0))
            self.scale.copy_(1 / spread.clamp(min=0.1 * spread.mean() + 1e-6))
        return (inputs - self.mean) * self.scale


class EventComp(nn.Module):
    """The log-odds that a candidate event follows a context event, averaged over pairs."""

    def __init__(
        self, *, input_width: int, event_width: int, hidden_width: int, dropout: float, product: bool = False
    ) -> None:
        super().__init__()
        self.standardize = Standardize(input_width)
        self.product = nn.Parameter(torch.zeros(input_width)) if product else None
        self.dropout = nn.Dropout(dropout)
        self.context = nn.Linear(input_width, event_width)
        self.candidate = nn.Linear(input_width, event_width)
        self.hidden = nn.Linear(2 * event_width, hidden_width)
        self.output = nn.Linear(hidden_width, 1)

    def forward(self, contexts: Tensor, candidates: Tensor, pairs: Tensor, weights: Tensor, endings: int) -> Tensor:
        """pairs: (n, 3) rows of context, candidate and ending. weights: (n,). Returns (endings,)."""
        candidates = self.dropout(self.standardize(candidates))
        contexts = self.dropout(self.standardize(contexts))
        # The hidden layer is linear in each half of its input, so each event is projected once, not once a pair.
        left, right = self.hidden.weight.chunk(2, dim=1)
        first = functional.selu(self.context(contexts)) @ left.T
        second = functional.selu(self.candidate(candidates)) @ right.T
        logits = self.output(functional.selu(first[pairs[:, 0]] + second[pairs[:, 1]] + self.hidden.bias))[:, 0]
        if self.product is not None:
            logits = logits + (contexts[pairs[:, 0]] * candidates[pairs[:, 1]]) @ self.product
        return torch.zeros(endings, device=logits.device).index_add(0, pairs[:, 2], logits * weights)
