"""Which document a row of the user's is for."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ..errors import InputError
from .rows import cell_text


def _path_parts(doc_id: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", doc_id) if part not in ("", ".", "..")] or [doc_id]


class DocumentIds:
    """The ids that a table's rows have."""

    def __init__(self, ids: Iterable[str | None], table: str) -> None:
        self._ids, self._table = dict.fromkeys(filter(None, ids)), table
        self._by_file_name: dict[str, list[str]] = defaultdict(list)
        for doc_id in self._ids:
            self._by_file_name[_path_parts(doc_id)[-1]].append(doc_id)

    def __bool__(self) -> bool:
        return bool(self._ids)

    def find(self, doc_id: object) -> str | None:
        """What the table calls a document. A file may be reached by a longer or a shorter path than it was then."""
        if not (wanted := cell_text(doc_id)):
            if len(self._ids) > 1:
                raise InputError(
                    f"The {self._table} has rows for several documents, and this Doc has no id. Make it with "
                    'spacy_narrative.make_document, or set doc.user_data["doc_id"].'
                )
            return next(iter(self._ids), None)
        if wanted in self._ids:
            return wanted
        parts = _path_parts(wanted)[::-1]
        namesakes = self._by_file_name.get(parts[0], [])
        alike = [other for other in namesakes if all(a == b for a, b in zip(_path_parts(other)[::-1], parts))]
        return alike[0] if len(alike) == 1 else None
