"""Atomic writes, the lock on an output, and the folder for caches."""

import glob
import json
import os
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import NarrativeError


def sync(file: Path) -> None:
    """Wait until the file is on the disk, where a power cut cannot undo it."""
    with file.open("rb+") as opened:
        os.fsync(opened.fileno())


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder to. It replaces `path` only if the block succeeds.

    A link's target is written, and a file keeps its mode. A folder that is there already takes two renames to
    replace, so only what can be made again may be replaced as a folder.
    """
    if path.is_char_device() or path.is_fifo():  # /dev/stdout and the like cannot be replaced
        yield path
        return
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    replaced_folder = draft.with_suffix(".old")
    try:
        if path.is_file():
            draft.touch(0o600)  # the file may be private
        yield draft
        if draft.is_file():
            sync(draft)
        if path.is_file():
            shutil.copymode(path, draft)
        elif path.is_dir() and draft.is_dir():
            path.rename(replaced_folder)
        os.replace(draft, path)
        _delete(replaced_folder)
    finally:
        _delete(draft)


def delete_drafts(path: Path) -> None:
    """Delete what killed writers of `path` left. The caller holds a lock, so that none is still at work."""
    path = Path(os.path.realpath(path))
    for draft in path.parent.glob(f".{glob.escape(path.name)}.{'?' * 8}.tmp"):
        _delete(draft)


def work_folder(output: Path) -> Path:
    return output.with_name(f"{output.name}.partial")


@contextmanager
def locked(output: Path) -> Iterator[None]:
    """Be the only writer of `output`. The lock is in its work folder, which stays only while it holds something."""
    lock, is_done = work_folder(output) / "lock", False
    lock.parent.mkdir(parents=True, exist_ok=True)
    try:
        held = FileLock(lock).acquire(timeout=0)
    except Timeout:
        raise NarrativeError(f"Another run is writing {output}. Wait for it, or choose another output.") from None
    try:
        with held:
            try:
                yield
                is_done = True
            finally:
                with suppress(OSError):  # Windows deletes it on release
                    if is_done or list(lock.parent.iterdir()) == [lock]:
                        lock.unlink()
    finally:
        with suppress(OSError):
            lock.parent.rmdir()


def write_text(path: Path, text: str) -> None:
    with atomic(path) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def write_json(path: Path, data: Any) -> None:
    write_text(path, json.dumps(data, indent=2, ensure_ascii=False) + "\n")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def json_line(record: Any) -> str:
    return json.dumps(record, ensure_ascii=False) + "\n"


def write_jsonl(path: Path, records: Iterable[Any]) -> None:
    write_text(path, "".join(map(json_line, records)))
