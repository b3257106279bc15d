"""The base of the components: prepare, forward, annotate."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import dropwhile
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch

from ..annotations.extensions import register_extensions
from ..extraction.draft import Draft
from ..formats.files import atomic
from ..models.encoder import Encoder, EncoderSpec
from ..models.sharing import guard_forks
from ..models.vectors import Need, Vectors, encode
from . import defaults
from .defaults import Defaults
from .encoders import encoder_for
from .home import Home

_NAME: Any = vars(Pipe)["name"]


class Component(Pipe):
    """`predict` fills a draft for each Doc and changes none. `set_annotations` commits the drafts."""

    precision: str | None = None
    stored_files: tuple[str, ...] = (defaults.FILE,)

    def __init__(self, nlp: Language, name: str) -> None:
        register_extensions()
        guard_forks()
        self.home, self.defaults = Home(nlp), defaults.CURRENT
        self.name = name
        self._encoders: dict[tuple[EncoderSpec, str], Encoder] = {}

    def prepare(self, docs: Sequence[Doc]) -> list[Draft]:
        """Check the Docs, and supply what earlier components would have."""
        return [Draft(doc) for doc in docs]

    def needs(self, draft: Draft) -> list[Need]:
        """The vectors that `forward` reads. Earlier components ask too, so that one pass serves all."""
        return []

    def reads_pass_of(self, reader: str) -> bool:
        """Whether the reader with these weights should put its pass by."""
        return False

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> Iterable[Any]:
        """An output for each draft."""
        raise NotImplementedError

    def annotate(self, draft: Draft, output: Any, vectors: Vectors) -> None:
        raise NotImplementedError

    def predict(self, docs: Iterable[Doc]) -> list[Draft]:
        drafts = self.prepare(list(docs))
        vectors = self.encode(drafts)
        for draft, output, own in zip(drafts, self.forward(drafts, vectors), vectors):
            self.annotate(draft, output, own)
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

    def pipes_from_here(self, drafts: Sequence[Draft]) -> list["Component"]:
        """The package's components in the Docs' pipeline, from the one of this name on."""
        pipeline = self.home.of([draft.source for draft in drafts]).pipeline
        rest = dropwhile(lambda entry: entry[0] != self.name, pipeline)
        return [pipe for _, pipe in rest if isinstance(pipe, Component)]

    def encode(self, drafts: Sequence[Draft]) -> list[Vectors]:
        nlp = self.home.of([draft.source for draft in drafts])
        pipes = self.pipes_from_here(drafts)
        later = pipes[1:] if self in pipes else []
        return encode(
            drafts,
            [self.needs(draft) for draft in drafts],
            partial(self.encoder_in, nlp),
            lambda draft: [need for pipe in later for need in pipe.needs(draft)],
        )

    def encoder_in(self, nlp: Language, spec: EncoderSpec) -> Encoder:
        """The encoder as that pipeline runs it. Its model stays loaded while this component lives."""
        encoder = encoder_for(nlp, spec, self.precision, self.defaults.int8)
        encoder.share_models_with(self._encoders.setdefault((spec, encoder.precision), encoder))
        return encoder

    @property
    def nlp(self) -> Language:
        return self.home.latest

    @property
    def name(self) -> str:
        return str(_NAME.__get__(self))

    @name.setter
    def name(self, name: str) -> None:
        _NAME.__set__(self, name)
        self.home.follow_caller()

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
