"""The lines of a PDF's text layer, with where they stand on their pages."""

import ctypes
import math
import re
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from typing import Any, NamedTuple

from .. import limits
from ..errors import logger
from .page_layout import Line, paragraphs_of
from .prose import Paragraph
from .sources import Source
from .typography import INITIAL

_PDFIUM_LOCK = threading.Lock()  # PDFium is not safe in threads, even on different files
_LINE = re.compile(r"\S(?:[^\r\n\x02]*[^\s\x02])?\x02?")  # \x02 is PDFium's hyphen at the end of a line
_NOTE_MARK = re.compile(r"(?<!\d)[\d*†‡]{1,3}(?!\w)")
_PRINTED_MARK = re.compile(r"[^\s*][*†‡]|. ?\[\d+\]")
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_UNMAPPED = re.compile("[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd-\uffff]")
_SMALL, _DROP_CAP = 0.85, 1.6
_BOLD_FONT = re.compile(rb"bold|black|cmbx", re.I)
_OCR = "Run OCR on it, as with OCRmyPDF."


class _Glyph(NamedTuple):
    left: float
    baseline: float
    size: float


def _glyph(page: Any, index: int) -> _Glyph:
    """Measured along and across its line, however the page is turned."""
    from pypdfium2 import raw

    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(page, index, x, y)
    raw.FPDFText_GetMatrix(page, index, matrix)
    angle = math.atan2(matrix.b, matrix.a)
    cos, sin = math.cos(angle), math.sin(angle)
    size = abs(raw.FPDFText_GetFontSize(page, index) * (matrix.d * cos - matrix.c * sin))
    return _Glyph(x.value * cos + y.value * sin, y.value * cos - x.value * sin, size)


def _is_bold(page: Any, index: int) -> bool:
    from pypdfium2 import raw

    name = ctypes.create_string_buffer(256)
    raw.FPDFText_GetFontInfo(page, index, name, len(name), None)
    return bool(_BOLD_FONT.search(name.value))


def _piece(page: Any, number: int, start: int, text: str) -> Line:
    """The raised mark of a note is taken out, but at the start, where it may begin the note, it becomes a star."""
    printed = [i for i, character in enumerate(text, start) if not character.isspace()]
    first, middle, last = (_glyph(page, printed[i]) for i in (0, len(printed) // 2, -1))
    usual = sorted((first, middle, last), key=lambda glyph: glyph.size)[1]
    cites_note = bool(_PRINTED_MARK.search(text))
    for mark in reversed(list(_NOTE_MARK.finditer(text))):
        glyph = _glyph(page, start + mark.start())
        if glyph.size < _SMALL * usual.size and glyph.baseline > usual.baseline + usual.size / 10:
            text = text[: mark.start()] + "*" * (not mark.start()) + text[mark.end() :]
            cites_note = True
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").replace("\x02", "-")
    text = _LIGATURE.sub(lambda ligature: unicodedata.normalize("NFKC", ligature[0]), text)
    is_bold = _is_bold(page, printed[0]) and _is_bold(page, printed[-1])
    right = last.left + usual.size / 2
    return Line(text.strip(), number, first.left, right, usual.baseline, usual.size, is_bold, cites_note)


def _pieces(page: Any, number: int) -> Iterator[Line]:
    """The lines as PDFium sees them, with each drop cap apart."""
    from pypdfium2 import raw

    text = "".join(chr(min(raw.FPDFText_GetUnicode(page, i), 0x10FFFF)) for i in range(raw.FPDFText_CountChars(page)))
    for line in _LINE.finditer(text):
        start, end = line.span()
        initial = INITIAL.match(text, start, end - 1)
        if initial and _glyph(page, initial.start(1)).size > _DROP_CAP * _glyph(page, initial.end()).size > 0:
            yield _piece(page, number, start, initial[0])
            start = initial.end()
        yield _piece(page, number, start, text[start:end])


def _lines(page: Any, number: int) -> list[Line]:
    """PDFium also ends a line where its text is raised or lowered, so such pieces are put together."""
    lines: list[Line] = []
    cap = None
    for piece in _pieces(page, number):
        last = lines[-1] if lines else piece._replace(baseline=math.inf)
        if INITIAL.fullmatch(last.text) and last.size > _DROP_CAP * piece.size:
            cap = last
        if cap and cap.baseline - piece.size / 2 < piece.baseline < cap.baseline + cap.size:
            piece = piece._replace(left=min(cap.left, piece.left))  # it is beside the drop cap, and not indented
        if abs(piece.baseline - last.baseline) > 0.6 * last.size or piece.left < last.right - last.size or last is cap:
            lines.append(piece)
        elif piece.size < _SMALL * last.size and _NOTE_MARK.fullmatch(piece.text):
            lines[-1] = last._replace(right=piece.right, cites_note=True)
        else:
            is_apart = piece.text[0].isalnum() or piece.left > last.right + last.size / 5
            text = last.text + " " * is_apart + piece.text.removeprefix("*")
            longer = max(last, piece, key=lambda line: len(line.text))
            cites_note = last.cites_note or piece.cites_note
            lines[-1] = longer._replace(text=text, left=last.left, right=piece.right, cites_note=cites_note)
    return lines


def _read(source: Source, document: Any) -> list[list[Line]]:
    from pypdfium2 import raw

    pages, pictures, size = [], 0, 0
    for number in range(len(document)):
        with closing(document[number]) as page, closing(page.get_textpage()) as text:
            if (size := size + text.count_chars()) > limits.MAX_RECORD_CHARS:
                raise source.too_long()
            pages.append(_lines(text.raw, number))
            pictures += not pages[-1] and any(True for _ in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
    if pictures and any(pages):
        notice = "%s: leaving out pictures with no text layer (%d of %d pages). If they are scans of the story: %s"
        logger.warning(notice, source.name, pictures, len(pages), _OCR)
    return pages


def pdf_paragraphs(source: Source) -> list[Paragraph]:
    import pypdfium2

    with _PDFIUM_LOCK, source.read_as("PDF file"):
        try:
            document = pypdfium2.PdfDocument(source.file)
        except pypdfium2.PdfiumError as error:
            if error.err_code in (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY):
                raise source.error("is locked by a password or by DRM. Save a copy without it.") from None
            raise
        with closing(document):
            pages = _read(source, document)
            targets = ((bookmark.get_dest(), bookmark.get_title()) for bookmark in document.get_toc())
            bookmarks = [(target.get_index(), title) for target, title in targets if target]
    text = "".join(line.text for page in pages for line in page)
    if len(_UNMAPPED.findall(text)) > len(text) / 10:
        raise source.error(f"has fonts that do not say which letters they draw, so its text cannot be read. {_OCR}")
    pages = [[line._replace(text=_UNMAPPED.sub("", line.text) or "•") for line in page] for page in pages]
    paragraphs = paragraphs_of(pages, bookmarks)
    if all(paragraph.left_out_as for paragraph in paragraphs):
        raise source.error(f"has no text layer: its pages are pictures, or blank. {_OCR}")
    return paragraphs
