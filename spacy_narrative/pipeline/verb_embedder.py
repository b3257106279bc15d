"""The `verb_embedder` component."""

from collections.abc import Sequence
from dataclasses import replace

from spacy.language import Language

from ..annotations.records import EVENT
from ..errors import check_option
from ..extraction.draft import Draft
from ..models import hub
from ..models.encoder import EncoderSpec
from ..models.runtime import PRECISIONS
from ..models.vectors import Need, Vectors
from .defaults import Defaults
from .reads_events import ReadsEvents


class VerbEmbedder(ReadsEvents):
    """Sets each event's `vector`: its predicate, as a frozen encoder reads it within the sentence."""

    def __init__(
        self,
        nlp: Language,
        name: str = "verb_embedder",
        *,
        encoder: str = hub.DEFAULT_ENCODER,
        layer: int | None = None,
        precision: str | None = None,
    ) -> None:
        check_option("precision", precision, (*PRECISIONS, None))
        super().__init__(nlp, name)
        self.encoder, self.layer, self.precision = encoder, layer, precision

    @property
    def spec(self) -> EncoderSpec:
        layer = self.defaults.layers.get(hub.repository(self.encoder)) if self.layer is None else self.layer
        return EncoderSpec.resolve(hub.pinned(self.encoder, self.defaults.revisions), layer)

    def needs(self, draft: Draft) -> list[Need]:
        return [Need(self.spec, [token for token, _ in draft.find(EVENT)])]

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> list[EncoderSpec]:
        return [self.spec] * len(drafts)

    def annotate(self, draft: Draft, output: EncoderSpec, vectors: Vectors) -> None:
        vectors.keep(output)

    def saved_defaults(self) -> Defaults:
        spec = self.spec
        revisions, layers = hub.revisions_of([spec.name]), {hub.repository(spec.name): spec.layer}
        return replace(super().saved_defaults(), revisions=revisions, layers=layers)
