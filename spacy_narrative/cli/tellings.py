"""The commands that compare two tellings."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from spacy.tokens import Doc
from typer import Argument

from ..formats.documents import Document, ReadOptions
from .documents import Events, Pipeline
from .results import Output, check_result_file, report
from .stories import Encoding, TextColumn

if TYPE_CHECKING:
    from ..analysis.differences import Differences

Left = Annotated[Path, Argument(help="A file with one telling.")]
Right = Annotated[Path, Argument(help="A file with another.")]


def _compared(
    paths: tuple[Path, Path], output: Path | None, reading: ReadOptions, pipeline: str, events: str | None
) -> tuple[list[tuple[Document, Doc]], "Differences"]:
    from ..analysis.differences import differences
    from ..export.annotator import Settings
    from ..export.viewing import annotated, only_document

    check_result_file(output)
    documents = [only_document(path, output, reading) for path in paths]
    sides = list(annotated(documents, Settings(pipeline, events=events, vectors=True)))
    return sides, differences(*(doc for _, doc in sides))


def _drawn(found: "Differences", left: Path, right: Path) -> str:
    from ..visualize.tellings import differences_page

    return differences_page(found, "Two tellings", (left.name, right.name))


def align(
    left: Left,
    right: Right,
    output: Output = None,
    events: Events = None,
    pipeline: Pipeline = "en_core_web_sm",
    text_column: TextColumn = None,
    encoding: Encoding = None,
) -> None:
    """Match the events of two tellings of a story."""
    from ..analysis.listing import of_matches
    from ..analysis.results import Match
    from ..export.records import event_records

    sides, found = _compared((left, right), output, ReadOptions(text_column, None, encoding), pipeline, events)
    ours, theirs = (dict(zip(doc._.events, event_records(text, doc, vectors=False))) for text, doc in sides)
    listing = of_matches([Match(ours[match.left], theirs[match.right], match.score) for match in found.matches])
    report(listing, output, lambda: _drawn(found, left, right), "They share no events.")


def differences(
    left: Left,
    right: Right,
    output: Output = None,
    events: Events = None,
    pipeline: Pipeline = "en_core_web_sm",
    text_column: TextColumn = None,
    encoding: Encoding = None,
) -> None:
    """Say what each of two tellings has alone, what has moved, and who plays the same part."""
    from ..analysis.listing import of_differences

    sides, found = _compared((left, right), output, ReadOptions(text_column, None, encoding), pipeline, events)
    listing = of_differences(found.to_dict(), [document.offset for document, _ in sides])
    report(listing, output, lambda: _drawn(found, left, right), "They tell the same episodes in the same order.")
