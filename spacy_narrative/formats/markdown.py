"""Which parts of a Markdown file are headings, and which are markup. The text stays as it is."""

import re
from collections.abc import Iterator

from .prose import Prose, Range

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*(?:\r\n?|\n)[\w\"#][^\r\n:=]*+[:=].*?[\r\n](?:\1|\.\.\.)[ \t]*(?![^\r\n])", re.S
)
_HTML = re.compile(
    rb"<!--.*?(?:-->|\Z)|<(script|style|nav)\b.*?(?:</\1\s*>|\Z)|<[/!?]?[A-Za-z][^<>]*>|&nbsp;", re.S | re.I
)
_SENTENCE_END = re.compile(rb"(?:[.!?\"]|\xe2\x80\x9d)\s*[\r\n][-\s]+\Z")
_WORD = re.compile(r"\S+(?:[ \t]+\S+)*")


def _label(event: object, phase: str) -> object:
    """The name of what starts or ends here. Code is named for how it is set off."""
    tag = event.get(phase) if isinstance(event, dict) else None
    if not isinstance(tag, dict):
        return tag
    return "Fenced" if isinstance(tag.get("CodeBlock"), dict) else next(iter(tag))


def _ranges(text: str, data: bytes) -> Iterator[tuple[bool, int, int]]:
    """The headings (True) and the stretches of prose (False), in bytes."""
    import pyromark

    flags = pyromark.Options
    options = flags.ENABLE_TABLES | flags.ENABLE_FOOTNOTES | flags.ENABLE_STRIKETHROUGH | flags.ENABLE_TASKLISTS
    read_from = 0
    for event, place in pyromark.events_with_range(text, options=options | flags.ENABLE_HEADING_ATTRIBUTES):
        start, end, opens = place["start"], place["end"], _label(event, "Start")
        if start < read_from:
            continue
        if opens in ("Fenced", "Image"):  # indented text is not taken for code: in a story it is verse or a paragraph
            read_from = end
        elif opens == "Heading":
            # A sentence above a row of dashes is followed by a scene break.
            if not _SENTENCE_END.search(data[max(start, end - 200) : end]):
                yield True, start, end
        elif opens == "HtmlBlock":
            for tag in _HTML.finditer(data, start, end):
                yield False, start, tag.start()
                start = tag.end()
            yield False, start, end
        elif isinstance(event, dict) and "Code" in event:
            ticks = end - start - len(data[start:end].lstrip(b"`"))
            yield False, start + ticks, end - ticks
        elif isinstance(event, dict) and "Text" in event and data[start:end] != b"&nbsp;":
            yield False, start, end


def read_markdown(text: str) -> Prose:
    front = _FRONT_MATTER.match(text)
    skipped = front.end() if front else 0
    body = re.sub(r"\r(?!\n)", "\n", text[skipped:])
    data = body.encode()
    ranges = list(_ranges(body, data))
    characters, before = {0: skipped}, 0
    for at in sorted({at for _, start, end in ranges for at in (start, end)}):
        characters[at], before = characters[before] + len(data[before:at].decode()), at
    headings: list[Range] = []
    markup: list[Range] = []
    read = 0
    for is_heading, start, end in ((kind, characters[start], characters[end]) for kind, start, end in ranges):
        if is_heading:
            headings.append((start, start + len(text[start:end].rstrip())))
        else:
            markup += (word.span() for word in _WORD.finditer(text, read, start))
            read = end
    markup += (word.span() for word in _WORD.finditer(text, read))
    return Prose(text, tuple(headings), tuple(markup))
