"""The stored form of a collection: a manifest, and the files that it names.

No file that a manifest has named is changed or renamed. A write makes new files and then replaces the manifest, so a
kill at any step leaves either the old collection or the new one. docs/collection.md describes each file.
"""

import glob
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy
import pyarrow
from pyarrow import compute, parquet

from ..errors import InputError, logger
from .collection import DOCUMENTS, TEXTS, CollectionData, Segment, no_texts
from .files import delete_drafts, locked, read_json, sync, write_json
from .outputs import MANIFEST, check_outside_collections, is_collection
from .row_writers import write_parquet
from .writers import event_schema

FORMAT = 2
_TABLES, _ARRAYS = ("documents", "texts", "events"), ("story_vectors", "vectors", "sketch", "axes")
_FIRST_FILES = {part: f"{part}.parquet" for part in _TABLES} | {part: f"{part}.npy" for part in _ARRAYS}
_FORMAT_1_FILES = {part: name for part, name in _FIRST_FILES.items() if part != "texts"}
_GENERATION = re.compile(r"\.\d{6,}(-\d+)?(?=\.)")
# Format 1 recorded weights by name alone. These are the files that had those names.
FORMAT_1_DIGESTS = {
    "story": "465be4aedf6a",
    "recontext": "0a89d86a3d36",
    "reader": "601fbdb29c5d",
    "events": "9c63233a2258",
    "litbank": "2af852049c6b",
}


def _format_1_weights(manifest: dict[str, Any], events: pyarrow.Table) -> dict[str, str]:
    names = {"recontextualizer": manifest["weights"]}
    if counts := compute.value_counts(events["weights"]).to_pylist():
        names["event_extractor"] = max(counts, key=lambda count: count["counts"])["values"]
    return {
        component: f"{name}@{FORMAT_1_DIGESTS[name]}" if name in FORMAT_1_DIGESTS else name
        for component, name in names.items()
        if name
    }


def _stranded_copy(folder: Path) -> Path | None:
    """Format 1 was replaced by two renames. A kill between them left the new and the old under hidden names."""
    if folder.exists():
        return None
    folder = folder.resolve()
    for old in folder.parent.glob(f".{glob.escape(folder.name)}.{'?' * 8}.old"):
        for copy in (old.with_suffix(".tmp"), old):
            if all((copy / name).exists() for name in (MANIFEST, *_FORMAT_1_FILES.values())):
                return copy
    return None


def _with_new_fields(events: pyarrow.Table) -> pyarrow.Table:
    """Format 1 has no confidences, statuses, dates or causes. They are null."""
    return pyarrow.concat_tables([event_schema().empty_table(), events], promote_options="permissive").cast(
        event_schema()
    )


def _segment_files(manifest: dict[str, Any]) -> list[dict[str, str]]:
    files: list[dict[str, str]] = [_FORMAT_1_FILES] if manifest["format"] == 1 else manifest["segments"]
    return files


def _read_segment(folder: Path, files: dict[str, str]) -> Segment:
    paths = {part: folder / Path(name).name for part, name in files.items()}
    tables = {
        part: parquet.read_table(paths[part], page_checksum_verification=True) for part in _TABLES if part in paths
    }
    arrays = {part: numpy.load(paths[part], "r", allow_pickle=False) for part in _ARRAYS[:-1]}
    documents, events = tables["documents"].cast(DOCUMENTS), _with_new_fields(tables["events"])
    texts = tables["texts"].cast(TEXTS) if "texts" in tables else no_texts(len(documents))
    counts = {sum(documents["events"].to_pylist()), len(arrays["vectors"]), len(arrays["sketch"]) or len(events)}
    if counts != {len(events)} or {len(arrays["story_vectors"]), len(texts)} != {len(documents)}:
        raise ValueError("its files have different numbers of rows")
    return Segment(documents, texts, events=events, **arrays)


def _read_files(folder: Path, manifest: dict[str, Any]) -> CollectionData:
    segments = tuple(_read_segment(folder, files) for files in _segment_files(manifest))
    axes = numpy.load(folder / Path(manifest.get("axes", _FIRST_FILES["axes"])).name, "r", allow_pickle=False)
    weights = _format_1_weights(manifest, segments[0].events) if manifest["format"] == 1 else manifest["weights"]
    return CollectionData(dict(weights), segments, axes)


def _read(folder: Path) -> tuple[dict[str, Any], CollectionData]:
    manifest = None
    try:
        if (manifest := {"generation": 1, **read_json(folder / MANIFEST)})["format"] <= FORMAT:
            return manifest, _read_files(folder, manifest) if manifest["generation"] else CollectionData()
    except (OSError, ValueError, KeyError, TypeError, EOFError, pyarrow.ArrowException) as error:
        # Readers take no lock, so a writer may have replaced the manifest and deleted the files that it named.
        if manifest and read_json(folder / MANIFEST).get("generation", 1) != manifest["generation"]:
            return _read(folder)
        raise InputError.at(folder, None, f"is a damaged collection ({error}). Index the texts again.") from None
    raise InputError.at(folder, None, "is a collection from a later version. Upgrade spacy_narrative.")


def read_collection(folder: Path) -> CollectionData:
    """The vectors stay on disk until they are used."""
    folder = _stranded_copy(folder) or folder
    if not any((folder / name).exists() for name in (MANIFEST, *_FIRST_FILES.values())):
        raise InputError.at(folder, None, "is not a collection. Make one with `spacy narrative index`.")
    manifest, data = _read(folder)
    if not manifest["generation"]:
        raise InputError.at(folder, None, "is a collection that is not yet written. Repeat the run that began it.")
    return data


class CollectionWriter:
    """A folder whose lock is held, and what it holds. `generation` counts its writes."""

    def __init__(self, folder: Path) -> None:
        if copy := _stranded_copy(folder):
            logger.warning("Recovering %s, which a killed run left as %s.", folder, copy.name)
            copy.rename(folder)
            shutil.rmtree(copy.with_suffix(".old"), ignore_errors=True)
        self.folder, self.data, self.generation = folder, CollectionData(), 0
        self._files: dict[int, str] = {}
        """The file of each table and array of `data`, by that object's identity."""
        self._named: set[str] = set()
        if is_collection(folder):
            manifest, self.data = _read(folder)
            self.generation = manifest["generation"]
            if self.generation:
                self._note_files(manifest)
        elif folder.is_file() or any(not file.name.startswith(".") for file in folder.glob("*")):
            raise InputError.at(folder, None, "is there already, and is not a collection. Name a new folder.")
        else:
            check_outside_collections(folder)

    def _note_files(self, manifest: dict[str, Any]) -> None:
        pairs = zip(self.data.segments, _segment_files(manifest))
        self._files = {
            id(getattr(one, part)): files[part] for one, files in pairs for part in vars(one) if part in files
        }
        self._files[id(self.data.axes)] = manifest.get("axes", _FIRST_FILES["axes"])
        self._named = {name for files in _segment_files(manifest) for name in files.values()} | {*self._files.values()}

    def write(self, data: CollectionData) -> None:
        """Parts that have not changed keep their files. Files that the manifest no longer names are deleted."""
        if data is not self.data or not self.generation:
            self._commit(data)
        delete_drafts(self.folder / MANIFEST)
        for file in list(self.folder.iterdir()):
            if _GENERATION.sub("", file.name) in _FIRST_FILES.values() and file.name not in self._named:
                with suppress(PermissionError):  # Windows keeps a file that is mapped, and a later write deletes it
                    file.unlink()

    def _commit(self, data: CollectionData) -> None:
        manifest: dict[str, Any] = {"format": FORMAT, "weights": dict(data.weights), "generation": 0}
        if not self.generation:  # claim the folder, so that what a kill leaves in it is known to be ours
            write_json(self.folder / MANIFEST, manifest)
        segments = [
            {part: self._stored(part, value, number) for part, value in vars(segment).items()}
            for number, segment in enumerate(data.segments)
        ]
        axes = self._stored("axes", data.axes, 0)
        manifest.update(generation=self.generation + 1, events=len(data.events), axes=axes, segments=segments)
        write_json(self.folder / MANIFEST, manifest)
        self.data, self.generation = data, self.generation + 1
        self._note_files(manifest)

    def _stored(self, part: str, value: Any, segment: int) -> str:
        """The name of the file that holds it, which is written unless it is there."""
        if id(value) in self._files:
            return self._files[id(value)]
        label = f".{self.generation + 1:06}-{segment}." if self.generation or segment else "."
        (path := self.folder / _FIRST_FILES[part].replace(".", label)).unlink(missing_ok=True)
        if part in _TABLES:
            write_parquet(path, value)
        else:
            numpy.save(path, value, allow_pickle=False)
        sync(path)
        shutil.copymode(self.folder / MANIFEST, path)
        return path.name


@contextmanager
def open_for_writing(folder: Path) -> Iterator[CollectionWriter]:
    """The folder is read only once its lock is held, so that no other writer's documents are lost."""
    with locked(folder := folder.resolve()):
        yield CollectionWriter(folder)
