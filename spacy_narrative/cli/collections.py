"""The commands that compare stories: `index`, `search`, `similar`, `align`, `schemas` and `map`."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from ..errors import InputError
from ..formats.documents import ReadOptions
from ..formats.files import json_line, write_json
from .documents import Events, IdColumn, Paths, Pipeline, Processes, Ray, Restart
from .output import check_output, emit, say
from .stories import Encoding, TextColumn

if TYPE_CHECKING:
    from ..analysis.collection import Collection
    from ..analysis.listing import Listing

Folder = Annotated[Path, Argument(help="A folder that `index` wrote.")]
Output = Annotated[
    Path | None, Option("--output", "-o", help="Also write .jsonl, .json, .csv or .parquet, or a picture as .html.")
]
Count = Annotated[int, Option("--count", "-k", min=1, help="How many to give.")]
_PAGE = ".html"


def _check(output: Path | None) -> None:
    from ..formats.row_writers import TABLES, check_format

    check_format(output, (*TABLES, ".json", _PAGE))
    check_output(output)


def _open(folder: Path, output: Path | None, pipeline: str | None = None) -> "Collection":
    from ..analysis.collection import Collection
    from ..pipeline.loading import load_parser

    _check(output)
    return Collection.from_disk(folder, load_parser(pipeline) if pipeline else None)


def _report(listing: "Listing", output: Path | None, page: Callable[[], str], nothing: str) -> None:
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


def _page(result: Any, title: str) -> Callable[[], str]:
    from ..visualize.results import result_page

    return lambda: result_page(result, title)


def index(
    paths: Paths,
    output: Annotated[Path, Option("--output", "-o", help="The collection's folder. One that is there is extended.")],
    events: Events = None,
    pipeline: Pipeline = "en_core_web_sm",
    processes: Processes = None,
    ray: Ray = None,
    restart: Restart = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    replace: Annotated[bool, Option("--replace", help="Let a new text replace the one with its id.")] = False,
) -> None:
    """Encode documents into a collection. A run that was stopped resumes when it is repeated."""
    from ..analysis.collection import Collection
    from ..export.annotator import Settings

    collection, settings = Collection(), Settings(pipeline, events=events, vectors=True, as_collection=True)
    reading = ReadOptions(text_column, id_column, encoding)
    tally = collection.index(
        paths, settings, reading, output, processes=processes, ray=ray, restart=restart, replace=replace
    )
    say(f"{tally} The collection has {len(collection):,} documents and {len(collection.data.events):,} events.")
    if not tally.is_clean:
        raise Exit(1)


def _fields(pairs: Sequence[str]) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = {}
    for pair in pairs:
        key, is_pair, value = pair.partition("=")
        if not is_pair:
            raise InputError(f"--meta is {pair!r}. Give a field and a value, as in --meta author=Grimm.")
        fields.setdefault(key, []).append(value)
    return fields


def search(
    collection: Folder,
    phrase: Annotated[str | None, Argument(help='Such as "a servant betrays his master".')] = None,
    event: Annotated[int | None, Option(min=0, help="In place of a phrase, the row of an earlier hit.")] = None,
    count: Count = 10,
    character: Annotated[str | None, Option(help="Words of the name of someone who takes part.")] = None,
    role: Annotated[str | None, Option(help="agent, patient or oblique: the character's role.")] = None,
    realis: Annotated[bool | None, Option(help="Only what the text asserts, or only what it does not.")] = None,
    meta: Annotated[
        list[str] | None, Option(metavar="FIELD=VALUE", help="Only such documents. May be repeated.")
    ] = None,
    pipeline: Annotated[str | None, Option(help="Your own pipeline, if `index` was given one.")] = None,
    output: Output = None,
) -> None:
    """Find the events that are most like a phrase, or like another event."""
    from ..analysis.listing import of_hits

    if (phrase is None) == (event is None):
        raise InputError("Give either a phrase or --event.")
    opened = _open(collection, output, pipeline)
    query = phrase or "" if event is None else opened.hit(event)
    hits = opened.search(query, count, character=character, role=role, realis=realis, meta=_fields(meta or []))
    _report(of_hits(hits), output, _page(hits, phrase or f"Like event {event}"), "No event fits.")


def similar(
    collection: Folder,
    doc_id: Annotated[str, Argument(help="A document's id.")],
    count: Count = 5,
    output: Output = None,
) -> None:
    """Find the documents whose plots are most like one's, and the events that they share."""
    from ..analysis.listing import of_similar

    found = _open(collection, output).similar(doc_id, count)
    _report(of_similar(found), output, _page(found, f"Like {doc_id}"), "It has no events, or no other document has.")


def align(
    left: Annotated[Path, Argument(help="A file with one telling.")],
    right: Annotated[Path, Argument(help="A file with another.")],
    output: Output = None,
    events: Events = None,
    pipeline: Pipeline = "en_core_web_sm",
    text_column: TextColumn = None,
    encoding: Encoding = None,
) -> None:
    """Match the events of two tellings of a story."""
    from ..analysis import alignment
    from ..analysis.listing import of_matches
    from ..analysis.results import Match
    from ..export.annotator import Settings
    from ..export.records import event_records
    from ..export.viewing import annotated, only_document
    from ..visualize.tellings import alignment_page

    _check(output)
    documents = [only_document(path, output, ReadOptions(text_column, None, encoding)) for path in (left, right)]
    sides = list(annotated(documents, Settings(pipeline, events=events, vectors=True)))
    docs = [doc for _, doc in sides]
    matches = alignment.align(*docs)
    ours, theirs = (dict(zip(doc._.events, event_records(text, doc, vectors=False))) for text, doc in sides)
    listing = of_matches([Match(ours[match.left], theirs[match.right], match.score) for match in matches])
    names = left.name, right.name
    _report(listing, output, lambda: alignment_page(matches, docs, "Two tellings", names), "They share no events.")


def schemas(
    collection: Folder,
    count: Annotated[int | None, Option("--count", "-k", min=1, help="Give only so many, the commonest.")] = None,
    min_support: Annotated[int | None, Option(min=2, help="How many documents a step must occur in.")] = None,
    output: Output = None,
) -> None:
    """Find the sequences of events that recur in a collection."""
    from ..analysis.listing import of_schemas

    found = _open(collection, output).schemas(min_support=min_support, progress=True)[:count]
    _report(of_schemas(found), output, _page(found, "Schemas"), "No sequence of events recurs.")


def draw_map(
    collection: Folder,
    output: Annotated[Path | None, Option("--output", "-o", help="The HTML file to write.")] = None,
) -> None:
    """Draw a collection as a map, on which similar plots lie near each other."""
    check_output(output)
    emit([_page(_open(collection, None), "A map of the collection")()], output)
