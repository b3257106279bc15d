"""Saving the text that each document's offsets index."""

import re
from pathlib import Path

from .documents import Document
from .files import write_text

_LONGEST_NAME = 50


class SavedTexts:
    """A folder of texts. No file in it is ever replaced: one that has the same text is used again."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._copies: dict[str, int] = {}
        self._last: tuple[str | None, str] = (None, "")

    def save(self, document: Document) -> str:
        """The name of the file that holds the document's text."""
        if document.original is None or document.original is not self._last[0]:  # the books of one file share theirs
            self._last = document.original, self._write(document.id, document.original or document.text)
        return self._last[1]

    def _write(self, id: str, text: str) -> str:
        name = re.sub(r"#\d+$", "", re.split(r"[/\\]", id)[-1]).removesuffix(".txt")
        stem = re.sub(r"[^\w.-]+", "_", name)[-_LONGEST_NAME:].strip(".") or "text"
        while True:
            number = self._copies.get(stem, 1)
            path = self._folder / f"{stem}{f'-{number}' if number > 1 else ''}.txt"
            if not (path.exists() or path.is_symlink()):
                write_text(path, text)
                return path.name
            if path.is_file() and path.stat().st_size == len(data := text.encode()) and path.read_bytes() == data:
                return path.name
            self._copies[stem] = number + 1
