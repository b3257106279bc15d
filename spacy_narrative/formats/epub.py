"""The paragraphs of an EPUB book: its pages in the order of the spine, with the chapters that its contents list."""

import html
import io
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from ..errors import logger
from .matter import names_matter
from .prose import Paragraph
from .sources import Source
from .typography import LONGEST_TITLE, is_sentence
from .web import html_paragraphs, parse_html
from .zipped_xml import Members, resolve

Place = tuple[str, str]
"""A page, and an anchor in it or "" for its start."""

_NOT_LINEAR = "pages outside the reading order"
_TITLE_REACH = 3
"""How many paragraphs from the start of a chapter its title may stand, after an ornament or a motto."""


def _place(base: str, url: str) -> Place:
    return resolve(base, url), unquote(url.partition("#")[2])


def _page(source: Source, members: Members, name: str) -> Source:
    return Source(f"{source.name}, {name}", ".html", io.BytesIO(members.read(name)), source.given_encoding)


def _contents(source: Source, members: Members, items: dict[str, Any]) -> dict[Place, str]:
    """The title of each place that the table of contents lists: EPUB 3's, or else EPUB 2's."""
    present = {name: item for name, item in items.items() if name in members}
    for name in (name for name, item in present.items() if "nav" in item.get("properties", "").split()):
        lists = parse_html(_page(source, members, name)).css("nav")
        for nav in (nav for nav in lists if "toc" in (nav.attributes.get("epub:type") or "toc")):
            return {_place(name, link.attributes["href"] or ""): link.text() for link in nav.css("a[href]")}
    for name in (name for name, item in present.items() if "dtbncx" in item.get("media-type", "")):
        ncx = members.xml(name, recover=True)  # a flaw in it is no reason to refuse the book
        points = [] if ncx is None else ncx.iterfind(".//{*}navPoint/{*}content[@src]")
        return {
            _place(name, point.get("src")): html.unescape(point.getparent().findtext("{*}navLabel/{*}text", ""))
            for point in points
        }
    return {}


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"\w+", text.lower())) + " "


def _mark_title(opening: list[Paragraph], title: str) -> bool:
    """Mark the paragraphs at a chapter's start that spell its listed title, and say whether it has a heading."""
    for paragraph in opening:
        words, listed = _words(paragraph.text), _words(title)
        is_part = words in listed or listed in words
        if len(paragraph.text) > 2 * LONGEST_TITLE or (is_sentence(paragraph.text) and words not in listed):
            break
        paragraph.is_heading |= is_part and bool(words.strip()) and not paragraph.is_drop_cap
    return any(paragraph.is_heading for paragraph in opening)


def _with_titles(
    name: str, page: list[Paragraph], titles: dict[Place, str], guide: dict[Place, str]
) -> Iterator[Paragraph]:
    """A page's paragraphs. A chapter that prints no title gets the one from the table of contents."""
    first = next((paragraph for paragraph in page if not paragraph.left_out_as), None)
    for i, paragraph in enumerate(page):
        paragraph.opens_page = paragraph is first
        places = [(name, anchor) for anchor in ("",) * paragraph.opens_page + paragraph.anchors]
        title = next((" ".join(titles[place].split()) for place in reversed(places) if place in titles), "")
        listings = [*(guide.get(place, "") for place in places), title]
        paragraph.listed_as = next(filter(names_matter, listings), "")
        if title and not paragraph.left_out_as and not names_matter(title):
            opening = [each for each in page[i : i + _TITLE_REACH] if not each.left_out_as]
            if not _mark_title(opening, title) and not paragraph.listed_as:
                yield Paragraph(title, is_heading=True, opens_page=paragraph.opens_page)
                paragraph.opens_page = False
        yield paragraph


def _locked(members: Members) -> set[str]:
    if "META-INF/encryption.xml" not in members:
        return set()
    return {unquote(entry.get("URI")) for entry in members.xml("META-INF/encryption.xml").iter("{*}CipherReference")}


def epub_paragraphs(source: Source) -> list[Paragraph]:
    members = Members(source)
    with source.read_as("EPUB file"):
        root = members.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
        package = members.xml(root)
        items = {resolve(root, item.get("href", "")): item for item in package.iterfind("{*}manifest/{*}item")}
        names = {item.get("id"): name for name, item in items.items()}
        spine = {names.get(ref.get("idref"), ref.get("idref")): ref for ref in package.iterfind("{*}spine/{*}itemref")}
        if not _locked(members).isdisjoint(spine):
            raise source.error("is locked by DRM. Get a copy without it.")
        if missing := [name for name in spine if name not in items or name not in members]:
            notice = "%s lacks %d of the pages that it lists, such as %s. Reading the rest."
            logger.warning(notice, source.name, len(missing), missing[0])
        titles = _contents(source, members, items)
        titles = titles if len(titles) > 1 else {}  # converters list a book with no chapters as "Start"
        references = package.iterfind("{*}guide/{*}reference")
        guide = {_place(root, reference.get("href", "")): reference.get("type", "") for reference in references}
        guide |= {(name, ""): "toc" for name, item in items.items() if "nav" in item.get("properties", "").split()}
        paragraphs: list[Paragraph] = []
        for name, reference in spine.items():
            if name not in missing and not items[name].get("media-type", "").startswith("image/"):
                page = html_paragraphs(_page(source, members, name))
                for paragraph in page if reference.get("linear") == "no" else []:
                    paragraph.left_out_as = paragraph.left_out_as or _NOT_LINEAR
                paragraphs += _with_titles(name, page, titles, guide)
        return paragraphs
