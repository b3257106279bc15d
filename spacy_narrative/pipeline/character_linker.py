"""The `character_linker` component."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model

from ..annotations import storage
from ..annotations.records import EVIDENCE
from ..annotations.views import get_characters
from ..errors import InputError
from ..extraction.chapters import record_chapters
from ..extraction.characters.agreement import mention_outcomes, pronoun_outcomes
from ..extraction.characters.constraints import Constraints, cluster_groups
from ..extraction.characters.packing import is_about
from ..extraction.characters.recording import record_characters
from ..extraction.characters.results import Linked
from ..extraction.draft import Draft
from ..extraction.text.tidy import Tidy
from ..formats.cast import Cast, cast_from_bytes, cast_to_bytes, read_cast
from ..formats.corrections import Corrections, corrections_from_bytes, corrections_to_bytes, read_corrections
from ..models.linking import LinkingModel
from ..models.vectors import Vectors
from ..models.weights import versioned
from .reads_states import ReadsStates
from .samples import sample_of

_CAST_FILE, _CORRECTIONS_FILE = "cast.json", "corrections.json"


class CharacterLinker(ReadsStates):
    """Sets `doc._.characters` and `doc._.quotes`: who is who, and who says what to whom."""

    components = ("character_linker",)
    shipped = ("linker", "characters")
    stored_files = (*ReadsStates.stored_files, _CAST_FILE, _CORRECTIONS_FILE)

    def __init__(
        self,
        nlp: Language,
        name: str = "character_linker",
        *,
        model: Model | None = None,
        pretrained: str | None = None,
        cast: str | Path | None = None,
        corrections: str | Path | None = None,
    ) -> None:
        super().__init__(nlp, name, model=model, pretrained=pretrained)
        # A saved pipeline keeps the cast itself, and may be loaded where its config's path leads nowhere.
        self._cast: Cast | str | Path | None = read_cast(Path(cast)) if cast and Path(cast).exists() else cast
        self._corrections: Corrections | str | Path | None = corrections
        if corrections and Path(corrections).exists():
            self._corrections = read_corrections(corrections)

    @property
    def cast(self) -> Cast:
        if isinstance(self._cast, str | Path):
            self._cast = read_cast(Path(self._cast))
        return self._cast or Cast()

    @cast.setter
    def cast(self, cast: Cast) -> None:
        self._cast = cast

    @property
    def corrections(self) -> Corrections:
        if isinstance(self._corrections, str | Path):
            self._corrections = read_corrections(self._corrections)
        return self._corrections or Corrections()

    @corrections.setter
    def corrections(self, corrections: Corrections) -> None:
        self._corrections = corrections

    @property
    def _linker(self) -> LinkingModel:
        model: Any = self.loaded()
        return model

    def link(self, text: Tidy, states: numpy.ndarray | None, constraints: Constraints) -> Linked:
        """For a text that has been read already."""
        linked = self._linker.link(text, states, constraints)
        if linked.evidence is not None:
            linked.evidence["weights"] = versioned(self.weights_name)
        return linked._replace(constraints=constraints.record())

    def can_relink(self, doc: Doc) -> bool:
        """Whether the Doc has evidence from these weights, about its present words."""
        evidence = storage.get(doc, EVIDENCE, 0)
        return evidence is not None and evidence["weights"] == versioned(self.weights_name) and is_about(evidence, doc)

    def relink(self, doc: Doc) -> Doc:
        """Decide again with this component's cast and corrections, from the Doc's evidence. No encoder is loaded."""
        if len((draft := Draft(doc)).text.doc):
            if (evidence := storage.get(doc, EVIDENCE, 0)) is None:
                raise InputError("This Doc lacks the default linker's evidence. Run the pipeline on its text again.")
            constraints = Constraints.of(doc, self.cast, self.corrections)
            linked = self._linker.relink(draft.text, evidence, constraints)
            record_characters(draft, linked._replace(constraints=constraints.record()))
            draft.commit(doc)
        return doc

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> Iterator[Linked]:
        for draft in drafts:
            constraints = Constraints.of(draft.source, self.cast, self.corrections)
            yield self.link(*self.read(draft), constraints) if len(draft.text.doc) else Linked([], [])

    def annotate(self, draft: Draft, output: Linked, vectors: Vectors) -> None:
        record_characters(draft, output)
        record_chapters(draft)

    def _samples(self, example: Example) -> Sequence[Any]:
        if sample := sample_of(example):
            return [sample]
        return self._linker.samples(*self.read(Draft(example.predicted)), example.reference)

    def learn(self, examples: list[Example]) -> float:
        return self._linker.learn([sample for example in examples for sample in self._samples(example)])

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        outcomes: dict[str, list[bool]] = {"pronoun_accuracy": [], "mention_accuracy": []}
        for example in examples:
            predicted = [character.mentions for character in get_characters(example.predicted)]
            gold = list(cluster_groups(example.reference).values())
            outcomes["pronoun_accuracy"] += pronoun_outcomes(predicted, example.reference)
            outcomes["mention_accuracy"] += mention_outcomes(predicted, gold)
        return {name: float(numpy.mean(values)) if values else None for name, values in outcomes.items()}

    def to_files(self) -> dict[str, bytes]:
        return super().to_files() | {
            _CAST_FILE: cast_to_bytes(self.cast),
            _CORRECTIONS_FILE: corrections_to_bytes(self.corrections),
        }

    def from_files(self, files: dict[str, bytes], origin: str) -> None:
        super().from_files(files, origin)
        if _CAST_FILE in files and (stored := cast_from_bytes(files[_CAST_FILE])).rows:
            self._cast = self._cast if isinstance(self._cast, Cast) else stored
        if _CORRECTIONS_FILE in files and (kept := corrections_from_bytes(files[_CORRECTIONS_FILE])).rows:
            self._corrections = self._corrections if isinstance(self._corrections, Corrections) else kept
