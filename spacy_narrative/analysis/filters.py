"""Which events of a collection a search may return."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy
import pyarrow
from pyarrow import compute

from ..annotations.records import STATUSES
from ..errors import InputError, check_option
from ..extraction.timeline.dates import Moment
from ..formats.collection import CollectionData

ROLES = ("agent", "patient", "oblique")
_NO_FRACTION = re.compile(r"\A(-?\d+)\.0+\Z")


class Filters(NamedTuple):
    character: str | None
    role: str | None
    realis: bool | None
    meta: Mapping[str, Any] | None
    status: str | Sequence[str] | None = None
    date: str | None = None

    def rows(self, data: CollectionData) -> numpy.ndarray | None:
        """None is all."""
        check_option("role", self.role, (*ROLES, None))
        masks = [self._in_role(data)] if self.character or self.role else []
        if self.realis is not None:
            masks.append(data.events["realis"].to_numpy() == self.realis)
        if self.status:
            masks.append(_has_status(data, [self.status] if isinstance(self.status, str) else self.status))
        if self.date:
            masks.append(_is_within(data, self.date))
        if self.meta:
            masks.append(numpy.repeat(described(data, self.meta), data.event_counts))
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


def _among(data: CollectionData, field: str, values: Sequence[str]) -> numpy.ndarray:
    if len(data.events) and data.events["status"].null_count == len(data.events):
        raise InputError(f"This collection was made before events had a {field}. Index its texts in a new one.")
    return numpy.asarray(compute.is_in(data.events[field], pyarrow.array(values, pyarrow.string())).to_numpy())


def _has_status(data: CollectionData, statuses: Sequence[str]) -> numpy.ndarray:
    for status in statuses:
        check_option("status", status, STATUSES)
    return _among(data, "status", statuses)


def _is_within(data: CollectionData, wanted: str) -> numpy.ndarray:
    """`wanted` is a year, a month or a day, or two with "/" between them, of which either may be left out."""
    try:
        periods = [Moment.from_iso(end).period if end else (date.min, date.max) for end in str(wanted).split("/", 1)]
    except ValueError:
        raise InputError(f"The date is {wanted!r}. Write it as 2020, 2020-03, 2020-03-05 or 2020-03/2020-06.") from None
    known = {iso: Moment.from_iso(iso).period for iso in compute.unique(data.events["date"]).drop_null().to_pylist()}
    return _among(data, "date", [iso for iso, (a, b) in known.items() if periods[0][0] <= a and b <= periods[-1][1]])


def _as_text(values: Any) -> set[str]:
    """A value, or each in a list, as it is compared.

    A table's cell and a command's argument have no type, and programs spell one value in several ways: 1901 and
    1901.0, or true and TRUE.
    """
    texts = map(str, values if isinstance(values, list | tuple | set) else [values])
    return {text.lower() if text.lower() in ("true", "false") else _NO_FRACTION.sub(r"\1", text) for text in texts}


def described(data: CollectionData, wanted: Mapping[str, Any]) -> numpy.ndarray:
    """For each document, whether its metadata has these values."""
    metas = list(map(json.loads, data.documents["meta"].to_pylist()))
    known = dict.fromkeys(key for meta in metas for key in meta)
    if metas and (unknown := [key for key in wanted if key not in known]):
        raise InputError(f"No document has the field {unknown[0]!r}. They have: {', '.join(known) or 'none'}.")
    choices = {key: _as_text(values) for key, values in wanted.items()}
    return numpy.array([all(_as_text(meta.get(key)) & choices[key] for key in choices) for meta in metas], bool)
