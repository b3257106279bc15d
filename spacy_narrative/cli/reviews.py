"""The commands with which a person checks a reading: `review` and `accuracy`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import InputError, check_option
from ..formats.documents import ReadOptions
from ..formats.files import write_json
from .characters import linked_documents, write_table
from .documents import CastFile, CorrectionFiles, IdColumn, Linker, Paths, Pipeline, settings_for
from .output import check_output
from .stories import Encoding, TextColumn

_COUNT = 100


def _check_holds_no_answers(output: Path | None) -> None:
    from ..formats.corrections import COLUMNS
    from ..formats.tables import scan_rows

    try:
        rows = list(scan_rows(output, COLUMNS)) if output and output.is_file() else []
    except InputError:
        return
    if output and any(not isinstance(row, InputError) and row.first("character") for row in rows):
        raise InputError.at(output, None, "holds answers, and would be replaced. Choose another name for the output.")


def review(
    paths: Paths,
    output: Annotated[Path | None, Option("--output", "-o", help="A .csv, .jsonl or .parquet file.")] = None,
    count: Annotated[
        int | None, Option("--count", "-k", min=1, help=f"How many questions. {_COUNT} by default.")
    ] = None,
    sample: Annotated[int | None, Option(min=1, help="Draw so many at random instead, for `accuracy`.")] = None,
    seed: Annotated[int, Option(help="For --sample.")] = 0,
    kind: Annotated[str | None, Option(help="Ask only about each speaker, or each mention.")] = None,
    cast: CastFile = None,
    corrections: CorrectionFiles = None,
    linker: Linker = None,
    pipeline: Pipeline = "en_core_web_sm",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
) -> None:
    """Write the questions that matter most. Fill in `character`, and give the file back with --corrections."""
    from ..analysis.questions import COLUMNS, SAMPLE_COLUMNS
    from ..analysis.review import review
    from ..formats.row_writers import TABLES, check_format

    check_option("--kind", kind, ("speaker", "mention", None))
    if count and sample:
        raise InputError("--count ranks the questions, and --sample draws them at random. Give one or the other.")
    check_format(output, TABLES)
    _check_holds_no_answers(output)
    settings = settings_for(pipeline, linker=linker, cast=cast, corrections=corrections, needs_confidence=True)
    found = linked_documents(paths, output, ReadOptions(text_column, id_column, encoding), settings)
    questions = review((doc for _, doc in found), sample or count or _COUNT, kind=kind, sample=bool(sample), seed=seed)
    write_table(
        [question.to_dict() for question in questions], SAMPLE_COLUMNS if sample else COLUMNS, output, "questions"
    )


def accuracy(
    sample: Annotated[Path, Argument(help="What `review --sample` wrote, filled in.")],
    output: Annotated[Path | None, Option("--output", "-o", help="A .json file for the figures.")] = None,
) -> None:
    """Say how many speakers and mentions are right, with intervals, from a sample that you have checked."""
    from ..evaluation.samples import sample_accuracy

    check_output(output)
    print(figures := sample_accuracy(sample))
    if output is not None:
        write_json(output, figures.to_dict())
