"""Docs for training, which carry what their model reads, so that no parser or frozen encoder has to run."""

from spacy.tokens import Doc

from ..extraction.text.adopting import SYNTAX
from ..extraction.text.tokens import columns, fill
from ..models.contract import Choice
from ..models.reader import Labelled
from ..models.triggers import TriggerInputs


class PreparedDoc(Doc):
    def __init__(self, doc: Doc, inputs: Choice | TriggerInputs | Labelled) -> None:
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


def ready_choice(doc: Doc) -> Choice | None:
    return doc.inputs if isinstance(doc, PreparedDoc) and isinstance(doc.inputs, Choice) else None


def ready_triggers(doc: Doc) -> TriggerInputs | None:
    return doc.inputs if isinstance(doc, PreparedDoc) and isinstance(doc.inputs, TriggerInputs) else None


def ready_window(doc: Doc) -> Labelled | None:
    return doc.inputs if isinstance(doc, PreparedDoc) and isinstance(doc.inputs, Labelled) else None
