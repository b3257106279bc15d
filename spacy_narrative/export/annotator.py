"""Running the pipeline over a batch of documents of any length."""

import gc
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from .. import limits
from ..annotations import storage
from ..annotations.records import CONTEXT, EVIDENCE, MENTION, QUOTE, SCENE, VECTOR
from ..errors import InputError, ModelError, PipelineError, logger
from ..extraction.parsing.components import pipes_made_by
from ..extraction.parsing.paragraphs import check_prose, run_by_paragraph
from ..extraction.text.marking import storable
from ..extraction.text.sentences import sentences_of
from ..formats.cast import Cast
from ..formats.corrections import Corrections
from ..formats.dates import date_field, iso_date
from ..formats.documents import Document
from ..models.parser import PARSER, load_parser
from ..pipeline.loading import base_pipeline
from ..pipeline.reads_events import has_been_read
from .characters import RowKey, fitting_rows
from .provenance import weights_of
from .records import WHOLE_SENTENCE_CHARS, event_records, pack, pack_entry, place_of


class Task(NamedTuple):
    document: Document
    text_file: str | None = None
    """The name under which its text was saved."""


Batch = list[Task | InputError]
"""Documents, and in place of each that could not be read, the error that says why."""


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
    linker: str | None = None
    cast: Cast | None = None
    """Read already, so that every worker has it, and a run does not resume with another."""
    as_collection: bool = False
    contexts: str | None = None
    """The recontextualizer's weights."""
    verb_vectors: bool = False
    """Whether `vector` is to be BERT's."""
    corrections: Corrections | None = None
    needs_confidence: bool = False
    timeline: bool = False

    @property
    def has_edits(self) -> bool:
        return bool(self.cast or (self.corrections and self.corrections.rows))

    def check(self, documents: Sequence[Document]) -> None:
        if self.corrections:
            self.corrections.check(documents)

    def reuses(self, document: Document) -> bool:
        """Whether a saved reading will do, or its text is to be read in another way."""
        is_default = (self.pipeline, self.events, self.kinds, self.precision) == (PARSER, None, ("verb",), None)
        doc = document.reading
        return doc is not None and is_default and not self.as_collection and has_been_read(doc)


class Result(NamedTuple):
    payloads: list[bytes]
    """One packed record an event; with `as_docs` one DocBin; with `as_collection` one entry a document."""
    errors: list[str]
    notices: list[str]
    weights: dict[str, str]
    """What made the payloads, as `weights_of` gives it. Empty if no document reached the pipeline."""
    fitting: list[RowKey]
    """The rows of the user's cast that fit someone in these documents."""


def build_pipeline(settings: Settings) -> Language:
    is_plain = settings.events == "events" and not (
        settings.has_edits or settings.needs_confidence
    )  # the path with no encoder
    linker = settings.linker or ("characters" if is_plain else None)
    if settings.pipeline != PARSER or (settings.characters and linker not in (None, "linker")):
        nlp = load_parser(settings.pipeline)  # the light linker, or another component, may read any of it
    else:
        nlp = base_pipeline(settings.events, exclude=[] if settings.as_docs else ["ner"])  # a DocBin keeps entities
    wanted: dict[str, dict[str, Any] | None] = {
        "event_extractor": {"pretrained": settings.events, "kinds": list(settings.kinds)},
        "character_linker": {"pretrained": linker} if settings.characters else None,
        "event_linker": {} if settings.timeline and settings.events in (None, "reader") else None,
        "verb_embedder": {"precision": settings.precision} if settings.verb_vectors or settings.precision else None,
        "recontextualizer": {"pretrained": settings.contexts} if settings.vectors else None,
    }
    for factory, config in wanted.items():
        if config is not None and not pipes_made_by(nlp, factory):
            nlp.add_pipe(factory, config=config)
    return _with_edits(nlp, settings)


def _with_edits(nlp: Language, settings: Settings) -> Language:
    for pipe in pipes_made_by(nlp, "character_linker"):
        pipe.cast, pipe.corrections = settings.cast or pipe.cast, settings.corrections or pipe.corrections
    return nlp


def _date_in(meta: dict[str, Any]) -> str | None:
    with suppress(InputError):
        return iso_date(meta.get(date_field(meta) or ""))
    return None


def _prose_only(tasks: Iterable[Task], errors: list[str]) -> Iterator[Task]:
    """What is refused here needs no pipeline to be loaded."""
    for task in tasks:
        try:
            check_prose(task.document.text, task.document.markup)
        except InputError as error:
            errors.append(f"Document {task.document.id}: {error}")
        else:
            yield task


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """A novel makes millions of small objects. Each sweep that they set off walks all of torch's and spaCy's too."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class Annotator:
    def __init__(self, settings: Settings, nlp: Language | None = None) -> None:
        self.settings = settings
        if nlp is not None:
            self.nlp = nlp

    @cached_property
    def nlp(self) -> Language:
        """Loaded at first use, so that input which is refused is refused at once."""
        return build_pipeline(self.settings)

    @cached_property
    def _relinker(self) -> Any:
        """A linker alone, which loads no encoder until it is given a text to read."""
        linker = (nlp := spacy.blank("en")).add_pipe("character_linker", config={"pretrained": self.settings.linker})
        _with_edits(nlp, self.settings)
        return linker

    def _must_link(self, doc: Doc) -> bool:
        settings, evidence = self.settings, storage.get(doc, EVIDENCE, 0)
        if not (settings.characters and len(doc)):
            return False
        if not (settings.has_edits or settings.linker):
            is_linked = bool(storage.find(doc, MENTION)) or bool(storage.find(doc, QUOTE))
            return evidence is None and (settings.needs_confidence or not is_linked)
        if evidence and evidence["weights"].startswith("custom-") and settings.linker is None:
            raise InputError("It was linked with weights of your own. Name them with --linker, or use their `relink`.")
        return not self._relinker.can_relink(doc)

    def revised(self, document: Document) -> Doc:
        """A saved Doc with the edits applied. Only the components whose work it lacks are run."""
        doc, settings = document.reading, self.settings
        assert doc is not None
        saved = doc.user_data.get("meta") or {}
        if is_redated := _date_in(saved) != _date_in(document.meta):
            doc.user_data["meta"] = storable(document.meta)
        lacking = {
            "character_linker": self._must_link(doc),
            "event_linker": settings.timeline and len(doc) > 0 and (is_redated or not storage.find(doc, SCENE)),
            "verb_embedder": settings.verb_vectors and not storage.find(doc, VECTOR),
            "recontextualizer": settings.vectors and not storage.find(doc, CONTEXT),
        }
        with _without_garbage_collection():
            if lacking["character_linker"]:
                logger.warning("%s lacks this linker's evidence, and is read again.", document.id or "The Doc")
            elif settings.has_edits:
                self._relinker.relink(doc)
            if factories := [factory for factory, lacks in lacking.items() if lacks]:
                doc = Doc(self.nlp.vocab).from_bytes(doc.to_bytes())
                for pipe in pipes_made_by(self.nlp, *factories):
                    doc = pipe(doc)
        return doc

    def docs(self, documents: Sequence[Document]) -> list[Doc]:
        unread = [document for document in documents if not self.settings.reuses(document)]
        read = iter(self._read(unread) if unread else ())
        return [self.revised(document) if self.settings.reuses(document) else next(read) for document in documents]

    def _read(self, documents: Sequence[Document]) -> list[Doc]:
        with _without_garbage_collection():
            docs = run_by_paragraph(self.nlp, documents)
        for document, doc in zip(documents, docs):
            places = (place_of(sentence, document) for sentence in sentences_of(doc))
            longest = max((end - start for start, end in places), default=0)
            limits.check_limit("A sentence's length", longest, limits.MAX_SENTENCE_CHARS, "Check that it is prose.")
        return docs

    def __call__(self, batch: Batch) -> Result:
        result = Result([], [str(item) for item in batch if isinstance(item, InputError)], [], {}, [])
        tasks = list(_prose_only((item for item in batch if isinstance(item, Task)), result.errors))
        docs = DocBin(store_user_data=True)
        if not all(self.settings.reuses(task.document) for task in tasks):
            result.weights.update(weights_of(self.nlp))  # a pipeline that fails to load is no document's fault
        for (document, text_file), doc in self._survivors(tasks, result.errors):
            result.fitting.extend(fitting_rows(self.settings.cast, doc) if self.settings.cast else ())
            if self.settings.as_docs:
                doc.user_data.update(doc_id=document.id, meta=storable(document.meta), offset=document.offset)
                doc.user_data.update({"text_file": text_file} if text_file else {})
                docs.add(doc)
                continue
            if self.settings.as_collection:
                result.payloads.append(pack_entry(document, doc, result.weights))
                continue
            excerpts = 0
            for record in event_records(document, doc, vectors=self.settings.vectors):
                if text_file:
                    record["text_file"] = text_file
                result.payloads.append(pack(record))
                excerpts += record["sentence_is_excerpt"]
            if excerpts:
                result.notices.append(
                    f"Document {document.id}: a sentence over {WHOLE_SENTENCE_CHARS:,} characters is given whole "
                    f"with its first event only. {excerpts:,} records hold an excerpt, and have sentence_is_excerpt."
                )
        return result._replace(payloads=[docs.to_bytes()]) if self.settings.as_docs else result

    def _survivors(self, tasks: list[Task], errors: list[str]) -> Iterator[tuple[Task, Doc]]:
        try:
            yield from zip(tasks, self.docs([task.document for task in tasks]) if tasks else [])
        except (ModelError, PipelineError, OSError, MemoryError):
            raise  # no fault of the document's
        except Exception as error:
            if len(tasks) == 1:
                reason = error if isinstance(error, InputError) else repr(error)
                errors.append(f"Document {tasks[0].document.id}: {reason}")
            else:
                for task in tasks:
                    yield from self._survivors([task], errors)
