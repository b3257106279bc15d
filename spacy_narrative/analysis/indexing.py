"""Comparing the user's documents with a collection's, so that each is encoded and stored once."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..errors import InputError, logger
from ..export.run import input_files
from ..formats.collection import CollectionData, Entry, StoredDocument, text_digest, text_row
from ..formats.documents import Document, ReadOptions, StrPath, scan_documents
from ..formats.files import work_folder
from ..formats.outputs import holds
from ..formats.sources import source_name

Source = Mapping[str, str] | StrPath | Iterable[StrPath] | Iterable[Document]
_CLASH = "the collection has another text with this id. Give it its own, or add --replace (in Python, replace=True)."
_PLACE = re.compile(r"(?::\d+)?(?:#\d+)?\Z")
"""The end of an id that was made from a file's name: a row's line, or a book's number."""


def _file_of(doc_id: str) -> str:
    return _PLACE.sub("", doc_id, count=1)


def _real_path(name: str) -> str | None:
    return os.path.normcase(os.path.realpath(name)) if os.path.isfile(name) else None


def _read(
    source: Source, reading: ReadOptions, folder: Path | None
) -> tuple[Iterable[Document | InputError], set[str]]:
    """The documents, and the names of the files that they are from. The collection's own files are not read."""
    if isinstance(source, Mapping):
        if wrong := [key for key, text in source.items() if not isinstance(text, str)]:
            raise InputError(f"The text of {wrong[0]!r} is not a string. Give a collection {{id: text}}, or paths.")
        return [Document(str(key), text) for key, text in source.items()], set()
    items = [source] if isinstance(source, str | os.PathLike) else list(source)
    if documents := [item for item in items if isinstance(item, Document)]:
        if len(documents) < len(items):
            raise InputError("Give a collection either documents or paths, and not both at once.")
        return documents, set(filter(os.path.isfile, {_file_of(document.id) for document in documents}))
    paths = [Path(item) for item in items if isinstance(item, str | os.PathLike)]
    if len(paths) < len(items) or any("\n" in str(path) or len(path.name) > 255 for path in paths):
        raise InputError("A collection takes {id: text} or paths. Give each text an id.")
    outputs = [] if folder is None else [folder, work_folder(folder)]
    files: dict[str | Path, Path] = {}
    for file in input_files(paths, None, reading):
        if not any(holds(output, file) for output in outputs):
            files.setdefault(_real_path(str(file)) or file, file)
    return scan_documents(files.values(), reading), set(map(source_name, files.values()))


class Update:
    """What a source changes in a collection. Encode `new_documents`, and then `apply` their entries.

    A document is known by its id. But an id made from a path and a line changes when the path is spelt another way,
    or a row is inserted, so such a document is known by its file and its text.
    """

    def __init__(
        self, data: CollectionData, source: Source, reading: ReadOptions, folder: Path | None, *, replace: bool
    ) -> None:
        self._data, self._replaces, self._has_meta = data, replace, not isinstance(source, Mapping)
        self._items, self._files = _read(source, reading, folder)
        self._stored = data.listed()
        self._numbers = {document.id: number for number, document in enumerate(self._stored)}
        self._by_digest: dict[str, list[int]] = defaultdict(list)
        for number, document in enumerate(self._stored):
            self._by_digest[document.digest].append(number)
        stored_files = dict.fromkeys(map(_file_of, self._numbers)) if self._files else {}
        spellings = {path: name for name in stored_files if (path := _real_path(name))}
        self._spellings = {name: spellings.get(_real_path(name) or "", name) for name in self._files}
        self._found: dict[int, StoredDocument] = {}
        """The stored documents that the source has, as it now gives them."""
        self._lacks_text = data.texts["text"].is_null().to_pylist()
        self._texts: dict[int, dict[str, Any]] = {}

    def _find(self, doc_id: str, digest: str, *, is_from_file: bool) -> int | None:
        number = self._numbers.get(doc_id)
        if number is not None and number not in self._found and self._stored[number].digest == digest:
            return number
        for number in self._by_digest.get(digest, ()) if is_from_file else ():
            stored, given = _file_of(self._stored[number].id), _file_of(doc_id)
            # The files have been moved, or the command was run in another folder.
            has_moved = Path(stored).name == Path(given).name and not os.path.isfile(stored)
            if number not in self._found and (stored == given or has_moved):
                return number
        return None

    def new_documents(self) -> Iterator[Document | InputError]:
        digests: dict[str, str] = {}
        clashing: list[Document] = []
        for item in self._items:
            if isinstance(item, InputError):
                yield item
                continue
            file, digest = _file_of(item.id), text_digest(item.text)
            place = item.id[len(file) :]
            doc_id = (self._spellings.get(file, file) + place).encode(errors="backslashreplace").decode()
            if doc_id in digests:
                if digests[doc_id] != digest:
                    yield InputError(f"Document {doc_id}: an earlier document has this id. Give it its own.")
                continue
            digests[doc_id] = digest
            if (number := self._find(doc_id, digest, is_from_file=file in self._files)) is not None:
                stored = self._stored[number]
                meta = json.dumps(item.meta, ensure_ascii=False) if self._has_meta else stored.meta
                is_in_place = stored.id == _file_of(stored.id) + place
                self._found[number] = StoredDocument(stored.id if is_in_place else doc_id, meta, digest)
                self._texts |= {number: text_row(item)} if self._lacks_text[number] else {}
            elif doc_id in self._numbers and not self._replaces:
                clashing.append(replace(item, id=doc_id))  # the stored one may yet be found on another line
            else:
                yield replace(item, id=doc_id)
        for document in clashing:
            is_free = self._numbers[document.id] in self._found
            yield document if is_free else InputError(f"Document {document.id}: {_CLASH}")

    def apply(self, entries: Iterable[Entry]) -> CollectionData:
        added = CollectionData.of_entries(entries)
        taken = {document.id for document in (*self._found.values(), *added.listed())}
        documents, is_kept = [], []
        for number, stored in enumerate(self._stored):
            document = self._found.get(number, stored)
            is_displaced = number not in self._found and stored.id in taken
            if is_displaced and not self._replaces:
                while document.id in taken or document.id in self._numbers:
                    document = document._replace(id=f"{document.id}~")
                logger.warning("%s is now another story's id. The stored one is kept as %s.", stored.id, document.id)
            documents.append(document)
            is_kept.append(not (is_displaced and self._replaces))
        texts = list(map(self._texts.get, range(len(documents))))
        return self._data.relabelled(documents).with_texts(texts).only(is_kept).extended(added)


def merged(stored: CollectionData, ours: CollectionData, before: set[StoredDocument]) -> CollectionData:
    """A folder's documents, with the changes that an object has made to those that it last saw there."""
    current = ours.listed()
    dropped = before.difference(current)
    stored = stored.only([document not in dropped for document in stored.listed()])
    kept = {document.id: document.digest for document in stored.listed()}
    # One that was there before and is gone has been removed or renamed by another writer.
    is_new = [document not in before and document.id not in kept for document in current]
    for document in current:
        if document not in before and kept.get(document.id, document.digest) != document.digest:
            raise InputError(
                f"The folder has another text with the id {document.id!r}. Remove one of the two, or save elsewhere."
            )
    if stored.texts["text"].null_count:
        texts = {
            document.digest: row for document, row in zip(current, ours.texts.to_pylist()) if row["text"] is not None
        }
        stored = stored.with_texts([texts.get(document.digest) for document in stored.listed()])
    return stored.extended(ours.only(is_new))
