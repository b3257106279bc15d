"""Annotating a file of either stories or documents, for the visualiser."""

from pathlib import Path

from spacy.tokens import Doc

from ..annotations.stories import make_story
from ..errors import InputError
from ..formats.documents import DOCUMENT_COLUMNS, holds_records, read_documents
from ..formats.stories import STORY_COLUMNS, read_stories
from ..formats.tables import Columns, read_rows
from ..pipeline.parsing import pipes_made_by
from .annotator import Annotator, Settings

_EITHER = Columns(
    lambda keys: STORY_COLUMNS.match(keys) or DOCUMENT_COLUMNS.match(keys),
    f"{DOCUMENT_COLUMNS.description}, or {STORY_COLUMNS.description}",
)


def _holds_stories(path: Path) -> bool:
    if path.is_dir() or not holds_records(path, _EITHER):
        return False
    first = next(read_rows(path, _EITHER), None)
    return first is not None and STORY_COLUMNS.in_row(first.fields)


def docs_to_view(path: Path, settings: Settings, scorer: str) -> tuple[list[Doc], list[str]]:
    """The file's Docs and their titles."""
    if _holds_stories(path):
        stories = read_stories(path)
        nlp = Annotator(settings).nlp
        if not pipes_made_by(nlp, "ending_scorer"):
            nlp.add_pipe("ending_scorer", config={"pretrained": scorer, "explain": True})
        docs = nlp.pipe(make_story(nlp, story.story, story.endings) for story in stories)
        return list(docs), [str(story.id) for story in stories]
    documents = list(read_documents([path]))
    if not any(document.text.strip() for document in documents):
        raise InputError.at(path, None, "holds no text. Check that it is the right file.")
    titles = [str(document.meta.get("title") or Path(document.id).name) for document in documents]
    return Annotator(settings).docs(documents), titles
