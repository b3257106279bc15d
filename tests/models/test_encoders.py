"""Encoders of other families, and folders that lack something, each at a tiny width."""

import json
from unittest import mock

import numpy
import pytest
import safetensors.torch
import spacy
import torch
import transformers
from conftest import SMALL_ENCODER, SMALL_NLI_MODEL
from numpy.testing import assert_allclose
from thinc.api import MPSOps, get_torch_default_device

from spacy_narrative import NarrativeError, make_story
from spacy_narrative.models import hub
from spacy_narrative.nn import precision
from spacy_narrative.nn.entailment import AdaptedEntailment, InferenceModel
from spacy_narrative.papers.models.recontext import build_recontext

ENTAILMENT = {"@architectures": "spacy_narrative.Entailment.v1"}
SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
XLNET_SIZES = {"d_model": 32, "n_layer": 2, "n_head": 2, "d_inner": 32}


def saved_encoder(folder, family="bert", tokenizer=True):
    torch.manual_seed(0)
    source = transformers.AutoTokenizer.from_pretrained(hub.model_folder(SMALL_ENCODER))
    sizes = XLNET_SIZES if family == "xlnet" else SIZES
    model = transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(family, vocab_size=len(source), **sizes)
    )
    model.save_pretrained(folder)
    if tokenizer:
        source.save_pretrained(folder)
    return model.eval(), source


def vector(linker, folder, **config):
    embedder = spacy.blank("en").add_pipe("verb_embedder", config={"encoder": str(folder), **config})
    return embedder(linker("Ann sold the horse."))._.events[0].vector


@pytest.mark.parametrize(
    "family, layer, precision",
    [
        ("bert", 0, "float32"),
        ("xlnet", 1, "float32"),
        ("data2vec-text", 2, "float32"),
        pytest.param("xlm-roberta", 2, "int8", marks=pytest.mark.slow),
    ],
)
def test_a_family_gives_the_librarys_vectors(linker, tmp_path, family, layer, precision):
    model, tokenizer = saved_encoder(tmp_path, family)
    ids = tokenizer("Ann sold the horse.", return_tensors="pt").input_ids
    expected = model(input_ids=ids, output_hidden_states=True).hidden_states[layer][0, 2].detach().numpy()
    found = vector(linker, tmp_path, layer=layer, precision=precision)
    assert_allclose(found, expected, atol=0.05 if precision == "int8" else 1e-5)


def test_a_sentence_past_data2vecs_positions_is_windowed(linker, tmp_path):
    saved_encoder(tmp_path, "data2vec-text")
    embedder = spacy.blank("en").add_pipe("verb_embedder", config={"encoder": str(tmp_path)})
    assert numpy.isfinite(embedder(linker("Ann counted " + "zqx" * 20 + "-zq" * 200))._.events[0].vector).all()


@pytest.mark.parametrize("rows", [1, 7, 300])
def test_int8_is_near_float32_and_the_same_in_any_batch_and_with_no_kernel(rows, monkeypatch):
    torch.manual_seed(0)
    layer, inputs = torch.nn.Linear(384, 50), torch.randn(rows, 384) * torch.rand(rows, 1).mul(9).exp()
    with torch.no_grad():
        outputs = precision.Int8Linear(layer)(inputs)
        assert torch.cosine_similarity(outputs, layer(inputs)).min() > 0.999
        assert outputs[-1:].equal(precision.Int8Linear(layer)(inputs[-1:]))
        monkeypatch.setattr(precision, "HAS_INT8_KERNEL", False)
        assert outputs.equal(precision.Int8Linear(layer)(inputs))


@pytest.mark.parametrize("length", [3, 129, 130, 600])
def test_our_deberta_gives_the_librarys_logits(length):
    ids = torch.randint(5, 9999, (1, length), generator=torch.manual_seed(0))
    ours = InferenceModel(hub.load_deberta(SMALL_NLI_MODEL, torch.device("cpu")))
    unadapted = AdaptedEntailment(width=384, inner_width=1536, layers=range(0), rank=1)
    with torch.no_grad():
        logits = hub.load_model(SMALL_NLI_MODEL, transformers.AutoModelForSequenceClassification)(ids).logits[0]
        _, score = unadapted(ours, [[[1, 9, 2], *ids.tolist()]], [1, 1])[:, 0].tolist()
    assert score == pytest.approx(float(logits[1] - logits[0]), abs=1e-3)


def test_a_cache_that_has_weights_and_no_tokenizer_is_completed(tmp_path, monkeypatch):
    def snapshot(name, local_files_only=False, **options):
        saved_encoder(tmp_path, tokenizer=not local_files_only)
        return tmp_path

    hub.model_folder(SMALL_ENCODER)
    monkeypatch.setattr("huggingface_hub.snapshot_download", snapshot)
    assert (hub.model_folder("someone/half-fetched") / "tokenizer.json").exists()


def test_the_reader_and_the_judge_keep_to_their_own_device(parser, linker):
    scorer = parser.create_pipe("ending_scorer", config={"model": {**ENTAILMENT, "encoder": SMALL_NLI_MODEL}})
    scorer.initialize()
    story = linker(make_story(linker, "Ivo fell.", ["He wept."]))
    elsewhere = MPSOps()
    with mock.patch("thinc.backends.get_current_ops", lambda: elsewhere):
        assert get_torch_default_device().type == "mps"
        assert linker("Ivo fell.")._.events and scorer(story)._.ending_scores == [1]


def test_no_tokenizer_files(linker, tmp_path):
    saved_encoder(tmp_path, tokenizer=False)
    with pytest.raises(NarrativeError, match="no tokenizer files"):
        vector(linker, tmp_path)


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_missing_tensors(linker, tmp_path, precision):
    saved_encoder(tmp_path)
    tensors = safetensors.torch.load_file(tmp_path / "model.safetensors")
    del tensors["encoder.layer.0.output.dense.weight"]
    safetensors.torch.save_file(tensors, tmp_path / "model.safetensors", {"format": "pt"})
    with pytest.raises(NarrativeError, match="lack 1 of its tensors"):
        vector(linker, tmp_path, precision=precision)


@pytest.mark.parametrize("lure", ["unrelated file", "index", "config"])
def test_no_pickle_is_loaded(linker, tmp_path, monkeypatch, lure):
    model, _ = saved_encoder(tmp_path)
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    if lure == "config":
        config = json.loads((tmp_path / "config.json").read_text())
        (tmp_path / "config.json").write_text(json.dumps({**config, "transformers_weights": "pytorch_model.bin"}))
    else:
        (tmp_path / "model.safetensors").rename(tmp_path / "other.safetensors")
    if lure == "index":
        index = {"metadata": {}, "weight_map": dict.fromkeys(model.state_dict(), "pytorch_model.bin")}
        (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    monkeypatch.setattr(torch, "load", lambda *arguments, **options: pytest.fail("A pickle was loaded."))
    with pytest.raises(NarrativeError, match="pickled weights are never"):
        vector(linker, tmp_path)


def test_the_blocks_unit_is_validated():
    with pytest.raises(NarrativeError, match="unit is 'verb'.*'verbs'"):
        build_recontext(encoder=SMALL_ENCODER, unit="verb")
