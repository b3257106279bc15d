"""Docs for training, which carry what their model reads, so that no parser or frozen encoder has to run."""

from typing import Any

from spacy.tokens import Doc

from ..extraction.text.adopting import SYNTAX
from ..extraction.text.tokens import columns, fill


class PreparedDoc(Doc):
    def __init__(self, doc: Doc, inputs: object) -> None:
        """A Doc with the tokens and any parse of `doc`, and none of its other data."""
        words, spaces = columns(doc, "ORTH", "SPACY")
        super().__init__(doc.vocab, words=words.tolist(), spaces=spaces.tolist())
        if doc.has_annotation("DEP"):
            names = (*SYNTAX, "NORM")
            fill(self, **dict(zip(names, columns(doc, *names))))
        self.inputs = inputs

    def copy(self) -> "PreparedDoc":
        # spaCy copies each example at every training step.
        return PreparedDoc(self, self.inputs)


def ready(doc: Doc, kind: Any) -> Any:
    """What the Doc carries, if that is of this type, and else None."""
    return doc.inputs if isinstance(doc, PreparedDoc) and isinstance(doc.inputs, kind) else None
