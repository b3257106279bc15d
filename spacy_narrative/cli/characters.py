"""The commands about who is who: `cast`, `quotes` and `network`."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from spacy.tokens import Doc
from typer import Option

from ..errors import InputError
from ..formats.documents import Document, ReadOptions
from ..formats.files import json_line
from .documents import CastFile, CorrectionFiles, IdColumn, Linker, Paths, Pipeline, settings_for
from .output import check_output, say
from .stories import Encoding, TextColumn

if TYPE_CHECKING:
    from ..export.annotator import Settings

MinConfidence = Annotated[float, Option(min=0, max=1, help="Leave out what is less sure than this, and say how much.")]
_EDGE_COLUMNS = ("format", "doc_id", "source", "source_id", "target", "target_id", "speaks_to", "acts_on", "weight")


def linked_documents(
    paths: list[Path], output: Path | None, reading: ReadOptions, settings: "Settings"
) -> Iterator[tuple[Document, Doc]]:
    from ..export.characters import checking_fit
    from ..export.viewing import annotated_documents

    check_output(output)
    return checking_fit(settings.cast, annotated_documents(paths, output, reading, settings))


def _say_left_out(least: float, **counts: tuple[int, int]) -> None:
    shares = (f"{out:,} of {total:,} {what} ({out / max(1, total):.1%})" for what, (out, total) in counts.items())
    say(f"Left out, with a confidence under {least:g}: {' and '.join(shares)}.")


def write_table(rows: list[dict[str, Any]], columns: Sequence[str], output: Path | None, what: str) -> None:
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
    corrections: CorrectionFiles = None,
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
    settings = settings_for(pipeline, linker=linker, cast=cast, corrections=corrections)
    found = linked_documents(paths, output, ReadOptions(text_column, id_column, encoding), settings)
    write_table(cast_rows(doc for _, doc in found), CAST_COLUMNS, output, "characters")


def quotes(
    paths: Paths,
    output: Annotated[Path | None, Option("--output", "-o", help="A .jsonl, .csv or .parquet file.")] = None,
    min_confidence: MinConfidence = 0.0,
    cast: CastFile = None,
    corrections: CorrectionFiles = None,
    linker: Linker = None,
    pipeline: Pipeline = "en_core_web_sm",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
) -> None:
    """Write each stretch of speech, with its speaker, addressees and chapter."""
    from ..export.characters import QUOTE_COLUMNS, is_sure, quote_rows
    from ..formats.row_writers import TABLES, check_format

    check_format(output, TABLES)
    settings = settings_for(
        pipeline, linker=linker, cast=cast, corrections=corrections, needs_confidence=min_confidence > 0
    )
    found = linked_documents(paths, output, ReadOptions(text_column, id_column, encoding), settings)
    rows = [row for document, doc in found for row in quote_rows(document, doc)]
    write_table(
        kept := [row for row in rows if is_sure(row["confidence"], min_confidence)], QUOTE_COLUMNS, output, "quotes"
    )
    if min_confidence:
        _say_left_out(min_confidence, quotes=(len(rows) - len(kept), len(rows)))


def network(
    paths: Paths,
    output: Annotated[Path | None, Option("--output", "-o", help="A .csv, .graphml or .gexf file.")] = None,
    by_chapter: Annotated[bool, Option("--by-chapter", help="In a table, count each chapter apart.")] = False,
    min_confidence: MinConfidence = 0.0,
    cast: CastFile = None,
    corrections: CorrectionFiles = None,
    linker: Linker = None,
    pipeline: Pipeline = "en_core_web_sm",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
) -> None:
    """Write who speaks to whom, and who acts on whom."""
    from ..analysis.network import count_ties, edge_rows, joined_networks
    from ..formats.row_writers import GRAPHS, TABLES, check_format, write_graph

    check_format(output, (*TABLES, *GRAPHS))
    is_graph = output is not None and output.suffix.lower() in GRAPHS
    if is_graph and by_chapter:
        raise InputError("--by-chapter needs a table. End the output's name in .csv.")
    settings = settings_for(
        pipeline, linker=linker, cast=cast, corrections=corrections, needs_confidence=min_confidence > 0
    )
    found = linked_documents(paths, output, ReadOptions(text_column, id_column, encoding), settings)
    counts: Counter[tuple[str, bool]] = Counter()

    def counted() -> Iterator[tuple[str, Doc]]:
        for document, doc in found:
            counts.update(count_ties(doc, min_confidence) if min_confidence else ())
            yield document.id, doc

    if output is not None and is_graph:
        write_graph(output, graph := joined_networks(counted(), min_confidence))
        say(f"{graph.number_of_edges():,} ties.")
    else:
        rows = [
            row for pair in counted() for row in edge_rows(*pair, by_chapter=by_chapter, min_confidence=min_confidence)
        ]
        write_table(rows, (*_EDGE_COLUMNS, *("chapter", "chapter_number") * by_chapter), output, "ties")
    if min_confidence:
        quotes, events = (
            (counts[tie, False], counts[tie, False] + counts[tie, True]) for tie in ("speaks_to", "acts_on")
        )
        _say_left_out(min_confidence, quotes=quotes, acts=events)
