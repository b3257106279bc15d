"""Choices at story length, each cut to what the judge would read, or less, so that they train quickly."""

import random
from collections.abc import Sequence
from dataclasses import replace

import numpy

from ..datasets.holes import Holed, Text
from ..formats.stories import Story
from ..models import hub
from ..models.indexed_passages import IndexedPassages, Sentence
from .flaws import Flaws

_ROOMS = (64, 80, 96, 128, 192)
_HISTORY = 60
"""How many sentences before an ending are searched, besides those that it is known to need."""


class StoryLength:
    def __init__(self, flaws: Flaws, rng: random.Random) -> None:
        self.flaws, self.rng = flaws, rng
        self._premises = IndexedPassages(hub.DEFAULT_NLI_MODEL, hub.DEFAULT_SENTENCE_ENCODER, max(_ROOMS))

    def _read(
        self, story: Sequence[str], endings: Sequence[str], needed: Sequence[int] = (), rooms: Sequence[int] = _ROOMS
    ) -> list[int]:
        """The same sentences for all the endings, so that what was retrieved gives nothing away."""
        kept = sorted({*needed, *range(len(story))[-_HISTORY:]})
        sentences = [Sentence(text) for text in (*(story[i] for i in kept), *endings)]
        # Words alone find the distractors here. Topics would take longer than the rest of the step.
        runs, index = self._premises.index(sentences, lambda texts: numpy.zeros((len(texts), 1)))
        start = sum(run.sentence < len(kept) for run in runs)
        wanted = [i for i in range(start) if kept[runs[i].sentence] in needed]
        room = max(self.rng.choice(rooms), sum(len(runs[i].pieces) for i in {*wanted, start - 1}))
        return sorted({kept[runs[i].sentence] for i in index.bearing_on(start, len(runs), room, wanted)})

    def _choice(self, key: str, story: Sequence[str], endings: list[str], contradicts: bool | None) -> list[Story]:
        return [Story(key, [story[i] for i in self._read(story, endings)], endings, 0, None, contradicts)]

    def holes(self, *sides: Holed) -> list[Story]:
        """A hole against its twin, now and then inside a paragraph. The two sides of a fork read the same places."""
        first = sides[0]
        before, after = self.rng.choice([(0, 0)] * 7 + [(1, 0), (0, 1), (1, 1)])
        start, stop = max(first.earlier + 1, first.at - before), first.at + 1 + after
        read = self._read(first.sentences[:start], [first.sentences[first.at], first.hole], [first.earlier])
        return [
            Story(
                side.id,
                [side.sentences[i] for i in read],
                [" ".join(text[start:stop]) for text in (side.sentences, side.broken)],
                0,
                None,
                True,
            )
            for side in sides
        ]

    def next_sentence(self, key: str, sentences: list[str]) -> list[Story]:
        """A true one, which may be a surprise, against one that is flawed but need break no fact."""
        at = self.rng.randrange(2, len(sentences))
        story, right = sentences[:at], sentences[at]
        wrong = self.flaws.harmless(story[-4:], right)
        return self._choice(key, story, [right, wrong], False)

    def sound_sentences(self, text: Text, count: int) -> list[Story]:
        """Sentences as their author wrote them, each the only ending of those before it."""
        places = range(3, len(text.sentences))
        return [
            story
            for at in self.rng.sample(places, min(count, len(places)))
            for story in self._choice(text.id, text.sentences[:at], [text.sentences[at]], False)
        ]

    def paragraph(self, text: Text) -> list[Story]:
        """The next sentences, mostly the last, against earlier ones, which are taken out."""
        sentences, size = text.sentences, self.rng.choice([2, 3, 3])
        at = len(sentences) - size if self.rng.random() < 0.75 else self.rng.randrange(9, len(sentences) - size + 1)
        early = self.rng.randrange(1, max(2, at // 2))
        endings = [" ".join(sentences[start : start + size]) for start in (at, early)]
        return self._choice(text.id, sentences[:early] + sentences[early + size : at], endings, None)

    def buried(self, stories: list[Story], other: Text) -> list[Story]:
        """Short stories with another text before their endings, as when a thread is taken up again."""
        after, first = other.sentences[:_HISTORY], stories[0]
        read = self._read([*first.parts, *after], first.endings, range(len(first.parts)), _ROOMS[-2:])
        return [replace(story, story=[[*story.parts, *after][i] for i in read]) for story in stories]
