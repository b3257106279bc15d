"""The recontextualizer's model: masked-event reconstruction, and context vectors for a whole document."""

from typing import Any, NamedTuple

import numpy
import torch
from thinc.api import Model

from ..errors import check_option
from ..nn.recontext import WINDOW, MaskedEventModel, ReContext
from . import hub
from .encoder import EncoderSpec
from .featurizers import encoder_featurizer
from .wrapping import architecture, module_of, wrap

_WINDOWS_AT_ONCE = 256
# BLAS splits the sums of a very short matrix between threads, so its rounding would depend on their number.
_FEWEST_WINDOWS = 8


class MaskedWindows(NamedTuple):
    events: numpy.ndarray
    present: numpy.ndarray
    masked: numpy.ndarray


@architecture("spacy_narrative.ReContext.v1")
def build_recontext(
    encoder: str = hub.DEFAULT_ENCODER,
    layer: int | None = None,
    unit: str = "verbs",
    heads: int = 4,
    head_width: int = 512,
    dropout: float = 0.1,
    reconstruction: str = "tanh",
) -> Model:
    """The attention block of Wilner et al., A.2. It maps `MaskedWindows` to a guess at each masked event.

    reconstruction: "tanh" ends the guess as the paper does; "linear" can reach vectors that lie outside ±1.
    """
    check_option("unit", unit, ("verbs", "predicates", "sentences"))
    check_option("reconstruction", reconstruction, ("tanh", "linear"))
    spec = EncoderSpec.resolve(encoder, layer)
    is_bounded = reconstruction == "tanh"
    block = ReContext(width=spec.width, heads=heads, head_width=head_width, dropout=dropout, bounded=is_bounded)
    featurizer = encoder_featurizer(unit, spec)
    return wrap(MaskedEventModel(block), _collate, featurizer=featurizer, encoder_name=str(spec))


def _collate(windows: MaskedWindows, is_train: bool) -> tuple[Any, ...]:
    return tuple(windows)


def recontextualize(
    model: Model, table: numpy.ndarray, windows: list[list[int]], outputs: list[list[int]]
) -> tuple[numpy.ndarray, list[dict[int, float]]]:
    """For each row of `table`, its mean vector over the windows that output it, and the rows it attended to.

    `outputs` repeats `windows`, with -1 in the slots whose result is not wanted.
    """
    block = module_of(model).block.eval()
    device = block.positions.device
    totals, counts = numpy.zeros_like(table), numpy.zeros((len(table), 1), dtype=numpy.float32)
    attention: list[dict[int, float]] = [{} for _ in table]
    for start in range(0, len(windows), _WINDOWS_AT_ONCE):
        part = slice(start, start + _WINDOWS_AT_ONCE)
        rows, kept = numpy.array(windows[part]), numpy.array(outputs[part])
        rows = numpy.resize(rows, (max(len(rows), _FEWEST_WINDOWS), WINDOW))
        with torch.inference_mode():
            results = block(torch.from_numpy(table[rows]).to(device), torch.from_numpy(rows >= 0).to(device))
        vectors, weights = (result.cpu().numpy() for result in results)
        for window, slot in zip(*numpy.nonzero(kept >= 0)):
            row = kept[window, slot]
            totals[row] += vectors[window, slot]
            counts[row] += 1
            for other, weight in zip(windows[start + window], weights[window, slot, :WINDOW].tolist()):
                if other >= 0:
                    attention[row][other] = attention[row].get(other, 0.0) + weight
    shares = [{row: weight / float(count[0]) for row, weight in own.items()} for own, count in zip(attention, counts)]
    totals /= counts.clip(min=1)
    return totals, shares
