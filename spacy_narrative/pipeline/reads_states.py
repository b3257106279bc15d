"""The base of the components that listen to the reader."""

from functools import cached_property
from typing import Any

import numpy
from spacy.language import Language
from thinc.api import Model

from ..errors import ModelError
from ..extraction.draft import Draft
from ..extraction.parsing.components import check_parsed
from ..extraction.text.layout import layout_of
from ..extraction.text.tidy import Tidy
from .event_extractor import EventExtractor
from .listening import Listener
from .pretrained import PretrainedPipe
from .reads_events import ReadsEvents


class ReadsStates(PretrainedPipe, ReadsEvents):
    """Its model names a `reader`. If no extractor with those weights has just read a Doc, it reads it itself."""

    def __init__(self, nlp: Language, name: str, *, model: Model | None = None, pretrained: str | None = None) -> None:
        super().__init__(nlp, name, model=model, pretrained=pretrained)
        self.listener = Listener(self._upstream)

    def _upstream(self) -> str | None:
        model: Any = self.loaded()
        reader: str | None = model.reader
        return reader

    @cached_property
    def _reader(self) -> EventExtractor:
        return self.new_extractor(str(self._upstream()))

    def read(self, draft: Draft) -> tuple[Tidy, numpy.ndarray | None]:
        """The text with the tree that the model reads, and its reader's states."""
        if (reader := self._upstream()) is None:
            check_parsed([draft.text.source], self.name)
            return draft.text, None
        reading = self.listener.take(draft.source, layout_of(draft.text.source).words.starts)
        reading = reading or self._reader.read([draft.text.source], replace=False, states=True)[0].reading
        if reading is None:
            raise ModelError(f"{self.name} was trained on the weights {reader!r}, which are no reader's.")
        return reading.text(draft.text, self.nlp), reading.states

    def from_files(self, files: dict[str, bytes], origin: str) -> None:
        super().from_files(files, origin)
        self.__dict__.pop("_reader", None)
