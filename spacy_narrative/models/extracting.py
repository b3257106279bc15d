"""What `event_extractor` asks of its model."""

from collections.abc import Collection, Sequence
from typing import Any, NamedTuple, Protocol

from spacy.language import Language
from spacy.tokens import Doc

from ..extraction.draft import Draft
from ..extraction.events.read_text import Reading
from ..extraction.events.records import Candidate, Recorder
from ..extraction.parsing.paragraphs import Unread
from .encoder import EncoderSpec
from .vectors import Need, Vectors


class Options(NamedTuple):
    kinds: tuple[str, ...]
    implied_roles: bool
    precision: str | None
    int8_by_default: Collection[str]


class ReadDraft(Draft):
    def __init__(self, source: Doc, parsed: Doc | None, nlp: Language, reading: Reading | None) -> None:
        """`nlp` has the lemmatizer that suits the Doc."""
        super().__init__(source, parsed)
        self.nlp, self.reading = nlp, reading


class Judged(NamedTuple):
    candidates: list[Candidate]
    probabilities: list[float]
    """That each is realis."""
    record: Recorder


class EventModel(Protocol):
    encoder: EncoderSpec | None
    """The frozen encoder whose vectors it needs."""
    parses: bool
    """Whether it finds a tree itself. If not, the pipeline must have a parser."""

    def read(self, nlp: Language, texts: Sequence[Unread], options: Options, states: bool) -> Sequence[Reading | None]:
        """Parse the texts that need it. A model that `parses` gives its reading of each, with its states if asked."""

    def needs(self, draft: ReadDraft, options: Options) -> list[Need]: ...

    def judge(self, draft: ReadDraft, vectors: Vectors, options: Options) -> Judged: ...

    def samples(self, draft: ReadDraft, vectors: Vectors, options: Options, triggers: set[int]) -> Sequence[Any]:
        """What `learn` takes, from a text and the offsets of its realis triggers."""

    def learn(self, samples: Sequence[Any]) -> float:
        """Add the samples' gradients, and return their loss."""

    def score(self, samples: Sequence[Any]) -> dict[str, float]:
        """Its figures on the samples, before any rule."""
