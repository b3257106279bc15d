"""What every ending model takes and gives: `Choice`s in, one score a candidate out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats1d

if TYPE_CHECKING:
    from .encoder import Encoder, EncoderSpec

Unit = Any
"""One sentence as a model reads it: its text, or an array with one row an event or a word."""


@dataclass(frozen=True, eq=False)
class Choice:
    story: list[Unit]
    endings: list[Unit]

    def __deepcopy__(self, memo: Any) -> "Choice":
        # spaCy copies each example's user data at every training step.
        return self


EndingModel = Model[list[Choice], Floats1d]
"""Its output has the scores of all the choices' endings, end to end. Higher is likelier."""


class Featurizer:
    """Turns sentences into units. A model keeps its own in `attrs["featurizer"]`."""

    key: str
    """Names what it computes, for the feature cache."""
    needs_parse = True
    encoder: "EncoderSpec | None" = None

    def __call__(self, docs: Sequence[Doc], encoder: "Encoder | None") -> list[list[Unit]]:
        """For each Doc, a unit for each sentence that has any text."""
        raise NotImplementedError

    def join(self, units: list[Unit]) -> Unit:
        """One unit for an ending of several sentences."""
        return numpy.concatenate(units)
