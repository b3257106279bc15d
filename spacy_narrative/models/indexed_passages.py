"""What the judge reads of a story: the sentences that share an ending's people, things and topic."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from spacy.tokens import Span

from ..annotations.records import CHARACTER, MENTION
from ..extraction.draft import Draft
from .contract import Choice, Featurizer
from .passages import SentenceVectors
from .premises import SENTENCE_BREAK, CutPremises, Run
from .story_index import Embed, StoryIndex
from .vectors import Vectors

_PART_PIECES = 128


class Sentence(NamedTuple):
    text: str
    names: str = ""
    """Of the characters whom it mentions, by a pronoun too, where the linker has run."""


class SentencesWithNames(Featurizer):
    key = "text and names"
    needs_parse = False

    def unit(self, sentence: Span, vectors: Vectors) -> Sentence:
        return Sentence(sentence.text)

    def join(self, units: list[Sentence]) -> Sentence:
        return Sentence(SENTENCE_BREAK.join(unit.text for unit in units))

    def units(self, draft: Draft, vectors: Vectors) -> list[Sentence]:
        text = draft.text
        characters = {text.offset(token): record["name"] for token, record in draft.find(CHARACTER)}
        names: list[set[str]] = [set() for _ in text.sentences]
        for token, mention in draft.find(MENTION):
            names[text.sentence_numbers[token.i]].add(characters.get(text.offset(token) + mention["character"], ""))
        return [Sentence(sentence.text, " ".join(sorted(found))) for sentence, found in zip(text.sentences, names)]


class IndexedPassages(CutPremises):
    def __init__(self, encoder: str, sentence_encoder: str, story_pieces: int) -> None:
        super().__init__(encoder, story_pieces, _PART_PIECES)
        self._embed = SentenceVectors(sentence_encoder)

    def index(self, story: Sequence[Sentence], embed: Embed | None = None) -> tuple[list[Run], StoryIndex]:
        runs = self.runs([sentence.text for sentence in story])
        texts, names = [run.text for run in runs], [story[run.sentence].names for run in runs]
        return runs, StoryIndex(texts, names, [len(run.pieces) for run in runs], embed or self._embed)

    def _read(self, story: list[Sentence], ending: Sentence) -> Iterator[tuple[list[Run], list[Run]]]:
        runs, index = self.index(
            [*story, *(Sentence(text, ending.names) for text in ending.text.split(SENTENCE_BREAK))]
        )
        start = sum(run.sentence < len(story) for run in runs)
        for part in self.parts(runs[start:]):
            yield [runs[i] for i in index.bearing_on(start, start + len(part), self.room)], part
            start += len(part)

    def readings(self, choice: Choice) -> Iterator[Iterator[tuple[list[Run], list[Run]]]]:
        return (self._read(choice.story, ending) for ending in choice.endings)

    def next_sentences(self, story: list[Sentence]) -> Iterator[tuple[Sequence[int], Choice]]:
        runs, index = self.index(story)
        places = {number: list(group) for number, group in groupby(range(len(runs)), lambda i: runs[i].sentence)}
        for number in range(1, len(story)):
            own = places.get(number)
            read = [runs[i] for i in index.bearing_on(own[0], own[-1] + 1, self.room)] if own else []
            yield [run.sentence for run in read], Choice([Sentence(run.text) for run in read], [story[number]], True)
