"""Rows from JSON lines, or from one JSON list."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

from .. import limits
from ..errors import InputError
from .rows import FileRow
from .sources import Source

_SURROGATE = re.compile("[\ud800-\udfff]")
_TOO_DEEP = f"JSON is nested deeper than the limit of {limits.MAX_JSON_DEPTH} levels. Flatten it."
_SEPARATORS = re.compile(r"[\s,]*")


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        raise ValueError("a key is given twice")
    return fields


def _number(text: str) -> float | str:
    """One that no float can hold stays as it was written, since JSON has no infinity to write back."""
    return value if math.isfinite(value := float(text)) else text


# pandas writes NaN for a missing value.
_DECODER = json.JSONDecoder(object_pairs_hook=_unique_keys, parse_float=_number, parse_constant=lambda _: None)


def _problem(value: Any, depth: int = 0) -> str | None:
    if isinstance(value, str) and _SURROGATE.search(value):
        return "a string holds half of a surrogate pair, which is no character. Remove the \\ud... escape."
    if isinstance(value, dict | list):
        if depth >= limits.MAX_JSON_DEPTH:
            return _TOO_DEEP
        children = [*value, *value.values()] if isinstance(value, dict) else value
        return next(filter(None, (_problem(child, depth + 1) for child in children)), None)
    return None


def _row(value: Any, name: str, line: int) -> FileRow | InputError:
    problem = _problem(value) if isinstance(value, dict) else "expected a JSON object, in { }."
    return InputError.at(name, line, problem) if problem else FileRow(name, line, value)


def _invalid(error: Exception, name: str, line: int) -> InputError:
    if isinstance(error, RecursionError):
        return InputError.at(name, line, _TOO_DEEP)
    reason = getattr(error, "msg", error)
    return InputError.at(name, line, f"is not valid JSON ({reason}). Give one complete object a line.")


def read_json_rows(source: Source) -> Iterator[FileRow | InputError]:
    spans_lines = re.match(r"\[\s*[{\[\]]|\{[ \t]*[\r\n]", source.head)
    return _read_whole(source) if spans_lines else _read_lines(source)


def _read_lines(source: Source) -> Iterator[FileRow | InputError]:
    for number, line in source.lines(checked=False):
        if "\0" in line:
            yield source.not_text(number)
        elif line := line.lstrip("\ufeff").strip():  # files joined with `cat` keep their marks
            try:
                yield _row(_DECODER.decode(line), source.name, number)
            except (ValueError, RecursionError) as error:
                yield _invalid(error, source.name, number)


def _read_whole(source: Source) -> Iterator[FileRow | InputError]:
    """Objects that may span lines, either in a list or one after another."""
    whole, name = source.whole().rstrip(), source.name
    at, line, counted = 0, 1, 0
    if whole.lstrip().startswith("[") and whole.endswith("]"):
        whole, at = whole[:-1], whole.index("[") + 1
    while (gap := _SEPARATORS.match(whole, at)) and (at := gap.end()) < len(whole):
        line, counted = line + whole.count("\n", counted, at), at
        try:
            value, at = _DECODER.raw_decode(whole, at)
        except (ValueError, RecursionError) as error:
            raise _invalid(error, name, getattr(error, "lineno", line)) from None
        yield _row(value, name, line)
