"""Dense layers at a lower precision. Their inputs and outputs stay in float32."""

import platform
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

M = TypeVar("M", bound=nn.Module)
HAS_INT8_KERNEL = torch.backends.mkldnn.is_available() and platform.machine().lower() in ("x86_64", "amd64")
# With weights of 7 bits, the 16-bit sums of AVX2 cannot overflow.
_LARGEST_WEIGHT, _LARGEST_INPUT, _ZERO = 63, 127, 128


def _steps(rows: Tensor, largest: int) -> Tensor:
    """(rows, 1): what one integer stands for in each."""
    return torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-12).div_(largest)


class Int8Linear(nn.Module):
    """Each token has a scale of its own, and sums of integers are exact. So no token's result depends on the others.

    A processor with no kernel for it multiplies the same integers as floats.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight = layer.weight.detach()
        self._steps = _steps(weight, _LARGEST_WEIGHT)[:, 0]
        integers = (weight / self._steps[:, None]).round_()
        self._integers = torch.ops.onednn.qlinear_prepack(integers.char(), None) if HAS_INT8_KERNEL else integers
        self._zeros, self._half = torch.zeros(len(weight), dtype=torch.long), torch.tensor(_ZERO + 0.5)
        self._bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach().clone()

    def forward(self, inputs: Tensor) -> Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1])
        steps = _steps(rows, _LARGEST_INPUT)
        integers = torch.from_numpy(torch.addcmul(self._half, rows, steps.reciprocal()).numpy().astype("u1"))
        if self._integers.is_mkldnn:
            sums = torch.ops.onednn.qlinear_pointwise(
                integers, 1.0, _ZERO, self._integers, self._steps, self._zeros, None, 1.0, 0, rows.dtype, "none", [], ""
            )
        else:
            sums = functional.linear(integers.float().sub_(_ZERO), self._integers).mul_(self._steps)
        return torch.addcmul(self._bias, sums, steps, out=sums).view(*inputs.shape[:-1], -1)


class Bfloat16Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.layer = layer.bfloat16()

    def forward(self, inputs: Tensor) -> Tensor:
        outputs: Tensor = self.layer(inputs.bfloat16())
        return outputs.float()


def at_precision(module: M, precision: str) -> M:
    """The module, with its dense layers replaced."""
    lower = {"float32": None, "int8": Int8Linear, "bfloat16": Bfloat16Linear}[precision]
    for name in [name for name, layer in module.named_modules() if isinstance(layer, nn.Linear)] if lower else ():
        module.set_submodule(name, lower(module.get_submodule(name)))  # type: ignore[misc, arg-type]
    return module
