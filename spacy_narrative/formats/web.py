"""The paragraphs of HTML pages, and of EPUB books, which are zips of them."""

import io
import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from .. import limits
from .prose import Paragraph
from .sources import Source

_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_BLOCKS = _HEADINGS | {
    *("address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details", "div", "dl", "dt"),
    *("figcaption", "figure", "footer", "form", "header", "hgroup", "hr", "legend", "li", "main", "nav", "ol", "p"),
    *("pre", "section", "summary", "table", "td", "th", "tr", "ul"),
}
_UNREAD_TAGS = {
    *("title", "script", "style", "noscript", "template", "nav", "menu", "svg", "iframe", "object", "audio", "video"),
    *("canvas", "button", "select", "textarea", "del", "rt", "rp", "annotation"),
}
_UNREAD_ROLES = {
    *("navigation", "banner", "contentinfo", "search", "menu", "menubar", "toc", "landmarks", "page-list"),
    *("pagelist", "pagebreak", "noteref", "backlink"),
}
_UNREAD_CLASSES = {
    *("pagenum", "pageno", "fnanchor", "footnote-ref", "footnote-back", "mw-editsection"),
    *("nav", "navbar", "navigation", "breadcrumb", "breadcrumbs"),
}
_HIDDEN = re.compile(r"display\s*:\s*none", re.I)
_SPACE = re.compile(r"[ \t\r\n\f]+")
_NOTE_MARK = re.compile(r"\s*[\[(]?(?:\d{1,4}|[*†‡§]+)[\])]?\s*")


def _is_unread(tag: str, attributes: Mapping[str, str]) -> bool:
    roles = f"{attributes.get('role', '')} {attributes.get('epub:type', '')}".replace("doc-", "")
    return (
        tag in _UNREAD_TAGS
        or "hidden" in attributes
        or not _UNREAD_ROLES.isdisjoint(roles.split())
        or not _UNREAD_CLASSES.isdisjoint(attributes.get("class", "").split())
        or bool(_HIDDEN.search(attributes.get("style", "")))
    )


class _Page:
    """What lxml's parser calls for each tag and text. It builds no tree, so a page takes little memory."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._paragraphs: list[Paragraph] = []
        self._parts: list[str] = []
        self._open: list[tuple[bool, int]] = []
        """For each open element: whether it is left unread, and how many parts came before it."""
        self._depth = dict.fromkeys(("unread", "pre", "sup", "a", *_HEADINGS), 0)

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) >= limits.MAX_HTML_DEPTH:
            problem = f"nests its tags deeper than the limit of {limits.MAX_HTML_DEPTH:,}. Save it as text."
            raise self._source.error(problem)
        self._boundary(tag, "“")
        if tag == "br" and not self._depth["unread"]:
            self._parts.append("\n")
        self._open.append((_is_unread(tag, attributes), len(self._parts)))
        self._count(tag, 1)

    def end(self, tag: str) -> None:
        first = self._open[-1][1]
        is_raised_link = tag in ("sup", "a") and self._depth["sup"] and self._depth["a"]
        if is_raised_link and _NOTE_MARK.fullmatch("".join(self._parts[first : first + 9])):
            del self._parts[first:]
        self._boundary(tag, "”")
        self._count(tag, -1)
        self._open.pop()

    def data(self, text: str) -> None:
        if not self._depth["unread"]:
            self._parts.append(text if self._depth["pre"] else _SPACE.sub(" ", text))

    def comment(self, text: str) -> None:
        if text.startswith("[CDATA["):  # XHTML's literal text, which HTML has no syntax for
            self.data(text.removeprefix("[CDATA[").removesuffix("]]"))

    def close(self) -> list[Paragraph]:
        self._end_paragraph()
        return self._paragraphs

    def _count(self, tag: str, step: int) -> None:
        self._depth["unread"] += step * self._open[-1][0]
        if tag in self._depth:
            self._depth[tag] += step

    def _boundary(self, tag: str, quote: str) -> None:
        if tag in _BLOCKS:
            self._end_paragraph()
        elif tag == "q":
            self.data(quote)

    def _end_paragraph(self) -> None:
        if self._parts:
            self._paragraphs.append(Paragraph("".join(self._parts), any(map(self._depth.get, _HEADINGS))))
            self._parts = []


def html_paragraphs(source: Source) -> list[Paragraph]:
    from lxml import etree

    page: Any = _Page(source)
    parser = etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True)
    with source.read_as("HTML page"):
        text = source.whole()
        for start in range(0, len(text) + 1, 2**14):  # in parts, since the parser reports an error only after each
            parser.feed(text[start : start + 2**14].encode())
        return list(parser.close())


def epub_paragraphs(source: Source) -> Iterator[Paragraph]:
    """The pages in the order of the spine, less the table of contents."""
    from lxml import etree

    archive = source.archive

    def xml(name: str) -> Any:
        source.check_expansion([archive.getinfo(name).file_size], limits.MAX_MARKUP_BYTES)
        return etree.fromstring(archive.read(name), etree.XMLParser(resolve_entities=False))

    with source.read_as("EPUB file"):
        root = xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")

        def member(element: Any) -> str:
            return posixpath.normpath(posixpath.join(posixpath.dirname(root), unquote(element.get("href"))))

        package = xml(root)
        items = {item.get("id"): item for item in package.iterfind("{*}manifest/{*}item")}
        # A reference with a "#" points into a page that may hold chapters too, and matches no member.
        contents = {member(reference) for reference in package.iterfind("{*}guide/{*}reference[@type='toc']")}
        spine = [items[entry.get("idref")] for entry in package.iterfind("{*}spine/{*}itemref")]
        pages = [
            member(item)
            for item in spine
            if "nav" not in item.get("properties", "").split()
            and not item.get("media-type", "").startswith("image/")
            and member(item) not in contents
        ]
        if "META-INF/encryption.xml" in archive.namelist():
            locked = {unquote(entry.get("URI")) for entry in xml("META-INF/encryption.xml").iter("{*}CipherReference")}
            if locked.intersection(pages):
                raise source.error("is locked by DRM. Get a copy without it.")
        source.check_expansion((archive.getinfo(page).file_size for page in pages), limits.MAX_MARKUP_BYTES)
        for page in dict.fromkeys(pages):
            content = io.BytesIO(archive.read(page))
            yield from html_paragraphs(Source(f"{source.name}, {page}", ".html", content, source.given_encoding))
