"""The base of the components that need events."""

from collections.abc import Sequence
from dataclasses import replace

from spacy.tokens import Doc, Token

from ..annotations import storage
from ..annotations.records import EVENT, EXTRACTED
from ..extraction.draft import Draft
from ..extraction.events.predicates import verbs
from .component import Component
from .defaults import Defaults
from .event_extractor import EventExtractor
from .prepared import PreparedDoc
from .stock import check_parsed


class ReadsEvents(Component):
    """A component that works alone: it finds the events of any Doc that no extractor has seen."""

    _extractor: EventExtractor | None = None
    _is_restored = False

    def prepare(self, docs: Sequence[Doc]) -> list[Draft]:
        drafts = super().prepare(docs)
        check_parsed([doc for doc in docs if not isinstance(doc, PreparedDoc)], self.name)
        unseen = [i for i, doc in enumerate(docs) if len(doc) and not (isinstance(doc, PreparedDoc) or _is_seen(doc))]
        if unseen:
            if self._extractor is None:
                self._extractor = self._new_extractor()
            self._extractor.home, self._extractor.name = self.home, self.name
            for i, draft in zip(unseen, self._extractor.predict(docs[i] for i in unseen)):
                drafts[i] = draft
        return drafts

    def _new_extractor(self) -> EventExtractor:
        settings = self.defaults.extractor
        named = settings["pretrained"] if self._is_restored else None  # only the default may give way to "events"
        return EventExtractor(self.nlp, pretrained=named, kinds=settings["kinds"], reparse=settings["reparse"])

    def saved_defaults(self) -> Defaults:
        if self._extractor is None or self._extractor.pretrained is None:
            return self.defaults
        return replace(self.defaults, extractor={**self.defaults.extractor, "pretrained": self._extractor.pretrained})

    def from_files(self, files: dict[str, bytes], origin: str) -> None:
        super().from_files(files, origin)
        self._extractor, self._is_restored = None, True


def _is_seen(doc: Doc) -> bool:
    return storage.get(doc, EXTRACTED, 0) is not None or bool(storage.index(doc, EVENT))


def likely_events(draft: Draft) -> list[Token]:
    """The events' predicates. An earlier component may ask before they are known, and gets the verbs."""
    is_known = draft.has(EXTRACTED) or draft.has(EVENT)
    return [token for token, _ in draft.find(EVENT)] if is_known else verbs(draft.text.doc)
