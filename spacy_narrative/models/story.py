"""The recontextualizer's story model: fitting it, and running it over a text of any length."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy
import torch
from sklearn.preprocessing import normalize
from spacy.tokens import Token
from spacy.util import minibatch
from thinc.api import Model

from ..errors import InputError, PipelineError, check_option
from ..nn.scene_mix import SceneMix, Scenes
from ..nn.story import StoryNetwork
from . import hub, plot_words
from .clauses import Clause, ClauseVectors
from .encoder import EncoderSpec
from .wrapping import TorchModel, architecture, module_of

_EVENTS_AT_ONCE = 256
_STORIES_AT_ONCE = 32
# BLAS splits the sums of a very short matrix between threads, so its rounding would depend on their number.
_FEWEST_EVENTS = 40


class Contextualized(NamedTuple):
    vectors: numpy.ndarray
    attention: list[dict[int, float]]
    """For each event, its weight on each that it read."""
    story_vector: numpy.ndarray


def _collate(stories: Sequence[numpy.ndarray], is_train: bool) -> tuple[Any, ...]:
    sections = numpy.repeat(numpy.arange(len(stories)), list(map(len, stories)))
    return numpy.concatenate(stories, dtype=numpy.float32), sections


def _joined(parts: Sequence[numpy.ndarray]) -> numpy.ndarray:
    """A unit vector to which each part gives an equal length."""
    return numpy.asarray(normalize(numpy.hstack([normalize(part[None]) for part in parts]))[0])


def _chunks(is_verb: numpy.ndarray, reach: int) -> Iterator[tuple[slice, slice]]:
    """Runs of events, each with the wider run that holds all that they read."""
    ranks = is_verb.cumsum()
    for start in range(0, len(ranks), _EVENTS_AT_ONCE):
        stop = min(start + _EVENTS_AT_ONCE, len(ranks))
        first, last = numpy.searchsorted(ranks, [ranks[start] - reach, ranks[stop - 1] + reach + 1]).tolist()
        yield slice(start, stop), slice(first, last)


class StoryModel(TorchModel):
    """Its own input is stories, each as its events' rows, and its output is that of `StoryNetwork.forward`."""

    def __init__(self, network: StoryNetwork, clauses: ClauseVectors) -> None:
        super().__init__(network, _collate, featurizer=clauses, encoder_name=str(clauses.encoder))
        self.clauses = clauses

    @property
    def has_block(self) -> bool:
        return module_of(self).block is not None

    def _tensors(self, *arrays: numpy.ndarray) -> list[torch.Tensor]:
        return [torch.from_numpy(array).to(module_of(self).mix.axes.device) for array in arrays]

    def fit_mix(self, stories: Sequence[numpy.ndarray], texts: Sequence[str]) -> None:
        """Take the whitening, the principal axes and the rarity of words from these stories."""
        mix = module_of(self).mix
        if (count := sum(map(len, stories))) <= max(mix.widths):
            raise InputError(f"The stories have {count:,} events, and whitening needs over {max(mix.widths):,}.")
        batches = [self._tensors(*_collate(batch, True)) for batch in minibatch(stories, _STORIES_AT_ONCE)]
        mix.fit([(rows, sections) for rows, sections in batches])
        module_of(self).rarity.copy_(torch.from_numpy(plot_words.rarities(texts)))

    @torch.inference_mode()
    def alone(self, rows: numpy.ndarray) -> numpy.ndarray:
        """The part of each event's context vector that owes nothing to a scene."""
        mix = module_of(self).mix
        return numpy.asarray(mix.alone(mix.whiten(*self._tensors(rows))).cpu().numpy())

    @torch.inference_mode()
    def contextualize(
        self, rows: numpy.ndarray, sections: numpy.ndarray, is_verb: numpy.ndarray, words: Iterable[Token]
    ) -> Contextualized:
        """Each array has a row for each event of one text. No event reads another section's."""
        network = module_of(self).eval()
        vectors, attention = numpy.empty((len(rows), network.mix.axes.shape[1]), numpy.float32), []
        total = numpy.zeros(rows.shape[1], numpy.float32)
        for own, read in _chunks(is_verb, network.mix.reach):
            padding = max(0, _FEWEST_EVENTS - (read.stop - read.start))
            table, parts, verbs = self._tensors(
                numpy.pad(rows[read], ((0, padding), (0, 0))),
                *(numpy.pad(column[read], (0, padding)) for column in (sections, is_verb)),
            )
            whitened = network.mix.whiten(table)
            contexts = network.contexts(whitened, Scenes.of(parts, verbs, network.mix.reach))
            kept = slice(own.start - read.start, own.stop - read.start)
            vectors[own], weights = (result[kept].cpu().numpy() for result in contexts)
            total += whitened[kept].cpu().numpy()[is_verb[own] | ~is_verb.any()].sum(axis=0)
            for row in weights:
                others = row.nonzero()[0]
                attention.append(dict(zip((others + read.start).tolist(), row[others].tolist())))
        means = _joined(numpy.split(total[network.mix.widths[0] :], len(Clause._fields)))
        content = plot_words.weighted_words(words, network.rarity.cpu().numpy())
        return Contextualized(vectors, attention, _joined([means, content]))


@architecture("spacy_narrative.Story.v1")
def build_story(
    encoder: str = hub.DEFAULT_ENCODER,
    layer: int | None = None,
    sentence_encoder: str = hub.DEFAULT_SENTENCE_ENCODER,
    width: int = 768,
    reach: int = 40,
    objective: str | None = None,
    share: float = 0.2,
    dropout: float = 0.1,
) -> Model:
    """An event's verb, clause and sentence, mixed with those of its scene.

    reach: how many verb events an event reads on each side.
    objective: "masked" or "contrastive" adds attention that is trained so, at the length `share` beside the mix's 1.
    """
    if objective is not None:
        check_option("objective", objective, ("masked", "contrastive"))
    if reach < 1:
        raise PipelineError(f"reach is {reach}. Set it to 1 or more.")
    clauses = ClauseVectors(EncoderSpec.resolve(encoder, layer), EncoderSpec.resolve(sentence_encoder, -1))
    mix = SceneMix(
        word_width=clauses.encoder.width, sentence_width=clauses.sentence_encoder.width, width=width, reach=reach
    )
    network = StoryNetwork(mix, words=plot_words.BUCKETS, objective=objective, share=share, dropout=dropout)
    return StoryModel(network, clauses)
