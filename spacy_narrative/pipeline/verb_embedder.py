"""The `verb_embedder` component."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.util import minibatch

from ..errors import check_option
from ..models.encoder import PRECISIONS, EncoderSpec
from ..models.hub import DEFAULT_ENCODER
from ..models.vectors import embed
from .encoders import encoder_for
from .event_extractor import EventExtractor


class VerbEmbedder(Pipe):
    """Sets each event's `vector`: its predicate, as a frozen encoder reads it within the sentence."""

    def __init__(
        self,
        nlp: Language,
        name: str = "verb_embedder",
        *,
        encoder: str = DEFAULT_ENCODER,
        layer: int | None = None,
        precision: str | None = None,
    ) -> None:
        check_option("precision", precision, (*PRECISIONS, None))
        self.nlp, self.name = nlp, name
        self.encoder, self.layer, self.precision = encoder, layer, precision
        self.extractor = EventExtractor(nlp, name)

    def __call__(self, doc: Doc) -> Doc:
        self._embed([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for docs in minibatch(stream, size=batch_size):
            try:
                self._embed(docs)
            except Exception as error:
                self.get_error_handler()(self.name, self, docs, error)
            else:
                yield from docs

    def _embed(self, docs: list[Doc]) -> None:
        self.extractor.ensure(docs)
        spec = EncoderSpec.resolve(self.encoder, self.layer)
        embed(docs, encoder_for(self.nlp, spec, self.precision), exactly=self.precision is not None)
