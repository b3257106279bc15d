"""Which parts of a Markdown file are headings, and which are markup. The text stays as it is."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from .prose import Prose, Range, report_left_out

_Kind = Literal["heading", "prose", "code", "comments"]
_KEY = r"[\w\"'][\w .\"'-]{0,60}(?::(?=\s)|=)"
_FRONT_MATTER = re.compile(
    rf"(---|\+\+\+)[ \t]*\r?\n(?:(?!\1)(?:{_KEY}|[#\[\]}} \t]|- |(?=\r?\n))[^\n]*\n)++(?:\1|\.\.\.)[ \t]*(?![^\r\n])"
)
# Lines of a play look like settings too, but a speaker's name has a capital.
_SETTING = re.compile(rf"^(?=[a-z_\"']|(?i:title|author|date)\b){_KEY}", re.M)
# Authors part scenes with tildes. They open code only where a language is named, and any fence only if it is closed.
_FENCE = re.compile(
    r"^ {0,3}(?:(`{3,9}+|~{3,9}+(?= ?(?:[a-z][\w+#-]*|\{.*\})\s*?$))[^`\n]*\n(?:(?! {0,3}\1).*\n)*+ {0,3}\1[`~]*\s*?$"
    r"|(?P<rule>~{3}[~* ]*+|`{3,}+(?!.*`)))",
    re.M,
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


def _ranges(text: str, data: bytes) -> Iterator[tuple[_Kind, int, int]]:
    """The headings, the stretches of prose, and what has words but is left out, in bytes."""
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
            if opens == "Fenced":
                yield "code", start, end
        elif opens == "Heading":
            # A sentence above a row of dashes is followed by a scene break.
            if not _SENTENCE_END.search(data[max(start, end - 200) : end]):
                yield "heading", start, end
        elif opens == "HtmlBlock":
            for tag in _HTML.finditer(data, start, end):
                yield "prose", start, tag.start()
                start = tag.end()
                if tag[0].startswith(b"<!--"):
                    yield "comments", *tag.span()
            yield "prose", start, end
        elif isinstance(event, dict) and "Code" in event:
            ticks = end - start - len(data[start:end].lstrip(b"`"))
            yield "prose", start + ticks, end - ticks
        elif isinstance(event, dict) and "Text" in event and data[start:end] != b"&nbsp;":
            yield "prose", start, end


def read_markdown(text: str, name: str) -> Prose:
    body = re.sub(r"\r(?!\n)", "\n", text)
    front = _FRONT_MATTER.match(body)
    skipped = front.end() if front and _SETTING.search(front[0]) else 0
    body = _FENCE.sub(lambda fence: re.sub("[`~]", "*", fence[0]) if fence["rule"] else fence[0], body[skipped:])
    data = body.encode()
    ranges = list(_ranges(body, data))
    characters, before = {0: skipped}, 0
    for at in sorted({at for _, start, end in ranges for at in (start, end)}):
        characters[at], before = characters[before] + len(data[before:at].decode()), at
    headings: list[Range] = []
    markup: list[Range] = []
    read, left_out = 0, Counter({"front matter": _count_words(text[:skipped])})
    for kind, start, end in ((kind, characters[start], characters[end]) for kind, start, end in ranges):
        if kind == "heading":
            headings.append((start, start + len(text[start:end].rstrip())))
        elif kind == "prose":
            markup += (word.span() for word in _WORD.finditer(text, read, start))
            read = end
        else:
            left_out[kind] += _count_words(text[start:end])
    markup += (word.span() for word in _WORD.finditer(text, read))
    report_left_out(name, left_out)
    return Prose(text, tuple(headings), tuple(markup))


def _count_words(text: str) -> int:
    return len(re.findall(r"\w+", text))
