"""The record that every table and JSON reader yields."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

from ..errors import InputError


@lru_cache(maxsize=1024)
def column_key(header: str) -> str:
    """A header without case, spaces or punctuation: "Input Sentence_1" gives "inputsentence1"."""
    return re.sub(r"[\W_]+", "", header).lower()


@dataclass
class Row:
    source: str
    line: int
    fields: dict[str, Any]

    @cached_property
    def by_key(self) -> dict[str, Any]:
        return {column_key(name): value for name, value in self.fields.items()}

    def first(self, *keys: str) -> Any:
        """The value in the first of these columns that is filled in, else None."""
        for key in keys:
            value = self.by_key.get(key)
            if value is not None and not (isinstance(value, str) and not value.strip()):
                return value
        return None

    def error(self, problem: str) -> InputError:
        return InputError.at(self.source, self.line, problem)
