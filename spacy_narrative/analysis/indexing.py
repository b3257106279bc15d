"""From the user's texts to a shelf's entries, with nothing encoded twice."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from ..errors import InputError
from ..export.run import input_files
from ..formats.documents import Document, ReadOptions, StrPath, scan_documents
from ..formats.outputs import holds
from ..formats.shelf import Shelf, text_digest
from . import nearest

Source = Mapping[str, str] | StrPath | Iterable[StrPath] | Iterable[Document]


def documents_of(source: Source, reading: ReadOptions, folder: Path | None) -> Iterable[Document | InputError]:
    """A collection that lies among the texts is not read as some of them."""
    if isinstance(source, Mapping):
        if wrong := [key for key, text in source.items() if not isinstance(text, str)]:
            raise InputError(f"The text of {wrong[0]!r} is not a string. Give a collection {{id: text}}, or paths.")
        return [Document(str(key), text) for key, text in source.items()]
    items = [source] if isinstance(source, str | os.PathLike) else list(source)
    if documents := [item for item in items if isinstance(item, Document)]:
        if len(documents) < len(items):
            raise InputError("Give a collection either documents or paths, and not both at once.")
        return documents
    paths = [Path(item) for item in items if isinstance(item, str | os.PathLike)]
    if len(paths) < len(items) or any("\n" in str(path) or len(path.name) > 255 for path in paths):
        raise InputError("A collection takes {id: text} or paths. Give each text an id.")
    ours = [] if folder is None else [folder, folder.with_name(f"{folder.name}.partial")]
    files = [file for file in input_files(paths, None, reading) if not any(holds(own, file) for own in ours)]
    return scan_documents(files, reading)


def only_new(items: Iterable[Document | InputError], shelf: Shelf) -> Iterator[Document | InputError]:
    digests = dict(zip(*(shelf.documents[column].to_pylist() for column in ("doc_id", "digest"))))
    for item in items:
        if isinstance(item, InputError):
            yield item
        elif item.id not in digests:
            digests[item.id] = text_digest(item.text)
            yield item
        elif digests[item.id] != text_digest(item.text):
            yield InputError(f"Document {item.id}: the collection has another text with this id. Give it its own.")


def with_sketch(shelf: Shelf) -> Shelf:
    if len(shelf.vectors) <= nearest.EXACT_UP_TO or len(shelf.sketch):
        return shelf
    axes, sketch = nearest.sketch_of(shelf.vectors)
    return replace(shelf, axes=axes, sketch=sketch)
