"""Arrays that lie one below another, and are read as one without being copied."""

from collections.abc import Iterable
from typing import Any

import numpy


class Stack:
    """A part with no width has rows of zeros."""

    def __init__(self, parts: Iterable[numpy.ndarray]) -> None:
        self.parts = list(parts)
        self._edges = numpy.cumsum([0, *map(len, self.parts)])
        self.shape = int(self._edges[-1]), max((part.shape[1] for part in self.parts), default=0)
        self.dtype = self.parts[0].dtype if self.parts else numpy.dtype(numpy.float16)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: Any) -> numpy.ndarray:
        """By a row's number, a slice or an array of numbers."""
        if len(self.parts) == 1:
            return numpy.asarray(self.parts[0][rows])
        wanted = numpy.arange(*rows.indices(len(self))) if isinstance(rows, slice) else numpy.asarray(rows, int)
        found = numpy.zeros((*wanted.shape, self.shape[1]), self.dtype)
        owners = numpy.searchsorted(self._edges, wanted, side="right") - 1
        for owner in numpy.unique(owners).tolist():
            if self.parts[owner].shape[1]:
                found[owners == owner] = self.parts[owner][wanted[owners == owner] - self._edges[owner]]
        return found


Rows = numpy.ndarray | Stack
