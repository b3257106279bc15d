"""The base of the components: prepare, forward, annotate."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch
from spacy.vocab import Vocab
from thinc.api import get_current_ops, use_ops

from ..annotations.extensions import register_extensions
from ..extraction.draft import Draft
from ..extraction.parsing.components import PARSERS, pipes_made_by
from ..formats.files import atomic
from ..models import hub
from ..models.encoder import Encoder, EncoderSpec
from ..models.parser import parser_with_vocab
from ..models.sharing import Shared, guard_forks
from ..models.transformer_output import has_sentence_transformer
from ..models.vectors import Need, Vectors, encode
from . import defaults
from .defaults import Defaults


class Component(Pipe):
    """`predict` fills a draft for each Doc and changes none. `set_annotations` commits the drafts."""

    precision: str | None = None
    stored_files: tuple[str, ...] = (defaults.FILE,)

    def __init__(self, nlp: Language, name: str) -> None:
        register_extensions()
        guard_forks()
        self.nlp, self.name, self.defaults = nlp, name, defaults.CURRENT
        self.backend = get_current_ops().name
        """thinc's, which `spacy.require_gpu` sets for its own thread alone."""
        self._parser = Shared(parser_with_vocab)
        self._encoders: dict[tuple[EncoderSpec, str], Encoder] = {}

    def prepare(self, docs: Sequence[Doc]) -> list[Draft]:
        """Check the Docs, and supply what earlier components would have."""
        return [Draft(doc) for doc in docs]

    def needs(self, draft: Draft) -> list[Need]:
        """The vectors that `forward` reads."""
        return []

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> Iterable[Any]:
        """An output for each draft."""
        raise NotImplementedError

    def annotate(self, draft: Draft, output: Any, vectors: Vectors) -> None:
        raise NotImplementedError

    def predict(self, docs: Iterable[Doc]) -> list[Draft]:
        drafts = self.prepare(list(docs))
        vectors = self.encode(drafts)
        for draft, output, found in zip(drafts, self.forward(drafts, vectors), vectors):
            self.annotate(draft, output, found)
        return drafts

    def set_annotations(self, docs: Iterable[Doc], scores: Iterable[Draft]) -> None:
        for doc, draft in zip(docs, scores):
            draft.commit(doc)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]), doc)

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, size=batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def encode(self, drafts: Sequence[Draft]) -> list[Vectors]:
        return encode(drafts, [self.needs(draft) for draft in drafts], self.encoder_for)

    def encoder_for(self, spec: EncoderSpec) -> Encoder:
        """At the precision of the pipeline's `verb_embedder`. Its model stays loaded while this component lives."""
        precision = self.precision
        for embedder in pipes_made_by(self.nlp, "verb_embedder") if precision is None else ():
            if hub.repository(embedder.encoder) == hub.repository(spec.name) or embedder.precision == "float32":
                precision = embedder.precision
        reuses = precision != "int8" and has_sentence_transformer(self.nlp, spec.name)
        with use_ops(self.backend):
            encoder = Encoder(spec, precision, int8_by_default=() if reuses else self.defaults.int8, reuses=reuses)
        encoder.share_models_with(self._encoders.setdefault((spec, encoder.precision), encoder))
        return encoder

    def parser_for(self, vocab: Vocab) -> Language:
        """The pipeline that made this component, or spaCy's small one if that has no parser.

        spaCy tells a component nothing of the pipeline that it is sourced into.
        """
        return self.nlp if pipes_made_by(self.nlp, *PARSERS) else self._parser(vocab)

    def saved_defaults(self) -> Defaults:
        return self.defaults

    def to_files(self) -> dict[str, bytes]:
        return {defaults.FILE: self.saved_defaults().to_bytes()}

    def from_files(self, files: dict[str, bytes], origin: str) -> None:
        self.defaults = Defaults.from_bytes(files.get(defaults.FILE))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        for name, content in self.to_files().items():
            with atomic(Path(path, name)) as draft:
                draft.write_bytes(content)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        paths = (Path(path, name) for name in self.stored_files)
        self.from_files({file.name: file.read_bytes() for file in paths if file.exists()}, str(path))
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return bytes(srsly.msgpack_dumps(self.to_files()))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        files: Any = srsly.msgpack_loads(bytes_data)
        self.from_files(files, "these bytes")
        return self
