"""Which events of a collection a search may return."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy
from pyarrow import compute

from ..errors import InputError, check_option
from ..formats.shelf import Shelf

ROLES = ("agent", "patient", "oblique")


class Filters(NamedTuple):
    character: str | None
    role: str | None
    realis: bool | None
    meta: Mapping[str, Any] | None

    def rows(self, shelf: Shelf) -> numpy.ndarray | None:
        """None is all."""
        check_option("role", self.role, (*ROLES, None))
        masks = [self._in_role(shelf)] if self.character or self.role else []
        if self.realis is not None:
            masks.append(shelf.events["realis"].to_numpy() == self.realis)
        if self.meta:
            masks.append(numpy.repeat(_described(shelf, self.meta), shelf.documents["events"].to_numpy()))
        return numpy.flatnonzero(numpy.all(masks, axis=0)) if masks else None

    def _in_role(self, shelf: Shelf) -> numpy.ndarray:
        """A character is found by whole words of its name. A role that is no character's goes by its head."""
        mask = numpy.zeros(len(shelf.events), bool)
        words = re.sub(r"[^\w\s]", lambda found: f"\\x{{{ord(found[0]):x}}}", (self.character or "").strip())
        pattern = rf"(?i)(?:^|[^\pL\pN]){words}(?:$|[^\pL\pN'’])" if words else ""
        for role in [self.role] if self.role else ROLES:
            spans = compute.list_flatten(column := shelf.events[f"{role}s"].combine_chunks())
            names = compute.coalesce(spans.field("character"), spans.field("head"))
            fits = compute.match_substring_regex(names, pattern).to_numpy(zero_copy_only=False)
            mask[compute.list_parent_indices(column).to_numpy()[fits]] = True
        return mask


def _described(shelf: Shelf, wanted: Mapping[str, Any]) -> numpy.ndarray:
    """Values compare as text, since a table's cell and a command's argument have no type."""
    metas = [json.loads(own) for own in shelf.documents["meta"].to_pylist()]
    known = dict.fromkeys(key for meta in metas for key in meta)
    if metas and (unknown := [key for key in wanted if key not in known]):
        raise InputError(f"No document has the field {unknown[0]!r}. They have: {', '.join(known) or 'none'}.")
    choices = {key: set(map(str, own if isinstance(own, list | tuple | set) else [own])) for key, own in wanted.items()}
    return numpy.array([all(str(meta.get(key)) in own for key, own in choices.items()) for meta in metas], bool)
