"""A Doc's records by slot and id. It is made at first use, and kept with the Doc until they change."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import islice
from typing import Any, TypeVar

from spacy.tokens import Doc

from ..errors import NarrativeError
from .cache import cache_of
from .records import PREFIX, R, Slot
from .upgrade import Tables, upgrade

T = TypeVar("T")


def _is_record_key(key: Any) -> bool:
    is_extension = isinstance(key, tuple) and len(key) == 4 and key[0] == "._."
    return is_extension and key[2] is not None and key[1].startswith(PREFIX)


def check_format(slot: Slot[R], version: int) -> None:
    if version > slot.format:
        raise NarrativeError(
            f"This Doc was saved in format {version}, and this version of spacy_narrative reads "
            f"formats up to {slot.format}. Upgrade spacy_narrative."
        )


class Index:
    def __init__(self, doc: Doc) -> None:
        self._user_data, self._size, self._length = doc.user_data, len(doc.user_data), len(doc)
        self._tables: Tables = defaultdict(dict)
        self._derived: dict[Hashable, Any] = {}
        stored: Any = doc.user_data
        for key in filter(_is_record_key, stored):
            if (
                isinstance(stored[key], dict) and "format" in stored[key]
            ):  # `token._` stores None for one that is absent
                self._tables[key[1]][key[2]] = stored[key]
        upgrade(self._tables)

    def table(self, slot: Slot[R]) -> dict[int, R]:
        """By id. It has those outside the Doc too, which `Span.as_doc` copies."""
        table = self._tables[slot.name]
        if slot.name not in self._derived:
            check_format(slot, max((one["format"] for one in table.values()), default=0))
            self._derived[slot.name] = True
        return table

    def derived(self, key: Hashable, make: Callable[[], T]) -> T:
        """Something that is worked out from the records, once."""
        if key not in self._derived:
            self._derived[key] = make()
        value: T = self._derived[key]
        return value

    def is_current(self, doc: Doc) -> bool:
        """Only the newest keys are looked at, as a user's loop may set an extension at every step."""
        added, self._size = len(doc.user_data) - self._size, len(doc.user_data)
        is_same = doc.user_data is self._user_data and len(doc) == self._length and added >= 0
        return is_same and not (added and any(map(_is_record_key, islice(reversed(doc.user_data), added))))


def index_of(doc: Doc) -> Index:
    index: Index | None = cache_of(doc).get(Index)
    if index is None or not index.is_current(doc):
        index = cache_of(doc)[Index] = Index(doc)
    return index


def drop_index(doc: Doc) -> None:
    cache_of(doc).pop(Index, None)
