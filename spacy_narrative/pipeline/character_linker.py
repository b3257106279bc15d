"""The `character_linker` component."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from spacy.training import Example
from thinc.api import Model

from ..annotations.views import get_characters
from ..errors import PipelineError
from ..extraction.chapters import record_chapters
from ..extraction.characters.agreement import mention_outcomes
from ..extraction.characters.anchoring import find_anchors
from ..extraction.characters.labelling import label
from ..extraction.characters.portraits import Linked, portray, record_characters
from ..extraction.characters.ranked.clusters import CLUSTERS, given_clusters
from ..extraction.characters.references import find_references
from ..extraction.characters.resolving import Resolver
from ..extraction.draft import Draft
from ..extraction.text.tidy import Tidy
from ..formats.cast import Cast, cast_from_bytes, cast_to_bytes, read_cast
from ..models import hub
from ..models.linker import Inputs, Lesson, LinkerModel
from ..models.vectors import Vectors
from . import linker_lessons, ranked_linking, reader_pass
from .event_extractor import EventExtractor
from .prepared import ready
from .pretrained import PretrainedPipe
from .ranked_linking import pronoun_outcomes
from .reader_pass import ReaderPass
from .reads_events import ReadsEvents
from .stock import check_parsed

GOLD_PREFIX = CLUSTERS
"""A reference Doc has one span group an entity, whose proper names are labelled "NAME"."""
_CAST_FILE = "cast.json"


class CharacterLinker(PretrainedPipe, ReadsEvents):
    """Sets `doc._.characters` and `doc._.quotes`: who is who, and who says what to whom."""

    components = ("character_linker",)
    shipped = ("linker", "characters")
    default_encoder = hub.READER_ENCODER
    stored_files = (*PretrainedPipe.stored_files, _CAST_FILE)

    def __init__(
        self,
        nlp: Language,
        name: str = "character_linker",
        *,
        model: Model | None = None,
        pretrained: str | None = None,
        cast: str | Path | None = None,
    ) -> None:
        super().__init__(nlp, name, model=model, pretrained=pretrained)
        # A saved pipeline keeps the cast itself, and may be loaded where its config's path leads nowhere.
        self._cast: Cast | str | Path | None = read_cast(Path(cast)) if cast and Path(cast).exists() else cast
        self._reader: EventExtractor | None = None

    @property
    def cast(self) -> Cast:
        if isinstance(self._cast, str | Path):
            self._cast = read_cast(Path(self._cast))
        return self._cast or Cast()

    @cast.setter
    def cast(self, cast: Cast) -> None:
        self._cast = cast

    def reads_pass_of(self, reader: str) -> bool:
        return isinstance(model := self.ready(), LinkerModel) and model.reader == reader

    def _read(self, draft: Draft, model: LinkerModel) -> tuple[Tidy, numpy.ndarray]:
        """The extractor's pass if it used this model's reader, and else one of its own."""
        if own := ready(draft.source, ReaderPass) or reader_pass.take(draft, model.reader):
            return draft.text.with_doc(own.doc), own.states
        if self._reader is None or self._reader.pretrained != model.reader:
            self._reader = EventExtractor(self.nlp, pretrained=model.reader)
        self._reader.home = self.home
        text, states = self._reader.read(draft, with_states=True)
        assert states is not None
        return text.text, states

    def link(self, text: Tidy, states: numpy.ndarray, cast: Cast) -> Linked:
        """`text` has the reader's tree."""
        model = self.ready()
        assert isinstance(model, LinkerModel)
        evidence, _ = model.weigh(find_references(text), states, cast)
        return portray(evidence, Resolver(evidence, find_anchors(evidence, cast), model.chooser()).run(), cast)

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> Iterator[Linked]:
        for draft in drafts:
            clusters = given_clusters(draft.source)
            if not len(draft.text.doc):
                yield Linked([], [])
            elif isinstance(self.model, LinkerModel) and clusters is None:
                yield self.link(*self._read(draft, self.model), self.cast)
            elif self.cast.rows:
                cause = (
                    "another component's coreference" if clusters is not None else f"the weights {self.pretrained!r}"
                )
                raise PipelineError(f'A cast cannot correct {cause}. Use pretrained="linker" alone, or no cast.')
            else:
                yield ranked_linking.link(self.model, draft.text, clusters)

    def annotate(self, draft: Draft, output: Linked, vectors: Vectors) -> None:
        record_characters(draft, output)
        record_chapters(draft)

    def _lessons(self, example: Example, model: LinkerModel) -> list[Lesson]:
        if lesson := ready(example.predicted, Lesson):
            return [lesson]
        check_parsed([example.predicted], self.name)
        text, states = self._read(Draft(example.predicted), model)
        scene = find_references(text)
        labels = label(scene, text, linker_lessons.gold_of(example.reference))
        taught = linker_lessons.Taught(scene, Inputs.of(scene.references, scene, states), labels, True)
        lessons = linker_lessons.pair_lessons(*linker_lessons.pair_inputs(model, taught))
        mentions = linker_lessons.mention_lesson(taught)
        return [mentions, *lessons] if len(mentions.rows) else []

    def learn(self, examples: list[Example]) -> float:
        """A user's own examples teach the spotter and the pair scorer."""
        if not isinstance(self.model, LinkerModel):
            return ranked_linking.learn(self.model, examples, self.name)
        lessons = [lesson for example in examples for lesson in self._lessons(example, self.model)]
        total = 0.0
        for _, batch in groupby(sorted(lessons, key=lambda own: type(own).__name__), key=type):
            loss, backprop = self.model.begin_update(list(batch))
            backprop(self.model.ops.asarray1f([1.0]))
            total += float(loss[0])
        return total

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        outcomes: dict[str, list[bool]] = {"pronoun_accuracy": [], "mention_accuracy": []}
        for example in examples:
            predicted = [character.mentions for character in get_characters(example.predicted)]
            gold = [list(group) for key, group in example.reference.spans.items() if key.startswith(GOLD_PREFIX)]
            outcomes["pronoun_accuracy"] += pronoun_outcomes(predicted, example.reference)
            outcomes["mention_accuracy"] += mention_outcomes(predicted, gold)
        return {name: float(numpy.mean(own)) if own else None for name, own in outcomes.items()}

    def to_files(self) -> dict[str, bytes]:
        return super().to_files() | {_CAST_FILE: cast_to_bytes(self.cast)}

    def from_files(self, files: dict[str, bytes], origin: str) -> None:
        super().from_files(files, origin)
        if _CAST_FILE in files and (stored := cast_from_bytes(files[_CAST_FILE])).rows:
            self._cast = self._cast if isinstance(self._cast, Cast) else stored
