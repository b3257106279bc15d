"""What happens to weights after `spacy train`: settings fitted on the dev split, and shipping."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy
import torch

from ..errors import ModelError
from ..formats.stories import labels_of, read_stories
from ..models.fingerprints import fingerprint
from ..models.parser import load_parser
from ..models.weights import SHIPPED, Weights, find_weights
from ..pipeline.ending_scorer import CALIBRATIONS, EndingScorer
from ..pipeline.event_extractor import KINDS, gold_offsets
from ..pipeline.loading import load_scorer
from .cache import DEFAULT_CACHE, FeatureCache
from .calibration import fit_plausibility, fit_temperature
from .litbank_reader import LITBANK_CACHE, parsed_passages


def average(pipelines: Sequence[str], output: Path) -> None:
    """The mean of scorers that come from one line of training (Wortsman et al. 2022). It needs calibrating."""
    each = [Weights.from_disk(find_weights(name, EndingScorer.shipped, ("ending_scorer",))) for name in pipelines]
    if any(weights.meta["model"] != each[0].meta["model"] for weights in each):
        raise ModelError("These scorers have different models, so they cannot be averaged.")
    tensors = {key: torch.stack([weights.tensors[key].float() for weights in each]).mean(0) for key in each[0].tensors}
    meta = {key: value for key, value in each[0].meta.items() if key not in CALIBRATIONS}
    Weights(meta, tensors, set().union(*(weights.seen for weights in each))).to_disk(output)


def calibrate(pipeline: str, dev: Path, output: Path, precision: str | None = None) -> float:
    """Fit an ending scorer's temperature and plausibility, and write its weights with them."""
    stories = read_stories(dev)
    scorer = load_scorer(pipeline, precision=precision)
    choices = FeatureCache(Path(DEFAULT_CACHE), scorer.built.featurizer).choices(stories)
    temperature = fit_temperature(logits := scorer.logits(choices), labels := labels_of(stories))
    scorer.meta["plausibility"] = fit_plausibility(logits, labels)
    scorer.meta["temperature"] = round(temperature, 4)
    scorer.seen.update(fingerprint(" ".join(story.parts)) for story in stories)
    scorer.weights().to_disk(output)
    return temperature


def tune_threshold(pipeline: Path, output: Path) -> tuple[float, float]:
    """Find the realis threshold with the best F1 on LitBank's dev passages, and write the weights with it."""
    nlp = load_parser()
    extractor: Any = nlp.add_pipe("event_extractor", config={"pretrained": str(pipeline), "kinds": list(KINDS)})
    probabilities, truth, total = [], [], 0
    for example in parsed_passages(nlp, "events", "dev", Path(LITBANK_CACHE)):
        [draft], gold = extractor.prepare([example.predicted]), gold_offsets(example)
        [judged] = extractor.forward([draft], extractor.encode([draft]))
        probabilities += judged.probabilities
        truth += [draft.text.offset(token) in gold for token, _ in judged.candidates]
        total += len(gold)
    chosen = {step / 20: numpy.array(probabilities) >= step / 20 for step in range(2, 19)}
    scores = {threshold: 2 * (mask & truth).sum() / (mask.sum() + total) for threshold, mask in chosen.items()}
    extractor.meta["threshold"] = best = max(scores, key=lambda threshold: scores[threshold])
    extractor.weights().to_disk(output)
    return best, float(scores[best])


def set_threshold(pipeline: Path, output: Path, value: float) -> None:
    weights = Weights.from_disk(find_weights(str(pipeline), (), ("event_extractor",)))
    weights.meta["threshold"] = value
    weights.to_disk(output)


def ship(source: Path, name: str) -> None:
    """Copy weights into the package, large ones at half precision to keep it small."""
    weights = Weights.from_disk(source)
    if sum(tensor.numel() for tensor in weights.tensors.values()) > 1_000_000:
        weights.tensors = {key: tensor.half() for key, tensor in weights.tensors.items()}
    weights.to_disk(SHIPPED / name)
