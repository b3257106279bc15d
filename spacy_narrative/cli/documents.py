"""The commands that read documents."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from ..errors import InputError, check_option
from ..formats.documents import ReadOptions
from .output import check_output, check_texts_folder, emit, say
from .stories import Continuity, Encoding, Scorer, TextColumn

if TYPE_CHECKING:
    from ..export.annotator import Settings

Pipeline = Annotated[str, Option(help="The spaCy pipeline to build on. Components that it has are kept as they are.")]
Events = Annotated[str | None, Option(help='The event extractor\'s weights: "reader", "events" or a path.')]
Kinds = Annotated[str, Option(help="Kinds of event, joined by commas: verb, state, noun.")]
IdColumn = Annotated[str | None, Option(help='The column or field that names each document, if it is not "id".')]
DateColumn = Annotated[str | None, Option(help='The column or field with each document\'s date, if it is not "date".')]
Paths = Annotated[
    list[Path],
    Argument(
        help="Folders; text, Markdown, HTML, EPUB, DOCX, PDF, table or JSON files; or saved readings. - is stdin."
    ),
]
Linker = Annotated[str | None, Option(help='The character linker\'s weights: "linker", "characters" or a path.')]
Processes = Annotated[int | None, Option("--processes", "-n", min=1, help="Workers, each with a model.")]
Ray = Annotated[str | None, Option(metavar="ADDRESS", help='Run on this Ray cluster, or on "local".')]
Restart = Annotated[bool, Option("--restart", help="Discard an unfinished run, and do not resume it.")]
CastFile = Annotated[Path | None, Option("--cast", help="A corrected cast, as the command `cast` writes one.")]

CorrectionFiles = Annotated[
    list[Path] | None, Option("--corrections", help="A table of corrections, such as a filled review. May be repeated.")
]


def kinds_in(text: str) -> tuple[str, ...]:
    from ..pipeline.event_extractor import KINDS

    kinds = {kind.strip() for kind in text.split(",")}
    for kind in kinds:
        check_option("--kinds", kind, KINDS)
    return tuple(sorted(kinds))


def settings_for(
    pipeline: str, *, cast: Path | None, corrections: list[Path] | None = None, **others: Any
) -> "Settings":
    from ..export.annotator import Settings
    from ..formats.cast import read_cast
    from ..formats.corrections import read_corrections

    if (cast or corrections) and not others.get("characters", True):
        option = "--cast" if cast else "--corrections"
        raise InputError(f"{option} corrects the characters, which --no-characters leaves out. Give one or the other.")
    others["corrections"] = read_corrections(corrections) if corrections else None
    return Settings(pipeline, cast=None if cast is None else read_cast(cast), **others)


def extract(
    paths: Paths,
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
    processes: Processes = None,
    ray: Ray = None,
    restart: Restart = False,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    texts: Annotated[Path | None, Option(metavar="DIR", help="Save each text that the offsets index here.")] = None,
    linker: Linker = None,
    cast: CastFile = None,
    corrections: CorrectionFiles = None,
    timeline: Annotated[
        bool, Option(help="Add each event's date, rank in time and causes. It needs the reader.")
    ] = True,
    date_column: DateColumn = None,
) -> None:
    """Write the events of documents: one JSON line an event, or the format that the output's name gives."""
    from ..export import run
    from ..formats.readings import DOCBIN
    from ..models.runtime import PRECISIONS

    check_option("--precision", precision, (*PRECISIONS, None))
    as_docs = output is not None and output.suffix.lower() == DOCBIN
    outputs = {"characters": characters, "vectors": vectors, "precision": precision, "as_docs": as_docs}
    outputs |= {"verb_vectors": vectors, "timeline": timeline}
    settings = settings_for(
        pipeline, events=events, kinds=kinds_in(kinds), linker=linker, cast=cast, corrections=corrections, **outputs
    )
    reading = ReadOptions(text_column, id_column, encoding, date_column)
    check_output(output)
    check_texts_folder(texts, paths)
    tally = run.extract(
        paths, output, settings, reading=reading, texts=texts, processes=processes, ray=ray, restart=restart
    )
    say(str(tally))
    if not tally.is_clean:
        raise Exit(1)


def render(
    file: Annotated[
        Path, Argument(help="A text, a saved reading, or a file of documents or of stories. - is standard input.")
    ],
    output: Annotated[Path | None, Option("--output", "-o", help="The HTML file to write.")] = None,
    vectors: Annotated[
        bool | None, Option(help="Work out attention and similar events. On, but for a saved reading.")
    ] = None,
    scorer: Scorer = None,
    kinds: Kinds = "verb",
    events: Events = None,
    pipeline: Pipeline = "en_core_web_sm",
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
    linker: Linker = None,
    cast: CastFile = None,
    corrections: CorrectionFiles = None,
    coherence: Annotated[bool, Option("--coherence", help="Show how well each sentence follows.")] = False,
    continuity: Continuity = False,
) -> None:
    """Draw a text's events, characters and endings as one self-contained HTML page."""
    from ..export.run import input_files
    from ..export.viewing import docs_to_view
    from ..formats.readings import is_reading
    from ..visualize.page import render_page

    check_output(output)
    vectors = not is_reading(file) if vectors is None else vectors
    settings = settings_for(
        pipeline,
        events=events,
        kinds=kinds_in(kinds),
        vectors=vectors,
        timeline=not is_reading(file),
        linker=linker,
        cast=cast,
        corrections=corrections,
    )
    reading = ReadOptions(text_column, id_column, encoding)
    docs, titles = docs_to_view(
        file,
        input_files([file], output, reading),
        reading,
        settings,
        scorer,
        coherence=coherence,
        continuity=continuity,
    )
    emit([render_page(docs, titles)], output)
