"""What `character_linker` asks of its model."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy
from spacy.tokens import Doc

from ..annotations.records import EvidenceRecord
from ..extraction.characters.constraints import Constraints
from ..extraction.characters.results import Linked
from ..extraction.text.tidy import Tidy


class LinkingModel(Protocol):
    reader: str | None
    """The weights of the reader whose tree and states it reads. With None it reads the Doc's parse, and no states."""

    def link(self, text: Tidy, states: numpy.ndarray | None, constraints: Constraints) -> Linked: ...

    def relink(self, text: Tidy, evidence: EvidenceRecord, constraints: Constraints) -> Linked:
        """Decide again on what `link` found, with no reader."""

    def samples(self, text: Tidy, states: numpy.ndarray | None, reference: Doc) -> Sequence[Any]:
        """What `learn` takes, from a text and a Doc that has its gold clusters."""

    def learn(self, samples: Sequence[Any]) -> float:
        """Add the samples' gradients, and return their loss."""
