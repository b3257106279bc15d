"""The base of the components that need events."""

from collections.abc import Sequence
from functools import cached_property

from spacy.tokens import Doc

from ..annotations import storage
from ..annotations.records import EVENT, EXTRACTED
from ..extraction.draft import Draft
from ..extraction.parsing.components import check_parsed
from .component import Component
from .event_extractor import EventExtractor


class ReadsEvents(Component):
    """A component that works alone: it finds the events of any Doc that no extractor has seen."""

    def prepare(self, docs: Sequence[Doc]) -> list[Draft]:
        drafts = super().prepare(docs)
        check_parsed([doc for doc in docs if storage.find(doc, EVENT)], self.name)
        if unseen := [i for i, doc in enumerate(docs) if len(doc) and not has_been_read(doc)]:
            for i, draft in zip(unseen, self._extractor.predict(docs[i] for i in unseen)):
                drafts[i] = draft
        return drafts

    @cached_property
    def _extractor(self) -> EventExtractor:
        return self.new_extractor(self.defaults.extractor["pretrained"])

    def new_extractor(self, weights: str) -> EventExtractor:
        """One that stands in this component's place in the pipeline, and is listened to by it alone."""
        kinds, reparse = self.defaults.extractor["kinds"], self.defaults.extractor["reparse"]
        extractor = EventExtractor(self.nlp, self.name, pretrained=weights, kinds=kinds, reparse=reparse)
        extractor.defaults, extractor.backend = self.defaults, self.backend
        extractor.find_listeners(self)
        return extractor

    def from_files(self, files: dict[str, bytes], origin: str) -> None:
        super().from_files(files, origin)
        self.__dict__.pop("_extractor", None)


def has_been_read(doc: Doc) -> bool:
    return storage.get(doc, EXTRACTED, 0) is not None or bool(storage.find(doc, EVENT))
