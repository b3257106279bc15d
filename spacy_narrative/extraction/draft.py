"""What a component has worked out about a Doc, and has yet to write."""

from functools import cached_property
from typing import Any

from spacy.tokens import Doc, Token

from ..annotations import storage
from ..annotations.records import R, Slot
from ..annotations.storage import Placed
from .text.adopting import adopt
from .text.tidy import Tidy


class Draft:
    """Reads as the Doc will once `commit` is called. Its tokens are those of `text.doc`."""

    def __init__(self, source: Doc, parsed: Doc | None = None) -> None:
        """`parsed` is a copy of the source with a better parse."""
        self.source, self._parsed = source, parsed
        self._cleared: set[Slot[Any]] = set()
        self._records: dict[Slot[Any], dict[int, Any]] = {}
        self._values: dict[str, Any] = {}

    @cached_property
    def text(self) -> Tidy:
        return Tidy(self.source if self._parsed is None else self._parsed)

    def _placed(self, slot: Slot[R]) -> list[Placed[R]]:
        stored = {} if slot in self._cleared else dict(storage.find(self.source, slot))
        return [Placed(*pair) for pair in sorted((stored | self._records.get(slot, {})).items(), key=lambda p: p[0])]

    def find(self, slot: Slot[R]) -> list[tuple[Token, R]]:
        """The slot's records, in text order."""
        placed = self._placed(slot)
        return [(self.text.token_at(offset), record) for offset, record in placed if len(self.text.doc)]

    def has(self, slot: Slot[R]) -> bool:
        return bool(self._placed(slot))

    def get(self, slot: Slot[R], token: Token) -> R | None:
        offset = self.text.offset(token)
        stored = None if slot in self._cleared else storage.get(self.source, slot, offset)
        record: R | None = self._records.get(slot, {}).get(offset, stored)
        return record

    def put(self, slot: Slot[R], token: Token | None, record: R) -> None:
        """With no token, the record is about the whole Doc, and goes at its start."""
        self._records.setdefault(slot, {})[0 if token is None else self.text.offset(token)] = record

    def clear(self, *slots: Slot[Any]) -> None:
        for slot in slots:
            self._cleared.add(slot)
            self._records.pop(slot, None)

    def set_value(self, extension: str, value: Any) -> None:
        """Give a Doc extension a value, or with None its default."""
        self._values[extension] = value

    def commit(self, doc: Doc) -> None:
        if self._parsed is not None:
            adopt(doc, self._parsed)
        for slot in self._cleared:
            storage.clear(doc, slot)
        for slot, records in self._records.items():
            for offset, record in records.items() if len(doc) else ():
                storage.put(doc, slot, offset, record)
        for extension, value in self._values.items():
            if value is None:
                doc.user_data.pop(storage.doc_key(extension), None)
            else:
                doc.user_data[storage.doc_key(extension)] = value
