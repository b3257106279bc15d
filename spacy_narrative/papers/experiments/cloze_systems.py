"""How each system of Wilner et al.'s Story Cloze tables is trained and tested.

These weights see 2016 test, and are never reported on it.
"""

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from ...datasets import locate
from . import lab
from .cloze_folds import Fold, Pretraining, write_folds, write_passes

_FOLDER = lab.CORPORA / "wilner"
_PRETRAINING_EPOCHS, _PRETRAINING_BATCH, _CLOZE_EPOCHS, _CLOZE_BATCH = 3, 64, 4, 32
_CURVE_POINTS, _CURVE_STORIES, _ALL_COMBINATIONS = 6, 250, 256


class Data:
    """The files of the runs, each written when one first needs it."""

    def __init__(self) -> None:
        self.cloze, self.pretraining = cache(self._cloze), cache(self._pretraining)

    def _cloze(self) -> tuple[list[Fold], Path]:
        return write_folds(locate.find_story_cloze(), _FOLDER)

    def _pretraining(self, count: int) -> Pretraining:
        stories = locate.clean_rocstories(locate.find_story_cloze())
        return write_passes(stories, count, _PRETRAINING_EPOCHS, _FOLDER / f"rocstories-{count}")


@dataclass(frozen=True)
class System:
    """Re-Context, or with `config="eventcomp"` its rival. Each run is trained when a row first needs it."""

    name: str
    data: Data
    rocstories: int
    vectors: dict[str, Any]
    """The model's settings that say where its vectors come from."""
    config: str = "recontext"
    aggregate: str = "average"
    precision: str | None = None
    repeats: int = 1
    """Of the binary pretraining. Few stories would otherwise give it too few steps to learn anything."""
    tested_folds: int | None = None
    variant: str = ""
    tuning: dict[str, Any] = field(default_factory=dict)
    """What the variant changes in the model for Story Cloze. It shares the system's pretraining."""

    @property
    def is_recontext(self) -> bool:
        return self.config == "recontext"

    @property
    def pretraining(self) -> Pretraining:
        return self.data.pretraining(self.rocstories)

    @property
    def folds(self) -> list[Fold]:
        return self.data.cloze()[0][: self.tested_folds]

    @property
    def dev(self) -> Path:
        return self.data.cloze()[1]

    def _model(self, **settings: Any) -> dict[str, Any]:
        # `max_combinations` here only keeps the curves cheap.
        shared = {"share_events": True, "training_combinations": 1, "max_combinations": 2}
        return self.vectors | (shared if self.is_recontext else {}) | settings

    def _pretrained(self) -> dict[str, Path]:
        """The rivals take equal steps, but only Re-Context has a masked task."""
        files, stages = self.pretraining, {}
        dev = lab.subset(files.dev, _CURVE_STORIES)
        common: dict[str, Any] = {"batch_size": _PRETRAINING_BATCH, "curve_points": _CURVE_POINTS}
        common["precision"] = self.precision
        if self.is_recontext:
            model = self.vectors | {"reconstruction": "linear"}
            stages["masked"] = lab.train(
                f"{self.name}-masked", "masked", files.stories, dev, model=model, epochs=_PRETRAINING_EPOCHS, **common
            )
        common |= {"model": self._model(), "epochs": self.repeats, "learn_rate": 3e-4 if self.is_recontext else 1e-3}
        name, start = f"{self.name}-{self.config}", stages.get("masked")
        return stages | {"binary": lab.train(name, self.config, files.passes, dev, start=start, **common)}

    def stages(self, fold: int, seed: int = 0) -> dict[str, Path]:
        """The pipeline after each stage of training. Only the first fold's first run draws a curve."""
        stages, has_curve = self._pretrained(), not (fold or seed)
        settings: dict[str, Any] = {"training_combinations": 2} if self.is_recontext else {}
        if averages := self.aggregate == "average_verb":
            settings = {"aggregate": "average_verb"} if self.is_recontext else {"average_verbs": True}
        stages["cloze"] = lab.train(
            "-".join(filter(None, (self.name, self.config, "verb" * averages, self.variant, f"{fold}-{seed}"))),
            self.config,
            self.folds[fold].train,
            lab.subset(self.dev, _CURVE_STORIES if has_curve else 10),
            model=self._model(**settings | self.tuning),
            start=stages["binary"],
            seed=seed,
            precision=self.precision,
            curve_points=_CLOZE_EPOCHS if has_curve else None,
            epochs=_CLOZE_EPOCHS,
            batch_size=_CLOZE_BATCH,
            learn_rate=3e-4 if self.is_recontext else 3e-3,
        )
        return stages

    def outcomes(self, fold: int, stories: Path | None = None, seed: int = 0) -> list[bool]:
        """Which of the stories a fold's model gets right: by default, of those that the fold withholds."""
        pooling: dict[str, Any] = {"aggregate": self.aggregate, "max_combinations": _ALL_COMBINATIONS}
        return lab.outcomes(
            self.stages(fold, seed)["cloze"],
            stories or self.folds[fold].test,
            precision=self.precision,
            **(pooling if self.is_recontext else {}),
        )
