"""The date that a phrase of time fixes, in ISO 8601. dateutil does the calendar, and this says what counts as fixed."""

import calendar
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from dateutil.parser import isoparse
from dateutil.relativedelta import relativedelta

from ...lang.en import dates as words
from .ordering import Period


def _any(options: Iterable[str]) -> str:
    return "|".join(sorted(options, key=len, reverse=True))


_MONTH = rf"(?P<month>{_any([*words.MONTHS, 'sept', *(name[:3] for name in words.MONTHS)])})\.?"
_DAY = rf"(?P<day>[0-3]?\d(?![\d:])|{_any(words.ORDINALS)})(?:st|nd|rd|th)?"
_YEAR = r"(?P<year>(?:1[0-9]|20)\d\d)(?![\d:]|'?s\b| ?(?:utc|gmt|hours|hrs|b\.?c|[a-z]{1,2}[sd]t)\b)"
_OF_YEAR = rf"(?:,? (?:of |in )?(?:{_YEAR}|(?P<year_step>{_any(words.STEPS_FROM_NOW)}) year))?"
_COUNT = rf"(?P<count>\d{{1,3}}|{_any(words.COUNTS)})"
_UNIT = "(?P<unit>day|week|month|year)"
_DAY_UNIT = rf"(?P<unit>day|week|month|year|{_any(words.PARTS_OF_DAY)})"


class Moment(NamedTuple):
    """A day, and how exactly it is meant."""

    day: date
    unit: str = "day"

    @classmethod
    def from_iso(cls, value: str) -> "Moment":
        unit = "week" if "W" in value else {4: "year", 7: "month"}.get(len(value), "day")
        return cls(isoparse(value).date(), unit)

    @property
    def iso(self) -> str:
        if self.unit == "week":
            return "{:04}-W{:02}".format(*self.day.isocalendar())
        return self.day.isoformat()[: {"year": 4, "month": 7, "day": 10}[self.unit]]

    @property
    def period(self) -> Period:
        first = isoparse(self.iso).date()
        return first, first + _span(self.unit, 1) - timedelta(1)

    def moved(self, count: int, unit: str) -> "Moment | None":
        """None where this is too rough for that: nothing fixes the day after "1893"."""
        unit, units = "day" if unit in words.PARTS_OF_DAY else unit, ["day", "week", "month", "year"]
        is_fixed = self.unit == unit or (units.index(self.unit) < units.index(unit) and self.unit != "week")
        return Moment(self.day + _span(unit, count), unit) if is_fixed else None


def _span(unit: str, count: int) -> relativedelta:
    return relativedelta(**{f"{unit}s": count})  # type: ignore[arg-type]


class Setting(NamedTuple):
    now: Moment | None
    """The text's own date."""
    then: Moment | None
    """That of the event just told."""
    direction: int
    """By the verb: -1 for the past, 1 for the future, and 0 where it does not say."""


def _count(match: re.Match[str]) -> int:
    return words.COUNTS.get(match["count"]) or int(match["count"])


def _nearest(options: list[Moment], now: date, direction: int) -> Moment | None:
    def side(option: Moment) -> int:
        first, last = option.period
        return (first > now) - (last < now)

    fitting = [option for option in options if side(option) * direction >= 0]
    return min(fitting, key=lambda option: min(abs(day - now) for day in option.period), default=None)


def _in_calendar(match: re.Match[str], setting: Setting) -> Moment | None:
    found = match.groupdict()
    month = (
        int(found["month"])
        if found["month"].isdigit()
        else [name[:3] for name in words.MONTHS].index(found["month"][:3]) + 1
    )
    day = found.get("day") and (int(found["day"]) if found["day"].isdigit() else words.ORDINALS.index(found["day"]) + 1)
    (now, then, direction), step = setting, words.STEPS_FROM_NOW.get(found.get("step") or "", 0)

    def in_year(year: int) -> Moment:
        return Moment(date(year, month, day or 1), "day" if day else "month")

    if found["year"]:
        return in_year(int(found["year"]))
    if found.get("year_step"):
        return now and in_year(now.day.year + words.STEPS_FROM_NOW[found["year_step"]])
    if then and not step and (now is None or abs(then.day.year - now.day.year) > 1):
        return in_year(then.day.year)  # the text is telling of another year
    if now is None or now.unit == "year":
        return None
    years = (
        year for year in range(now.day.year - 1, now.day.year + 2) if (day or 1) <= calendar.monthrange(year, month)[1]
    )
    options = [one for one in map(in_year, years) if not (step and one.period[0] <= now.day <= one.period[1])]
    nearest = _nearest(options, now.day, 0)
    # "It was set for June 5", said in May, is of the coming one.
    is_near = nearest is not None and not step and abs(nearest.day - now.day) < timedelta(45)
    return nearest if is_near else _nearest(options, now.day, step or direction)


def _weekday(match: re.Match[str], setting: Setting) -> Moment | None:
    (now, then, direction), step = setting, words.STEPS_FROM_NOW.get(match["step"] or "", 0)
    if now is None or now.unit != "day" or (then and abs(then.day.year - now.day.year) > 1):
        return None
    days = (now.day + timedelta(shift) for shift in range(-7, 8) if shift or not step)
    options = [Moment(day) for day in days if day.weekday() == words.WEEKDAYS.index(match["weekday"])]
    if match["week"]:
        week = now.moved(words.STEPS_FROM_NOW[match["week"]], "week")
        return week and Moment(week.period[0] + timedelta(words.WEEKDAYS.index(match["weekday"])))
    return _nearest(options, now.day, step or direction)


_STEP = rf"(?P<step>{_any(words.STEPS_FROM_NOW)})"
_READINGS: dict[str, Callable[[re.Match[str], Setting], Moment | None]] = {
    rf"{_YEAR} ?- ?(?P<month>\d\d) ?- ?(?P<day>\d\d)": _in_calendar,
    rf"{_MONTH} (?:the )?{_DAY}{_OF_YEAR}": _in_calendar,
    rf"{_DAY} (?:day )?(?:of )?{_MONTH}{_OF_YEAR}": _in_calendar,
    rf"(?<!the )(?P<word>{_any(words.DAYS_FROM_TODAY)})": lambda m, s: (
        s.now and s.now.moved(words.DAYS_FROM_TODAY[m[0]], "day")
    ),
    rf"(?:{_STEP} )?(?P<weekday>{_any(words.WEEKDAYS)})(?: (?:of )?(?P<week>last|this|next) week)?": _weekday,
    rf"(?:{_STEP} )?{_MONTH}{_OF_YEAR}": _in_calendar,
    rf"{_COUNT} {_UNIT}s? (?:ago|from now)": lambda m, s: (
        s.now and s.now.moved(_count(m) * (-1 if "ago" in m[0] else 1), m["unit"])
    ),
    rf"{_COUNT} {_UNIT}s? (?P<way>{_any(words.DIRECTIONS_FROM_THEN)})": lambda m, s: (
        s.then and s.then.moved(_count(m) * words.DIRECTIONS_FROM_THEN[m["way"]], m["unit"])
    ),
    rf"(?P<step>{_any(words.STEPS_FROM_THEN)}) {_DAY_UNIT}": lambda m, s: (
        s.then and s.then.moved(words.STEPS_FROM_THEN[m["step"]], m["unit"])
    ),
    rf"(?<!the ){_STEP} {_DAY_UNIT}": lambda m, s: s.now and s.now.moved(words.STEPS_FROM_NOW[m["step"]], m["unit"]),
    rf"(?<![$£€#.,:\d]){_YEAR}": lambda m, s: Moment(date(int(m["year"]), 1, 1), "year"),
}
_PATTERNS = {re.compile(rf"\b{pattern}(?!\w)"): read for pattern, read in _READINGS.items()}
_RANGE = re.compile(r"\d ?[-–—/] ?\d")
_ISO_DAY = re.compile(r"\d{4} ?- ?\d\d ?- ?\d\d")


def resolve(phrase: str, setting: Setting) -> Moment | None:
    """`phrase` has its preposition. A limit, a range, a length of time or a habit is no date."""
    phrase = " ".join(phrase.lower().replace("mid-", "").split())
    if _RANGE.search(_ISO_DAY.sub("", phrase)):
        return None
    for pattern, read in _PATTERNS.items():
        if match := pattern.search(phrase):
            before, after = (re.findall(r"[a-z]+", part) for part in (phrase[: match.start()], phrase[match.end() :]))
            is_one_of_several = (
                after[:1] and after[0] in words.JOINING and any(p.search(phrase, match.end()) for p in _PATTERNS)
            )
            if is_one_of_several or not words.NO_ONE_DATE.isdisjoint(_since_last_anchor(before)):
                return None
            with suppress(ValueError, OverflowError):  # 31 June
                return read(match, setting)
            return None
    return None


def _since_last_anchor(before: list[str]) -> list[str]:
    """In "shortly after noon on Monday", the day is fixed, whatever is said of the hour."""
    anchors = [i for i, word in enumerate(before) if word in words.ANCHORING]
    return before[anchors[-1] :] if anchors else before
