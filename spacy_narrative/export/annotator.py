"""Running the pipeline over a batch of documents of any length."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import srsly
from spacy.tokens import Doc, DocBin

from .. import limits
from ..errors import InputError, ModelError, PipelineError
from ..extraction.text.prose import sentences_of
from ..formats.documents import Document
from ..pipeline.loading import PARSER, load_parser
from ..pipeline.parsing import pipes_made_by, run_by_paragraph
from .records import event_records

Batch = list[Document | str]
"""Documents, and in place of each that could not be read, the message that says why."""


@dataclass(frozen=True)
class Settings:
    """All that decides what a run writes."""

    pipeline: str = PARSER
    events: str | None = None
    kinds: tuple[str, ...] = ("verb",)
    characters: bool = True
    vectors: bool = False
    precision: str | None = None
    as_docs: bool = False


class Result(NamedTuple):
    payloads: list[bytes]
    """One packed record an event, or with `as_docs` one DocBin."""
    errors: list[str]


class Annotator:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.nlp = settings, load_parser(settings.pipeline)
        wanted: dict[str, dict[str, Any] | None] = {
            "event_extractor": {"pretrained": settings.events, "kinds": list(settings.kinds)},
            "character_linker": {} if settings.characters else None,
            "verb_embedder": {"precision": settings.precision} if settings.vectors or settings.precision else None,
            "recontextualizer": {} if settings.vectors else None,
        }
        for factory, config in wanted.items():
            if config is not None and not pipes_made_by(self.nlp, factory):
                self.nlp.add_pipe(factory, config=config)

    def docs(self, documents: Sequence[Document]) -> list[Doc]:
        docs = run_by_paragraph(self.nlp, [document.text for document in documents])
        for doc in docs:
            longest = max((span.end_char - span.start_char for span in sentences_of(doc)), default=0)
            limits.check_limit("A sentence's length", longest, limits.MAX_SENTENCE_CHARS, "Check that it is prose.")
        return docs

    def __call__(self, batch: Batch) -> Result:
        errors = [item for item in batch if isinstance(item, str)]
        done = list(self._survivors([item for item in batch if isinstance(item, Document)], errors))
        if not self.settings.as_docs:
            records = (record for pair in done for record in event_records(*pair, vectors=self.settings.vectors))
            return Result([srsly.msgpack_dumps(record) for record in records], errors)
        for document, doc in done:
            doc.user_data.update({"doc_id": document.id, "meta": document.meta, "offset": document.offset})
        return Result([DocBin(store_user_data=True, docs=[doc for _, doc in done]).to_bytes()], errors)

    def _survivors(self, documents: list[Document], errors: list[str]) -> Iterator[tuple[Document, Doc]]:
        try:
            yield from zip(documents, self.docs(documents))
        except (ModelError, PipelineError, OSError, MemoryError):
            raise  # no fault of the document's
        except Exception as error:
            if len(documents) == 1:
                reason = error if isinstance(error, InputError) else repr(error)
                errors.append(f"Document {documents[0].id}: {reason}")
            else:
                for document in documents:
                    yield from self._survivors([document], errors)
