"""A document's own date, as people write it."""

import re
from collections.abc import Mapping
from datetime import UTC, date, datetime
from typing import Any

from dateutil import parser

from ..errors import InputError
from .rows import column_key

_ISO_PERIOD = re.compile(r"[12]\d{3}(-(0[1-9]|1[0-2]))?")
_YEAR_FIRST = re.compile(r"\d{4}")
_UNLIKE_DEFAULTS = datetime(1004, 1, 1), datetime(1008, 3, 3)
_UNIX_SECONDS = re.compile(r"1?\d{9}(\d{3})?(\.\d+)?")


def date_field(meta: Mapping[str, Any], name: str | None = None) -> str | None:
    """The key of that field, or else of "date", however it is spelt."""
    wanted = name or "date"
    return wanted if wanted in meta else next((key for key in meta if column_key(key) == column_key(wanted)), None)


def iso_date(value: Any) -> str | None:
    """A year, a month or a day in ISO 8601. None for an empty value, and an error for one that could be misread."""
    if isinstance(value, date):
        return value.isoformat()[:10]
    if not (text := "" if value is None else str(value).strip()):
        return None
    if _ISO_PERIOD.fullmatch(text):
        return text
    if stamp := _UNIX_SECONDS.fullmatch(text):
        return datetime.fromtimestamp(float(text) / (1000 if stamp[1] else 1), UTC).date().isoformat()
    orders = (False,) if _YEAR_FIRST.match(text) else (False, True)
    try:
        readings = [
            [parser.parse(text, default=default, dayfirst=order, ignoretz=True) for default in _UNLIKE_DEFAULTS]
            for order in orders
        ]
    except (ValueError, OverflowError):
        raise InputError(f"{text[:40]!r} is not a date. Write it as YYYY-MM-DD.") from None
    (one, other), (turned, _) = readings[0], readings[-1]
    if one.year != other.year:
        raise InputError(f"{text[:40]!r} has no year. Write it as YYYY-MM-DD.")
    if one.date() != turned.date():
        both = " or ".join(f"{day.day} {day:%B %Y}" for day in (turned, one))
        raise InputError(f"{text[:40]!r} is ambiguous between day and month: it may be {both}. Write it as YYYY-MM-DD.")
    return one.date().isoformat()[: 4 if one.month != other.month else 7 if one.day != other.day else 10]
