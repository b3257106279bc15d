"""Tables 2 to 4 of Wilner et al. 2021, and trials on the dev set of what we do otherwise than they."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from ...evaluation.metrics import Figure, accuracy
from . import lab
from .cloze_systems import Data, System
from .lab import PaperRow

_FEW_ROCSTORIES = 2500
"""For the costlier encoders, and for the trials that encode every story again."""
_VOTERS, _FIT_STORIES = 14, 200
_AGGREGATES = {
    "average": "Aggregate average",
    "average_verb": "Average verb",
    "max": "Aggregate max",
    "top_quarter": "Aggregate top quarter",
}


def _plain(system: System) -> System:
    aggregate = "average_verb" if system.aggregate == "average_verb" else "average"
    return replace(system, config="eventcomp", aggregate=aggregate, variant="", tuning={})


def _quick(system: System) -> System:
    return replace(system, variant="one", tuning={"training_combinations": 1})


def _key(system: System) -> str:
    return f"{'full' if system.is_recontext else 'plain'}-{system.name}-{system.aggregate}"


def _training(system: System) -> Figure:
    """What it was pretrained on, and how far its first fold has fitted its own training stories."""
    seen = system.outcomes(0, lab.subset(system.folds[0].train, _FIT_STORIES))
    return {"rocstories": system.pretraining.size, "fitted": accuracy(seen)}


def _withheld(system: System) -> list[bool]:
    """The stories of 2018 val, each judged by the fold that did not train on it."""
    return [outcome for fold in range(len(system.folds)) for outcome in system.outcomes(fold)]


def _over_folds(system: System) -> Figure:
    outcomes = _withheld(system)
    figure = {**accuracy(outcomes), **_training(system)}
    if system.aggregate == "average":
        figure["curves"] = {stage: lab.curve(pipeline) for stage, pipeline in system.stages(0).items()}
    if system.is_recontext:
        figure["against"] = lab.against(_key(_plain(system)), outcomes, _withheld(_plain(system)))
    return figure


def _consensus(system: System) -> Figure:
    """Answer only where all the runs agree. With two endings, they agree if all are right or all wrong."""
    runs = [system.outcomes(0, seed=seed) for seed in range(_VOTERS)]
    answered = [votes[0] for votes in zip(*runs) if len(set(votes)) == 1]
    return {**accuracy(answered), "coverage": len(answered) / len(runs[0]), **_training(system)}


def _on_dev(system: System, control: System, control_key: str) -> Figure:
    ours, theirs = (side.outcomes(0, side.dev) for side in (system, control))
    compared = {} if system is control else {"against": lab.against(control_key, ours, theirs)}
    return {**accuracy(ours), "rocstories": system.pretraining.size, **compared}


def _trials(base: System) -> list[PaperRow]:
    """Each changes one thing in the first of its group. The encoder's are made with the cheaper model."""
    cheap = _plain(replace(base, name="trial", rocstories=min(base.rocstories, _FEW_ROCSTORIES)))

    def reading(name: str, **vectors: object) -> System:
        return replace(cheap, name=f"trial-{name}", vectors=cheap.vectors | vectors)

    groups = [
        {
            "dev-predicates": ("EventComp, as in the tables", cheap),
            "dev-verbs": ("Without copulas", reading("verbs", unit="verbs")),
            **{f"dev-layer-{n}": (f"Layer {n}", reading(f"layer-{n}", layer=n)) for n in (8, 12)},
            "dev-float32": ("Vectors in float32", replace(cheap, name="trial-float32", precision="float32")),
        },
        {
            "dev-recontext": ("Re-Context, as in the tables", base),
            "dev-binary": ("A binary loss on Story Cloze", replace(base, variant="binary", tuning={"loss": "binary"})),
            "dev-one-combination": ("One combination on Story Cloze", _quick(base)),
            "dev-twelve-combinations": (
                "Twelve combinations on Story Cloze",
                replace(base, variant="twelve", tuning={"training_combinations": 12}),
            ),
        },
    ]
    rows = []
    for group in groups:
        first, (_, control) = next(iter(group.items()))
        for key, (label, system) in group.items():
            rows.append(PaperRow(key, "trials", label, None, partial(_on_dev, system, control, first)))
    return rows


def _row(system: System, published: float) -> PaperRow:
    label = "Sentence embeddings" if system.vectors["unit"] == "sentences" else _AGGREGATES[system.aggregate]
    label += f", {Path(system.vectors['encoder']).name}" if "encoder" in system.vectors else ""
    table = "recontext" if system.is_recontext else "plain"
    return PaperRow(_key(system), table, label, published, partial(_over_folds, system))


def cloze_rows(sentence_encoder: str, rocstories: int) -> list[PaperRow]:
    base = System("base", Data(), rocstories, {"unit": "predicates"})
    costly = partial(replace, _quick(base), rocstories=min(rocstories, _FEW_ROCSTORIES), repeats=4, tested_folds=3)
    large = costly(name="large", vectors=base.vectors | {"encoder": "google-bert/bert-large-cased"}, precision="int8")
    sentences = costly(name="sentences", vectors={"encoder": sentence_encoder, "layer": -1, "unit": "sentences"})
    published = [  # in the order of `_AGGREGATES`
        (base, [83.7, 81.4, 83.0, 82.1]),
        (large, [81.4, 77.2, 80.1, 79.2]),
        (sentences, [79.3]),
        (_plain(base), [78.2, 77.9]),
        (_plain(large), [77.6, 77.9]),
        (_plain(sentences), [79.9]),
    ]
    rows = [
        _row(replace(system, aggregate=aggregate), figure)
        for system, figures in published
        for aggregate, figure in zip(_AGGREGATES, figures)
    ]
    consensus = PaperRow(
        "consensus", "consensus", f"Consensus of {_VOTERS} runs", 79.0, partial(_consensus, _quick(base))
    )
    return [*rows, consensus, *_trials(base)]
