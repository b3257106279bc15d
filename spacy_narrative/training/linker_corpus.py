"""The samples of the character linker's five networks, for `spacy train`."""

import functools
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from tqdm import tqdm

from ..datasets.character_corpora import labelled_texts
from ..errors import check_option
from ..extraction.characters.cues import Inputs
from ..extraction.characters.labelling import UNKNOWN
from ..extraction.parsing.components import pipes_made_by
from ..models.linker import LinkerModel
from ..models.linker_samples import (
    RUN,
    ChoiceSample,
    LabelledCandidates,
    MergeSample,
    OutcomeSample,
    PairSample,
    Sample,
    choice_sample,
    mention_sample,
    merge_sample,
    outcome_sample,
    pair_inputs,
    pair_samples,
)
from ..pipeline.samples import with_sample
from .read_corpus import CACHE, ReadCorpus
from .story_reader import Reader

PARTS = ("mentions", "pairs", "choices", "merges", "confidence")
_SAMPLE_SIZE = 32
# A novel has many more labels than a passage, and of fewer kinds. These are the shares of them that a round takes.
_NOVEL_MENTIONS, _NOVEL_PAIRS, _NOVEL_CHOICES = 0.12, 0.5, 0.4
_NOVEL_REFERENCES, _GAP_SHARE = 5000, 0.15


def _labelled(model: LinkerModel, split: str, model_share: float, cache: Path) -> Iterator[LabelledCandidates]:
    read = ReadCorpus(model.reader, cache)
    for labelled in tqdm(labelled_texts(split, model_share), desc=f"Reading {split}", unit=" texts", mininterval=10):
        yield LabelledCandidates.of(*read(labelled), labelled.gold)


def _share(text: LabelledCandidates, of_novel: float, of_gap: float = 1.0) -> float:
    return of_novel if len(text.candidates.references) > _NOVEL_REFERENCES else 1.0 if text.has_all_mentions else of_gap


def _drawn(size: int, share: float, rng: random.Random) -> Iterator[numpy.ndarray]:
    rows = numpy.array(rng.sample(range(size), round(size * share)), int)
    return (rows[start : start + _SAMPLE_SIZE] for start in range(0, len(rows), _SAMPLE_SIZE))


def _mentions(model: LinkerModel, texts: Iterable[LabelledCandidates], rng: random.Random) -> Iterator[list[Sample]]:
    wholes = [(mention_sample(text), _share(text, _NOVEL_MENTIONS)) for text in texts]
    while True:
        yield [
            whole._replace(rows=whole.rows[rows])
            for whole, share in wholes
            for rows in _drawn(len(whole.rows), share, rng)
        ]


def _pair_share(text: LabelledCandidates) -> float:
    return _share(text, _NOVEL_PAIRS, _GAP_SHARE)


def _pair_round(wholes: Iterable[tuple[tuple[Inputs, numpy.ndarray], float]], rng: random.Random) -> list[PairSample]:
    """That share of each text's runs, which are cut at new places."""
    runs = ((sample, share) for whole, share in wholes for sample in pair_samples(*whole, rng.randrange(RUN)))
    return [sample for sample, share in runs if rng.random() < share]


def _pairs(model: LinkerModel, texts: Iterable[LabelledCandidates], rng: random.Random) -> Iterator[list[Sample]]:
    classified = ((text, model.classify(text.candidates, text.inputs)[0]) for text in texts)
    wholes = [(pair_inputs(text, kinds), _pair_share(text)) for text, kinds in classified]
    while True:
        yield [*_pair_round(wholes, rng)]


def _choices(model: LinkerModel, texts: Iterable[LabelledCandidates], rng: random.Random) -> Iterator[list[Sample]]:
    """Each round resolves the texts anew, with the chooser as it then is, and goes over those choices thrice."""
    scored = [(text, model.scores(text.candidates, text.inputs)) for text in texts]
    while True:
        samples: list[Sample] = []
        for text, scores in scored:
            evidence, entities = scores.evidence(scores.paired), text.labels.entities[scores.paired]
            options, truth = choice_sample(model.networks().choose, evidence, entities, text.has_all_mentions)
            draws = (rows for _ in range(3) for rows in _drawn(len(truth), _share(text, _NOVEL_CHOICES), rng))
            samples += [ChoiceSample(options[rows], truth[rows]) for rows in draws]
        yield samples


def _merges(model: LinkerModel, texts: Iterable[LabelledCandidates], rng: random.Random) -> Iterator[list[Sample]]:
    wholes = []
    for text in texts:
        scores = model.scores(text.candidates, text.inputs)
        entities = text.labels.entities[scores.paired]
        wholes.append(merge_sample(model.networks().choose, scores.evidence(scores.paired), entities))
    while True:
        yield [
            MergeSample(options[rows], truth[rows]) for options, truth in wholes for rows in _drawn(len(truth), 1, rng)
        ]


def _outcomes(model: LinkerModel, texts: Iterable[LabelledCandidates], rng: random.Random) -> Iterator[list[Sample]]:
    wholes = []
    for text in texts:
        scores, labels = model.scores(text.candidates, text.inputs), text.labels
        # PDNC leaves some speech unlabelled, so there a quotation with no label is not known to be wrong.
        kinds = labels.kinds if text.has_all_mentions else numpy.full_like(labels.kinds, UNKNOWN)
        gold = labels.entities[scores.paired], kinds[scores.paired]
        wholes.append((outcome_sample(model.networks(), scores.evidence(scores.paired), *gold), text))
    while True:
        yield [
            OutcomeSample(cues[rows], is_right[rows])
            for (cues, is_right), text in wholes
            for rows in _drawn(len(cues), _share(text, _NOVEL_CHOICES), rng)
        ]


@registry.readers("spacy_narrative.LinkerLessons.v1")
def create_sample_reader(part: str, seed: int = 0, cache: str = CACHE, model_share: float = 1.0) -> Reader:
    """New samples for each epoch of one of the linker's `PARTS`, with `model_share` of the model-labelled texts."""
    check_option("part", part, PARTS)
    rounds_of, splits = {
        "mentions": (_mentions, ["train", "held-out"]),
        "pairs": (_pairs, ["train"]),
        "choices": (_choices, ["held-out"]),
        "merges": (_merges, ["held-out", "unread"]),
        "confidence": (_outcomes, ["held-out", "unread"]),
    }[part]
    rng = random.Random(seed)

    @functools.cache
    def rounds(linker: Any) -> Iterator[list[Sample]]:
        texts = (text for split in splits for text in _labelled(linker.loaded(), split, model_share, Path(cache)))
        return rounds_of(linker.loaded(), texts, rng)

    def read(nlp: Language) -> Iterator[Example]:
        rng.shuffle(samples := next(rounds(*pipes_made_by(nlp, "character_linker"))))
        yield from (with_sample(Doc(nlp.vocab, words=["sample"]), sample) for sample in samples)

    return read


@registry.readers("spacy_narrative.LinkerDev.v1")
def create_dev_reader(cache: str = CACHE) -> Reader:
    """The tales that serve to choose settings, parsed."""

    def read(nlp: Language) -> Iterator[Example]:
        [linker] = pipes_made_by(nlp, "character_linker")
        corpus = ReadCorpus(linker.built.reader, Path(cache))
        for labelled in labelled_texts("dev"):
            text, _ = corpus(labelled)
            yield Example(text.source, labelled.reference(nlp))

    return read
