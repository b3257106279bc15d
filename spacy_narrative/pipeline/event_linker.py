"""The `event_linker` component."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy
from spacy.training import Example

from ..annotations.records import CAUSES, SCENE, TIMING
from ..errors import InputError
from ..extraction.draft import Draft
from ..extraction.text.tidy import Tidy
from ..extraction.timeline.recording import Timeline, find_timeline, record_timeline
from ..models.vectors import Vectors
from .reads_states import ReadsStates
from .samples import sample_of


class EventLinker(ReadsStates):
    """Sets `doc._.timeline` and `doc._.scenes`, and each event's `time_rank`, `date`, `causes` and `effects`."""

    components = ("event_linker",)
    shipped = ("timeline",)

    def link(self, draft: Draft, text: Tidy, states: numpy.ndarray | None) -> Timeline:
        """For a text that has been read already."""
        model: Any = self.loaded()
        assert states is not None
        return find_timeline(draft, text, states, model)

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> Iterator[Timeline | None]:
        for draft in drafts:
            yield self.link(draft, *self.read(draft)) if len(draft.text.doc) else None

    def annotate(self, draft: Draft, output: Timeline | None, vectors: Vectors) -> None:
        draft.clear(TIMING, CAUSES, SCENE)
        if output is not None:
            record_timeline(draft, output)

    def learn(self, examples: list[Example]) -> float:
        model: Any = self.loaded()
        if not all(samples := list(map(sample_of, examples))):
            raise InputError(f"{self.name} learns only from the corpus reader spacy_narrative.TimelineSamples.v1.")
        return float(model.learn(samples))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        model: Any = self.loaded()
        return dict(model.score(list(filter(None, map(sample_of, examples)))))
