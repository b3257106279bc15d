"""A run over a corpus: read, batch, annotate, journal, write."""

import hashlib
import os
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from tqdm import tqdm

from ..errors import InputError
from ..formats.documents import Document, list_files, scan_documents
from .annotator import Batch, Result, Settings
from .journal import journal_folder, open_journal
from .workers import annotate
from .writers import json_lines, writer_for

# Batches depend on the input alone. So each document has the same neighbours, and the same result to the last
# digit, whether the run is resumed, shared out or neither.
_BATCH_CHARS = 30_000
_BATCH_DOCUMENTS = 128


@dataclass
class Tally:
    done: int = 0
    failed: int = 0


def _batches(files: Sequence[Path]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for item in scan_documents(files):
        batch.append(item if isinstance(item, Document) else str(item))
        size += len(item.text) if isinstance(item, Document) else 0
        if size >= _BATCH_CHARS or len(batch) >= _BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _digest(batch: Batch) -> str:
    return hashlib.sha256(ascii(batch).encode()).hexdigest()


def _input_files(paths: Sequence[Path], output: Path | None) -> list[Path]:
    files = list_files(paths)
    if output is not None:
        target = output.resolve()
        if target in (path.resolve() for path in paths) or output.is_dir():
            raise InputError.at(output, None, "is an input or a folder. Choose another name for the output.")
        own = journal_folder(target)
        files = [file for file in files if file.resolve() != target and own not in file.resolve().parents]
    return files


def extract(
    paths: Sequence[Path],
    output: Path | None,
    settings: Settings,
    *,
    processes: int | None = None,
    ray: str | None = None,
    restart: bool = False,
) -> Tally:
    """Write the events of every document. With an output file, an interrupted run resumes when repeated."""
    write = None if output is None else writer_for(output)
    batches, tally = _batches(_input_files(paths, output)), Tally()
    progress = tqdm(desc="Extracting", unit=" documents", delay=1, mininterval=1)

    def count(batch_size: int, errors: list[str]) -> None:
        for error in errors:
            progress.write(f"Skipped: {error}", file=sys.stderr)
        tally.done, tally.failed = tally.done + batch_size - len(errors), tally.failed + len(errors)
        progress.update(batch_size)

    def results() -> Iterator[tuple[str, Result]]:
        under_way: deque[tuple[str, int]] = deque()

        def noted(batch: Batch) -> Batch:
            under_way.append((_digest(batch), len(batch)))
            return batch

        for result in annotate(settings, map(noted, batches), processes, ray):
            digest, size = under_way.popleft()
            yield digest, result
            count(size, result.errors)

    with progress:
        if output is None or write is None:
            for _, result in results():
                sys.stdout.writelines(json_lines(result.payloads))
            return tally
        described = {**asdict(settings), "version": version("spacy_narrative")}
        with open_journal(output, described, restart=restart) as journal:
            skipped = 0
            for skipped, batch in enumerate(islice(batches, journal.batches), 1):
                count(len(batch), journal.errors_of(skipped - 1, _digest(batch)))
            if skipped < journal.batches:
                raise journal.refusal("more documents")
            if skipped:
                progress.write(f"Resuming after {tally.done + tally.failed:,} documents.", file=sys.stderr)
            for digest, result in results():
                journal.append(digest, result)
            if tally.done or not tally.failed:  # a run that read nothing leaves an earlier output alone
                draft = journal.folder / "draft"  # here, so that a kill leaves nothing beside the journal
                write(draft, journal.payloads, settings.vectors)
                with draft.open("rb+") as file:
                    os.fsync(file.fileno())
                os.replace(draft, output)
    return tally
