"""What kind of file an input is: by its first bytes where they tell, and else by its name."""

import re
from typing import Literal

from .sources import Source

Kind = Literal["text", "markdown", "html", "epub", "docx", "pdf", "gigaword", "delimited", "json", "xlsx", "parquet"]
TABLES: tuple[Kind, ...] = ("delimited", "json", "xlsx", "parquet")
BY_SUFFIX: dict[str, Kind] = {
    **{".txt": "text", ".text": "text", ".md": "markdown", ".markdown": "markdown", ".epub": "epub", ".docx": "docx"},
    **{".html": "html", ".htm": "html", ".xhtml": "html", ".csv": "delimited", ".tsv": "delimited", ".pdf": "pdf"},
    **{".jsonl": "json", ".ndjson": "json", ".json": "json", ".xlsx": "xlsx", ".parquet": "parquet"},
}
NOT_READ = {
    ".rtf": "RTF is not read. Convert it to DOCX or text.",
    **dict.fromkeys(
        (".doc", ".xls"), "The old Office format is not read, nor a file with a password. Save it as DOCX, xlsx or CSV."
    ),
    **dict.fromkeys((".odt", ".ods"), "OpenDocument is not read. Save it as DOCX, xlsx or CSV."),
    **dict.fromkeys((".mobi", ".azw", ".azw3"), "Kindle's format is not read. Convert it to EPUB."),
}
_SIGNATURES = {
    ".rtf": rb"\s*\{\\rtf",
    ".doc": rb"\xd0\xcf\x11\xe0",
    ".odt": rb"PK.{28}mimetypeapplication/vnd\.oasis",
    ".mobi": rb".{60}BOOKMOBI",
}
_ZIP_FOLDERS: dict[str, Kind] = {"META-INF/container.xml": "epub", "xl/": "xlsx", "word/": "docx"}
_PAGE = re.compile(r"(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html[\s>])", re.I)
_FRAGMENT = re.compile(r"<(?:p|div|h[1-6]|head|body|article|section)[\s>]", re.I)
_JSON = re.compile(r'\[?\s*\{\s*"|[\[{][ \t]*(?:[\r\n]|$)')


def kind_of(source: Source) -> Kind | None:
    """The file's kind, or None for text that may or may not be a table."""
    for suffix, signature in _SIGNATURES.items():
        if re.match(signature, source.first_bytes, re.S):
            raise source.error(NOT_READ[suffix])
    named = BY_SUFFIX.get(source.suffix)
    if source.first_bytes.startswith(b"PK\x03\x04"):
        for start, kind in _ZIP_FOLDERS.items():
            if any(name.startswith(start) for name in source.archive.namelist()):
                return kind
        raise source.error("is a zip, but no xlsx, DOCX or EPUB file. Unpack it, and give its folder.")
    if source.first_bytes.lstrip().startswith(b"%PDF-") or named == "pdf":
        return "pdf"
    if source.first_bytes.startswith(b"PAR1\x15") or named == "parquet":
        return "parquet"
    if named in ("epub", "docx"):
        raise source.error(f"is not a readable {named.upper()} file, since it is no zip. Get a fresh copy.")
    if source.head.startswith("<DOC id="):
        return "gigaword"
    if (named != "markdown" and _PAGE.match(source.head)) or (named is None and _FRAGMENT.match(source.head)):
        return "html"
    if named in (None, "delimited", "xlsx") and _JSON.match(source.head):
        return "json"
    return "delimited" if named == "xlsx" else named
