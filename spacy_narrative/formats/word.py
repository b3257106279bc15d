"""The paragraphs of a Word document, with its tracked changes accepted."""

import re
from collections.abc import Iterator
from typing import Any

from .. import limits
from .prose import Paragraph
from .sources import Source

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MARKS = {f"{_W}tab": " ", f"{_W}ptab": " ", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# A text box is stored twice, and a moved passage in both of its places.
_UNREAD = ("{*}Fallback", f"{_W}del", f"{_W}moveFrom", f"{_W}rt")
_NOTES = ("/footnotes", "/endnotes")
_HEADING_STYLE = re.compile(r"heading \d|title|subtitle", re.I)
_CONTENTS_STYLE = re.compile(r"toc (?:\d|heading)", re.I)


def _style_names(styles: Any) -> dict[str, list[str]]:
    """For each style's id, its name and those of the styles that it is based on. Word stores them in English."""
    names = {}
    for style in styles:
        lineage: list[Any] = [style]
        while getattr(lineage[-1], "base_style", None) is not None and len(lineage) < 10:
            lineage.append(lineage[-1].base_style)
        names[style.style_id] = [each.name or "" for each in lineage]
    return names


def _text(paragraph: Any) -> str:
    parts = []
    for run in paragraph.iter(f"{_W}r"):
        hidden = run.find(f"{_W}rPr/{_W}vanish")
        is_shown = hidden is None or hidden.get(f"{_W}val") in ("0", "false", "off")
        if is_shown and next(run.iterancestors(f"{_W}p")) is paragraph:  # a text box has paragraphs of its own
            parts += [child.text or "" if child.tag == f"{_W}t" else _MARKS.get(child.tag, "") for child in run]
    return "".join(parts)


def docx_paragraphs(source: Source) -> Iterator[Paragraph]:
    """The body with its tables, and then the notes. Page headers, comments and the table of contents are left out."""
    import docx
    from docx.oxml import parse_xml
    from lxml import etree

    parts = (member for member in source.archive.infolist() if member.filename.endswith((".xml", ".rels")))
    source.check_expansion((member.file_size for member in parts), limits.MAX_MARKUP_BYTES)
    with source.read_as("DOCX file"):
        document = docx.Document(source.file)
        styles = _style_names(document.styles)
        notes = [link.target_part.blob for link in document.part.rels.values() if link.reltype.endswith(_NOTES)]
        for root in (document.element, *map(parse_xml, notes)):
            etree.strip_elements(root, *_UNREAD)
            for paragraph in root.iter(f"{_W}p"):
                names = styles.get(paragraph.style, [])
                if not any(map(_CONTENTS_STYLE.fullmatch, names)):
                    yield Paragraph(_text(paragraph), any(map(_HEADING_STYLE.fullmatch, names)))
