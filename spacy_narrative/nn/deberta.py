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

from .relative import RelativeAttention

# Applies a layer's dense matrix, given its name, the frozen module and the input. Adapters hook in here.
Dense = Callable[[str, nn.Linear, Tensor], Tensor]


def linear(inputs: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """In the weight's own precision. All else stays in float32."""
    return functional.linear(inputs.to(weight.dtype), weight, bias).float()


class PackedDeberta:
    def __init__(self, model: Any, dtype: torch.dtype = torch.float32) -> None:
        """model: a `DebertaV2ForSequenceClassification`, which this freezes. `dtype` is for its dense layers."""
        self.model = model.eval().requires_grad_(False)
        config, encoder = model.config, model.deberta.encoder
        self.limit: int = config.max_position_embeddings
        positions = encoder.get_rel_embedding()
        attentions = [layer.attention.self for layer in encoder.layer]
        projected = [(own.query_proj(positions), own.key_proj(positions)) for own in attentions]
        self._attend = RelativeAttention(projected, heads=config.num_attention_heads, limit=self.limit)
        for module in encoder.layer.modules():
            if isinstance(module, nn.Linear):
                module.to(dtype)

    def __call__(self, sequences: Sequence[Sequence[int]], dense: Dense) -> Tensor:
        """Piece ids, one list a sequence, to logits of shape (sequences, labels)."""
        model, device = self.model, self.model.device
        lengths = [len(sequence) for sequence in sequences]
        starts = torch.tensor([0, *lengths[:-1]], device=device).cumsum(0)
        ids = torch.tensor([piece for sequence in sequences for piece in sequence], device=device)
        hidden = model.deberta.embeddings.LayerNorm(model.deberta.embeddings.word_embeddings(ids))
        places = {length: self._attend.places(length) for length in set(lengths)}
        layers = model.deberta.encoder.layer
        for depth, layer in enumerate(layers):
            attention, after = layer.attention.self, layer.attention.output
            keys = dense(f"{depth}_key", attention.key_proj, hidden).split(lengths)
            values = dense(f"{depth}_value", attention.value_proj, hidden).split(lengths)
            is_last = depth == len(layers) - 1
            if is_last:
                hidden = hidden[starts]
            queries = dense(f"{depth}_query", attention.query_proj, hidden).split(1 if is_last else lengths)
            mixed = torch.cat([self._attend(depth, q, k, v, places[len(k)]) for q, k, v in zip(queries, keys, values)])
            hidden = after.LayerNorm(hidden + dense(f"{depth}_attended", after.dense, mixed))
            wide = functional.gelu(dense(f"{depth}_up", layer.intermediate.dense, hidden))
            hidden = layer.output.LayerNorm(hidden + dense(f"{depth}_down", layer.output.dense, wide))
        logits: Tensor = model.classifier(model.pooler(hidden[:, None]))
        return logits
