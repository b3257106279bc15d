"""Finding the books between Project Gutenberg's headers and licences."""

import re

from .prose import Range

_LONGEST_HEADER = 30_000
_STARS = r"(?:\\?\*){3} ?"  # Markdown escapes them
_END = r"END OF (?:THE |THIS )?PROJECT GUTENBERG"
_MARKER = re.compile(
    r"(?<![^\r\n])[ \t\ufeff]{0,8}(?=[*\\E])(?:"
    rf"(?P<start>{_STARS}START OF (?:THE|THIS) PROJECT GUTENBERG[^*]{{0,500}}(?:\\?\*){{3}})"
    r"|(?P<small_print>\*END[* ]THE SMALL PRINT![^\r\n]{0,200}(?:\s{1,4}[^\r\n*]{0,40}\*END\*)?)"
    r"|(?P<licence>\*{3}START\*\*THE SMALL PRINT!)"
    # With no stars, the line must go on to name the book, or else it is prose.
    rf"|(?P<end>{_STARS}{_END}|{_END}(?:(?:['’]s)?\s+E-?(?:BOOK|TEXT)\b|['’]s\s+(?-i:[^a-z\s]))))",
    re.I,
)


def books_in(text: str) -> list[Range]:
    """Where each book is. A text with no marker of Project Gutenberg's is one book."""
    books: list[Range] = []
    start: int | None = 0
    opened_by = None
    for marker in _MARKER.finditer(text):
        kind = marker.lastgroup
        if kind in ("start", "small_print"):
            # What came before is this book's header, or another book with no marker at its end.
            if start is not None and (opened_by in ("start", kind) or marker.start() - start > _LONGEST_HEADER):
                books.append((start, marker.start()))
            start, opened_by = marker.end(), kind
        elif start is not None and (kind == "end" or opened_by == "start"):
            books.append((start, marker.start()))
            start = None
    if start is not None:
        books.append((start, len(text)))
    return [(start, end) for start, end in books if text[start:end].strip()] or books[:1]
