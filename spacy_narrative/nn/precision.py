"""Dense layers at a lower precision. Their inputs and outputs stay in float32."""

import platform
from typing import Any, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

M = TypeVar("M", bound=nn.Module)
HAS_INT8_KERNEL = torch.backends.mkldnn.is_available() and platform.machine().lower() in ("x86_64", "amd64")
# With weights of 7 bits, the 16-bit sums of AVX2 cannot overflow.
_LARGEST_WEIGHT = 63
_TRAILER = 8
"""The bytes that torch adds to a row of integers: its step and its least value, as two floats."""


class Int8Linear(nn.Module):
    """x ≈ least + step · integers, for each token apart. Sums of integers are exact, so no token affects another.

    A processor with no kernel for it multiplies the same integers as floats.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        gain = getattr(layer, "gain", 1)  # by which a subclass multiplies its outputs
        weight = gain * layer.weight.detach()
        self._steps = weight.abs().amax(1).clamp(min=1e-12) / _LARGEST_WEIGHT
        integers = functional.pad((weight / self._steps[:, None]).round(), (0, _TRAILER))
        self._integers = torch.ops.onednn.qlinear_prepack(integers.char(), None) if HAS_INT8_KERNEL else integers
        self._totals, self._zeros = integers.sum(1) * self._steps, torch.zeros(len(weight), dtype=torch.long)
        self._bias = torch.zeros(len(weight)) if layer.bias is None else gain * layer.bias.detach()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = torch.ops.quantized.embedding_bag_byte_prepack(inputs.reshape(-1, inputs.shape[-1]).contiguous())
        step, least = rows[:, -_TRAILER:].clone(memory_format=torch.contiguous_format).view(torch.float32).split(1, 1)
        if self._integers.is_mkldnn:
            sums = torch.ops.onednn.qlinear_pointwise(
                rows, 1.0, 0, self._integers, self._steps, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
            )
        else:
            sums = functional.linear(rows.float(), self._integers).mul_(self._steps)
        outputs = torch.addcmul(self._bias, sums, step, out=sums).addcmul_(least, self._totals)
        return outputs if inputs.ndim == 2 else outputs.view(*inputs.shape[:-1], -1)


class _ThroughInt8(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, layer: Int8Linear, transposed: Int8Linear) -> Any:
        context.transposed = transposed
        return layer(inputs)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> Any:
        return context.transposed(gradients[0]), None, None


class Int8Backward(nn.Module):
    """A frozen layer that gradients pass through, in int8 both ways. Adapters around it train faster."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        transposed = nn.Linear(layer.out_features, layer.in_features, bias=False, device="meta")
        transposed.weight = nn.Parameter(layer.weight.T.contiguous())
        self.layer, self.transposed = Int8Linear(layer), Int8Linear(transposed)

    def forward(self, inputs: Tensor) -> Any:
        return _ThroughInt8.apply(inputs, self.layer, self.transposed)


class Bfloat16Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.layer = layer.bfloat16()

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.layer(inputs.bfloat16())
        return outputs.float()


def at_precision(module: M, precision: str, *, passes_gradients: bool = False) -> M:
    """The module, with its dense layers replaced."""
    int8 = Int8Backward if passes_gradients else Int8Linear
    lower = {"float32": None, "int8": int8, "bfloat16": Bfloat16Linear}[precision]
    for name in [name for name, layer in module.named_modules() if isinstance(layer, nn.Linear)] if lower else ():
        module.set_submodule(name, lower(module.get_submodule(name)))  # type: ignore[misc, arg-type]
    return module
