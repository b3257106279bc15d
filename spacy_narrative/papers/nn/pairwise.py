"""The models of Mihaylov and Frank 2017, which compare two endings."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence, pack_padded_sequence, pad_packed_sequence

State = tuple[Tensor, Tensor]


def rank_by_pairs(endings: Tensor, weights: Tensor) -> Tensor:
    """Scores whose differences are the log-odds of each pair of endings, averaged over both orders.

    A linear classifier on a pair gives z(i, j) = a.x_i + b.x_j + c, where `weights` holds a and b. Then
    (z(i, j) - z(j, i)) / 2 = s_i - s_j for s = (a - b).x / 2, so no pair has to be built.
    """
    return endings @ (weights[0] - weights[1]) / 2


class LinearPairs(nn.Module):
    """A fitted logistic regression on the features of two endings, with its scaling folded in."""

    def __init__(self, *, features: int) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(2, features), requires_grad=False)

    def forward(self, endings: Tensor) -> Tensor:
        return rank_by_pairs(endings, self.weights)


def run_lstm(
    lstm: nn.LSTM, words: Tensor, lengths: list[int], start: State | None = None
) -> tuple[PackedSequence, State]:
    """What `lstm` gives for packed words. Its own backward pass takes time quadratic in their length on a CPU."""
    packed = pack_padded_sequence(words, torch.tensor(lengths), batch_first=True, enforce_sorted=False)
    from_word, from_state, word_bias, state_bias = lstm.parameters()
    hidden, cell = (
        part[packed.sorted_indices] for part in start or [words.new_zeros(len(words), lstm.hidden_size)] * 2
    )
    outputs, ended = [], []
    for step in functional.linear(packed.data, from_word, word_bias + state_bias).split(packed.batch_sizes.tolist()):
        ended.append((hidden[len(step) :], cell[len(step) :]))
        write, keep, new, show = torch.addmm(step, hidden[: len(step)], from_state.T).chunk(4, dim=1)
        cell = keep.sigmoid() * cell[: len(step)] + write.sigmoid() * new.tanh()
        outputs.append(hidden := show.sigmoid() * cell.tanh())
    hidden, cell = (torch.cat(parts)[packed.unsorted_indices] for parts in zip((hidden, cell), *reversed(ended)))
    return PackedSequence(torch.cat(outputs), *packed[1:]), (hidden, cell)


class ConditionalLSTM(nn.Module):
    """Reads each ending from the story's last state (section 4.1), with attention (Rocktäschel et al. 2015)."""

    def __init__(self, *, input_width: int, hidden_width: int, raw: bool, attention: bool) -> None:
        super().__init__()
        self.raw, self.attention = raw, attention
        self.story = nn.LSTM(input_width, hidden_width, batch_first=True)
        self.ending = nn.LSTM(input_width, hidden_width, batch_first=True)
        if attention:
            self.from_story, self.from_ending, self.project_mix, self.project_ending = (
                nn.Linear(hidden_width, hidden_width, bias=False) for _ in range(4)
            )
            self.focus = nn.Linear(hidden_width, 1, bias=False)
        self.weights = nn.Parameter(torch.empty(2, (raw + attention) * hidden_width))
        for parameter in self.parameters():
            nn.init.xavier_uniform_(parameter) if parameter.dim() > 1 else nn.init.zeros_(parameter)

    def forward(
        self,
        stories: Tensor,
        story_lengths: list[int],
        endings: Tensor,
        ending_lengths: list[int],
        owners: Tensor,
    ) -> Tensor:
        """Padded word vectors, and for each ending the row of its story. Returns (endings,)."""
        outputs, (hidden, cell) = run_lstm(self.story, stories, story_lengths)
        _, (last, _) = run_lstm(self.ending, endings, ending_lengths, (hidden[owners], cell[owners]))
        parts = [last] if self.raw else []
        if self.attention:
            words, lengths = pad_packed_sequence(outputs, batch_first=True)
            is_padding = (torch.arange(words.shape[1]) >= lengths[:, None]).to(words.device)[owners]
            scores = self.focus(torch.tanh(self.from_story(words)[owners] + self.from_ending(last)[:, None]))
            mix = (scores.masked_fill(is_padding[..., None], -torch.inf).softmax(1) * words[owners]).sum(1)
            parts.append(torch.tanh(self.project_mix(mix) + self.project_ending(last)))  # equation 2
        return rank_by_pairs(torch.cat(parts, dim=1), self.weights)
