"""What a cross-encoder reads of a story and an ending: [CLS] story [SEP] ending [SEP]."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from ..errors import InputError, NarrativeWarning, PipelineError
from . import hub
from .contract import Choice
from .passages import SentenceVectors, alike_in_topic
from .sharing import Shared

SENTENCE_BREAK = "\n"
_MIN_STORY_PIECES, _RUN_PIECES, _KEPT_SENTENCES = 64, 64, 20_000


class Premises:
    def __init__(self, encoder: str) -> None:
        self.encoder, self._tokenizer = encoder, Shared(hub.load_tokenizer)
        self.capacity = hub.load_config(encoder).max_position_embeddings - 3

    def pieces(self, text: str) -> list[int]:
        return list(self._tokenizer(self.encoder).encode(text, add_special_tokens=False).ids)

    def pair(self, story: list[int], ending: list[int]) -> list[int]:
        first, separator = map(self._tokenizer(self.encoder).token_to_id, ("[CLS]", "[SEP]"))
        assert first is not None and separator is not None, "every DeBERTa-v3 has them"
        return [first, *story, separator, *ending, separator]

    def sequences(self, choice: Choice) -> list[list[list[int]]]:
        """For each ending, a sequence for each of its parts."""
        raise NotImplementedError

    def sentences_read(self, choice: Choice) -> Sequence[int]:
        raise NotImplementedError


class LastPieces(Premises):
    """As much of the story's end as there is room for, the same for every ending."""

    def _room(self, choice: Choice) -> int:
        return int(self.capacity - max(len(self.pieces(ending)) for ending in choice.endings))

    def sequences(self, choice: Choice) -> list[list[list[int]]]:
        story, room = self.pieces(text := " ".join(choice.story)), self._room(choice)
        if room < min(len(story), _MIN_STORY_PIECES):
            raise InputError(
                f"An ending has {self.capacity - room} word pieces, which leaves no room for the story among the "
                f'{self.capacity} that the encoder reads. Shorten it, or use the "entailment-base" scorer.'
            )
        if len(story) > room:
            if not choice.is_variant:
                warnings.warn(
                    f"The story that begins {text[:40]!r} has {len(story):,} word pieces. Its endings were scored on "
                    f'the last {room}, which is all that these weights read. "entailment-base" takes any length.',
                    NarrativeWarning,
                    stacklevel=2,
                )
            story = story[-room:]
        return [[self.pair(story, self.pieces(ending))] for ending in choice.endings]

    def sentences_read(self, choice: Choice) -> Sequence[int]:
        totals, room = accumulate(len(self.pieces(text)) for text in reversed(choice.story)), self._room(choice)
        count = next((count for count, total in enumerate(totals, 1) if total >= room), len(choice.story))
        return range(len(choice.story) - count, len(choice.story))


class Run(NamedTuple):
    """A sentence, or a part of one that is too long to retrieve whole."""

    sentence: int
    text: str
    pieces: list[int]


class CutPremises(Premises):
    """For those that choose `story_pieces` of a story, and read an ending in parts of `part_pieces`."""

    def __init__(self, encoder: str, story_pieces: int, part_pieces: int) -> None:
        super().__init__(encoder)
        if not _RUN_PIECES <= story_pieces <= (most := self.capacity - part_pieces):
            raise PipelineError(f"story_pieces is {story_pieces}. Choose a number from {_RUN_PIECES} to {most}.")
        self.room, self._part_pieces = story_pieces, part_pieces
        self._known: dict[str, list[tuple[str, list[int]]]] = {}

    def _cut(self, sentence: str) -> list[tuple[str, list[int]]]:
        if len(pieces := self.pieces(sentence)) <= _RUN_PIECES:
            return [(sentence, pieces)]
        count, decode = -(-len(pieces) // _RUN_PIECES), self._tokenizer(self.encoder).decode
        parts = (pieces[len(pieces) * i // count : len(pieces) * (i + 1) // count] for i in range(count))
        return [(decode(part) or sentence[:1], part) for part in parts]

    def runs(self, sentences: Sequence[str], first: int = 0) -> list[Run]:
        if len(self._known) > _KEPT_SENTENCES + len(sentences):
            self._known = {}
        known = self._known
        known |= {sentence: self._cut(sentence) for sentence in sentences if sentence and sentence not in known}
        return [Run(i, *run) for i, sentence in enumerate(sentences, first) for run in known.get(sentence, ())]

    def parts(self, ending: list[Run]) -> list[list[Run]]:
        parts: list[list[Run]] = [[]]
        for run in ending:
            if sum(len(each.pieces) for each in (*parts[-1], run)) > self._part_pieces:
                parts.append([])
            parts[-1].append(run)
        return parts

    def readings(self, choice: Choice) -> Iterator[Iterator[tuple[list[Run], list[Run]]]]:
        """For each ending: each of its parts, after what is read before it."""
        raise NotImplementedError

    def sequences(self, choice: Choice) -> list[list[list[int]]]:
        return [[self.pair(*map(_joined, pair)) for pair in ending] for ending in self.readings(choice)]

    def sentences_read(self, choice: Choice) -> Sequence[int]:
        read = {run.sentence for ending in self.readings(choice) for runs, _ in ending for run in runs}
        return sorted(read.intersection(range(len(choice.story))))

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_known": {}}


def _joined(runs: list[Run]) -> list[int]:
    return [piece for run in runs for piece in run.pieces]


class RetrievedPassages(CutPremises):
    """The passages whose topic is like each ending's."""

    def __init__(self, encoder: str, sentence_encoder: str, story_pieces: int) -> None:
        super().__init__(encoder, story_pieces, _RUN_PIECES)
        self._embed = SentenceVectors(sentence_encoder)

    def _read(self, story: list[Run], ending: str) -> Iterator[tuple[list[Run], list[Run]]]:
        for part in self.parts(self.runs(ending.split(SENTENCE_BREAK), story[-1].sentence + 1 if story else 0)):
            texts, lengths = [run.text for run in story], [len(run.pieces) for run in story]
            chosen = alike_in_topic(
                texts, lengths, " ".join(run.text for run in part) or ending, self.room, self._embed
            )
            yield [story[i] for i in chosen], part
            story = story + part

    def readings(self, choice: Choice) -> Iterator[Iterator[tuple[list[Run], list[Run]]]]:
        story = self.runs(choice.story)
        return (self._read(story, ending) for ending in choice.endings)
