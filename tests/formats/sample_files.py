"""Small files of each format, made in memory."""

import io
import zipfile
from html import escape

import docx
import openpyxl
import pyarrow
from pyarrow import parquet


def written(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def zipped(members):
    def save(file):
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in members.items():
                packing = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
                archive.writestr(zipfile.ZipInfo(name), content, packing)

    return written(save)


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    return written(book.save)


def parquet_bytes(records, **options):
    return written(lambda file: parquet.write_table(pyarrow.Table.from_pylist(records), file, **options))


def html_body(paragraphs):
    """Each paragraph is its text, and whether it is a heading."""
    tagged = (("h2" if is_heading else "p", escape(text)) for text, is_heading in paragraphs)
    return "\n".join(f"<{tag}>{text}</{tag}>" for tag, text in tagged)


def page(body):
    head = '<head><title/><link rel="stylesheet" href="a.css"/></head>'
    return f'<?xml version="1.0" encoding="utf-8"?>\n<html xmlns="http://www.w3.org/1999/xhtml">{head}<body>{body}</body></html>'


def epub(*bodies, others=None):
    """A book whose manifest and zip both list the pages backwards, with a table of contents first in its spine."""
    numbers = range(len(bodies))
    items = "".join(f'<item id="p{n}" href="../text/page%20{n}.xhtml"/>' for n in reversed(numbers))
    spine = "".join(f'<itemref idref="p{n}"/>' for n in numbers)
    package = f"""<package xmlns="http://www.idpf.org/2007/opf">
        <manifest>{items}<item id="nav" href="nav.xhtml" properties="nav"/></manifest>
        <spine><itemref idref="nav"/>{spine}</spine></package>"""
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b/a.opf"/></rootfiles></container>',
            "b/a.opf": package,
            "b/nav.xhtml": page("<p>Contents</p>"),
            **{f"text/page {n}.xhtml": page(bodies[n]) for n in reversed(numbers)},
            **(others or {}),
        }
    )


def word(paragraphs):
    document = docx.Document()
    for text, is_heading in paragraphs:
        document.add_paragraph(text, "Heading 1" if is_heading else None)
    return written(document.save)
