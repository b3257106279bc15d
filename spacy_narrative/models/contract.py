"""What every ending model takes and gives: `Choice`s in, one score a candidate out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy
from spacy.tokens import Doc, Span
from thinc.api import Model
from thinc.types import Floats1d, Floats2d

from ..extraction.draft import Draft
from .encoder import Encoder, EncoderSpec
from .vectors import Need, Part, Vectors, encode

Unit = Any
"""One sentence as a model reads it: its text, or an array with one row an event or a word."""


@dataclass(frozen=True, eq=False)
class Choice:
    story: list[Unit]
    endings: list[Unit]
    is_variant: bool = False
    """Whether it was made from a story that has been scored, and so warned of, already."""
    contradicts: bool | None = None
    """For training: whether the wrong endings contradict the story, if that is known."""


EndingModel = Model[list[Choice], Floats1d | Floats2d]
"""Its output has the scores of all the choices' endings, end to end. Higher is likelier.

A second column, if there is one, says how far each ending conflicts with its story.
"""


class Featurizer:
    """Turns tidy sentences into units."""

    key: str
    """Names what it computes, for the feature cache."""
    needs_parse = True
    encoder: EncoderSpec | None = None
    shares_vectors = True
    """Whether that encoder's vector of a predicate is the event's `vector`."""

    def parts(self, sentence: Span) -> Sequence[Part]:
        """Those whose vectors `unit` takes from the encoder."""
        return ()

    def unit(self, sentence: Span, vectors: Vectors) -> Unit:
        raise NotImplementedError

    def join(self, units: list[Unit]) -> Unit:
        """One unit for an ending of several sentences."""
        return numpy.concatenate(units)

    def needs(self, draft: Draft) -> list[Need]:
        if self.encoder is None:
            return []
        return [Need(self.encoder, [part for sentence in draft.text.sentences for part in self.parts(sentence)])]

    def units(self, draft: Draft, vectors: Vectors) -> list[Unit]:
        return [self.unit(sentence, vectors) for sentence in draft.text.sentences]

    def __call__(self, docs: Sequence[Doc], encoder: Encoder | None) -> list[list[Unit]]:
        """For each Doc, a unit for each sentence that has a word. Nothing is shared with other components."""
        drafts = [Draft(doc) for doc in docs]
        given = {encoder.spec: encoder} if encoder else {}
        vectors = encode(drafts, list(map(self.needs, drafts)), lambda spec: given.get(spec) or Encoder(spec))
        return list(map(self.units, drafts, vectors))
