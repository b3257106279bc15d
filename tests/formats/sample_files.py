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


def epub(*bodies, others=None, manifest="", guide="", unlisted=(), not_linear=()):
    """A book whose manifest and zip both list the pages backwards, with a table of contents first in its spine."""
    numbers = range(len(bodies))
    items = "".join(f'<item id="p{n}" href="../text/page%20{n}.xhtml"/>' for n in reversed(numbers))
    spine = "".join(f'<itemref idref="{name}"/>' for name in unlisted)
    spine += "".join(f'<itemref idref="p{n}" linear="{"no" if n in not_linear else "yes"}"/>' for n in numbers)
    package = f"""<package xmlns="http://www.idpf.org/2007/opf">
        <manifest>{items}{manifest}<item id="nav" href="nav.xhtml" properties="nav"/></manifest>
        <spine><itemref idref="nav"/>{spine}</spine><guide>{guide}</guide></package>"""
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


def word_xml(body, namespace="http://schemas.openxmlformats.org/wordprocessingml/2006/main", others=None):
    """The least that is a Word document, with this XML for its body."""
    document = f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
    return zipped({"word/document.xml": document, **(others or {})})


def pdf(*pages, trailer="", bookmark=None):
    """Each page is a list of (text, x, y, size), set in Courier, or a content stream. The bookmark is to page 1."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Courier/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{'/Outlines<</First 4 0 R>>' if bookmark else ''}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>>>",
        font,
        f"<</Title({bookmark})/Dest[5 0 R/Fit]>>",
    ]
    for lines in pages:
        stream = lines
        if not isinstance(lines, str):
            shown = (f"BT /F {size} Tf {x} {y} Td <{text.encode('cp1252').hex()}> Tj ET" for text, x, y, size in lines)
            stream = "\n".join(shown)
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(stream)}>>stream\n{stream}\nendstream")
    content, index = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(content):010} 00000 n \n"
        content += f"{number} 0 obj\n{body}\nendobj\n"
    end = f"trailer<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(content)}\n%%EOF"
    return (content + index + end).encode()
