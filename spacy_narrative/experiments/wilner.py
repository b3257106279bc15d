"""Tables 2 and 3 of Wilner et al. 2021 for BERT-base, on the paper's schedule.

These weights see 2016 test, and are never reported on it.
"""

from functools import cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from ..datasets import locate
from ..evaluation.metrics import accuracy
from . import lab
from .cloze_folds import Fold, Pretraining, write_folds, write_passes
from .lab import Figure, PaperRow
from .wilner_small import AGGREGATES, small_rows

_FOLDER = lab.CORPORA / "wilner-folds"
_ROCSTORIES, _SMALL_ROCSTORIES = 15_000, 4000
_PRETRAINING_EPOCHS, _PRETRAINING_BATCH = 3, 64
_CLOZE_EPOCHS, _CLOZE_BATCH, _CLOZE_COMBINATIONS = 4, 32, 2
_CURVE_POINTS = 6
_ALL_COMBINATIONS = 256
_UNIT = "predicates"


class Recipe(NamedTuple):
    """What sets the two rivals apart. Their data, batches and steps are the same."""

    config: str
    pretraining_rate: float
    cloze_rate: float
    model: dict[str, Any]


# `max_combinations` here only keeps the curves cheap.
_RECONTEXT = Recipe("recontext", 3e-4, 3e-4, {"share_events": True, "training_combinations": 1, "max_combinations": 2})
_PLAIN = Recipe("eventcomp", 1e-3, 3e-3, {})


class ClozeRuns:
    """The runs behind the rows. Each is trained when a row first needs it."""

    def __init__(self, rocstories: int) -> None:
        self.rocstories = rocstories

    @cached_property
    def _cloze(self) -> tuple[list[Fold], Path]:
        return write_folds(locate.find_story_cloze(), _FOLDER)

    @cached_property
    def _roc(self) -> Pretraining:
        stories = locate.clean_rocstories(locate.find_story_cloze())
        return write_passes(stories, self.rocstories, _PRETRAINING_EPOCHS, _FOLDER / f"rocstories-{self.rocstories}")

    def _pretrained(self, recipe: Recipe, unit: str) -> dict[str, Path]:
        """The pretraining stages, by name."""
        train = partial(lab.train, dev=self._roc.dev, batch_size=_PRETRAINING_BATCH, curve_points=_CURVE_POINTS)
        stages: dict[str, Path] = {}
        if recipe is _RECONTEXT:
            model = {"unit": unit, "reconstruction": "linear"}
            stages["masked"] = train(
                f"folds-masked-{unit}", "masked", self._roc.stories, model=model, epochs=_PRETRAINING_EPOCHS
            )
        stages["binary"] = train(
            f"folds-{recipe.config}-{unit}",
            recipe.config,
            self._roc.passes,
            model={**recipe.model, "unit": unit},
            start=stages.get("masked"),
            epochs=1,
            learn_rate=recipe.pretraining_rate,
        )
        return stages

    def _stages(self, recipe: Recipe, unit: str, average_verb: bool, fold: int) -> dict[str, Path]:
        stages, (folds, dev) = self._pretrained(recipe, unit), self._cloze
        averaging = {"aggregate": "average_verb"} if recipe is _RECONTEXT else {"average_verbs": True}
        sampling = {"training_combinations": _CLOZE_COMBINATIONS} if recipe is _RECONTEXT else {}
        stages["cloze"] = lab.train(
            f"folds-{recipe.config}-{unit}{'-verb' * average_verb}-{fold}",
            recipe.config,
            folds[fold].train,
            dev if fold == 0 else lab.subset(dev, 10),  # only the first fold draws a curve
            model={**recipe.model, "unit": unit, **(averaging if average_verb else sampling)},
            start=stages["binary"],
            curve_points=_CLOZE_EPOCHS if fold == 0 else None,
            epochs=_CLOZE_EPOCHS,
            batch_size=_CLOZE_BATCH,
            learn_rate=recipe.cloze_rate,
        )
        return stages

    def _outcomes(self, recipe: Recipe, aggregate: str) -> list[bool]:
        """Each story of 2018 val, judged by the fold that did not train on it."""
        pooling: dict[str, Any] = {"aggregate": aggregate, "max_combinations": _ALL_COMBINATIONS}
        outcomes = []
        for number, fold in enumerate(self._cloze[0]):
            trained = self._stages(recipe, _UNIT, aggregate == "average_verb", number)["cloze"]
            outcomes += lab.outcomes(trained, fold.test, **(pooling if recipe is _RECONTEXT else {}))
        return outcomes

    def tested(self, recipe: Recipe, aggregate: str) -> Figure:
        outcomes = self._outcomes(recipe, aggregate)
        figure = {**accuracy(outcomes), "rocstories": self._roc.size}
        if aggregate == "average":
            stages = self._stages(recipe, _UNIT, False, 0)
            figure["curves"] = {name: lab.curve(run) for name, run in stages.items()}
        if recipe is _RECONTEXT:
            rival = aggregate if aggregate == "average_verb" else "average"
            figure["against"] = lab.against(f"plain-base-{rival}", outcomes, self._outcomes(_PLAIN, rival))
        return figure

    def on_dev(self, unit: str) -> Figure:
        """The choice of unit, made with the cheaper model on the dev set."""
        outcomes, verbs = (
            lab.outcomes(self._stages(_PLAIN, own, False, 0)["cloze"], self._cloze[1]) for own in (unit, "verbs")
        )
        compared = {} if unit == "verbs" else {"against": lab.against("dev-verbs", outcomes, verbs)}
        return {**accuracy(outcomes), "rocstories": self._roc.size, **compared}


def cloze_rows(sentence_encoder: str, rocstories: int | None) -> list[PaperRow]:
    """With no `rocstories`, the rows on the paper's schedule take many more than the small ones."""
    runs = ClozeRuns(rocstories or _ROCSTORIES)
    tables = (("full", "recontext", _RECONTEXT, (83.7, 81.4, 83.0, 82.1)), ("plain", "plain", _PLAIN, (78.2, 77.9)))
    rows = [
        PaperRow(f"{prefix}-base-{aggregate}", table, label, published, partial(runs.tested, recipe, aggregate))
        for prefix, table, recipe, figures in tables
        for (aggregate, label), published in zip(AGGREGATES.items(), figures)
    ]
    units = {"verbs": "Without copulas", "predicates": "With copulas"}
    rows += [
        PaperRow(f"dev-{unit}", "copulas", label, None, partial(runs.on_dev, unit)) for unit, label in units.items()
    ]
    return rows + small_rows(sentence_encoder, rocstories or _SMALL_ROCSTORIES)
