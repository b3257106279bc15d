"""The recontextualizer's models that read an event's whole scene, in a text of any length."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

import numpy
import torch
from sklearn.preprocessing import normalize
from spacy.tokens import Token
from spacy.util import minibatch
from thinc.api import Model

from ..errors import InputError, PipelineError
from ..nn.scene_mix import SceneMix, StoryNetwork
from ..nn.scenes import Scenes
from ..nn.story_attention import StoryAttention
from . import hub, plot_words
from .clauses import Clause, ClauseVectors, LayeredClauses, clause_of
from .contexts import Contextualized, Events, Sentences
from .encoder import EncoderSpec
from .runtime import side_by_side
from .vectors import Need, Vectors
from .wrapping import TorchModel, architecture, module_of

_ONLY_RUNS = 'Story.v1 can no longer be trained. Use spacy_narrative.StoryAttention.v1, or "story-attention".'
_EVENTS_AT_ONCE = 256
_STORIES_AT_ONCE, _STORIES_TO_FIT = 64, 4000


def _collate(stories: Sequence[Sentences], is_train: bool) -> tuple[Any, ...]:
    """The events' rows, and the story and the sentence of each."""
    units = [(number, place, unit) for number, story in enumerate(stories) for place, unit in enumerate(story)]
    numbers, places, tables = zip(*units)
    lengths = list(map(len, tables))
    return numpy.concatenate(tables, dtype=numpy.float32), numpy.repeat(numbers, lengths), numpy.repeat(places, lengths)


def _joined(parts: Iterable[numpy.ndarray]) -> numpy.ndarray:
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


class SceneModel(TorchModel):
    """A `ContextModel` that can only be run."""

    def __init__(self, network: StoryNetwork | StoryAttention, clauses: ClauseVectors) -> None:
        if network.reach < 1:
            raise PipelineError(f"reach is {network.reach}. Set it to 1 or more.")
        super().__init__(network, _collate, featurizer=clauses, encoder_name=str(clauses.encoder))
        self.clauses = clauses

    def needs(self, events: Events) -> list[Need]:
        return self.clauses.needs_of(_clauses(events))

    @torch.inference_mode()
    def alone(self, events: Events, vectors: Vectors) -> numpy.ndarray:
        rows = self.tensor(self.clauses.rows(_clauses(events), vectors))
        return numpy.asarray(module_of(self).eval().alone(rows).cpu().numpy())

    def contextualize(self, events: Events, vectors: Vectors) -> Contextualized:
        text, predicates, is_verb = events
        chapters = numpy.searchsorted([span.start for span in text.headings], [token.i for token in predicates])
        rows = self.clauses.rows(_clauses(events), vectors)
        return self.contextualize_rows(rows, chapters, is_verb, chain.from_iterable(text.paragraphs))

    def contextualize_rows(
        self, rows: numpy.ndarray, sections: numpy.ndarray, is_verb: numpy.ndarray, words: Iterable[Token]
    ) -> Contextualized:
        """Each array has a row for each event of one text. No event reads another section's."""
        network = module_of(self).eval()

        def forward(chunks: list[tuple[slice, slice]]) -> Iterator[tuple[numpy.ndarray, ...]]:
            [(part, read)] = chunks
            table, kept = self.tensor(rows[read]), slice(part.start - read.start, part.stop - read.start)
            scenes = Scenes.of(self.tensor(sections[read]), self.tensor(is_verb[read]), network.reach)
            yield tuple(
                each[kept].cpu().numpy() for each in (*network.contexts(table, scenes), network.plot_parts(table))
            )

        chunks, vectors = list(_chunks(is_verb, network.reach)), numpy.empty((len(rows), network.width), numpy.float32)
        attention, totals = [], []
        for (part, read), (vectors[part], weights, plot) in zip(chunks, side_by_side(forward, ([c] for c in chunks))):
            totals.append(plot[is_verb[part] | ~is_verb.any()].sum(axis=0))
            for row in weights:
                others = row.nonzero()[0]
                attention.append(dict(zip((others + read.start).tolist(), row[others].tolist())))
        content = plot_words.weighted_words(words, network.rarity.cpu().numpy())
        return Contextualized(vectors, attention, _joined([_joined(numpy.sum(totals, axis=0)), content]))

    def start_from(self, stories: Sequence[Sentences], texts: Sequence[str]) -> None:
        raise PipelineError(_ONLY_RUNS)

    def learn(self, stories: Sequence[Sentences]) -> float:
        raise PipelineError(_ONLY_RUNS)

    def score(self, stories: Sequence[Sentences]) -> dict[str, float]:
        return {}


class AttentionModel(SceneModel):
    """As a thinc model, it maps stories to the loss and the accuracy of telling their events apart."""

    def contextualize_rows(
        self, rows: numpy.ndarray, sections: numpy.ndarray, is_verb: numpy.ndarray, words: Iterable[Token]
    ) -> Contextualized:
        network = self.at(
            "int8" if self.device.type == "cpu" else "float32"
        )  # in which no row affects another's digits

        def forward(batch: list[numpy.ndarray]) -> Iterator[numpy.ndarray]:
            whitened = zip(*(network.whiten(row) for row in self.tensor(numpy.stack(batch)).split(1)))
            yield network.word(network.word_inputs(list(map(torch.cat, whitened)))).cpu().numpy()

        plain = numpy.concatenate(list(side_by_side(forward, minibatch(rows, _EVENTS_AT_ONCE))))
        return super().contextualize_rows(rows, sections, is_verb, words)._replace(plain=plain)

    def start_from(self, stories: Sequence[Sentences], texts: Sequence[str]) -> None:
        """The whitening, the principal axes and the rarity of words."""
        network, sample = module_of(self), stories[:_STORIES_TO_FIT]
        if (count := sum(len(unit) for story in sample for unit in story)) <= network.width:
            raise InputError(
                f"The texts have {count:,} events, and a new model needs over {network.width:,}. Give it more, or go "
                'on from the weights "story-attention".'
            )
        network.fit_whitenings(self.tensor(_collate(sample, True)[0]))
        network.rarity.copy_(torch.from_numpy(plot_words.rarities(texts)))
        self.fit_axes(sample)

    def fit_axes(self, stories: Sequence[Sentences]) -> None:
        batches = (_collate(batch, True)[:2] for batch in _with_events(stories[:_STORIES_TO_FIT]))
        module_of(self).eval().fit_axes(tuple(map(self.tensor, batch)) for batch in batches)

    def learn(self, stories: Sequence[Sentences]) -> float:
        if not any(len(unit) for story in stories for unit in story):
            return 0.0
        (loss, _), backprop = self.begin_update(stories)
        backprop(self.ops.asarray1f([1.0, 0.0]))
        return float(loss)

    def score(self, stories: Sequence[Sentences]) -> dict[str, float]:
        accuracies = [float(self.predict(batch)[1]) for batch in _with_events(stories)]
        return {"same_story_accuracy": float(numpy.mean(accuracies))} if accuracies else {}


def _with_events(stories: Sequence[Sentences]) -> Iterator[list[Sentences]]:
    batches: Iterator[list[Sentences]] = minibatch(
        (story for story in stories if any(map(len, story))), _STORIES_AT_ONCE
    )
    return batches


@architecture("spacy_narrative.StoryAttention.v1")
def build_story_attention(
    encoder: str = hub.SMALL_ENCODER, width: int = 768, reach: int = 40, dropout: float = 0.1
) -> Model:
    """A vector for each event within its sentence, from one small encoder, and then attention over the events.

    reach: how many verb events an event reads on each side.
    """
    top = EncoderSpec.resolve(encoder, -1)
    clauses = LayeredClauses(EncoderSpec(top.name, top.layer, (top.layer // 3, 2 * top.layer // 3)))
    network = StoryAttention(layer_width=top.width, width=width, reach=reach, words=plot_words.BUCKETS, dropout=dropout)
    return AttentionModel(network, clauses)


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
    """That of the weights "story", and of the pipelines that were saved with version 0.1."""
    clauses = ClauseVectors(EncoderSpec.resolve(encoder, layer), EncoderSpec.resolve(sentence_encoder, -1))
    mix = SceneMix(
        word_width=clauses.encoder.width, sentence_width=clauses.sentence_encoder.width, width=width, reach=reach
    )
    network = StoryNetwork(mix, words=plot_words.BUCKETS, objective=objective, share=share, dropout=dropout)
    return SceneModel(network, clauses)
