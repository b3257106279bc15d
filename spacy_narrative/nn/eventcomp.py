"""EventComp (Granroth-Wilding and Clark 2016), as Wilner et al. 2021 size it in appendix A.1."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class EventComp(nn.Module):
    """The log-odds that a candidate event follows a context event, averaged over pairs."""

    def __init__(self, *, input_width: int, event_width: int, hidden_width: int, dropout: float) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropout)
        self.context = nn.Linear(input_width, event_width)
        self.candidate = nn.Linear(input_width, event_width)
        self.hidden = nn.Linear(2 * event_width, hidden_width)
        self.output = nn.Linear(hidden_width, 1)

    def forward(self, contexts: Tensor, candidates: Tensor, pairs: Tensor, weights: Tensor, endings: int) -> Tensor:
        """pairs: (n, 3) rows of context, candidate and ending. weights: (n,). Returns (endings,)."""
        # The hidden layer is linear in each half of its input, so each event is projected once, not once a pair.
        left, right = self.hidden.weight.chunk(2, dim=1)
        first = functional.selu(self.context(self.dropout(contexts))) @ left.T
        second = functional.selu(self.candidate(self.dropout(candidates))) @ right.T
        logits = self.output(functional.selu(first[pairs[:, 0]] + second[pairs[:, 1]] + self.hidden.bias))[:, 0]
        return torch.zeros(endings, device=logits.device).index_add(0, pairs[:, 2], logits * weights)
