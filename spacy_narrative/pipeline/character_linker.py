"""The `character_linker` component."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy
from scipy.special import softmax
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Model

from ..annotations.records import MENTION, MentionRecord
from ..annotations.views import get_characters
from ..extraction.characters import linking, people
from ..extraction.characters.antecedents import Anaphor, find_anaphors, pair_features
from ..extraction.characters.clusters import CLUSTERS, given_clusters, link_by_clusters
from ..extraction.characters.mentions import Mention, find_mentions
from ..extraction.characters.names import Name
from ..extraction.draft import Draft
from ..extraction.text.tidy import Tidy
from ..models.vectors import Vectors
from ..models.wrapping import to_numpy
from .pretrained import PretrainedPipe
from .reads_events import ReadsEvents
from .stock import check_parsed

GOLD_PREFIX = CLUSTERS
"""A reference Doc has one span group an entity, whose proper names are labelled "NAME"."""
_ROWS_AT_ONCE = 20_000
Linked = dict[str, list[Mention]]


class CharacterLinker(PretrainedPipe, ReadsEvents):
    """Sets `doc._.characters`, by grouping names and linking pronouns to them."""

    components = ("character_linker",)
    shipped = ("characters",)

    def __init__(
        self,
        nlp: Language,
        name: str = "character_linker",
        *,
        model: Model | None = None,
        pretrained: str | None = None,
    ) -> None:
        super().__init__(nlp, name, model=model, pretrained=pretrained)

    def forward(self, drafts: Sequence[Draft], vectors: Sequence[Vectors]) -> Iterator[Linked]:
        for draft in drafts:
            text, clusters = draft.text, given_clusters(draft.source)
            mentions = find_mentions(text)
            if clusters is None and (anaphors := find_anaphors(mentions)):
                batches = minibatch(pair_features(text, mentions, anaphors), _ROWS_AT_ONCE)
                scores = numpy.concatenate([to_numpy(self.model, self.model.predict(rows)) for rows in batches])
                linking.link_anaphors(mentions, anaphors, [p.tolist() for p in _by_anaphor(scores, anaphors)])
            linking.link_first_person(text, mentions)
            yield linking.name_characters(mentions if clusters is None else link_by_clusters(text, mentions, clusters))

    def annotate(self, draft: Draft, output: Linked, vectors: Vectors) -> None:
        draft.clear(MENTION)
        for name, mentions in output.items():
            for mention in mentions:
                span = draft.text.offsets(mention.head, mention.span)
                draft.put(MENTION, mention.head, MentionRecord(name=name, span=span))

    def learn(self, examples: list[Example]) -> float:
        rows: list[list[float]] = []
        asked, targets = [], []
        for example in examples:
            check_parsed([example.predicted], self.name)
            mentions = find_mentions(text := Tidy(example.predicted))
            answers = _right_answers(text, mentions, example.reference)
            rows += pair_features(text, mentions, [anaphor for anaphor, _ in answers])
            asked += [anaphor for anaphor, _ in answers]
            targets += [numpy.array(right) for _, right in answers]
        if not asked:
            return 0.0
        scores, backprop = self.model.begin_update(rows)
        pairs = list(zip(_by_anaphor(to_numpy(self.model, scores), asked), targets))
        # Any right antecedent will do, so the loss is that of their summed probability.
        gradients = [p - p * right / ((p * right).sum() + 1e-30) for p, right in pairs]
        backprop(self.model.ops.asarray1f(numpy.concatenate(gradients) / len(pairs)))
        return float(-numpy.mean([numpy.log((p * right).sum() + 1e-30) for p, right in pairs]))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        outcomes = [
            outcome
            for example in examples
            for outcome in pronoun_outcomes([c.mentions for c in get_characters(example.predicted)], example.reference)
        ]
        return {"pronoun_accuracy": float(numpy.mean(outcomes)) if outcomes else None}


def _by_anaphor(scores: numpy.ndarray, asked: list[Anaphor]) -> list[numpy.ndarray]:
    ends = numpy.cumsum([len(anaphor.candidates) for anaphor in asked])
    return [softmax(part) for part in numpy.split(scores.astype(numpy.float64), ends[:-1])]


def _gold_entities(reference: Doc, *, names_only: bool = False) -> dict[int, str]:
    """The entity of the smallest gold mention around each token, by the token's offset."""
    spans = [(span, key) for key, group in reference.spans.items() if key.startswith(GOLD_PREFIX) for span in group]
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
        if key.startswith(GOLD_PREFIX) and any(span.label_ == "NAME" for span in group)
        for span in group
        if len(span) == 1 and span[0].lower_ in people.PRONOUNS
    ]
