"""How English books head their chapters, and how headlines are worded."""

import re

from . import word_set

_UNITS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_TEENS = [f"{stem}teen" for stem in ("thir", "four", "fif", "six", "seven", "eigh", "nine")]
_TENS = [f"{stem}ty" for stem in ("twen", "thir", "for", "fif", "six", "seven", "eigh", "nine")]
_ABOVE_TEENS = [tens + unit for tens in _TENS for unit in ("", *(f"-{unit}" for unit in _UNITS))]
NUMBER_WORDS = {word: i for i, word in enumerate([*_UNITS, "ten", "eleven", "twelve", *_TEENS, *_ABOVE_TEENS], 1)}
_SPELLED = "|".join(reversed(NUMBER_WORDS))
_NUMBER = rf"(?:\d+|[IVXLC]+|(?i:(?:the )?(?:{_SPELLED}|first|second|third|last)))"


def _as_heading(*words: str) -> str:
    return "|".join(form for word in words for form in (word.upper(), word.capitalize()))


_CHAPTER_WORDS = _as_heading("chapter", "chap", "stave")
_DIVISION_WORDS = _as_heading("book", "part", "volume")
_UNNUMBERED = _as_heading("prologue", "epilogue", "interlude")
LABEL = re.compile(rf"(?:(?:{_CHAPTER_WORDS}|{_DIVISION_WORDS})\.? {_NUMBER}|{_UNNUMBERED})\b(?P<title>.*)")
"""A line that says what it heads, such as "Chapter IV. The Mill"."""
NUMBERED = re.compile(rf"(?:(?P<arabic>\d{{1,3}})|(?P<roman>[IVXLC]+)|(?P<spelled>(?i:{_SPELLED})))\b(?P<title>.*)")
"""A line that opens with a bare number."""
BARE_NUMBER = re.compile(rf"[_*]*(?:\d+|[IVXLC]+|(?i:{_SPELLED}))[_*.]*")
CHAPTER = re.compile(rf"(?i:{_CHAPTER_WORDS})\b")
UNNUMBERED_CHAPTER = re.compile(rf"(?i:{_UNNUMBERED})\b")
DIVISION = re.compile(rf"(?i:{_DIVISION_WORDS})\b")

SMALL_WORDS = word_set("a an the and but or nor as at by for from in into of off on onto out over to up with after")
"""Those that have no capital in a title."""
SENTENCE_OPENERS = word_set("A An The He She It They We There This On In")
PLURALS_WITHOUT_S = word_set("police people")
