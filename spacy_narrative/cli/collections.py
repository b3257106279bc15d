"""The commands that make a collection and ask it questions."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

from ..errors import InputError
from ..formats.documents import ReadOptions
from .documents import DateColumn, Events, IdColumn, Paths, Pipeline, Processes, Ray, Restart
from .output import check_output, emit, say
from .results import Count, Fields, Folder, Output, OwnPipeline, fields_in, open_collection, page_of, report
from .stories import Encoding, TextColumn
from .timelines import Statuses, statuses_in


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
    date_column: DateColumn = None,
) -> None:
    """Encode documents into a collection. A run that was stopped resumes when it is repeated."""
    from ..analysis.collection import Collection
    from ..export.annotator import Settings

    settings = Settings(pipeline, events=events, vectors=True, as_collection=True, timeline=True)
    collection, reading = Collection(), ReadOptions(text_column, id_column, encoding, date_column)
    tally = collection.index(
        paths, settings, reading, output, processes=processes, ray=ray, restart=restart, replace=replace
    )
    say(f"{tally} The collection has {len(collection):,} documents and {len(collection.data.events):,} events.")
    if not tally.is_clean:
        raise Exit(1)


def search(
    collection: Folder,
    phrase: Annotated[str | None, Argument(help='Such as "a servant betrays his master".')] = None,
    event: Annotated[int | None, Option(min=0, help="In place of a phrase, the row of an earlier hit.")] = None,
    count: Count = 10,
    character: Annotated[str | None, Option(help="Words of the name of someone who takes part.")] = None,
    role: Annotated[str | None, Option(help="agent, patient or oblique: the character's role.")] = None,
    realis: Annotated[bool | None, Option(help="Only what the text asserts, or only what it does not.")] = None,
    meta: Fields = None,
    status: Statuses = None,
    date: Annotated[str | None, Option(help="Only events within this period, such as 2020-03 or 2019/2021.")] = None,
    min_score: Annotated[
        float | None, Option(help="The lowest to give. With -1, the nearest even if nothing fits.")
    ] = None,
    context: Annotated[bool, Option("--context", help="Print the sentences around each event.")] = False,
    pipeline: OwnPipeline = None,
    output: Output = None,
) -> None:
    """Find the events that are most like a phrase, or like another event."""
    from ..analysis.listing import of_hits

    if (phrase is None) == (event is None):
        raise InputError("Give either a phrase or --event.")
    opened = open_collection(collection, output, pipeline)
    query = phrase or "" if event is None else opened.hit(event)
    filters: dict[str, Any] = {
        "meta": fields_in(meta or []),
        "status": statuses_in(status),
        "date": date,
        "min_score": min_score,
    }
    hits = opened.search(query, count, character=character, role=role, realis=realis, **filters)
    report(
        of_hits(hits, context=context),
        output,
        page_of(hits, phrase or f"Like event {event}"),
        "No event fits. `passages` looks for the words, and --min-score=-1 gives the nearest events anyway.",
    )


def passages(
    collection: Folder,
    query: Annotated[str, Argument(help="Some words, or a question.")],
    count: Count = 5,
    meta: Fields = None,
    pipeline: OwnPipeline = None,
    output: Output = None,
) -> None:
    """Find the passages that best fit some words or a question."""
    from ..analysis.listing import of_passages

    found = open_collection(collection, output, pipeline).passages(query, count, meta=fields_in(meta or []))
    report(of_passages(found), output, page_of(found, query), "No passage fits.")


def _inference(method: str, title: str, summary: str) -> Callable[..., None]:
    def command(
        collection: Folder,
        story: Annotated[Path, Argument(help="A file with one story. - is standard input.")],
        count: Count = 5,
        pipeline: OwnPipeline = None,
        output: Output = None,
        text_column: TextColumn = None,
        encoding: Encoding = None,
    ) -> None:
        from ..analysis.listing import of_inferences
        from ..export.viewing import only_document

        opened = open_collection(collection, output, pipeline)
        document = only_document(story, output, ReadOptions(text_column, None, encoding))
        found = getattr(opened, method)(document, count)
        listing = of_inferences(found, document.text, document.offset)
        report(listing, output, page_of(found, title), "The collection has no such step in any story like it.")

    command.__name__, command.__doc__ = method, summary
    return command


next_events = _inference("next_events", "What usually comes next", "Say what usually follows a story so far.")
missing_events = _inference(
    "missing_events", "What is left unsaid", "Say which usual steps a story leaves out, and where."
)


def characters(
    collection: Folder,
    count: Count = 50,
    min_documents: Annotated[int, Option(min=1, help="How many documents someone must be in.")] = 2,
    output: Output = None,
) -> None:
    """List who recurs across a collection's documents."""
    from ..analysis.listing import of_characters

    found = open_collection(collection, output).characters(min_documents=min_documents)[:count]
    report(of_characters(found), output, page_of(found, "Who recurs"), "No one recurs.")


def remove(collection: Folder, doc_ids: Annotated[list[str], Argument(help="The ids of its documents.")]) -> None:
    """Take documents out of a collection."""
    (opened := open_collection(collection, None)).remove(doc_ids)
    opened.to_disk(collection)
    say(f"The collection has {len(opened):,} documents and {len(opened.data.events):,} events.")


def similar(
    collection: Folder,
    doc_id: Annotated[str, Argument(help="A document's id.")],
    count: Count = 5,
    output: Output = None,
) -> None:
    """Find the documents whose plots are most like one's, and the events that they share."""
    from ..analysis.listing import of_similar

    found = open_collection(collection, output).similar(doc_id, count)
    report(of_similar(found), output, page_of(found, f"Like {doc_id}"), "It has no events, or no other document has.")


def schemas(
    collection: Folder,
    count: Annotated[int | None, Option("--count", "-k", min=1, help="Give only so many, the commonest.")] = None,
    min_support: Annotated[int | None, Option(min=2, help="How many documents a step must occur in.")] = None,
    output: Output = None,
) -> None:
    """Find the sequences of events that recur in a collection."""
    from ..analysis.listing import of_schemas

    found = open_collection(collection, output).schemas(min_support=min_support, progress=True)[:count]
    report(of_schemas(found), output, page_of(found, "Schemas"), "No sequence of events recurs.")


def draw_map(
    collection: Folder,
    output: Annotated[Path | None, Option("--output", "-o", help="The HTML file to write.")] = None,
    search: Annotated[
        list[str] | None, Option(help="A phrase whose hits the page is to hold. May be repeated.")
    ] = None,
    schemas: Annotated[bool, Option(help="Find the schemas, which takes most of the time.")] = True,
    pipeline: OwnPipeline = None,
) -> None:
    """Draw a collection as one page, with its map, its texts, its schemas and a search."""
    from ..visualize.collection import collection_page

    check_output(output)
    emit(
        [collection_page(open_collection(collection, None, pipeline), "The collection", search or (), schemas=schemas)],
        output,
    )
