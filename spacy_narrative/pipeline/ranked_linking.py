"""Running and training the ranker of antecedents, which is the linker that needs no encoder."""

from collections import Counter, defaultdict
from typing import Any

import numpy
from scipy.special import softmax
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Model

from ..extraction.characters import people
from ..extraction.characters.names import Name
from ..extraction.characters.portraits import Linked
from ..extraction.characters.ranked import linking
from ..extraction.characters.ranked.antecedents import Anaphor, find_anaphors, pair_features
from ..extraction.characters.ranked.clusters import CLUSTERS, Cluster, link_by_clusters
from ..extraction.characters.ranked.mentions import Mention, find_mentions
from ..extraction.characters.ranked.portraits import portray_ranked
from ..extraction.text.tidy import Tidy
from ..models.wrapping import to_numpy
from .stock import check_parsed

_ROWS_AT_ONCE = 20_000


def link(model: Model, text: Tidy, clusters: list[Cluster] | None) -> Linked:
    """Another component's `clusters` take the model's place."""
    mentions = find_mentions(text)
    if clusters is None and (anaphors := find_anaphors(mentions)):
        batches = minibatch(pair_features(text, mentions, anaphors), _ROWS_AT_ONCE)
        scores = numpy.concatenate([to_numpy(model, model.predict(rows)) for rows in batches])
        linking.link_anaphors(mentions, anaphors, [p.tolist() for p in _by_anaphor(scores, anaphors)])
    linking.link_first_person(text, mentions)
    linked = mentions if clusters is None else link_by_clusters(text, mentions, clusters)
    return portray_ranked(text, linking.name_characters(linked))


def learn(model: Model, examples: list[Example], user: str) -> float:
    rows: list[list[float]] = []
    asked, targets = [], []
    for example in examples:
        check_parsed([example.predicted], user)
        mentions = find_mentions(text := Tidy(example.predicted))
        answers = _right_answers(text, mentions, example.reference)
        rows += pair_features(text, mentions, [anaphor for anaphor, _ in answers])
        asked += [anaphor for anaphor, _ in answers]
        targets += [numpy.array(right) for _, right in answers]
    if not asked:
        return 0.0
    scores, backprop = model.begin_update(rows)
    pairs = list(zip(_by_anaphor(to_numpy(model, scores), asked), targets))
    # Any right antecedent will do, so the loss is that of their summed probability.
    gradients = [p - p * right / ((p * right).sum() + 1e-30) for p, right in pairs]
    backprop(model.ops.asarray1f(numpy.concatenate(gradients) / len(pairs)))
    return float(-numpy.mean([numpy.log((p * right).sum() + 1e-30) for p, right in pairs]))


def _by_anaphor(scores: numpy.ndarray, asked: list[Anaphor]) -> list[numpy.ndarray]:
    ends = numpy.cumsum([len(anaphor.candidates) for anaphor in asked])
    return [softmax(part) for part in numpy.split(scores.astype(numpy.float64), ends[:-1])]


def _gold_entities(reference: Doc, *, names_only: bool = False) -> dict[int, str]:
    """The entity of the smallest gold mention around each token, by the token's offset."""
    spans = [(span, key) for key, group in reference.spans.items() if key.startswith(CLUSTERS) for span in group]
    return {
        token.idx: key
        for span, key in sorted(spans, key=lambda pair: -len(pair[0]))
        for token in (span if span.label_ == "NAME" else [] if names_only else [span.root])
    }


def _right_answers(text: Tidy, mentions: list[Mention], reference: Doc) -> list[tuple[Anaphor, list[bool]]]:
    gold = _gold_entities(reference)
    answers = []
    for anaphor in find_anaphors(mentions):
        entity = gold.get(text.offset(mentions[anaphor.position].head))
        candidates = [mentions[j] for j in anaphor.candidates]
        is_itself = [j == anaphor.position for j in anaphor.candidates]
        right = [
            entity is not None and gold.get(text.offset(mention.head)) == entity and not itself
            for mention, itself in zip(candidates, is_itself)
        ]
        # "The old man" is a dead end where the same man is also there by name.
        if any(is_right and isinstance(mention.entity, Name) for is_right, mention in zip(right, candidates)):
            right = [is_right and not isinstance(mention.entity, str) for is_right, mention in zip(right, candidates)]
        right = right if any(right) else is_itself
        if any(right):
            answers.append((anaphor, right))
    return answers


def pronoun_outcomes(predicted: list[list[Any]], reference: Doc) -> list[bool]:
    """For each "he" or "she" whose gold entity has a name: whether it went to that entity's character.

    `predicted` has each character's mentions. A character stands for the entity that most of its names belong to.
    """
    named = _gold_entities(reference, names_only=True)
    guesses: dict[int, str | None] = defaultdict(lambda: None)
    for spans in predicted:
        votes = Counter(named[s.root.idx] for s in spans if s.root.idx in named and s.root.text[0].isupper())
        guesses.update({span.root.idx: key for span in spans for key, _ in votes.most_common(1)})
    return [
        guesses[span[0].idx] == key
        for key, group in reference.spans.items()
        if key.startswith(CLUSTERS) and any(span.label_ == "NAME" for span in group)
        for span in group
        if len(span) == 1 and span[0].lower_ in people.PRONOUNS
    ]
