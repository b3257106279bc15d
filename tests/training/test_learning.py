import json
from importlib.metadata import distribution

import numpy
import pytest
import spacy
import torch
from conftest import ROOT, SAMPLE, SMALL_ENCODER, SMALL_NLI_MODEL, pipeline, python
from spacy.cli.debug_config import debug_config
from spacy.cli.debug_data import debug_data
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.tokens import DocBin, Span
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_narrative import NarrativeError, make_story
from spacy_narrative.formats.stories import read_stories, write_stories
from spacy_narrative.models.weights import SHIPPED, Weights
from spacy_narrative.models.wrapping import TorchModel
from spacy_narrative.training.cache import FeatureCache
from spacy_narrative.training.passages import read_passages
from spacy_narrative.training.story_reader import story_examples

pytestmark = pytest.mark.slow

STORIES = read_stories(SAMPLE)[:8]
BLOCK = {"encoder": SMALL_ENCODER, "head_width": 16, "dropout": 0.0}


def model(name, **settings):
    return {"model": {"@architectures": f"spacy_narrative.{name}.v1", **settings}}


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache") / "features.sqlite"


@pytest.fixture(scope="module")
def vectors(tmp_path_factory, parser):
    nlp, rng, path = spacy.blank("en"), numpy.random.default_rng(0), tmp_path_factory.mktemp("vectors")
    docs = parser.pipe(text for story in STORIES for text in (*story.parts, *story.endings))
    for word in sorted({form.lower() for doc in docs for token in doc for form in (token.text, token.lemma_)}):
        nlp.vocab.set_vector(word, rng.normal(size=24).astype("f"))
    nlp.to_disk(path)
    return str(path)


def fit(pipe, examples, steps, rate):
    pipe.initialize(lambda: examples)
    optimizer = Adam(rate)
    return [pipe.update(examples, sgd=optimizer)[pipe.name] for _ in range(steps)]


def test_a_step_changes_weights_in_place_and_holds_on_to_no_earlier_view():
    layer = torch.nn.Linear(2, 1)
    before, storage = layer.weight.detach().clone(), layer.weight.untyped_storage()
    layer(torch.ones(2)).sum().backward()
    TorchModel(layer, collate=None).finish_update(Adam(0.1))
    assert layer.weight.untyped_storage() is storage and (layer.weight < before).all()


@pytest.mark.parametrize(
    "name, settings, steps",
    [
        ("ReContextScorer", BLOCK, 25),
        ("ReContextScorer", {**BLOCK, "head": "flattened", "aggregate": "average_verb"}, 20),
        ("ReContextScorer", {**BLOCK, "unit": "sentences", "comparison_rank": 4, "freeze_block": True}, 25),
        ("EventComp", {"encoder": SMALL_ENCODER, "unit": "events"}, 20),
        ("WordEventComp", {}, 60),
        ("SimilarityFeatures", {}, 1),
        ("ConditionalLSTM", {"hidden_width": 32, "representation": "raw"}, 50),
        ("ConditionalLSTM", {"hidden_width": 32, "representation": "attention"}, 50),
        ("ConditionalLSTM", {"hidden_width": 32, "representation": "both"}, 50),
        ("Entailment", {"encoder": SMALL_NLI_MODEL, "adapted_layers": 2}, 12),
    ],
)
def test_each_scorer_learns_a_tiny_set_and_runs_in_a_pipeline(name, settings, steps, cache, vectors, parser, tmp_path):
    fix_random_seed(0)
    words = {} if "encoder" in settings else {"vectors": vectors, "width": 24}
    nlp = spacy.blank("en")
    scorer = nlp.add_pipe("ending_scorer", config=model(name, **settings, **words))
    examples = story_examples(nlp, STORIES, FeatureCache(cache, scorer.built.featurizer))
    fit(scorer, examples, steps, 0.01 if name == "Entailment" else 0.001)
    assert scorer.score(examples)["ending_accuracy"] == 1
    scorer.to_disk(tmp_path)
    loaded = parser.create_pipe("ending_scorer", config={"pretrained": str(tmp_path)})
    docs = [loaded(parser(make_story(parser, story.story, story.endings))) for story in STORIES]
    assert sum(numpy.argmax(doc._.ending_scores) == story.label for doc, story in zip(docs, STORIES)) >= 7
    storyless = loaded(parser(make_story(parser, [], [*STORIES[0].endings, "Oh!"])))._.ending_scores
    assert len(storyless) == 3 and numpy.isfinite(storyless).all()


def test_the_recontextualizer_learns_a_tiny_set(parser):
    fix_random_seed(0)
    pipe = parser.create_pipe("recontextualizer", config=model("ReContext", **BLOCK))
    examples = [Example(doc, doc) for doc in parser.pipe(["Ann woke. She ate. She left.", "Bo fell. He cried."])]
    fit(pipe, examples, 80, 0.001)
    assert pipe.score(examples)["reconstruction_cosine"] > 0.9


@pytest.mark.parametrize("config", [model("ParseTriggers"), model("EncoderTriggers", encoder=SMALL_ENCODER)])
def test_the_extractor_learns_a_tiny_set(parser, config):
    fix_random_seed(0)
    pipe = parser.create_pipe("event_extractor", config={**config, "kinds": ["verb", "noun"]})
    doc = parser("The crash woke the baby. The storm might frighten the dog.")
    reference = doc.copy()
    reference.spans["events"] = [reference[1:2], reference[2:3]]
    examples = [Example(doc, reference)]
    fit(pipe, examples, 40, 0.01)
    assert [event.lemma for event in pipe(doc)._.events if event.realis] == ["crash", "wake"]
    assert pipe.score(examples)["realis_f"] == pytest.approx(1)


@pytest.mark.parametrize("antecedent", [0, 2])
def test_the_linker_learns_a_tiny_set(parser, antecedent):
    fix_random_seed(0)
    pipe = parser.create_pipe("character_linker", config=model("AntecedentRanker"))
    doc = parser("Anna met Mary. She smiled.")
    reference = doc.copy()
    reference.spans["coref_clusters_1"] = [
        Span(reference, antecedent, antecedent + 1, "NAME"),
        reference[4:5],
    ]
    fit(pipe, [Example(doc, reference)], 30, 0.01)
    assert pipe.score([Example(pipe(doc), reference)])["pronoun_accuracy"] == 1


def test_spacy_evaluate_takes_the_endings_from_the_reference(tmp_path):
    nlp = pipeline("ending_scorer", ending_scorer={"pretrained": "recontext"})
    nlp.to_disk(tmp_path / "model")
    docs = [make_story(nlp, " ".join(story.parts), story.endings) for story in STORIES[:4]]
    for number, doc in enumerate(docs):
        doc._.ending_label = int(numpy.argmax(nlp(doc.copy())._.ending_scores)) ^ (number == 0)
    DocBin(store_user_data=True, docs=docs).to_disk(tmp_path / "test.spacy")
    assert evaluate(str(tmp_path / "model"), tmp_path / "test.spacy")["ending_accuracy"] == 0.75


def test_spacy_train_adapts_the_entailment_scorer(tmp_path):
    write_stories(path := tmp_path / "own.jsonl", STORIES[:2])
    overrides = {"paths.train": str(path), "paths.dev": str(path), "steps.multiple_of": 1}
    train(
        ROOT / "configs/judge.cfg",
        tmp_path,
        overrides={**overrides, "components.ending_scorer.pretrained": "entailment-base"},
    )
    meta = json.loads((tmp_path / "model-last/ending_scorer/meta.json").read_text())
    assert not {"temperature", "continuity"} & meta.keys() and meta["encoder"] == "cross-encoder/nli-deberta-v3-base"
    before, after = (
        Weights.from_disk(at).tensors for at in (SHIPPED / "entailment-base", tmp_path / "model-last/ending_scorer")
    )
    assert 1e-5 < max(float((after[name] - before[name]).abs().max()) for name in before) < 0.05


def test_no_default_imports_the_papers_models():
    script = """
import sys, spacy
nlp = spacy.load("en_core_web_sm")
for name in ("event_extractor", "character_linker", "recontextualizer", "ending_scorer"):
    nlp.add_pipe(name).loaded()
print([name for name in sys.modules if name.startswith(("spacy_narrative.papers", "ctranslate2"))])
"""
    assert python("-c", script).stdout.strip() == "[]"


def test_every_entry_point_resolves():
    points = distribution("spacy_narrative").entry_points
    assert len(points) > 15 and all(callable(point.load()) for point in points)


STORY_CONFIGS = {
    "judge": {"vars.encoder": SMALL_NLI_MODEL, "vars.layers": 1},
    "story": {"vars.epochs": 1},
    "masked": {"components.recontextualizer.model.encoder": SMALL_ENCODER},
    "recontext": {"components.ending_scorer.model.encoder": SMALL_ENCODER},
    "eventcomp": {"components.ending_scorer.model.encoder": SMALL_ENCODER},
    **{name: {} for name in ("word_eventcomp", "features", "lstm")},
}


@pytest.mark.parametrize("config", sorted({file.stem for file in ROOT.glob("configs/*.cfg")} - {"pipeline"}))
def test_each_config_is_valid(config):
    file = ROOT / f"configs/{config}.cfg"
    paths = {"paths.train": str(SAMPLE), "paths.dev": str(SAMPLE)} if "[paths]" in file.read_text() else {}
    debug_config(file, overrides=paths)
    nlp = spacy.util.load_model_from_config(spacy.util.load_config(file, overrides=paths))
    save = spacy.registry.resolve(nlp.config.interpolate()["training"])["before_to_disk"]
    assert 0 < save(nlp).resume_training().learn_rate < 0.1


@pytest.mark.parametrize("config", STORY_CONFIGS)
def test_a_trained_pipeline_goes_on_learning(config, vectors, cache, tmp_path):
    write_stories(path := tmp_path / "own.jsonl", STORIES[: 2 if config == "judge" else 6])
    words = {"components.ending_scorer.model.vectors": vectors, "components.ending_scorer.model.width": 24}
    overrides = {"paths.train": str(path), "paths.dev": str(path), **(STORY_CONFIGS[config] or words)}
    overrides |= {"training.max_steps": 1, "corpora.train.cache": str(cache), "corpora.dev.cache": str(cache)}
    debug_data(ROOT / f"configs/{config}.cfg", config_overrides={**overrides, "paths.train": str(SAMPLE)})
    train(ROOT / f"configs/{config}.cfg", tmp_path, overrides=overrides)
    nlp = spacy.load(tmp_path / "model-last")
    [(_, pipe)], optimizer = nlp.pipeline, nlp.resume_training()
    before = pipe.weights().digest()
    nlp.update(story_examples(nlp, STORIES[:2], FeatureCache(cache, pipe.built.featurizer)), sgd=optimizer)
    assert (pipe.weights().digest() == before) == (config == "features")  # which is solved at once


def test_any_documents_become_passages(tmp_path):
    (tmp_path / "long.md").write_text("```py\nx = 1\n```\n\n" + "Ann ran. " * 20)
    (tmp_path / "short.txt").write_text("Bo fell.")
    assert [(len(story.parts), story.parts[0]) for story in read_passages(tmp_path)] == [
        (15, "Ann ran."),
        (3, "Ann ran."),
    ]
    assert [story.endings for story in read_passages(SAMPLE)[:8]] == [[s.endings[s.label]] for s in STORIES]
    with pytest.raises(NarrativeError, match="no text of 3 sentences"):
        read_passages(tmp_path / "short.txt")
