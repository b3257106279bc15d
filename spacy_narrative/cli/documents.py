"""The commands that read documents."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from ..errors import check_option
from ..formats.documents import ReadOptions
from .output import check_output, check_texts_folder, emit, say
from .stories import DEFAULT_SCORER, SCORER_HELP, Encoding

Pipeline = Annotated[str, Option(help="The spaCy pipeline to build on. Components that it has are kept as they are.")]
Events = Annotated[str | None, Option(help='The event extractor\'s weights: "reader", "events", "litbank" or a path.')]
Kinds = Annotated[str, Option(help="Kinds of event, joined by commas: verb, state, noun.")]
TextColumn = Annotated[str | None, Option(help='The column or field that holds the text, if it is not "text".')]
IdColumn = Annotated[str | None, Option(help='The column or field that names each document, if it is not "id".')]


def _kinds(text: str) -> tuple[str, ...]:
    from ..pipeline.event_extractor import KINDS

    kinds = {kind.strip() for kind in text.split(",")}
    for kind in kinds:
        check_option("--kinds", kind, KINDS)
    return tuple(sorted(kinds))


def extract(
    paths: Annotated[
        list[Path],
        Argument(help="Folders, or text, Markdown, HTML, EPUB, DOCX, table or JSON files. - is standard input."),
    ],
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="A .jsonl, .csv, .parquet or .spacy file. Makes the run resumable."),
    ] = None,
    vectors: Annotated[bool, Option("--vectors", help="Add each event's vector and context_vector.")] = False,
    characters: Annotated[bool, Option(help="Link roles to characters.")] = True,
    kinds: Kinds = "verb",
    events: Events = None,
    precision: Annotated[str | None, Option(help="The encoder's precision: int8 or float32.")] = None,
    pipeline: Pipeline = "en_core_web_sm",
    processes: Annotated[int | None, Option("--processes", "-n", min=1, help="Workers, each with a model.")] = None,
    ray: Annotated[str | None, Option(metavar="ADDRESS", help='Run on this Ray cluster, or on "local".')] = None,
    restart: Annotated[bool, Option("--restart", help="Discard an unfinished run, and do not resume it.")] = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    texts: Annotated[Path | None, Option(metavar="DIR", help="Save each text that the offsets index here.")] = None,
) -> None:
    """Write the events of documents: one JSON line an event, or the format that the output's name gives."""
    from ..export import run
    from ..export.annotator import Settings
    from ..formats.writers import DOCBIN
    from ..models.encoder import PRECISIONS

    check_option("--precision", precision, (*PRECISIONS, None))
    as_docs = output is not None and output.suffix.lower() == DOCBIN
    settings = Settings(pipeline, events, _kinds(kinds), characters, vectors, precision, as_docs)
    reading = ReadOptions(text_column, id_column, encoding)
    check_output(output)
    check_texts_folder(texts, paths)
    tally = run.extract(
        paths, output, settings, reading=reading, texts=texts, processes=processes, ray=ray, restart=restart
    )
    say(str(tally))
    if not tally.is_clean:
        raise Exit(1)


def render(
    file: Annotated[Path, Argument(help="A text, or a file of documents or of stories. - is standard input.")],
    output: Annotated[Path | None, Option("--output", "-o", help="The HTML file to write.")] = None,
    vectors: Annotated[bool, Option(help="Show attention and similar events, which needs the encoder.")] = True,
    scorer: Annotated[str, Option(help=f"For stories with endings: {SCORER_HELP}")] = DEFAULT_SCORER,
    kinds: Kinds = "verb",
    events: Events = None,
    pipeline: Pipeline = "en_core_web_sm",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
) -> None:
    """Draw a text's events, characters and endings as one self-contained HTML page."""
    from ..export.annotator import Settings
    from ..export.run import input_files
    from ..export.viewing import docs_to_view
    from ..visualize.page import render_page

    check_output(output)
    settings = Settings(pipeline, events, _kinds(kinds), vectors=vectors)
    reading = ReadOptions(text_column, id_column, encoding)
    docs, titles = docs_to_view(file, input_files([file], output, reading), reading, settings, scorer)
    emit([render_page(docs, titles)], output)
