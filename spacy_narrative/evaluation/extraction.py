"""Roles on Universal Dependencies, and realis triggers and pronouns on LitBank."""

from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from tqdm import tqdm

from ..datasets import litbank, locate
from ..datasets.conllu import read_roles
from ..datasets.litbank_docs import passage_doc, passage_example
from ..extraction.characters.agreement import pronoun_outcomes
from ..extraction.characters.ranked.antecedents import agree
from ..extraction.characters.ranked.linking import name_characters
from ..extraction.characters.ranked.mentions import find_mentions
from ..extraction.text.tidy import Tidy
from ..models.parser import load_parser
from ..pipeline.event_extractor import KINDS, gold_offsets
from .metrics import f_score, grouped_accuracy


def evaluate_roles(*treebanks: Path, weights: str | None = None, precision: str | None = None) -> dict[str, Any]:
    """F1 of (verb, role, head) triples at gold verbs, from gold tokens. Any word of a name counts as its head."""
    nlp = load_parser(exclude=["ner"])
    nlp.add_pipe("event_extractor", config={"pretrained": weights, "precision": precision})
    sentences = [sentence for treebank in treebanks for sentence in read_roles(treebank)]
    docs = nlp.pipe(Doc(nlp.vocab, words=sentence.words, spaces=sentence.spaces) for sentence in sentences)
    groups = []
    for sentence, doc in zip(tqdm(sentences, desc="Roles", unit=" sentences"), docs):
        predicted = {
            (event.predicate.i, role, sentence.name_head(span.root.i))
            for event in doc._.events
            if event.predicate.i in sentence.verbs
            for role, spans in (("agent", event.agents), ("patient", event.patients))
            for span in spans
        }
        groups.append((predicted, sentence.roles))
    return f_score(groups)


def light_pipeline(linker: str = "characters") -> Language:
    """Events and characters from the parse, with no encoder."""
    nlp = load_parser()
    nlp.add_pipe("event_extractor", config={"pretrained": "events"})
    nlp.add_pipe("character_linker", config={"pretrained": linker})
    return nlp


def _run(nlp: Language, passages: list[litbank.Passage]) -> list[Example]:
    examples = []
    for passage in tqdm(passages, desc="LitBank", unit=" passages"):
        predicted = nlp(passage_doc(nlp, passage._replace(triggers=[], mentions=[])))
        examples.append(passage_example(nlp, passage, predicted))
    return examples


def evaluate_realis(weights: str, split: str) -> dict[str, Any]:
    """F1 of realis triggers, with events of all kinds."""
    nlp = load_parser()
    nlp.add_pipe("event_extractor", config={"pretrained": weights, "kinds": list(KINDS)})
    examples = _run(nlp, litbank.read_events(locate.find("litbank"), split))
    return f_score(
        [({e.predicate.idx for e in eg.predicted._.events if e.realis}, gold_offsets(eg)) for eg in examples]
    )


def _nearest_mention(doc: Doc, kinds: tuple[str, ...]) -> list[list[Any]]:
    """The baseline: each pronoun goes to the nearest earlier mention that does not clash with it in gender."""
    mentions = find_mentions(text := Tidy(doc))
    for i, pronoun in enumerate(mentions):
        if pronoun.kind == "pronoun":
            fitting = (m for m in reversed(mentions[:i]) if m.kind in kinds and agree(m.gender, pronoun.gender))
            pronoun.entity = next((mention.entity for mention in fitting), None)
    return [[text.source_span(mention.span) for mention in chain] for chain in name_characters(mentions).values()]


def evaluate_pronouns(weights: str, split: str) -> dict[str, Any]:
    """The share of "he" and "she" forms with a named gold entity that go to the right character."""
    examples = _run(light_pipeline(weights), litbank.read_coreference(locate.find("litbank"), split))
    linked = [pronoun_outcomes([c.mentions for c in eg.predicted._.characters], eg.reference) for eg in examples]
    baselines = {
        name: grouped_accuracy(
            [pronoun_outcomes(_nearest_mention(eg.predicted, kinds), eg.reference) for eg in examples]
        )
        for name, kinds in (("nearest_mention", ("name", "noun", "pronoun")), ("nearest_name", ("name",)))
    }
    return {**grouped_accuracy(linked), "controls": baselines}
