"""The paragraphs of an HTML or XHTML page."""

import codecs
import html
import io
import re
from itertools import accumulate
from typing import Any, NamedTuple

from .. import limits
from .prose import BACK_MATTER, FRONT_MATTER, HIDDEN, NAVIGATION, NOTES, Paragraph
from .sources import Source
from .typography import INITIAL

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "hgroup"}
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("figcaption", "figure", "footer", "form", "header", "hr", "legend", "li", "main", "menu", "nav", "ol", "p"),
    *("pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}
_NOT_TEXT = {
    *("title", "script", "style", "noscript", "template", "svg", "iframe", "object", "audio", "video", "canvas"),
    *("button", "select", "textarea", "del", "rt", "rp", "annotation", "noframes", "noembed"),
}
# An element's roles are its `epub:type` and its ARIA `role`. Those that start with "." are classes, and "#" an id.
_PARTS = {
    NAVIGATION: {
        *("navigation", "banner", "contentinfo", "search", "menu", "menubar", "toc", "landmarks", "loi", "lot"),
        *("page-list", "pagelist", "pagebreak", ".pagenum", ".pageno", ".mw-editsection"),
        *(".nav", ".navbar", ".navigation", ".breadcrumb", ".breadcrumbs"),
    },
    NOTES: {
        *("footnote", "footnotes", "endnote", "endnotes", "rearnote", "rearnotes", "noteref", "backlink"),
        *(".footnote", ".footnotes", ".endnote", ".endnotes", ".fnanchor", ".footnote-ref", ".footnote-back"),
        *(".sdfootnote", ".sdfootnoteanc", ".msofootnotetext", ".msofootnotereference", ".references"),
    },
    FRONT_MATTER: {
        *("frontmatter", "cover", "titlepage", "halftitlepage", "seriespage", "copyright-page", "imprint"),
        *("dedication", "#title-block-header"),
    },
    BACK_MATTER: {"backmatter", "colophon", "acknowledgments", "contributors", "bibliography", "glossary", "index"},
}
_STORY_ROLES = {"bodymatter", "prologue", "chapter", "epilogue"}
_TITLE_ROLES = {"title", "subtitle", "heading"}
_HIDDEN = re.compile(r"display\s*:\s*none", re.I)
_DROP_CAP = re.compile(r"drop|initial|float", re.I)
_SPACE = re.compile(r"[ \t\r\n\f]+")
_NOTE_MARK = re.compile(r"\s*[\[(]?(?:\d{1,4}|[*†‡§]+)[\])]?\s*")
_WITHIN_BOOK = re.compile(r"#|[^:]*\.x?html?(?:#|$)")

_DECLARATION = re.compile(rb"<(?:\?xml[^<>]*encoding|meta[^<>]*charset)\s*=\s*[\"']?([\w-]+)", re.I)
_SELF_CLOSING = re.compile(r"<(?!br\b)([a-z][\w:-]*+)[^<>]*+(?<=/)>", re.I)
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:]]>|\Z)", re.S)
_CONTAINER = re.compile(r"<(/?)(?:div|span|section|article|blockquote|center|table|[oud]l)\b", re.I)


class _Context(NamedTuple):
    """What an element hands down to those in it."""

    left_out_as: str = ""
    is_heading: bool = False
    is_drop_cap: bool = False
    is_link: bool = False
    keeps_lines: bool = False


def _context(tag: str, attributes: dict[str, str], outer: _Context) -> _Context:
    if not attributes and tag not in (*_HEADINGS, "nav", "menu", "pre"):
        return outer
    classes, style = attributes.get("class", "").lower(), attributes.get("style", "")
    roles = {*f"{attributes.get('role', '')} {attributes.get('epub:type', '')}".replace("doc-", "").split()}
    roles |= {f"#{attributes.get('id')}", *(f".{name}" for name in classes.split())}
    part = outer.left_out_as or next((part for part, names in _PARTS.items() if names & roles), "")
    if tag in ("nav", "menu"):
        part = NAVIGATION
    elif "hidden" in attributes or _HIDDEN.search(style):
        part = HIDDEN
    elif part in (FRONT_MATTER, BACK_MATTER) and roles & _STORY_ROLES:  # publishers put a prologue in either
        part = ""
    elif tag in _HEADINGS:  # its role is that of the text below it, which would be left with no title
        part = outer.left_out_as
    return _Context(
        left_out_as=part,
        is_heading=outer.is_heading or tag in _HEADINGS or (tag in _BLOCKS and bool(roles & _TITLE_ROLES)),
        is_drop_cap=outer.is_drop_cap or bool(_DROP_CAP.search(classes + style)),
        is_link=outer.is_link or (tag == "a" and bool(_WITHIN_BOOK.match(attributes.get("href", "")))),
        keeps_lines=outer.keeps_lines or tag == "pre",
    )


def _is_note_mark(node: Any) -> bool:
    """Whether it is a link that is a raised number, or a number in square brackets."""
    if node.tag not in ("a", "sup") or not _NOTE_MARK.fullmatch(text := node.text()):
        return False
    inner = "a" if node.tag == "sup" else "sup"
    return node.css_first(inner) is not None or (node.tag == "a" and "[" in text)


class _Page:
    def __init__(self, body: Any) -> None:
        self.paragraphs: list[Paragraph] = []
        self._texts: list[tuple[str, _Context]] = []
        self._anchors: list[str] = []
        # A string stands for the end of an element. Pages nest too deeply for recursion.
        self._pending: list[tuple[Any, _Context]] = [(body, _Context())]
        while self._pending:
            node, context = self._pending.pop()
            if isinstance(node, str):
                self._boundary(node, "”", context)
            elif node.is_text_node:
                text = node.text_content
                self._texts.append((text if context.keeps_lines else _SPACE.sub(" ", text), context))
            elif node.is_element_node and node.tag not in _NOT_TEXT and not _is_note_mark(node):
                self._enter(node, context)

    def _enter(self, node: Any, outer: _Context) -> None:
        tag, attributes = node.tag, {name: value or "" for name, value in node.attributes.items()}
        context = _context(tag, attributes, outer)
        self._boundary(tag, "“", context)
        self._anchors += filter(None, (attributes.get("id"), attributes.get("name")))
        if tag == "br":
            self._texts.append(("\n", context))
        elif tag == "img":
            self._picture(node, attributes.get("alt", ""), context)
        self._pending.append((tag, context))
        self._pending += [(child, context) for child in node.iter(include_text=True)][::-1]

    def _picture(self, node: Any, description: str, context: _Context) -> None:
        """A picture is read only where it stands for a title or for a paragraph's first letter."""
        if context.is_heading and not node.parent.text().strip():
            self._texts.append((description, context))
        elif INITIAL.fullmatch(description) and not any(text.strip() for text, _ in self._texts):
            self._texts = [(description, context._replace(is_drop_cap=True))]
            self._end_paragraph()

    def _boundary(self, tag: str, quote: str, context: _Context) -> None:
        if tag in _BLOCKS:
            self._end_paragraph()
        elif tag == "q":
            self._texts.append((quote, context))

    def _end_paragraph(self) -> None:
        """What is left out of the middle of a paragraph, such as a page number, becomes one of its own."""
        for part in dict.fromkeys(context.left_out_as for text, context in self._texts if text.strip()):
            texts = [(text, context) for text, context in self._texts if context.left_out_as == part]
            contexts = [context for text, context in texts if any(map(str.isalpha, text))] or [texts[0][1]]
            paragraph = Paragraph("".join(text for text, _ in texts), contexts[0].is_heading, part)
            paragraph.is_drop_cap = contexts[0].is_drop_cap and bool(INITIAL.fullmatch(paragraph.text))
            paragraph.is_link = all(context.is_link for context in contexts)
            if paragraph.is_drop_cap:  # the white space around it is the source's layout
                paragraph.text = paragraph.text.strip(" ")
            if part not in (NAVIGATION, HIDDEN):
                paragraph.anchors, self._anchors = tuple(self._anchors), []
            self.paragraphs.append(paragraph)
        self._texts = []


def _decoded(source: Source) -> str:
    """A declared encoding counts unless the page is valid UTF-8, as it is when an editor has saved it again."""
    declared = _DECLARATION.search(source.first_bytes)
    if source.given_encoding or not declared:
        return source.whole()
    source.file.seek(0)
    content = source.file.read(limits.MAX_MARKUP_BYTES + 1)
    if len(content) > limits.MAX_MARKUP_BYTES:
        raise source.too_long()
    try:
        return content.decode("utf-8-sig")
    except UnicodeError:
        label = declared[1].decode().lower().removeprefix("x-")
    try:
        name = codecs.lookup(label).name
    except LookupError:
        return source.whole()
    if name.startswith("utf"):
        return source.whole()
    encoding = "cp1252" if name in ("ascii", "iso8859-1") else name  # as the HTML Standard has it
    return Source(source.name, source.suffix, io.BytesIO(content), encoding).whole()


def parse_html(source: Source) -> Any:
    from selectolax.lexbor import LexborHTMLParser

    with source.read_as("HTML page"):
        # HTML has neither of these, and would take the rest of an XHTML page for the content of its `<title/>`.
        text = _CDATA.sub(lambda literal: html.escape(literal[1]), _decoded(source))
        text = _SELF_CLOSING.sub(r"\g<0></\1>", text)
        # The parser's time grows with the square of the depth, so that is measured first.
        depths = accumulate(-1 if tag[1] else 1 for tag in _CONTAINER.finditer(text))
        if max(depths, default=0) > limits.MAX_HTML_DEPTH:
            raise source.error(f"nests its tags deeper than the limit of {limits.MAX_HTML_DEPTH:,}. Save it as text.")
        return LexborHTMLParser(text)


def html_paragraphs(source: Source) -> list[Paragraph]:
    body = parse_html(source).body
    return [] if body is None else _Page(body).paragraphs
