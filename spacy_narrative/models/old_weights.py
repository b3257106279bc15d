"""Converting the weights that earlier versions saved, as they are loaded."""

import torch
from torch import Tensor
from torch.nn import functional

_FIXED_FITS = (-1.2, 0.6, 2.0, 0.5, -1.0, 0.5, 0.6, -0.6, -1.5, -1.0, 0.2, 0.8, 0.5)
"""What version 0.1 added to its chooser's scores for each of `fits.FITS`."""


def grown_linker(old: dict[str, Tensor], shipped: dict[str, Tensor]) -> dict[str, Tensor]:
    """A linker of version 0.1 chooses as it did, with the new inputs at zero. It takes the networks that it lacks."""
    hidden, direct = old["chooser.hidden.weight"], torch.zeros_like(shipped["chooser.direct.weight"])
    width = hidden.shape[1]
    direct[0, 0], direct[0, width : width + len(_FIXED_FITS)] = 1, torch.tensor(_FIXED_FITS)
    grown = {
        "chooser.hidden.weight": functional.pad(hidden, (0, direct.shape[1] - width)),
        "chooser.direct.weight": direct,
    }
    return (
        {name: tensor for name, tensor in shipped.items() if name.startswith(("merger.", "calibrator."))} | old | grown
    )
