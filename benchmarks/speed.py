"""Timings, each beside its baseline in the same run."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

import numpy
import spacy
import torch
from spacy.language import Language
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from spacy_narrative import Collection, make_story
from spacy_narrative.datasets import locate
from spacy_narrative.export.annotator import Annotator, Settings, build_pipeline
from spacy_narrative.extraction.events.predicates import verbs
from spacy_narrative.extraction.text.marks import plain_text
from spacy_narrative.formats.documents import Document
from spacy_narrative.formats.stories import read_stories
from spacy_narrative.models import hub
from spacy_narrative.models.encoder import Encoder, EncoderSpec

ALICE = "novels/alices_adventures_in_wonderland.txt"
_INDEXING = Settings(vectors=True, as_collection=True, timeline=True)
STORIES = read_stories(Path("assets/sample_stories.jsonl"))
TEXTS = [" ".join([*story.parts, story.endings[story.label or 0]]) for story in STORIES]


def timed(work: Callable[[Any], Any], items: Any, repeats: int = 1) -> tuple[float, Any]:
    """The shortest time and the result, after a small run has loaded the models."""
    work(items[:4])
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work(items)
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def ratio(work: Callable[[], Any], baseline: Callable[[], Any], repeats: int) -> float:
    """Of their shortest times. They take turns, so that a slow spell of the machine falls on both."""
    seconds = numpy.min([[timeit(own, number=1) for own in (work, baseline)] for _ in range(repeats)], axis=0)
    return float(seconds[0] / seconds[1])


def pipeline(**components: dict[str, Any]) -> Language:
    nlp = spacy.load("en_core_web_sm")
    for name, config in components.items():
        nlp.add_pipe(name, config=config)
    return nlp


def _stock_vectors(spec: EncoderSpec) -> Callable[[list[str]], numpy.ndarray]:
    model = {
        "@architectures": "spacy-transformers.TransformerModel.v3",
        "name": str(hub.model_folder(spec.name)),
        "get_spans": {"@span_getters": "spacy-transformers.sent_spans.v1"},
        "transformer_config": {"output_hidden_states": True},
    }
    nlp = pipeline(transformer={"model": model})
    transformer: Any = nlp.get_pipe("transformer")
    transformer.model.initialize()

    def vectors(texts: list[str]) -> numpy.ndarray:
        rows = []
        for doc in nlp.pipe(texts):
            data = doc._.trf_data
            states = data.model_output.hidden_states[spec.layer].reshape(-1, spec.width)
            rows += [states[data.align[verb.i].dataXd.ravel()].mean(axis=0) for verb in verbs(doc)]
        return numpy.stack(rows)

    return vectors


def verb_vectors() -> dict[str, Any]:
    """From text to verb vectors, beside stock spacy-transformers with the same parser and encoder."""
    spec, parser = EncoderSpec.resolve(hub.DEFAULT_ENCODER, None), pipeline()
    parser_seconds, docs = timed(lambda texts: list(parser.pipe(texts)), TEXTS)
    stock_seconds, stock = timed(_stock_vectors(spec), TEXTS)
    left, right = torch.randn(2048, 768), torch.randn(768, 3072)
    peak = 2 * left.numel() * 3072 / timed(lambda rows: rows @ right, left, repeats=10)[0]
    sentences = [sentence for doc in docs for sentence in doc.sents if verbs(sentence)]
    pieces = sum(len(Encoder(spec).tokenize(sentence).ids) for sentence in sentences)
    figures: dict[str, Any] = {"n": len(TEXTS), "words": sum(len(text.split()) for text in TEXTS)}
    figures |= {"parser_seconds": parser_seconds, "stock_seconds": stock_seconds, "peak_gflops": peak / 1e9}
    for precision in ("float32", "int8"):
        nlp = pipeline(event_extractor={"pretrained": "events"}, verb_embedder={"precision": precision})
        seconds, ours = timed(lambda texts, nlp=nlp: [e.vector for doc in nlp.pipe(texts) for e in doc._.events], TEXTS)  # type: ignore[misc]
        cosines = (stock * ours).sum(axis=1) / numpy.linalg.norm(stock, axis=1) / numpy.linalg.norm(ours, axis=1)
        figures[precision] = {
            "seconds": seconds,
            "cosine": float(cosines.mean()),
            "share_of_peak": pieces * spec.layer * 24 * spec.width**2 / (seconds - parser_seconds) / peak,
        }
    return figures


def _over_parser(weights: str, tidy: list[str], wrapped: list[str], repeats: int) -> dict[str, Any]:
    """The time of a user's pipeline with this extractor, and of the one that `extract` builds, over the parser's."""
    parser, added = pipeline(), pipeline(event_extractor={"pretrained": weights})
    command = Annotator(Settings(events=weights, characters=False))
    ways: dict[str, tuple[Callable[[list[str]], Any], list[str]]] = {
        "tidy": (lambda texts: list(added.pipe(texts)), tidy),
        "wrapped": (lambda texts: list(added.pipe(texts)), wrapped),
        "command": (lambda texts: command.docs([Document("", text) for text in texts]), wrapped),
    }
    figures: dict[str, Any] = {"n": len(tidy)}
    for name, (work, texts) in ways.items():
        work([texts[0][:500]])
        figures[name] = ratio(partial(work, texts), partial(lambda own: list(parser.pipe(own)), texts), repeats)
    return figures


def extractor() -> dict[str, Any]:
    wrapped = [text.replace(" and ", "\nand ").replace(" the ", "\nthe ") for text in TEXTS]
    return _over_parser("events", TEXTS, wrapped, repeats=3)


def reader() -> dict[str, Any]:
    novel = locate.find(ALICE).read_text(encoding="utf-8")[:50_000]
    return _over_parser("reader", [plain_text(novel)], [novel], repeats=2)


def contexts() -> dict[str, Any]:
    """`Collection.add` on 100,000 characters of a novel, against the parser."""
    text, parser, nlp = locate.find(ALICE).read_text(encoding="utf-8")[:100_000], pipeline(), build_pipeline(_INDEXING)
    Collection.build({"opening": text[:500]}, nlp)
    return {"ratio": ratio(partial(Collection.build, {"novel": text}, nlp), partial(parser, text), repeats=2)}


def entailment() -> dict[str, Any]:
    """The default scorer, beside a length-sorted Hugging Face loop on the same base model."""
    folder = hub.model_folder(hub.DEFAULT_NLI_MODEL)
    tokenizer, model = (
        AutoTokenizer.from_pretrained(folder),
        AutoModelForSequenceClassification.from_pretrained(folder),
    )

    def plain(stories: Any) -> None:
        pairs = [(" ".join(story.parts), ending) for story in stories for ending in story.endings]
        pairs.sort(key=lambda pair: len(tokenizer(*pair).input_ids))
        with torch.inference_mode():
            for start in range(0, len(pairs), 32):
                model(**tokenizer(pairs[start : start + 32], padding=True, return_tensors="pt"))

    nlp = spacy.blank("en")
    nlp.add_pipe("ending_scorer")
    stories = STORIES[:96]
    ours = timed(lambda own: list(nlp.pipe(make_story(nlp, s.story, s.endings) for s in own)), stories)[0]
    return {"n": len(stories), "plain_seconds": timed(plain, stories)[0], "seconds": ours}


def long_story() -> dict[str, Any]:
    """The default scorer on two endings of a story of 3,000 words and of one of 300, each read for the first time."""
    nlp, words = spacy.blank("en"), locate.find(ALICE).read_text(encoding="utf-8").split()
    nlp.add_pipe("ending_scorer")

    def seconds(start: int, size: int) -> float:
        story = " ".join(words[start : start + size])
        return timeit(lambda: nlp(make_story(nlp, story, ["She woke up.", "She ran."])), number=1)

    seconds(0, 300)
    short, long = numpy.median([[seconds(at, 300), seconds(at + 300, 3000)] for at in (1000, 5000, 9000)], axis=0)
    return {"ratio": long / short, "seconds": long}


def scaling() -> dict[str, Any]:
    """One text and ten times as much of it, through all the components."""
    names = ("event_extractor", "character_linker", "verb_embedder", "recontextualizer")
    nlp = pipeline(**{name: {} for name in names}, ending_scorer={"pretrained": "recontext"})
    novel = locate.find(ALICE).read_text(encoding="utf-8")
    short, long = (
        timed(lambda text: nlp(make_story(nlp, text, ["She woke up.", "She ran."])), novel[:size])[0]
        for size in (10_000, 100_000)
    )
    return {"characters": [10_000, 100_000], "seconds": [short, long], "words": len(novel[:100_000].split())}
