"""A floor for each shipped model, on a few items. Each lies below today's figure and far above a broken model's."""

import numpy
import pytest
from conftest import pipeline

from spacy_narrative import make_story
from spacy_narrative.datasets import character_corpora, litbank, locate
from spacy_narrative.datasets.labelled_texts import read_pdnc
from spacy_narrative.datasets.tellings import read_fable_pairs
from spacy_narrative.evaluation import characters, extraction
from spacy_narrative.evaluation.contexts import embedded
from spacy_narrative.evaluation.tellings import fable_event
from spacy_narrative.extraction.characters.agreement import mention_outcomes
from spacy_narrative.pipeline.loading import load_scorer

pytestmark = pytest.mark.slow


@pytest.fixture
def few_passages(data, monkeypatch):
    files = litbank._split_files
    monkeypatch.setattr(litbank, "_split_files", lambda *arguments: files(*arguments)[:3])


@pytest.mark.parametrize("weights, floor", [("reader", 0.92), ("events", 0.8)])
def test_roles(data, saved, weights, floor):
    sentences = (data / "ud_ewt/en_ewt-ud-dev.conllu").read_text(encoding="utf-8").split("\n\n")
    assert extraction.evaluate_roles(saved("\n\n".join(sentences[:1500:10])), weights=weights)["f1"] > floor


@pytest.mark.parametrize("weights, floor", [("reader", 0.72), ("events", 0.55)])
def test_realis(few_passages, weights, floor):
    assert extraction.evaluate_realis(weights, "dev")["f1"] > floor


def test_pronouns(few_passages):
    figures = extraction.evaluate_pronouns("characters", "dev")
    assert figures["accuracy"] > max(0.6, figures["controls"]["nearest_mention"]["accuracy"] + 0.15)


def test_mentions(data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    link, outcomes = characters.Linking("linker"), []
    for tale in sorted(character_corpora.grimm("dev"), key=lambda tale: len(tale.text))[:3]:
        gold = tale.entities(link.corpus.nlp)
        outcomes += mention_outcomes([own.mentions for own in link(tale)._.characters], gold)
    assert numpy.mean(outcomes) > 0.55


def test_speakers(data, linker):
    novel = read_pdnc(data / "pdnc", "HardTimes")
    speeches = [own for own in novel.gold.speeches if own.end < 25_000]
    opening = novel._replace(gold=novel.gold._replace(speeches=speeches))
    outcomes = characters.speech_outcomes(opening, characters.guesses_of(linker(novel.text[:25_000])))
    assert numpy.mean(outcomes["all"]) > 0.5


@pytest.mark.parametrize(
    "weights, count, floor", [("entailment-base", 64, 0.85), ("entailment-large", 16, 0.85), ("recontext", 60, 0.66)]
)
def test_endings(data, weights, count, floor):
    nlp, stories = load_scorer(weights).nlp, locate.official("2016 test", locate.find_story_cloze())[:count]
    docs = nlp.pipe(make_story(nlp, story.story, story.endings) for story in stories)
    assert numpy.mean([numpy.argmax(doc._.ending_scores) == story.label for doc, story in zip(docs, stories)]) > floor


def test_context_vectors(data):
    pairs = [pair for pair in read_fable_pairs(data / "aesop") if pair.is_dev][:8]
    docs = pipeline("recontextualizer").pipe(side.text for pair in pairs for side in (pair.left, pair.right))
    assert numpy.mean([outcome.is_right for outcome in fable_event(pairs, list(map(embedded, docs)))]) > 0.6
