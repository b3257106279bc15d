"""The rows of Wilner et al.'s Story Cloze tables that cost too much for the paper's schedule, on a small one."""

from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from ..datasets import locate
from ..datasets.locate import clean_rocstories, official
from ..datasets.overlap import without_overlap
from ..datasets.splits import hold_out
from ..evaluation.metrics import accuracy
from ..formats.stories import write_stories
from ..models.hub import DEFAULT_ENCODER
from ..training.convert import write_pretraining
from . import lab
from .lab import Figure, PaperRow

_FOLDER = lab.CORPORA / "wilner"
_SPLITS, _VOTERS = 3, 14
AGGREGATES = {
    "average": "Aggregate average",
    "average_verb": "Average verb",
    "max": "Aggregate max",
    "top_quarter": "Aggregate top quarter",
}


@dataclass(frozen=True)
class Source:
    """Where the vectors come from, and how many ROCStories its block is pretrained on."""

    key: str
    encoder: str
    rocstories: int
    unit: str = "verbs"
    layer: int | None = None
    precision: str | None = None

    @property
    def model(self) -> dict[str, Any]:
        return {"encoder": self.encoder, "layer": self.layer, "unit": self.unit}


@cache
def _splits() -> Path:
    cloze = locate.find_story_cloze()
    extra = without_overlap(official("2016 test", cloze), official("2018 test", cloze))
    for split in range(_SPLITS):
        train, withheld = hold_out(official("2018 val", cloze), 0.2, seed=split)
        write_stories(_FOLDER / f"train-{split}.jsonl", train + without_overlap(extra, train + withheld))
        write_stories(_FOLDER / f"test-{split}.jsonl", withheld)
    return _FOLDER


@cache
def _rocstories(count: int) -> tuple[Path, Path]:
    folder = _FOLDER / f"rocstories-{count}"
    write_pretraining(clean_rocstories(locate.find_story_cloze())[:count], folder)
    return folder / "pretrain.jsonl", folder / "pretrain_dev.jsonl"


def _recontext(source: Source, average_verb: bool, masked: bool, split: int, seed: int = 0) -> Path:
    pretraining, dev = _rocstories(source.rocstories)
    train = partial(lab.train, dev=dev, precision=source.precision)
    start = train(f"masked-{source.key}", "masked", pretraining, model=source.model, epochs=1) if masked else None
    name = f"{source.key}{'-verb' * average_verb}{'-unmasked' * (not masked)}"
    model = {
        **source.model,
        "aggregate": "average_verb" if average_verb else "average",
        "training_combinations": 1,
    }
    start = train(f"binary-{name}", "recontext", pretraining, model=model, start=start, epochs=1, batch_size=64)
    data = _splits() / f"train-{split}.jsonl"
    return train(f"cloze-{name}-{split}-{seed}", "recontext", data, model=model, start=start, seed=seed)


def _plain(source: Source, average_verb: bool, split: int) -> Path:
    pretraining, dev = _rocstories(source.rocstories)
    train = partial(
        lab.train, dev=dev, precision=source.precision, model={**source.model, "average_verbs": average_verb}
    )
    name = f"{source.key}{'-verb' * average_verb}"
    start = train(f"plain-binary-{name}", "eventcomp", pretraining)
    data = _splits() / f"train-{split}.jsonl"
    return train(f"plain-{name}-{split}", "eventcomp", data, start=start, epochs=2, batch_size=32, learn_rate=0.0003)


def _over_splits(source: Source, aggregate: str, variant: str) -> Figure:
    runs = []
    for split in range(_SPLITS):
        test = partial(lab.outcomes, test=_splits() / f"test-{split}.jsonl", precision=source.precision)
        if variant == "plain":
            runs.append(test(_plain(source, aggregate == "average_verb", split)))
        else:
            trained = _recontext(source, aggregate == "average_verb", variant != "unmasked", split)
            runs.append(test(trained, aggregate=aggregate))
    return lab.median_run(runs)


def _consensus(source: Source) -> Figure:
    """Answer only where all the runs agree. With two endings, they agree if all are right or all wrong."""
    test = _splits() / "test-0.jsonl"
    runs = [
        lab.outcomes(_recontext(source, False, True, 0, seed), test, aggregate="average") for seed in range(_VOTERS)
    ]
    answered = [votes[0] for votes in zip(*runs) if len(set(votes)) == 1]
    return {**accuracy(answered), "coverage": len(answered) / len(runs[0])}


def small_rows(sentence_encoder: str, rocstories: int) -> list[PaperRow]:
    base = Source("base", DEFAULT_ENCODER, rocstories)
    large = Source("large", "google-bert/bert-large-cased", rocstories // 4, precision="int8")
    sentences = Source("sentences", sentence_encoder, rocstories // 4, unit="sentences", layer=-1)
    published: list[tuple[str, Source, str, float | None]] = [
        ("small", base, "average", None),
        ("unmasked", base, "average", None),
        *(("full", large, *pair) for pair in zip(AGGREGATES, (81.4, 77.2, 80.1, 79.2))),
        ("full", sentences, "average", 79.3),
        *(("plain", large, *pair) for pair in zip(AGGREGATES, (77.6, 77.9))),
        ("plain", sentences, "average", 79.9),
    ]
    rows = []
    for variant, source, aggregate, figure in published:
        method = "Sentence embeddings" if source is sentences else AGGREGATES[aggregate]
        label = f"{method}, {Path(source.encoder).name}{', no masked pretraining' * (variant == 'unmasked')}"
        measure = partial(_over_splits, source, aggregate, variant)
        table = "small-plain" if variant == "plain" else "small-recontext"
        note = f"smaller: {source.rocstories:,} ROCStories"
        rows.append(PaperRow(f"{variant}-{source.key}-{aggregate}", table, label, figure, measure, note))
    note = f"smaller: {rocstories:,} ROCStories; the runs share their pretraining"
    return [
        *rows,
        PaperRow("consensus", "consensus", f"Consensus of {_VOTERS} runs", 79.0, partial(_consensus, base), note),
    ]
