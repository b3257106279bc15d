"""What the commands on collections share: opening one, and printing and writing a result."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ..errors import InputError
from ..formats.files import json_line, write_json
from .output import check_output, emit, say

if TYPE_CHECKING:
    from ..analysis.collection import Collection
    from ..analysis.listing import Listing

Folder = Annotated[Path, Argument(help="A folder that `index` wrote.")]
Output = Annotated[
    Path | None, Option("--output", "-o", help="Also write .jsonl, .json, .csv or .parquet, or a picture as .html.")
]
Count = Annotated[int, Option("--count", "-k", min=1, help="How many to give.")]
Fields = Annotated[list[str] | None, Option(metavar="FIELD=VALUE", help="Only such documents. May be repeated.")]
OwnPipeline = Annotated[str | None, Option(help="Your own pipeline, if `index` was given one.")]
_PAGE = ".html"


def check_result_file(output: Path | None) -> None:
    from ..formats.row_writers import TABLES, check_format

    check_format(output, (*TABLES, ".json", _PAGE))
    check_output(output)


def open_collection(folder: Path, output: Path | None, pipeline: str | None = None) -> "Collection":
    from ..analysis.collection import Collection
    from ..pipeline.loading import load_parser

    check_result_file(output)
    return Collection.from_disk(folder, load_parser(pipeline) if pipeline else None)


def report(listing: "Listing", output: Path | None, page: Callable[[], str], nothing: str) -> None:
    from ..evaluation.reports import table
    from ..formats.row_writers import write_rows

    if listing.shown:
        print(table(listing.header, listing.shown, align=True))
    else:
        say(nothing)
    if output is None:
        return
    if (suffix := output.suffix.lower()) == _PAGE:
        emit([page()], output)
    elif suffix == ".json":
        write_json(output, listing.records)
    elif suffix == ".jsonl":
        emit(map(json_line, listing.records), output)
    else:
        write_rows(output, listing.rows, listing.columns)


def page_of(result: Any, title: str) -> Callable[[], str]:
    from ..visualize.results import result_page

    return lambda: result_page(result, title)


def fields_in(pairs: Sequence[str]) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for pair in pairs:
        key, is_pair, value = pair.partition("=")
        if not is_pair:
            raise InputError(f"--meta is {pair!r}. Give a field and a value, as in --meta author=Grimm.")
        fields.setdefault(key, []).append(value)
    return fields
