"""The recontextualizer's story model: fitting it, and running it over a text of any length."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy
import torch
from sklearn.preprocessing import normalize
from spacy.tokens import Token
from spacy.util import minibatch
from thinc.api import Model, torch2xp, xp2torch

from ..errors import InputError, PipelineError, check_option
from ..nn.scene_mix import SceneMix, Scenes
from ..nn.story import StoryNetwork, matching_loss
from . import hub, plot_words
from .clauses import Clause, ClauseVectors, clause_of
from .contexts import Contextualized, Events, Sentences
from .encoder import EncoderSpec
from .vectors import Need, Vectors
from .wrapping import TorchModel, architecture, module_of, to_numpy

_EVENTS_AT_ONCE = 256
_STORIES_AT_ONCE = 32
# BLAS splits the sums of a very short matrix between threads, so its rounding would depend on their number.
_FEWEST_EVENTS = 40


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


def _clauses(events: Events) -> list[Clause]:
    """Only a verb event ends another's clause, so asking for more kinds changes no verb's vector."""
    verbs = {token.i for token, is_verb in zip(events.predicates, events.is_verb) if is_verb}
    return [clause_of(token, events.text.sentence_of(token), verbs) for token in events.predicates]


def _event_rows(stories: Sequence[Sentences]) -> list[numpy.ndarray]:
    return [numpy.concatenate(sentences) for sentences in stories if sum(map(len, sentences)) > 1]


class StoryModel(TorchModel):
    """A `ContextModel`. Its own input is stories, each as its events' rows, as for `StoryNetwork.forward`."""

    def __init__(self, network: StoryNetwork, clauses: ClauseVectors) -> None:
        super().__init__(network, _collate, featurizer=clauses, encoder_name=str(clauses.encoder))
        self.clauses = clauses

    def needs(self, events: Events) -> list[Need]:
        return self.clauses.needs_of(_clauses(events))

    def start_from(self, stories: Sequence[Sentences], texts: Sequence[str]) -> None:
        """The whitening, the principal axes and the rarity of words."""
        mix, tables = module_of(self).mix, _event_rows(stories)
        if (count := sum(map(len, tables))) <= max(mix.widths):
            raise InputError(f"The stories have {count:,} events, and whitening needs over {max(mix.widths):,}.")
        mix.fit([tuple(map(self.tensor, _collate(batch, True))) for batch in minibatch(tables, _STORIES_AT_ONCE)])
        module_of(self).rarity.copy_(torch.from_numpy(plot_words.rarities(texts)))

    def learn(self, stories: Sequence[Sentences]) -> float:
        if module_of(self).block is None or not (tables := _event_rows(stories)):
            return 0.0
        output, backprop = self.begin_update(tables)
        loss = matching_loss(pairs := xp2torch(output, requires_grad=True))
        backprop(torch2xp(torch.autograd.grad(loss, pairs)[0]))
        return float(loss.detach())

    def guesses(self, stories: Sequence[Sentences]) -> numpy.ndarray | None:
        if module_of(self).block is None or not (tables := _event_rows(stories)):
            return None
        return numpy.concatenate([to_numpy(self, self.predict([rows])) for rows in tables], axis=1)

    @torch.inference_mode()
    def alone(self, events: Events, vectors: Vectors) -> numpy.ndarray:
        mix, rows = module_of(self).mix, self.clauses.rows(_clauses(events), vectors)
        return numpy.asarray(mix.alone(mix.whiten(self.tensor(rows))).cpu().numpy())

    def contextualize(self, events: Events, vectors: Vectors) -> Contextualized:
        text, predicates, is_verb = events
        chapters = numpy.searchsorted([span.start for span in text.headings], [token.i for token in predicates])
        rows = self.clauses.rows(_clauses(events), vectors)
        return self.contextualize_rows(rows, chapters, is_verb, chain.from_iterable(text.paragraphs))

    @torch.inference_mode()
    def contextualize_rows(
        self, rows: numpy.ndarray, sections: numpy.ndarray, is_verb: numpy.ndarray, words: Iterable[Token]
    ) -> Contextualized:
        """Each array has a row for each event of one text. No event reads another section's."""
        network = module_of(self).eval()
        vectors, attention = numpy.empty((len(rows), network.mix.axes.shape[1]), numpy.float32), []
        total = numpy.zeros(rows.shape[1], numpy.float32)
        for part, read in _chunks(is_verb, network.mix.reach):
            padding = max(0, _FEWEST_EVENTS - (read.stop - read.start))
            table = self.tensor(numpy.pad(rows[read], ((0, padding), (0, 0))))
            parts, verbs = (self.tensor(numpy.pad(column[read], (0, padding))) for column in (sections, is_verb))
            whitened = network.mix.whiten(table)
            contexts = network.contexts(whitened, Scenes.of(parts, verbs, network.mix.reach))
            kept = slice(part.start - read.start, part.stop - read.start)
            vectors[part], weights = (result[kept].cpu().numpy() for result in contexts)
            total += whitened[kept].cpu().numpy()[is_verb[part] | ~is_verb.any()].sum(axis=0)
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
