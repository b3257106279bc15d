"""The event linker: which of two events came first, and where a scene begins."""

from torch import Tensor, nn
from torch.nn import functional

from .tree_encoder import TreeEncoder, Words, normalised


class OrderScorer(nn.Module):
    """The logit that two events happened in the order in which they are told.

    It is lateness(j) - lateness(i) + MLP(A x_i + B x_j + U x_i ⊙ V x_j + how they stand to each other).
    """

    def __init__(self, encoder: TreeEncoder, relations: int, dropout: float) -> None:
        super().__init__()
        self.encoder, self.dropout, width = encoder, nn.Dropout(dropout), encoder.states.out_features
        self.first, self.second = nn.Linear(width, width), nn.Linear(width, width)
        self.relations, self.lateness = nn.Embedding(relations, width // 2), nn.Linear(width, 1, bias=False)
        self.scores = nn.Sequential(nn.GELU(), nn.Dropout(dropout), nn.Linear(width // 2, 1))

    def vectors(self, words: Words, rows: Tensor) -> Tensor:
        vectors: Tensor = self.dropout(self.encoder(words)[rows])
        return vectors

    def forward(self, events: Tensor, pairs: Tensor) -> Tensor:
        """`pairs` is (pairs, 3): the event that is told first, the other, and their relation in the text."""
        first, second, relation = pairs.unbind(1)
        (a, u), (b, v) = (
            functional.embedding(rows, side(events)).chunk(2, dim=1)
            for rows, side in ((first, self.first), (second, self.second))
        )
        lateness = self.lateness(events)
        logits: Tensor = self.scores(a + b + u * v + self.relations(relation)) + lateness[second] - lateness[first]
        return logits[:, 0]

    def loss(self, words: Words, rows: Tensor, pairs: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
        logits = self(self.vectors(words, rows), pairs)
        return functional.binary_cross_entropy_with_logits(logits, truth, weights, reduction="sum") / len(words.heads)


class SceneScorer(nn.Module):
    """The logit that a paragraph begins a scene. It is linear, as books have few marked breaks to learn from."""

    def __init__(self, state_width: int, views: int, cues: int, dropout: float) -> None:
        super().__init__()
        self.states, self.cues = nn.Linear(views * state_width, 1, bias=False), nn.Linear(cues, 1)
        nn.init.zeros_(self.states.weight)
        self.dropout = nn.Dropout(dropout)

    def forward(self, views: Tensor, cues: Tensor) -> Tensor:
        # Under Adam, these factors set how fast each part learns.
        logits: Tensor = 0.1 * self.states(self.dropout(normalised(views).flatten(1))) + 5 * self.cues(cues)
        return logits[:, 0]

    def loss(self, views: Tensor, cues: Tensor, truth: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(self(views, cues), truth)


class EventLinker(nn.Module):
    def __init__(self, order: OrderScorer, scenes: SceneScorer) -> None:
        super().__init__()
        self.order, self.scenes = order, scenes

    def forward(self, part: str, *batch: object) -> Tensor:
        """(1,): the loss of one part."""
        loss: Tensor = getattr(self, part).loss(*batch)
        return loss[None]
