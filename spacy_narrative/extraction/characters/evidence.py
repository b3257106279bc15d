"""What the models make of a text's references, for the resolver to decide on."""

from typing import NamedTuple

import numpy

from .references import Reference
from .speech import Speech


class Evidence(NamedTuple):
    """One row for each reference that is to someone."""

    references: list[Reference]
    speeches: list[Speech]
    kinds: numpy.ndarray
    sexes: numpy.ndarray
    """Probabilities, in the order of `selection.KINDS` and `selection.SEXES`."""
    antecedents: numpy.ndarray
    """The probability that it has no antecedent in reach, and then that its antecedent is 1, 2, ... places back."""
    sames: numpy.ndarray
    """The logit that it corefers with the reference 1, 2, ... places back."""
