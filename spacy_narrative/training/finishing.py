"""What happens to weights after `spacy train`: settings fitted on the dev split, and shipping."""

from pathlib import Path
from typing import Any

import numpy
import spacy

from ..formats.stories import labels_of, read_stories
from ..models.fingerprints import fingerprint
from ..models.weights import SHIPPED, Weights
from ..pipeline.event_extractor import gold_labels, gold_offsets
from ..pipeline.loading import load_scorer
from .cache import DEFAULT_CACHE, FeatureCache
from .calibration import fit_temperature
from .litbank_reader import create_litbank_reader


def calibrate(pipeline: str, dev: Path, output: Path) -> float:
    """Fit an ending scorer's temperature, and write its weights with it."""
    stories = read_stories(dev)
    scorer = load_scorer(pipeline)
    choices = FeatureCache(Path(DEFAULT_CACHE), scorer.built.featurizer).choices(stories)
    temperature = fit_temperature(scorer.logits(choices), labels_of(stories))
    scorer.meta["temperature"] = round(temperature, 4)
    scorer.seen.update(fingerprint(" ".join(story.parts)) for story in stories)
    scorer.weights().to_disk(output)
    return temperature


def tune_threshold(pipeline: Path, output: Path) -> tuple[float, float]:
    """Find the realis threshold with the best F1 on LitBank's dev passages, and write the weights with it."""
    nlp = spacy.load(pipeline)
    extractor: Any = nlp.get_pipe("event_extractor")
    probabilities, truth, total = [], [], 0
    for example in create_litbank_reader("events", "dev")(nlp):
        [reading] = extractor.readings([example.predicted])
        probabilities += extractor.realis_probabilities(reading)
        truth += gold_labels(reading, example)
        total += len(gold_offsets(example))
    chosen = {step / 20: numpy.array(probabilities) >= step / 20 for step in range(2, 19)}
    scores = {threshold: 2 * (mask & truth).sum() / (mask.sum() + total) for threshold, mask in chosen.items()}
    extractor.meta["threshold"] = best = max(scores, key=lambda threshold: scores[threshold])
    extractor.weights().to_disk(output)
    return best, float(scores[best])


def ship(source: Path, name: str) -> None:
    """Copy weights into the package, large ones at half precision to keep it small."""
    weights = Weights.from_disk(source)
    if sum(tensor.numel() for tensor in weights.tensors.values()) > 1_000_000:
        weights.tensors = {key: tensor.half() for key, tensor in weights.tensors.items()}
    weights.to_disk(SHIPPED / name)
