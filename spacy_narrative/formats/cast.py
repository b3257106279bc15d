"""The cast file: a table of characters that a user corrects in a spreadsheet."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from ..errors import InputError, ModelError
from .rows import Columns, FileRow
from .tables import read_rows

FORMAT = 1
KINDS = ("person", "animal", "organisation", "group")
GENDERS = ("he", "she", "they", "it")
NO_ONE = "none"
SEPARATOR = " | "
_COLUMNS = Columns(lambda keys: "name" in keys, 'a column "name", and perhaps "aliases", "kind" and "gender"')
_ALSO_WRITTEN = {"organization": "organisation", "male": "he", "m": "he", "female": "she", "f": "she"}


class CastRow(NamedTuple):
    name: str
    aliases: tuple[str, ...] = ()
    kind: str | None = None
    gender: str | None = None


class Cast(NamedTuple):
    rows: tuple[CastRow, ...] = ()
    is_whole: bool = False
    """Whether a name that it lacks was struck out, as in a file that began as the `cast` command's output."""


def _text(value: object) -> str:
    """Without the apostrophe that keeps a spreadsheet from running a cell as a formula."""
    text = " ".join(str("" if value is None else value).split())
    return text[1:] if text[:2] in ("'=", "'+", "'-", "'@") else text


def _choice(row: FileRow, column: str, allowed: tuple[str, ...]) -> str | None:
    value = _text(row.first(column)).lower()
    if (value := _ALSO_WRITTEN.get(value, value)) and value not in allowed:
        raise row.error(f"has the {column} {value!r}. Use {', '.join(allowed)}, or leave it empty.")
    return value or None


def _row(row: FileRow) -> CastRow:
    listed = row.first("aliases")
    parts: Iterable[object] = listed if isinstance(listed, list) else _text(listed).replace(";", "|").split("|")
    if not (name := _text(row.first("name"))):
        raise row.error(f"has no name. Give it one, or strike it: delete the row, or set its kind to {NO_ONE}.")
    aliases = tuple(filter(None, map(_text, parts)))
    return CastRow(name, aliases, _choice(row, "kind", (*KINDS, NO_ONE)), _choice(row, "gender", GENDERS))


def read_cast(path: Path) -> Cast:
    """Rows with the same name are one character."""
    if not path.is_file():
        raise InputError.at(path, None, "is no file. `spacy narrative cast BOOK --output cast.csv` makes a cast.")
    merged: dict[tuple[str, bool], CastRow] = {}
    is_whole = False
    for row in read_rows(path, _COLUMNS):
        if (version := _text(row.first("format"))).isdigit() and int(version) > FORMAT:
            raise row.error(f"has format {version}, and this version reads up to {FORMAT}. Upgrade spacy_narrative.")
        is_whole |= row.name_of("format") is not None
        if any(_text(row.first(column)) for column in ("name", "aliases")):
            own = _row(row)
            first = merged.get(key := (own.name, own.kind == NO_ONE), own)
            aliases = tuple(dict.fromkeys((*first.aliases, *own.aliases)))
            merged[key] = CastRow(own.name, aliases, first.kind or own.kind, first.gender or own.gender)
    if not merged:
        raise InputError.at(path, None, "lists no one. Add a row for each character, or leave the cast out.")
    return Cast(tuple(merged.values()), is_whole)


def cast_to_bytes(cast: Cast) -> bytes:
    """For a saved pipeline."""
    return json.dumps({"format": FORMAT, **cast._asdict()}).encode()


def cast_from_bytes(data: bytes) -> Cast:
    try:
        fields = json.loads(data)
        if fields["format"] <= FORMAT:
            rows = (CastRow(name, tuple(aliases), *traits) for name, aliases, *traits in fields["rows"])
            return Cast(tuple(rows), fields["is_whole"])
    except (ValueError, KeyError, TypeError) as error:
        raise ModelError(f"This pipeline's cast is damaged ({error!r}). Get a fresh copy.") from None
    raise ModelError("This pipeline's cast is from a later version. Upgrade spacy_narrative.")
