"""A DeBERTa-v3 sequence classifier's forward pass (He et al. 2021), arranged for speed on a CPU.

It gives the Hugging Face model's logits from that model's own weights, and saves work in three ways: padding
never reaches a dense layer, the projections of relative positions are computed once, and the last layer
computes only the [CLS] position.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# Applies a layer's dense matrix, given its name, the frozen module and the input. Adapters hook in here.
Dense = Callable[[str, nn.Linear, Tensor], Tensor]


class PackedDeberta:
    def __init__(self, model: Any) -> None:
        """model: a `DebertaV2ForSequenceClassification`, which this freezes."""
        from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

        self.model = model.eval().requires_grad_(False)
        config, encoder = model.config, model.deberta.encoder
        self.heads: int = config.num_attention_heads
        self.limit: int = config.max_position_embeddings
        distances = torch.arange(1 - self.limit, self.limit, device=model.device)
        buckets = make_log_bucket_position(distances, config.position_buckets, encoder.max_relative_positions)
        self._bucket_of_distance = (buckets.long() + config.position_buckets).clamp(0, 2 * config.position_buckets - 1)
        positions = encoder.get_rel_embedding()
        self._positions = [
            [
                projection(positions).unflatten(1, (self.heads, -1)).permute(1, 2, 0).contiguous()
                for projection in (layer.attention.self.query_proj, layer.attention.self.key_proj)
            ]
            for layer in encoder.layer
        ]

    def __call__(self, sequences: Sequence[Sequence[int]], dense: Dense) -> Tensor:
        """Piece ids, one list a sequence, to logits of shape (sequences, labels)."""
        model, device = self.model, self.model.device
        lengths = [len(sequence) for sequence in sequences]
        starts = torch.tensor([0, *lengths[:-1]], device=device).cumsum(0)
        ids = torch.tensor([piece for sequence in sequences for piece in sequence], device=device)
        hidden = model.deberta.embeddings.LayerNorm(model.deberta.embeddings.word_embeddings(ids))
        buckets = {length: self._buckets(length) for length in set(lengths)}
        layers = model.deberta.encoder.layer
        for depth, layer in enumerate(layers):
            attention, after = layer.attention.self, layer.attention.output
            keys = attention.key_proj(hidden).split(lengths)
            values = dense(f"{depth}_value", attention.value_proj, hidden).split(lengths)
            is_last = depth == len(layers) - 1
            if is_last:
                hidden = hidden[starts]
            queries = attention.query_proj(hidden).split(1 if is_last else lengths)
            mixed = torch.cat(
                [self._attend(depth, q, k, v, *buckets[len(k)]) for q, k, v in zip(queries, keys, values)]
            )
            hidden = after.LayerNorm(hidden + dense(f"{depth}_attended", after.dense, mixed))
            wide = functional.gelu(dense(f"{depth}_up", layer.intermediate.dense, hidden))
            hidden = layer.output.LayerNorm(hidden + dense(f"{depth}_down", layer.output.dense, wide))
        logits: Tensor = model.classifier(model.pooler(hidden[:, None]))
        return logits

    def _buckets(self, length: int) -> tuple[slice, Tensor]:
        """The range of position buckets that a sequence uses, and each (query, key) pair's place in it."""
        at = torch.arange(length, device=self._bucket_of_distance.device)
        buckets = self._bucket_of_distance[at[:, None] - at + self.limit - 1]
        low, high = int(buckets[0, -1]), int(buckets[-1, 0])
        return slice(low, high + 1), (buckets - low).expand(self.heads, -1, -1)

    def _attend(self, depth: int, query: Tensor, key: Tensor, value: Tensor, used: slice, index: Tensor) -> Tensor:
        """Disentangled attention within one sequence: content to content, to position, and from position."""
        query, key, value = (x.unflatten(1, (self.heads, -1)).transpose(0, 1) for x in (query, key, value))
        position_query, position_key = (x[..., used] for x in self._positions[depth])
        index = index[:, : query.shape[1]]
        scores = query @ key.mT + (query @ position_key).gather(2, index)
        scores = scores + (key @ position_query).gather(2, index.mT).mT
        weights = (scores * (3 * query.shape[2]) ** -0.5).softmax(2)
        return (weights @ value).transpose(0, 1).flatten(1)
