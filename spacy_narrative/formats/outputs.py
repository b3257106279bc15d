"""Telling the package's own outputs from the user's files, so that none is read and no input is replaced."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError
from .sources import STDIN, Source, open_source

MANIFEST = "collection.json"
_ID = rb'(?:-?\d+|"(?:[^"\\]|\\.)*")'
_OUTPUT_START = re.compile(
    rb'\{"format": \d+, (?:"doc_id": %b, "(?:lemma|speaker|source|id|kind|date)"'
    rb'|"id": \d+, "name"|"(?:rank|left|schema)"): '
    rb'|\{"id": %b, "scores": \[[^\]]*\], "best": \d+(?:\}|, "(?:explanation|plausibility)": )'  # score
    rb'|\{"id": %b, "coherence": '  # score --coherence
    rb'|\{\s*"format": \d+,\s*"scorer": |InputStoryid,AnswerRightEnding\n'  # evaluate
    rb"|<!DOCTYPE html>\s*<html[^\n]*\n<meta http-equiv=\"Content-Security-Policy\"\s+content=\"default-src 'none'; "
    rb"style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>" % ((_ID,) * 3)  # render
)
# The first columns of the tables of events, quotes, networks, reviews, casts, and a collection's results.
_OUTPUT_COLUMNS = re.compile(
    r"format,(?:doc_id,(?:lemma,kind|date,time_rank|speaker|source|kind,start)"
    r"|(?:doc_id,)?id,(?:doc_id,)?name,aliases|rank|left|schema),"
)


def is_own_output(source: Source) -> bool:
    """Whether the package wrote the file. A table counts even after a spreadsheet has saved it again."""
    if source.first_bytes.startswith(b"PAR1\x15"):
        from pyarrow import parquet

        with source.read_as("Parquet file"):
            header = ",".join(parquet.read_schema(source.file).names)
    else:
        header = re.sub("[;\t]", ",", source.first_bytes[:200].decode("utf-8-sig", "replace").replace('"', ""))
    return bool(_OUTPUT_COLUMNS.match(header) or _OUTPUT_START.match(source.first_bytes))


def _is_same(first: Path, second: Path) -> bool:
    try:
        return os.path.samefile(first, second)
    except OSError:
        return False


def _is_on_stdin(output: Path) -> bool:
    try:
        return output.is_file() and os.path.samestat(os.fstat(0), output.stat())
    except OSError:
        return False


def _folders_above(path: Path) -> set[Path]:
    """By its name, and by where its links lead."""
    return {*Path(os.path.abspath(path)).parents, *Path(os.path.realpath(path)).parents}


def holds(folder: Path, path: Path) -> bool:
    """Whether a path is the folder or lies in it."""
    return any(_is_same(folder, place) for place in (path, *_folders_above(path)))


def is_collection(folder: Path) -> bool:
    """By its manifest's first fields, since a user may have a file of the same name."""
    try:
        with (folder / MANIFEST).open("rb") as file:
            return bool(re.match(rb'\{\s*"format": \d+,\s*"weights": ', file.read(100)))
    except OSError:
        return False


def check_outside_collections(output: Path) -> None:
    """Nothing but the collection itself writes in a collection's folder."""
    for folder in filter(is_collection, (output, *_folders_above(output))):
        raise InputError.at(output, None, f"would be written in the collection {folder}. Choose another place.")


def _refusal(output: Path, problem: str) -> InputError:
    return InputError.at(output, None, f"{problem}, and would be replaced. Choose another name for the output.")


def check_spares(output: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that is one of the inputs under any name, or a folder that holds one."""
    if not (output.is_file() or output.is_dir()):  # nothing is there, or a device that loses nothing
        return
    for path in inputs:
        if _is_on_stdin(output) if path == STDIN else _is_same(output, path):
            raise _refusal(output, "is the input")
        if path != STDIN and output.is_dir() and holds(output, path):
            raise _refusal(output, f"holds the input {path}")


def check_outside(output: Path, folders: Iterable[Path]) -> None:
    """Refuse an output that is already there, in a folder of which any part may be read."""
    for folder in folders:
        if output.exists() and folder.is_dir() and holds(folder, output):
            raise _refusal(output, f"is part of the input {folder}")


def without_output(files: list[Path], output: Path | None) -> list[Path]:
    """The files found in folders, less an earlier run's output. If the output is a file of the user's, refuse it."""
    if output is None or not output.is_file():
        return files
    kept = [file for file in files if not _is_same(file, output)]
    if len(kept) < len(files):
        try:
            with open_source(output) as source:
                is_ours = not source.first_bytes or is_own_output(source)
        except InputError:
            is_ours = False
        if not is_ours:
            raise _refusal(output, "is an input, found in the folder")
    return kept
