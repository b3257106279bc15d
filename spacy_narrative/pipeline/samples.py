"""Examples that carry what their model learns from, so that training runs no parser and no frozen encoder."""

from typing import Any

from spacy.tokens import Doc
from spacy.training import Example

from ..annotations import storage
from ..annotations.records import EXTRACTED, Flag
from ..extraction.text.tokens import unparsed_copy

_KEY = "narrative_sample"


def with_sample(reference: Doc, sample: object) -> Example:
    """The sample goes on the reference, which spaCy does not copy. The other Doc has nothing in it to predict."""
    predicted = unparsed_copy(reference)
    predicted.user_data.clear()
    storage.put(predicted, EXTRACTED, 0, Flag())
    reference.user_data[_KEY] = sample
    return Example(predicted, reference)


def sample_of(example: Example) -> Any:
    """None for an example that is to be read from its Docs."""
    return example.reference.user_data.get(_KEY)
