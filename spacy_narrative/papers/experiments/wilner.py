"""Tables 2 to 4 of Wilner et al. 2021. Rows that cost too much for the paper's schedule have a small one.

These weights see 2016 test, and are never reported on it.
"""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any

from ...datasets import locate
from ...evaluation.metrics import Figure, accuracy
from ...models.hub import DEFAULT_ENCODER
from ...training.convert import write_pretraining
from . import lab
from .cloze_folds import Fold, Pretraining, write_folds, write_passes
from .lab import PaperRow

_ROCSTORIES, _SMALL_ROCSTORIES = 15_000, 4000
_PRETRAINING_EPOCHS, _PRETRAINING_BATCH, _CLOZE_EPOCHS = 3, 64, 4
_CURVE_POINTS, _ALL_COMBINATIONS, _VOTERS = 6, 256, 14
_AGGREGATES = {
    "average": "Aggregate average",
    "average_verb": "Average verb",
    "max": "Aggregate max",
    "top_quarter": "Aggregate top quarter",
}


@dataclass(frozen=True)
class Schedule:
    """The data of a group of runs, written when one first needs it."""

    rocstories: int
    is_small: bool = False

    @property
    def folder(self) -> Path:
        return lab.CORPORA / ("wilner" if self.is_small else "wilner-folds")

    @cached_property
    def cloze(self) -> tuple[list[Fold], Path]:
        return write_folds(locate.find_story_cloze(), self.folder, small=self.is_small)

    @cached_property
    def pretraining(self) -> Pretraining:
        stories = locate.clean_rocstories(locate.find_story_cloze())
        folder = self.folder / f"rocstories-{self.rocstories}"
        if not self.is_small:
            return write_passes(stories, self.rocstories, _PRETRAINING_EPOCHS, folder)
        write_pretraining(stories := stories[: self.rocstories], folder)
        one_pass = folder / "pretrain.jsonl"
        return Pretraining(one_pass, one_pass, folder / "pretrain_dev.jsonl", len(stories))


@dataclass(frozen=True)
class System:
    """Re-Context, or with `config="eventcomp"` its rival. Each run is trained when a row first needs it."""

    name: str
    schedule: Schedule
    vectors: dict[str, Any]
    """The model's settings that say where its vectors come from."""
    config: str = "recontext"
    aggregate: str = "average"
    has_masked_task: bool = True
    precision: str | None = None

    @property
    def is_recontext(self) -> bool:
        return self.config == "recontext"

    def _settings(self, fold: int) -> dict[str, dict[str, Any]]:
        """For each stage, what `lab.train` changes in the config. On the paper's schedule, rivals take equal steps."""
        averaging: dict[str, Any] = {}
        if self.aggregate == "average_verb":
            averaging = {"aggregate": "average_verb"} if self.is_recontext else {"average_verbs": True}
        if self.schedule.is_small and self.is_recontext:
            model = {**averaging, "training_combinations": 1}
            binary = {"model": model, "epochs": 1, "batch_size": _PRETRAINING_BATCH}
            return {"masked": {"model": {}, "epochs": 1}, "binary": binary, "cloze": {"model": model}}
        if self.schedule.is_small:
            cloze = {"model": averaging, "epochs": 2, "batch_size": 32, "learn_rate": 3e-4}
            return {"binary": {"model": averaging}, "cloze": cloze}
        # `max_combinations` here only keeps the curves cheap, and only the first fold draws one.
        model = {"share_events": True, "training_combinations": 1, "max_combinations": 2} if self.is_recontext else {}
        sampling = {"training_combinations": 2} if self.is_recontext else {}
        binary_rate, cloze_rate = (3e-4, 3e-4) if self.is_recontext else (1e-3, 3e-3)
        pretraining = {"batch_size": _PRETRAINING_BATCH, "curve_points": _CURVE_POINTS}
        tuning = {"epochs": _CLOZE_EPOCHS, "batch_size": 32, "curve_points": None if fold else _CLOZE_EPOCHS}
        return {
            "masked": {**pretraining, "model": {"reconstruction": "linear"}, "epochs": _PRETRAINING_EPOCHS},
            "binary": {**pretraining, "model": model, "epochs": 1, "learn_rate": binary_rate},
            "cloze": {**tuning, "model": model | (averaging or sampling), "learn_rate": cloze_rate},
        }

    def stages(self, fold: int, seed: int = 0) -> dict[str, Path]:
        """The pipeline after each stage of training."""
        rocstories, (folds, dev), settings = self.schedule.pretraining, self.schedule.cloze, self._settings(fold)
        dev = rocstories.dev if self.schedule.is_small else lab.subset(dev, 10) if fold else dev
        variant = f"{self.config}{'-unmasked' * (not self.has_masked_task)}"
        verb = "-verb" * (self.aggregate == "average_verb")
        runs = {
            "masked": ("masked", "masked", rocstories.stories, rocstories.dev),
            "binary": (variant + verb * self.schedule.is_small, self.config, rocstories.passes, rocstories.dev),
            "cloze": (f"{variant}{verb}-{fold}-{seed}", self.config, folds[fold].train, dev),
        }
        if not (self.is_recontext and self.has_masked_task):
            del runs["masked"]
        trained: dict[str, Path] = {}
        start = None
        for stage, (name, *inputs) in runs.items():
            changes = settings[stage] | {"model": self.vectors | settings[stage]["model"], "precision": self.precision}
            changes |= {"start": start, "seed": seed if stage == "cloze" else 0}
            start = trained[stage] = lab.train(f"{self.name}-{name}", *inputs, **changes)  # type: ignore[arg-type]
        return trained

    def outcomes(self, fold: int, seed: int = 0) -> list[bool]:
        pooling: dict[str, Any] = {"aggregate": self.aggregate} if self.is_recontext else {}
        pooling |= {"max_combinations": _ALL_COMBINATIONS} if self.is_recontext and not self.schedule.is_small else {}
        test = self.schedule.cloze[0][fold].test
        return lab.outcomes(self.stages(fold, seed)["cloze"], test, precision=self.precision, **pooling)

    def outcomes_by_fold(self) -> list[list[bool]]:
        return [self.outcomes(fold) for fold in range(len(self.schedule.cloze[0]))]


def _over_folds(system: System) -> Figure:
    """Each story of 2018 val, judged by the fold that did not train on it."""
    outcomes = list(chain(*system.outcomes_by_fold()))
    figure = {**accuracy(outcomes), "rocstories": system.schedule.pretraining.size}
    if system.aggregate == "average":
        figure["curves"] = {stage: lab.curve(pipeline) for stage, pipeline in system.stages(0).items()}
    if system.is_recontext:
        aggregate = "average_verb" if system.aggregate == "average_verb" else "average"
        rival = replace(system, config="eventcomp", aggregate=aggregate)
        figure["against"] = lab.against(f"plain-base-{aggregate}", outcomes, list(chain(*rival.outcomes_by_fold())))
    return figure


def _median_split(system: System) -> Figure:
    figures = sorted(map(accuracy, system.outcomes_by_fold()), key=lambda figure: figure["accuracy"])
    return {**figures[len(figures) // 2], "runs": [figure["accuracy"] for figure in figures]}


def _on_dev(system: System, rival: System) -> Figure:
    """The choice of unit, made with the cheaper model on the dev set."""
    ours, theirs = (lab.outcomes(side.stages(0)["cloze"], side.schedule.cloze[1]) for side in (system, rival))
    compared = {} if system is rival else {"against": lab.against("dev-verbs", ours, theirs)}
    return {**accuracy(ours), "rocstories": system.schedule.pretraining.size, **compared}


def _consensus(system: System) -> Figure:
    """Answer only where all the runs agree. With two endings, they agree if all are right or all wrong."""
    runs = [system.outcomes(0, seed) for seed in range(_VOTERS)]
    answered = [votes[0] for votes in zip(*runs) if len(set(votes)) == 1]
    return {**accuracy(answered), "coverage": len(answered) / len(runs[0])}


def cloze_rows(sentence_encoder: str, rocstories: int | None) -> list[PaperRow]:
    """With no `rocstories`, the rows on the paper's schedule take many more than the small ones."""
    paper, small = Schedule(rocstories or _ROCSTORIES), Schedule(rocstories or _SMALL_ROCSTORIES, is_small=True)
    quarter, plain = replace(small, rocstories=small.rocstories // 4), partial(replace, config="eventcomp")
    base, verbs = (System(f"folds-{unit}", paper, {"unit": unit}) for unit in ("predicates", "verbs"))
    small_base = System("base", small, {"encoder": DEFAULT_ENCODER, "layer": None, "unit": "verbs"})
    large = System("large", quarter, small_base.vectors | {"encoder": "google-bert/bert-large-cased"}, precision="int8")
    sentences = System("sentences", quarter, {"encoder": sentence_encoder, "layer": -1, "unit": "sentences"})
    published: dict[str, tuple[System, list[float | None]]] = {  # in the order of `_AGGREGATES`
        "full-base": (base, [83.7, 81.4, 83.0, 82.1]),
        "plain-base": (plain(base), [78.2, 77.9]),
        "small-base": (small_base, [None]),
        "unmasked-base": (replace(small_base, has_masked_task=False), [None]),
        "full-large": (large, [81.4, 77.2, 80.1, 79.2]),
        "full-sentences": (sentences, [79.3]),
        "plain-large": (plain(large), [77.6, 77.9]),
        "plain-sentences": (plain(sentences), [79.9]),
    }
    rows = [
        _row(f"{prefix}-{aggregate}", replace(system, aggregate=aggregate), figure)
        for prefix, (system, figures) in published.items()
        for aggregate, figure in zip(_AGGREGATES, figures)
    ]
    rival, note = plain(verbs), f"smaller: {small.rocstories:,} ROCStories; the runs share their pretraining"
    return [
        *rows,
        PaperRow("dev-verbs", "copulas", "Without copulas", None, partial(_on_dev, rival, rival)),
        PaperRow("dev-predicates", "copulas", "With copulas", None, partial(_on_dev, plain(base), rival)),
        PaperRow("consensus", "consensus", f"Consensus of {_VOTERS} runs", 79.0, partial(_consensus, small_base), note),
    ]


def _row(key: str, system: System, published: float | None) -> PaperRow:
    table, label = "recontext" if system.is_recontext else "plain", _AGGREGATES[system.aggregate]
    if not system.schedule.is_small:
        return PaperRow(key, table, label, published, partial(_over_folds, system))
    label = "Sentence embeddings" if system.vectors["unit"] == "sentences" else label
    label += f", {Path(system.vectors['encoder']).name}{', no masked pretraining' * (not system.has_masked_task)}"
    note = f"smaller: {system.schedule.rocstories:,} ROCStories"
    return PaperRow(key, f"small-{table}", label, published, partial(_median_split, system), note)
