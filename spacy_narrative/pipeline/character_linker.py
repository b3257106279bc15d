"""The `character_linker` component."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

import numpy
from scipy.special import softmax
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from thinc.api import Model

from ..annotations import storage
from ..extraction.characters import linking, people
from ..extraction.characters.antecedents import Question, pair_features, questions
from ..extraction.characters.mentions import Mention, find_mentions
from ..extraction.characters.names import Name
from ..models.wrapping import to_numpy
from .event_extractor import EventExtractor
from .parsing import check_parsed
from .pretrained import PretrainedPipe

GOLD_PREFIX = "coref_clusters"
"""A reference Doc has one span group an entity, whose proper names are labelled "NAME"."""
_ROWS_AT_ONCE = 20_000
Linked = dict[str, list[Mention]]


class CharacterLinker(PretrainedPipe):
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
        self.extractor = EventExtractor(nlp, name)

    def predict(self, docs: Iterable[Doc]) -> list[Linked]:
        self.ready()
        docs = list(docs)
        check_parsed(docs, self.name)
        self.extractor.ensure(docs)
        return [self._link(doc) for doc in docs]

    def _link(self, doc: Doc) -> Linked:
        mentions = find_mentions(doc)
        if linking.has_clusters(doc):
            linking.link_first_person(doc, mentions)
            return linking.name_characters(linking.link_by_clusters(doc, mentions))
        if asked := questions(mentions):
            batches = minibatch(pair_features(doc, mentions, asked), _ROWS_AT_ONCE)
            scores = numpy.concatenate([to_numpy(self.model, self.model.predict(rows)) for rows in batches])
            linking.link_anaphors(mentions, asked, [p.tolist() for p in _by_question(scores, asked)])
        linking.link_first_person(doc, mentions)
        return linking.name_characters(mentions)

    def set_annotations(self, docs: Iterable[Doc], scores: Any) -> None:
        for doc, linked in zip(docs, scores):
            storage.clear(doc, storage.MENTION)
            for name, mentions in linked.items():
                for mention in mentions:
                    span = storage.pack_span(mention.head, mention.span)
                    storage.put(mention.head, storage.MENTION, {"name": name, "span": span})

    def learn(self, examples: list[Example]) -> float:
        rows: list[list[float]] = []
        asked, targets = [], []
        for example in examples:
            check_parsed([example.predicted], self.name)
            mentions = find_mentions(example.predicted)
            answers = _right_answers(mentions, example.reference)
            rows += pair_features(example.predicted, mentions, [question for question, _ in answers])
            asked += [question for question, _ in answers]
            targets += [numpy.array(right) for _, right in answers]
        if not asked:
            return 0.0
        scores, backprop = self.model.begin_update(rows)
        pairs = list(zip(_by_question(to_numpy(self.model, scores), asked), targets))
        # Any right antecedent will do, so the loss is that of their summed probability.
        gradients = [p - p * right / ((p * right).sum() + 1e-30) for p, right in pairs]
        backprop(self.model.ops.asarray1f(numpy.concatenate(gradients) / len(pairs)))
        return float(-numpy.mean([numpy.log((p * right).sum() + 1e-30) for p, right in pairs]))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        outcomes = [
            outcome
            for example in examples
            for outcome in pronoun_outcomes([c.mentions for c in example.predicted._.characters], example.reference)
        ]
        return {"pronoun_accuracy": float(numpy.mean(outcomes)) if outcomes else None}


def _by_question(scores: numpy.ndarray, asked: list[Question]) -> list[numpy.ndarray]:
    ends = numpy.cumsum([len(question.candidates) for question in asked])
    return [softmax(part) for part in numpy.split(scores.astype(numpy.float64), ends[:-1])]


def _gold_entities(reference: Doc, *, names_only: bool = False) -> dict[int, str]:
    """The entity of the smallest gold mention around each token, by the token's offset."""
    spans = [(span, key) for key, group in reference.spans.items() if key.startswith(GOLD_PREFIX) for span in group]
    return {
        token.idx: key
        for span, key in sorted(spans, key=lambda pair: -len(pair[0]))
        for token in (span if span.label_ == "NAME" else [] if names_only else [span.root])
    }


def _right_answers(mentions: list[Mention], reference: Doc) -> list[tuple[Question, list[bool]]]:
    gold = _gold_entities(reference)
    answers = []
    for question in questions(mentions):
        entity = gold.get(mentions[question.anaphor].head.idx)
        candidates = [mentions[j] for j in question.candidates]
        is_itself = [j == question.anaphor for j in question.candidates]
        right = [
            entity is not None and gold.get(mention.head.idx) == entity and not itself
            for mention, itself in zip(candidates, is_itself)
        ]
        # "The old man" is a dead end where the same man is also there by name.
        if any(is_right and isinstance(mention.entity, Name) for is_right, mention in zip(right, candidates)):
            right = [is_right and not isinstance(mention.entity, str) for is_right, mention in zip(right, candidates)]
        right = right if any(right) else is_itself
        if any(right):
            answers.append((question, right))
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
