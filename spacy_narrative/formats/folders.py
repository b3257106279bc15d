"""The files that the user's paths name."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import InputError, logger
from .kinds import BY_SUFFIX, NOT_READ
from .outputs import is_collection
from .sources import STDIN, suffix_of

_HIDDEN = (".", "~$")  # Word keeps a file of the second kind beside each that is open
_SPARK = re.compile(r"_(?:SUCCESS|temporary|delta_log|(?:common_|spark_)?metadata|(?:committed|started)_\w+)")


def _walk(folder: Path) -> Iterator[Path]:
    """The visible files in a folder. Links are followed, and each folder is entered once."""
    pending, links, seen = [folder], list[Path](), set()
    while pending or links:
        current = (pending or links).pop()
        if (real := current.resolve()) in seen:
            continue
        seen.add(real)
        if is_collection(current):
            logger.warning("%s: passing over this folder, which is a collection.", current)
            continue
        for path in sorted(current.iterdir(), reverse=True):
            if path.name.startswith(_HIDDEN) or (path.suffix == ".partial" and (path / "lock").exists()):
                continue
            if _SPARK.fullmatch(path.name):
                logger.warning("%s: passing over this, which is Spark's record of a job.", path)
            elif not path.is_dir():
                yield path
            elif not path.is_symlink():
                pending.append(path)
            elif path.resolve() in folder.resolve().parents:
                logger.warning("%s: passing over this link, which leads to a folder above the input.", path)
            else:
                links.append(path)


def _files_in(folder: Path) -> list[Path]:
    known: list[Path] = []
    others: dict[str, list[Path]] = {}
    for file in sorted(_walk(folder)):
        suffix = suffix_of(file)
        # A broken link stays in, to be reported as a file that cannot be read.
        if suffix in ("", *BY_SUFFIX) and (file.is_file() or not os.path.exists(file)):
            known.append(file)
        else:
            others.setdefault(NOT_READ.get(suffix, ""), []).append(file)
    if not known:
        advice = " ".join(filter(None, others)) or "Check the path."
        raise InputError.at(folder, None, f"holds no files of the kinds that are read. {advice}")
    for advice, files in others.items():
        count = f"{len(files):,} files of other kinds, such as " if files[1:] else ""
        logger.warning("%s", f"{folder}: passing over {count}{files[0].name}. {advice}".rstrip())
    return known


def list_files(paths: Iterable[Path]) -> list[Path]:
    """The files that the paths name. Folders are searched, in sorted order, for the kinds that can be read."""
    files = []
    for path in paths:
        if path != STDIN and not path.exists():
            raise InputError.at(path, None, "does not exist. Check the path.")
        files += _files_in(path) if path != STDIN and path.is_dir() else [path]
    return files
