"""Page numbers and running heads, in text that was taken from a PDF with a form feed after each page."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise, takewhile

from ...formats.prose import Range
from ...lang.en.headings import LABEL

_LINE = re.compile(r"\S(?:[^\n\r\f]*\S)?")
_NUMBER = re.compile(r"\d{1,4}")
_PAGE_NUMBER = re.compile(r"[-–—\[( ]*(?:[Pp]age )?(?:\d{1,4}(?: ?(?:of|/) ?\d{1,4})?|[ivxl]{1,7})[-–—\]) ]*")
_MOST_LINES, _LONGEST_HEAD = 3, 80
_TOP, _FOOT = 0, 1
Line = re.Match[str]


def _words(line: Line) -> str:
    return " ".join(line[0].split())


def _could_be_furniture(line: Line) -> bool:
    text = _words(line)
    is_prose = text[0].islower() or text[0] in "\"'“‘" or (text[-1] in ".,;:!?\"'”’" and not text.isupper())
    return len(text) <= _LONGEST_HEAD and (not is_prose or bool(_PAGE_NUMBER.fullmatch(text)))


def _patterns(line: Line, page: int) -> set[str]:
    """What stays the same from page to page: the words, and a number's distance from the page's."""
    text = _words(line)
    if LABEL.match(text):
        return {text}
    return {text, *(f"{text[: n.start()]}<{int(n[0]) - page}>{text[n.end() :]}" for n in _NUMBER.finditer(text))}


def _margins(pages: list[list[Line]], side: int) -> list[int]:
    """How many lines at this side of each page are furniture. Left and right pages may have heads of their own."""
    edges = [(lines[::-1] if side == _FOOT else lines)[: _MOST_LINES + 1] for lines in pages]
    patterns = [
        {pattern for line in edge[:_MOST_LINES] if _could_be_furniture(line) for pattern in _patterns(line, page)}
        for page, edge in enumerate(edges)
    ]

    def is_furniture(page: int, place: int) -> bool:
        line, *inner = edges[page][place:]
        if not _could_be_furniture(line):
            return False
        is_label, is_number = LABEL.match(_words(line)), _PAGE_NUMBER.fullmatch(_words(line))
        # A chapter's heading may be repeated as the running head of its later pages.
        near = [*patterns[max(0, page - 2) : page], *([] if is_label else patterns[page + 1 : page + 3])]
        if any(_patterns(line, page) & other for other in near):
            return True
        if side == _FOOT:
            return bool(is_number)
        return bool(page and inner and inner[0][0][0].islower() and (is_number or line[0].isupper()))

    places = (range(min(len(edge), _MOST_LINES)) for edge in edges)
    return [len(list(takewhile(partial(is_furniture, page), lines))) for page, lines in enumerate(places)]


def page_breaks(text: str) -> Iterator[Range]:
    """All that stands between the last word of one page and the first of the next."""
    if "\f" not in text:
        return
    feeds = [0, *(feed.start() for feed in re.finditer("\f", text)), len(text)]
    pages = [list(_LINE.finditer(text, start, end)) for start, end in pairwise(feeds)]
    read = 0
    for lines, top, foot in zip(pages, _margins(pages, _TOP), _margins(pages, _FOOT)):
        if body := lines[top : len(lines) - foot]:
            yield read, body[0].start()
            read = body[-1].end()
    yield read, len(text)
