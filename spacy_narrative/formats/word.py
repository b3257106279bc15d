"""The paragraphs of a Word document, with its tracked changes accepted."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from .prose import FRONT_MATTER, HIDDEN, NAVIGATION, NOTES, Paragraph
from .sources import Source
from .typography import mark_titles
from .zipped_xml import Members, resolve

Settings = dict[str, str]
"""The formatting of a paragraph or a run: the value of each of Word's properties, by its name."""
Run = tuple[str, Settings]
Styles = dict[str, tuple[list[str], Settings]]
"""For each style's id, its name and those of the styles that it is based on, and what they set. "" is the default."""

_MARKS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-", "pageBreak": "\f"}
_OFF = ("0", "false", "off")
# Word stores the names of its styles in English, whatever language it shows them in.
_HEADING_STYLE = re.compile(r"heading \d|title|subtitle", re.I)
_TITLE_PAGE_STYLE = re.compile("title|subtitle|author|date", re.I)
_CONTENTS_STYLE = re.compile(r"toc (?:\d|heading)", re.I)
_LONGEST_LINEAGE = 10


def _part(members: Members, base: str, kind: str) -> str | None:
    """The name of the part of this kind that the part `base` refers to."""
    folder, slash, name = base.rpartition("/")
    if (listing := f"{folder}{slash}_rels/{name}.rels") not in members:
        return None
    links = members.xml(listing).iter("{*}Relationship")
    targets = (resolve(base, link.get("Target")) for link in links if link.get("Type").endswith(f"/{kind}"))
    return next((target for target in targets if target in members), None)


def _load(members: Members, name: str) -> Any:
    """A part with no namespaces, which are all that tells Strict Open XML from the usual kind here."""
    from lxml import etree

    root = members.xml(name)
    prefix = root.tag.rpartition("}")[0] + "}"
    for element in root.iter(f"{prefix}*"):
        element.tag = element.tag.removeprefix(prefix)
        for key, value in element.items():
            element.set(key.removeprefix(prefix), value)
    for mark in root.xpath("//pPr/rPr/del | //pPr/rPr/moveFrom"):
        mark.getparent().getparent().append(etree.Element("deletedMark"))
    for mark in root.xpath("//br[@type='page']"):
        mark.tag = "pageBreak"
    # A text box is stored twice, and a moved passage in both of its places.
    etree.strip_elements(root, "{*}Fallback", "del", "moveFrom", "rt")
    return root


def _settings(element: Any, *groups: str) -> Settings:
    found = (setting for group in groups for setting in element.iterfind(f"{group}/*"))
    return {setting.tag: setting.get("val", setting.get("dropCap", "on")) for setting in found}


def _styles(root: Any) -> Styles:
    by_id = {style.get("styleId"): style for style in root.iter("style")}
    defaults = _settings(root, "docDefaults/rPrDefault/rPr")
    styles: Styles = {"": ([], defaults)}
    for id, style in by_id.items():
        lineage = [style]
        while len(lineage) < _LONGEST_LINEAGE and (base := _settings(lineage[0], ".").get("basedOn")) in by_id:
            lineage.insert(0, by_id[base])
        settings = {name: value for each in lineage for name, value in _settings(each, "pPr", "rPr").items()}
        names = [_settings(each, ".").get("name", "") for each in lineage]
        is_paragraph_style = style.get("type") == "paragraph"
        styles[id] = names, defaults | settings if is_paragraph_style else settings
        if is_paragraph_style and style.get("default", "0") not in _OFF:
            styles[""] = styles[id]
    return styles


def _is_on(settings: Settings, name: str) -> bool:
    return settings.get(name, "0") not in _OFF


def _runs(paragraph: Any, inherited: Settings, styles: Styles) -> Iterator[Run]:
    """The text and formatting of each run. A page break comes as a form feed."""
    for run in paragraph.iter("r"):
        if next(run.iterancestors("p")) is paragraph:  # a text box has paragraphs of its own
            direct = _settings(run, "rPr")
            styled = styles[direct["rStyle"]][1] if direct.get("rStyle") in styles else {}
            texts = (child.text or "" if child.tag == "t" else _MARKS.get(child.tag, "") for child in run)
            yield "".join(texts), inherited | styled | direct


def _size(settings: Settings) -> float:
    """In half points. Strict Open XML may give points."""
    size = settings.get("sz", "22")
    return float(size.removesuffix("pt")) * (2 if size.endswith("pt") else 1)


def _accepted(root: Any, styles: Styles) -> Iterator[tuple[list[str], Settings, list[Run]]]:
    """Each paragraph's style names, formatting and runs. One whose mark was deleted runs on into the next."""
    runs: list[Run] = []
    for element in (elements := list(root.iter("p"))):
        direct = _settings(element, "pPr")
        names, inherited = styles.get(direct.get("pStyle", ""), ([], {}))
        runs += _runs(element, inherited, styles)
        if "deletedMark" not in direct or element is elements[-1]:
            yield names, inherited | direct, runs
            runs = []


def _paragraphs(root: Any, styles: Styles) -> Iterator[Paragraph]:
    accepted = list(_accepted(root, styles))
    sizes: Counter[float] = Counter()
    for text, run in (run for *_, runs in accepted for run in runs):
        sizes[_size(run)] += len(text)
    usual_size = max(sizes, key=sizes.__getitem__, default=0)
    style_names = [name.lower() for names, *_ in accepted for name in names]
    # Some writers set the title of each chapter in the style that Word means for that of the book.
    names_book = style_names.count("title") == 1 and any(name.startswith("heading") for name in style_names)
    opens_page, has_begun = True, False
    for names, settings, runs in accepted:
        yield Paragraph("".join(text for text, run in runs if _is_on(run, "vanish")), left_out_as=HIDDEN)
        shown = [(text, run) for text, run in runs if not _is_on(run, "vanish")]
        looks = [run for text, run in shown if text.strip()]
        is_bold, is_large = all(_is_on(run, "b") for run in looks), all(_size(run) > usual_size for run in looks)
        part = NAVIGATION if any(map(_CONTENTS_STYLE.fullmatch, names)) else ""
        if names_book and not has_begun and any(map(_TITLE_PAGE_STYLE.fullmatch, names)):
            part = FRONT_MATTER
        has_begun |= bool(looks) and not part
        opens_page |= _is_on(settings, "pageBreakBefore")
        for breaks, text in enumerate("".join(text for text, _ in shown).split("\f")):
            opens_page |= breaks > 0
            if text.strip():
                yield Paragraph(
                    text,
                    is_heading=any(map(_HEADING_STYLE.fullmatch, names)) or settings.get("outlineLvl", "9") != "9",
                    left_out_as=part,
                    opens_page=opens_page,
                    prominence=is_bold + is_large + (settings.get("jc") == "center"),
                    is_drop_cap=settings.get("framePr") in ("drop", "margin"),
                )
                opens_page = False
        opens_page |= "sectPr" in settings


def docx_paragraphs(source: Source) -> list[Paragraph]:
    """The body with its tables, and the notes. Page headers and comments are other parts, and go unread."""
    members = Members(source)
    with source.read_as("DOCX file"):
        main = _part(members, "", "officeDocument") or "word/document.xml"
        root = _load(members, main)
        if root.find(".//altChunk") is not None:
            raise source.error("holds text that Word has yet to convert. Open it in Word, and save it again.")
        style_part = _part(members, main, "styles")
        paragraphs = list(_paragraphs(root, _styles(_load(members, style_part)) if style_part else {}))
        mark_titles(paragraphs)
        for name in filter(None, (_part(members, main, kind) for kind in ("footnotes", "endnotes"))):
            paragraphs += (Paragraph(note.text, left_out_as=NOTES) for note in _paragraphs(_load(members, name), {}))
        return paragraphs
