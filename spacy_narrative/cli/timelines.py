"""The `timeline` command."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ..annotations.records import STATUSES
from ..errors import check_option
from ..formats.documents import ReadOptions
from .characters import linked_documents, write_table
from .documents import CastFile, CorrectionFiles, DateColumn, IdColumn, Kinds, Paths, Pipeline, kinds_in, settings_for
from .output import emit, say
from .stories import Encoding, TextColumn

Statuses = Annotated[
    list[str] | None, Option("--status", help="Only what is asserted, reported, possible or unreal. May be repeated.")
]
_PAGE = ".html"


def statuses_in(given: list[str] | None) -> list[str]:
    statuses = [status.strip() for value in given or () for status in value.split(",")]
    for status in statuses:
        check_option("--status", status, STATUSES)
    return statuses


def timeline(
    paths: Paths,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A .csv, .jsonl or .parquet table, or a picture as .html.")
    ] = None,
    character: Annotated[str | None, Option(help="Words of the name of someone who takes part.")] = None,
    status: Statuses = None,
    dated: Annotated[bool, Option("--dated", help="Only the events whose date the text fixes.")] = False,
    date_column: DateColumn = None,
    kinds: Kinds = "verb",
    cast: CastFile = None,
    corrections: CorrectionFiles = None,
    pipeline: Pipeline = "en_core_web_sm",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
) -> None:
    """Write the events of a book or of articles in the order in which they happened, with dates and sources."""
    from ..analysis.timelines import COLUMNS, timeline_rows
    from ..formats.row_writers import TABLES, check_format

    check_format(output, (*TABLES, _PAGE))
    statuses, reading = (
        statuses_in(status),
        ReadOptions(text_column, id_column, encoding, date_column, needs_dates=True),
    )
    settings = settings_for(pipeline, kinds=kinds_in(kinds), cast=cast, corrections=corrections, timeline=True)
    found = linked_documents(paths, output, reading, settings)
    rows = timeline_rows(found, character=character, statuses=statuses, dated=dated)
    if output is not None and output.suffix.lower() == _PAGE:
        from ..visualize.timeline import timeline_page

        emit([timeline_page(rows, f"A timeline of {character or paths[0].name or 'the text'}")], output)
        say(f"{len(rows):,} events.")
    else:
        write_table(rows, COLUMNS, output, "events")
