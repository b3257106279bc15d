"""The commands about who is who: `cast`, `quotes` and `network`."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

from spacy.tokens import Doc
from typer import Option

from ..errors import InputError
from ..formats.documents import Document, ReadOptions
from ..formats.files import json_line
from .documents import CastFile, IdColumn, Linker, Paths, Pipeline, settings_for
from .output import check_output, say
from .stories import Encoding, TextColumn

_EDGE_COLUMNS = ("format", "doc_id", "source", "source_id", "target", "target_id", "speaks_to", "acts_on", "weight")


def _annotated(
    paths: list[Path], output: Path | None, reading: ReadOptions, pipeline: str, linker: str | None, cast: Path | None
) -> Iterator[tuple[Document, Doc]]:
    from ..export.characters import checking_fit
    from ..export.viewing import annotated_documents

    check_output(output)
    settings = settings_for(pipeline, linker=linker, cast=cast)
    return checking_fit(settings.cast, annotated_documents(paths, output, reading, settings))


def _write(rows: list[dict[str, Any]], columns: Sequence[str], output: Path | None, what: str) -> None:
    from ..formats.row_writers import write_csv, write_rows

    if output is not None:
        write_rows(output, rows, columns)
    elif what == "quotes":
        sys.stdout.writelines(map(json_line, rows))
    else:
        write_csv(None, lambda: rows, columns)
    say(f"{len(rows):,} {what}.")


def cast(
    paths: Paths,
    output: Annotated[Path | None, Option("--output", "-o", help="A .csv, .jsonl or .parquet file.")] = None,
    cast: CastFile = None,
    linker: Linker = None,
    pipeline: Pipeline = "en_core_web_sm",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
) -> None:
    """List a book's characters. Correct the list in a spreadsheet, and give it back to any command with --cast."""
    from ..export.characters import CAST_COLUMNS, cast_rows
    from ..formats.row_writers import TABLES, check_format

    check_format(output, TABLES)
    found = _annotated(paths, output, ReadOptions(text_column, id_column, encoding), pipeline, linker, cast)
    _write(cast_rows(doc for _, doc in found), CAST_COLUMNS, output, "characters")


def quotes(
    paths: Paths,
    output: Annotated[Path | None, Option("--output", "-o", help="A .jsonl, .csv or .parquet file.")] = None,
    cast: CastFile = None,
    linker: Linker = None,
    pipeline: Pipeline = "en_core_web_sm",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
) -> None:
    """Write each stretch of speech, with its speaker, addressees and chapter."""
    from ..export.characters import QUOTE_COLUMNS, quote_rows
    from ..formats.row_writers import TABLES, check_format

    check_format(output, TABLES)
    found = _annotated(paths, output, ReadOptions(text_column, id_column, encoding), pipeline, linker, cast)
    _write([row for document, doc in found for row in quote_rows(document, doc)], QUOTE_COLUMNS, output, "quotes")


def network(
    paths: Paths,
    output: Annotated[Path | None, Option("--output", "-o", help="A .csv, .graphml or .gexf file.")] = None,
    by_chapter: Annotated[bool, Option("--by-chapter", help="In a table, count each chapter apart.")] = False,
    cast: CastFile = None,
    linker: Linker = None,
    pipeline: Pipeline = "en_core_web_sm",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
) -> None:
    """Write who speaks to whom, and who acts on whom."""
    from ..analysis.network import edge_rows, joined_networks
    from ..formats.row_writers import GRAPHS, TABLES, check_format, write_graph

    check_format(output, (*TABLES, *GRAPHS))
    is_graph = output is not None and output.suffix.lower() in GRAPHS
    if is_graph and by_chapter:
        raise InputError("--by-chapter needs a table. End the output's name in .csv.")
    found = _annotated(paths, output, ReadOptions(text_column, id_column, encoding), pipeline, linker, cast)
    if output is not None and is_graph:
        write_graph(output, graph := joined_networks((document.id, doc) for document, doc in found))
        say(f"{graph.number_of_edges():,} ties.")
    else:
        rows = [row for document, doc in found for row in edge_rows(document.id, doc, by_chapter=by_chapter)]
        _write(rows, (*_EDGE_COLUMNS, *("chapter", "chapter_number") * by_chapter), output, "ties")
