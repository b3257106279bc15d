"""English Gigaword's own format: one tag a line, with no root element."""

import html
import re
from collections.abc import Iterator

from .. import limits
from ..errors import InputError
from .sources import Source

_ATTRIBUTE = re.compile(r'(\w+)="([^"]*)"')
Article = tuple[str, str, dict[str, str]]


def _text(lines: list[str]) -> str:
    paragraphs = (" ".join(paragraph.split()) for paragraph in " ".join(lines).split("\f"))
    return html.unescape("\n\n".join(filter(None, paragraphs)))


def read_articles(source: Source) -> Iterator[Article | InputError]:
    """The id, text and metadata of each document of type "story". Paragraphs are unwrapped."""
    attributes: dict[str, str] = {}
    sections: dict[str, list[str]] = {}
    section, opened_at, size, name = "", 0, 0, source.name
    for number, line in source.lines():
        line = line.strip()
        if line.startswith("<DOC "):
            if opened_at:
                yield _unclosed(name, opened_at)
            attributes, sections, section, opened_at, size = dict(_ATTRIBUTE.findall(line)), {}, "", number, 0
        elif not opened_at:
            if line:
                yield InputError.at(name, number, "stands outside any <DOC>. Get a fresh copy of the file.")
        elif line == "</DOC>":
            if attributes.get("type") == "story":
                meta = {key.lower(): _text(sections[key]) for key in ("HEADLINE", "DATELINE") if key in sections}
                yield attributes.get("id", f"{name}:{opened_at}"), _text(sections.get("TEXT", [])), meta
            opened_at = 0
        elif line in ("<HEADLINE>", "<DATELINE>", "<TEXT>"):
            section = line[1:-1]
        elif line == f"</{section}>":
            section = ""
        elif (size := size + len(line)) > limits.MAX_RECORD_CHARS:
            raise source.too_long(opened_at)
        else:
            sections.setdefault(section, []).append("\f" if line in ("<P>", "</P>") else line)
    if opened_at:
        yield _unclosed(name, opened_at)


def _unclosed(name: str, line: int) -> InputError:
    return InputError.at(name, line, "this <DOC> is never closed. Get a fresh copy of the file.")
