"""The members of an EPUB or a DOCX file, which name each other by relative URLs."""

import posixpath
from typing import Any
from urllib.parse import unquote

from .. import limits
from .sources import Source


def resolve(base: str, url: str) -> str:
    """The name of the member that a URL in the member `base` points to."""
    path = unquote(url.partition("#")[0])
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), path)).lstrip("/") if path else base


class Members:
    def __init__(self, source: Source) -> None:
        self._source, self._size = source, 0
        # Files that were made on Windows are careless of case, and of which way a slash leans.
        self._members = {info.filename.replace("\\", "/").lower(): info for info in source.archive.infolist()}

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._members

    def read(self, name: str) -> bytes:
        if name not in self:
            raise ValueError(f"it lacks {name}")
        member = self._source.archive.NameToInfo.get(name, self._members[name.lower()])
        self._size += member.file_size
        self._source.check_expansion([self._size], limits.MAX_MARKUP_BYTES)
        return self._source.archive.read(member)

    def xml(self, name: str, *, recover: bool = False) -> Any:
        from lxml import etree

        return etree.fromstring(self.read(name), etree.XMLParser(resolve_entities=False, recover=recover))
