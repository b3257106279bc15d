"""Saved readings and Docs, with a cast and corrections applied."""

import os
from pathlib import Path

from spacy.tokens import Doc

from ..annotations.extensions import register_extensions
from ..errors import InputError
from ..formats.cast import read_cast
from ..formats.corrections import Source, read_corrections
from ..formats.documents import Document, document_of, read_documents
from ..formats.readings import is_reading
from .annotator import Annotator, Settings
from .characters import checking_fit

StrPath = str | os.PathLike[str]


def _corrected(documents: list[Document], cast: StrPath | None, corrections: Source | None) -> list[Doc]:
    register_extensions()
    settings = Settings(
        cast=None if cast is None else read_cast(Path(cast)),
        corrections=None if corrections is None else read_corrections(corrections),
        characters=cast is not None or corrections is not None,
    )
    settings.check(documents)
    annotator = Annotator(settings)
    found = ((document, annotator.revised(document)) for document in documents)
    return [doc for _, doc in checking_fit(settings.cast, found)]


def read_docs(path: StrPath, *, cast: StrPath | None = None, corrections: Source | None = None) -> list[Doc]:
    """The Docs that `extract --output F.spacy` saved, with a cast and corrections applied.

    This loads no encoder, unless a Doc is to be corrected and lacks the linker's evidence.
    """
    if not is_reading(Path(path)):
        raise InputError.at(
            Path(path), None, "is no saved reading. `spacy narrative extract BOOK -o F.spacy` makes one."
        )
    return _corrected(list(read_documents(path)), cast, corrections)


def correct(doc: Doc, corrections: Source | None = None, *, cast: StrPath | None = None) -> Doc:
    """A copy of a Doc, with a cast and corrections applied. Those that it has had before still hold.

    corrections: a file, or rows such as `{"kind": "speaker", "start": 1, "end": 9, "character": "Ann"}`.
    """
    return _corrected([document_of(doc.copy())], cast, corrections)[0]
