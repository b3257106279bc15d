"""The light linker: rules on the parse, and a small ranker of antecedents."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy
from scipy.special import softmax
from spacy.tokens import Doc
from spacy.util import minibatch
from thinc.api import Model

from ..annotations.records import EvidenceRecord
from ..errors import PipelineError
from ..extraction.characters.constraints import Constraints
from ..extraction.characters.gold import gold_entities
from ..extraction.characters.names import Name
from ..extraction.characters.ranked import linking
from ..extraction.characters.ranked.antecedents import FEATURE_COUNT, Anaphor, find_anaphors, pair_features
from ..extraction.characters.ranked.clusters import link_by_clusters
from ..extraction.characters.ranked.mentions import Mention, find_mentions
from ..extraction.characters.ranked.results import results_of
from ..extraction.characters.results import Linked
from ..extraction.text.tidy import Tidy
from ..nn.heads import pair_ranker
from .wrapping import TorchModel, architecture, to_numpy

_ROWS_AT_ONCE = 20_000


class RankingSample(NamedTuple):
    features: list[list[float]]
    """A row for each candidate of each anaphor."""
    answers: list[list[bool]]
    """For each anaphor, which of its candidates are right."""


class RankerModel(TorchModel):
    """A `LinkingModel`. Another component's clusters take the ranker's place."""

    reader = None

    def link(self, text: Tidy, states: numpy.ndarray | None, constraints: Constraints) -> Linked:
        if constraints.cast.rows or constraints.corrections:
            raise PipelineError('The linker that has no encoder takes no cast and no corrections. Use "linker".')
        mentions, clusters = find_mentions(text), constraints.clusters
        if clusters is None and (anaphors := find_anaphors(mentions)):
            batches = minibatch(pair_features(text, mentions, anaphors), _ROWS_AT_ONCE)
            scores = numpy.concatenate([to_numpy(self, self.predict(rows)) for rows in batches])
            probabilities = _softmax_each(scores, [len(anaphor.candidates) for anaphor in anaphors])
            linking.link_anaphors(mentions, anaphors, [row.tolist() for row in probabilities])
        linking.link_first_person(text, mentions)
        linked = mentions if clusters is None else link_by_clusters(text, mentions, clusters)
        return results_of(text, linking.name_characters(linked))

    def relink(self, text: Tidy, evidence: EvidenceRecord, constraints: Constraints) -> Linked:
        return self.link(text, None, constraints)

    def samples(self, text: Tidy, states: numpy.ndarray | None, reference: Doc) -> list[RankingSample]:
        mentions, gold = find_mentions(text), gold_entities(reference)
        entities = [gold.get(text.offset(mention.head)) for mention in mentions]
        answers = ((anaphor, _right_candidates(anaphor, mentions, entities)) for anaphor in find_anaphors(mentions))
        answered = [(anaphor, right) for anaphor, right in answers if any(right)]
        features = list(pair_features(text, mentions, [anaphor for anaphor, _ in answered]))
        return [RankingSample(features, [right for _, right in answered])] if answered else []

    def learn(self, samples: Sequence[RankingSample]) -> float:
        if not (answers := [right for sample in samples for right in sample.answers]):
            return 0.0
        scores, backprop = self.begin_update([row for sample in samples for row in sample.features])
        pairs = list(zip(_softmax_each(to_numpy(self, scores), list(map(len, answers))), answers))
        # Any right antecedent will do, so the loss is that of their summed probability.
        gradients = [p - p * right / ((p * right).sum() + 1e-30) for p, right in pairs]
        backprop(self.ops.asarray1f(numpy.concatenate(gradients) / len(pairs)))
        return float(-numpy.mean([numpy.log((p * right).sum() + 1e-30) for p, right in pairs]))


def _softmax_each(scores: numpy.ndarray, lengths: list[int]) -> list[numpy.ndarray]:
    return [softmax(part) for part in numpy.split(scores.astype(numpy.float64), numpy.cumsum(lengths)[:-1])]


def _right_candidates(anaphor: Anaphor, mentions: list[Mention], entities: list[str | None]) -> list[bool]:
    i, candidates = anaphor
    right = {j for j in candidates if j != i and entities[i] is not None and entities[j] == entities[i]}
    # "The old man" is a dead end where the same man is also there by name.
    if any(isinstance(mentions[j].entity, Name) for j in right):
        right = {j for j in right if not isinstance(mentions[j].entity, str)}
    return [j in (right or {i}) for j in candidates]


@architecture("spacy_narrative.AntecedentRanker.v1")
def build_antecedent_ranker(hidden_width: int = 64, dropout: float = 0.2) -> Model:
    """Scores (pronoun, candidate) pairs from their rows of `pair_features`."""
    return RankerModel(pair_ranker(features=FEATURE_COUNT, hidden_width=hidden_width, dropout=dropout), _collate)


def _collate(rows: list[list[float]], is_train: bool) -> tuple[Any, ...]:
    return (numpy.array(rows, dtype=numpy.float32),)
