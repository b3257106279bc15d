"""A run over a corpus: read, batch, annotate, journal, write."""

import hashlib
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path

from spacy.language import Language
from tqdm import tqdm

from ..errors import InputError, ModelError
from ..formats.documents import Document, ReadOptions, UnreadRecords, scan_documents
from ..formats.exported import VECTORS
from ..formats.files import atomic, delete_drafts, locked, work_folder
from ..formats.folders import list_files
from ..formats.outputs import check_spares, without_output
from ..formats.readings import DOCBIN
from ..formats.saved_texts import SavedTexts
from ..formats.writers import WRITERS, format_of, json_lines, write_docbin
from .annotator import Annotator, Batch, Result, Settings, Task
from .characters import RowKey, check_fit
from .journal import Journal, open_journal
from .records import unpack
from .workers import annotate

# Batches depend on the input alone. So each document has the same neighbours, and the same result to the last
# digit, whether the run is resumed, shared out or neither.
_BATCH_CHARS = 30_000
_BATCH_DOCUMENTS = 128


@dataclass
class Tally:
    done: int = 0
    failed: int = 0
    unread_files: int = 0
    """Files of records that were given up, with an unknown number of documents left in them."""

    def __str__(self) -> str:
        files = f"{self.unread_files:,} file{'s' * (self.unread_files > 1)}"
        unread = f" {files} could not be read to the end, and what is left there is not counted."
        return f"{self.done:,} documents done, {self.failed:,} failed.{unread if self.unread_files else ''}"

    @property
    def is_clean(self) -> bool:
        return not (self.failed or self.unread_files)


def _batches(items: Iterable[Document | InputError], texts: SavedTexts | None) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for item in items:
        if isinstance(item, Document):
            batch.append(Task(replace(item, original=None), texts.save(item) if texts else None))
            size += len(item.text)
        else:
            batch.append(item)
        if size >= _BATCH_CHARS or len(batch) >= _BATCH_DOCUMENTS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _digest(batch: Batch) -> str:
    return hashlib.sha256(ascii(batch).encode()).hexdigest()


def input_files(paths: Sequence[Path], output: Path | None, reading: ReadOptions) -> list[Path]:
    """The files to read, once it is certain that the output will replace none of them."""
    files = list_files(paths) if reading.takes_exports else without_output(list_files(paths), output)
    if output is not None:
        check_spares(output, [*paths, *files])
        check_spares(work_folder(output), files)
    return files


def _write(journal: Journal, output: Path, optional: Sequence[str]) -> None:
    delete_drafts(output)
    with atomic(output) as draft:
        if (suffix := format_of(output)) == DOCBIN:
            write_docbin(draft, journal.payloads())
        else:
            WRITERS[suffix](draft, lambda: map(unpack, journal.payloads()), optional)


class Run:
    """Annotates documents in batches, and keeps count. A document that fails is reported, and passed over."""

    def __init__(
        self,
        documents: Iterable[Document | InputError],
        settings: Settings,
        *,
        texts: Path | None = None,
        processes: int | None = None,
        ray: str | None = None,
        nlp: Language | None = None,
        check_weights: Callable[[dict[str, str]], None] = lambda weights: None,
    ) -> None:
        """`nlp` runs in this process, in place of the pipeline that the settings describe.

        `check_weights` sees each batch's weights before the batch is kept, and may raise.
        """
        self._check_weights, self._weights = check_weights, dict[str, str]()
        self.fitting: set[RowKey] = set()
        self.tally, self._batches = Tally(), _batches(documents, SavedTexts(texts) if texts else None)
        self._annotate: Callable[[Iterable[Batch]], Iterator[Result]] = (
            partial(annotate, settings, processes=processes, ray=ray)
            if nlp is None
            else partial(map, Annotator(settings, nlp))
        )
        self._described = {**asdict(settings), "texts": texts is not None, "version": version("spacy_narrative")}
        for name, edits in (("cast", settings.cast), ("corrections", settings.corrections)):
            self._described[name] = edits and hashlib.sha256(ascii(edits).encode()).hexdigest()[:12]
        self.progress = tqdm(desc="Extracting", unit=" documents", delay=1, mininterval=1)

    def _hold_to_weights(self, weights: dict[str, str]) -> None:
        """The first batch, here or in the journal, fixes the weights for every worker and every later attempt."""
        for name, used in weights.items():
            if (fixed := self._weights.setdefault(name, used)) != used:
                raise ModelError(
                    f"This run began with the {name} {fixed!r}, and would go on with {used!r}. Give it and every "
                    "worker the first, or add --restart to begin again."
                )

    def _count(self, batch: Batch, result: Result) -> None:
        for line in (*result.notices, *(f"Skipped: {error}" for error in result.errors)):
            self.progress.write(line, file=sys.stderr)
        unread = sum(isinstance(item, UnreadRecords) for item in batch)
        self.fitting.update(result.fitting)
        self.tally.done += len(batch) - len(result.errors)
        self.tally.failed += len(result.errors) - unread
        self.tally.unread_files += unread
        self.progress.update(len(batch))

    def results(self) -> Iterator[tuple[Batch, Result]]:
        under_way: deque[Batch] = deque()

        def noted(batch: Batch) -> Batch:
            under_way.append(batch)
            return batch

        with self.progress:
            for result in self._annotate(map(noted, self._batches)):
                batch = under_way.popleft()
                self._check_weights(result.weights)
                self._hold_to_weights(result.weights)
                yield batch, result
                self._count(batch, result)

    def payloads(self) -> Iterator[bytes]:
        """Run with no journal."""
        return (payload for _, result in self.results() for payload in result.payloads)

    @contextmanager
    def journalled(self, output: Path, *, restart: bool, generation: int = 0) -> Iterator[Journal]:
        """Finish the run that `open_journal` finds beside `output`. The block writes the output from the journal."""
        with self.progress, open_journal(output, self._described, restart=restart, generation=generation) as journal:
            skipped = 0
            for skipped, batch in enumerate(islice(self._batches, journal.batches), 1):
                result = journal.result_of(skipped - 1, _digest(batch))
                self._hold_to_weights(result.weights)
                self._count(batch, result)
            if skipped < journal.batches:
                raise journal.refusal("more documents")
            if skipped:
                self.progress.write(f"Resuming after {self.tally.done + self.tally.failed:,} documents.", sys.stderr)
            for batch, result in self.results():
                journal.append(_digest(batch), result)
            yield journal


def extract(
    paths: Sequence[Path],
    output: Path | None,
    settings: Settings,
    *,
    reading: ReadOptions | None = None,
    texts: Path | None = None,
    processes: int | None = None,
    ray: str | None = None,
    restart: bool = False,
) -> Tally:
    """Write the events of every document. With an output file, an interrupted run resumes when repeated."""
    if output is not None:
        format_of(output)
    reading = reading or ReadOptions()
    documents: Iterable[Document | InputError] = scan_documents(input_files(paths, output, reading), reading)
    if settings.corrections:
        documents = list(documents)
        settings.check([item for item in documents if isinstance(item, Document)])
    run = Run(documents, settings, texts=texts, processes=processes, ray=ray)
    if output is None:
        sys.stdout.writelines(json_lines(map(unpack, run.payloads())))
    else:
        with locked(output), run.journalled(output, restart=restart) as journal:
            if run.tally.done or run.tally.is_clean:  # a run that read nothing leaves an earlier output alone
                _write(journal, output, [*(VECTORS if settings.vectors else ()), *(["text_file"] if texts else [])])
    if settings.cast and run.tally.done:
        check_fit(settings.cast, run.fitting)
    return run.tally
