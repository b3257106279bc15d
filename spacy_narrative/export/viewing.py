"""Annotating files for the commands that need whole Docs."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy.tokens import Doc
from tqdm import tqdm

from ..annotations.stories import make_story
from ..errors import InputError
from ..extraction.parsing.components import pipes_made_by
from ..extraction.parsing.paragraphs import run_by_paragraph
from ..formats.documents import Document, ReadOptions, scan_documents
from ..formats.readings import is_reading
from ..formats.sources import source_name
from ..formats.stories import STORY_COLUMNS, Story
from ..formats.tables import or_raise
from ..formats.whole_stories import stories_or_documents
from .annotator import Annotator, Settings
from .characters import checking_fit
from .run import input_files

_BRIEF = 20_000


def docs_to_view(
    path: Path,
    files: Sequence[Path],
    reading: ReadOptions,
    settings: Settings,
    scorer: str | None,
    *,
    coherence: bool = False,
    continuity: bool = False,
) -> tuple[list[Doc], list[str]]:
    """The Docs of a file, or of a folder's files, and their titles."""
    stories: list[Story] = []
    if list(files) == [path] and not is_reading(path):
        stories, documents = stories_or_documents(path, reading, STORY_COLUMNS)
    else:
        documents = list(or_raise(scan_documents(files, reading)))
    if not stories and not any(document.text.strip() for document in documents):
        raise InputError.at(source_name(path), None, "holds no text. Check that it is the right file.")
    settings.check(documents)
    annotator, judges_whole = Annotator(settings), coherence or continuity
    if stories or judges_whole or not all(map(settings.reuses, documents)):
        nlp = annotator.nlp
        if (stories or judges_whole) and not pipes_made_by(nlp, "ending_scorer"):
            nlp.add_pipe("ending_scorer", config={"pretrained": scorer, "explain": True, "continuity": continuity})
        for pipe in pipes_made_by(nlp, "ending_scorer"):
            pipe.coherence, pipe.continuity = pipe.coherence or coherence, pipe.continuity or continuity
            pipe.shows_progress = True
    if stories:
        docs = run_by_paragraph(nlp, [make_story(nlp, story.story, story.endings) for story in stories])
        for doc, story in zip(docs, stories):
            doc._.ending_label = story.label
        return docs, [str(story.id) for story in stories]
    titles = [str(document.meta.get("title") or Path(document.id).name) for document in documents]
    docs = annotator.docs(documents)
    for pipe in pipes_made_by(annotator.nlp, "ending_scorer") if judges_whole else ():
        docs = [pipe(doc) if settings.reuses(document) else doc for document, doc in zip(documents, docs)]
    found = zip(documents, docs)
    return [doc for _, doc in checking_fit(settings.cast, found)], titles


def annotated_documents(
    paths: Sequence[Path], output: Path | None, reading: ReadOptions, settings: Settings
) -> Iterator[tuple[Document, Doc]]:
    """One at a time. All are read first, so that a bad file stops the command before its long work."""
    return annotated(list(or_raise(scan_documents(input_files(paths, output, reading), reading))), settings)


def only_document(path: Path, output: Path | None, reading: ReadOptions) -> Document:
    documents = list(or_raise(scan_documents(input_files([path], output, reading), reading)))
    if len(documents) != 1:
        problem = f"holds {len(documents):,} documents. Give one telling a file, or use `index` and `similar`."
        raise InputError.at(source_name(path), None, problem)
    return documents[0]


def annotated(documents: Sequence[Document], settings: Settings) -> Iterator[tuple[Document, Doc]]:
    settings.check(documents)
    size, annotator = sum(len(one.text) for one in documents if not settings.reuses(one)), Annotator(settings)
    with tqdm(desc="Reading", total=size, unit=" characters", unit_scale=True, disable=size < _BRIEF) as progress:
        for document in documents:
            try:
                yield document, annotator.docs([document])[0]
            except InputError as error:
                raise InputError(f"Document {document.id}: {error}") from None
            progress.update(len(document.text))
