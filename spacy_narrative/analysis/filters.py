"""Which events of a collection a search may return."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy
from pyarrow import compute

from ..errors import InputError, check_option
from ..formats.collection import CollectionData

ROLES = ("agent", "patient", "oblique")
_NO_FRACTION = re.compile(r"\A(-?\d+)\.0+\Z")


class Filters(NamedTuple):
    character: str | None
    role: str | None
    realis: bool | None
    meta: Mapping[str, Any] | None

    def rows(self, data: CollectionData) -> numpy.ndarray | None:
        """None is all."""
        check_option("role", self.role, (*ROLES, None))
        masks = [self._in_role(data)] if self.character or self.role else []
        if self.realis is not None:
            masks.append(data.events["realis"].to_numpy() == self.realis)
        if self.meta:
            masks.append(numpy.repeat(_described(data, self.meta), data.event_counts))
        return numpy.flatnonzero(numpy.all(masks, axis=0)) if masks else None

    def _in_role(self, data: CollectionData) -> numpy.ndarray:
        """A character is found by whole words of its name. A role that is no character's goes by its head."""
        mask = numpy.zeros(len(data.events), bool)
        words = re.sub(r"[^\w\s]", lambda found: f"\\x{{{ord(found[0]):x}}}", (self.character or "").strip())
        pattern = rf"(?i)(?:^|[^\pL\pN]){words}(?:$|[^\pL\pN'’])" if words else ""
        for role in [self.role] if self.role else ROLES:
            spans = compute.list_flatten(column := data.events[f"{role}s"].combine_chunks())
            names = compute.coalesce(spans.field("character"), spans.field("head"))
            fits = compute.match_substring_regex(names, pattern).to_numpy(zero_copy_only=False)
            mask[compute.list_parent_indices(column).to_numpy()[fits]] = True
        return mask


def _as_text(values: Any) -> set[str]:
    """A value, or each in a list, as it is compared.

    A table's cell and a command's argument have no type, and programs spell one value in several ways: 1901 and
    1901.0, or true and TRUE.
    """
    texts = map(str, values if isinstance(values, list | tuple | set) else [values])
    return {text.lower() if text.lower() in ("true", "false") else _NO_FRACTION.sub(r"\1", text) for text in texts}


def _described(data: CollectionData, wanted: Mapping[str, Any]) -> numpy.ndarray:
    metas = list(map(json.loads, data.documents["meta"].to_pylist()))
    known = dict.fromkeys(key for meta in metas for key in meta)
    if metas and (unknown := [key for key in wanted if key not in known]):
        raise InputError(f"No document has the field {unknown[0]!r}. They have: {', '.join(known) or 'none'}.")
    choices = {key: _as_text(values) for key, values in wanted.items()}
    return numpy.array([all(_as_text(meta.get(key)) & choices[key] for key in choices) for meta in metas], bool)
