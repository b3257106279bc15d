"""Training and testing for the papers' tables. Finished runs are kept, so that a long table resumes."""

import gc
import hashlib
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.cli.train import train as spacy_train

from ...errors import logger
from ...evaluation import metrics
from ...evaluation.metrics import Figure
from ...formats.files import read_json, write_json, write_jsonl
from ...formats.stories import labels_of, read_stories
from ...models.contract import Choice, Featurizer
from ...models.weights import Weights
from ...training.cache import DEFAULT_CACHE, FeatureCache
from ...training.steps import count_steps
from .mcnc_reader import VECTOR_INDEX, question_choices, read_questions

RUNS = Path("training/paper")
CORPORA = Path("corpus/paper")
_LOG = "log.jsonl"


@dataclass(frozen=True)
class PaperRow:
    key: str
    table: str
    label: str
    published: float | None
    measure: Callable[[], Figure]
    note: str = ""


def config_file(name: str) -> Path:
    """configs/NAME.cfg of the working folder, where a user may have edited it, or else the package's own."""
    package = Path(__file__).parents[2]
    places = (folder / "configs" / f"{name}.cfg" for folder in (Path(), package, package.parent))
    return next(file for file in places if file.exists())


def _stamp(*parts: object) -> str:
    contents = (part.read_bytes() if isinstance(part, Path) else repr(part).encode() for part in parts)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()


def _holds_questions(path: Path) -> bool:
    return (path.parent / VECTOR_INDEX).exists()


def subset(path: Path, count: int) -> Path:
    """At most `count` lines of a JSONL file, at even intervals, in a file beside it."""
    records, smaller = list(srsly.read_jsonl(path)), path.with_suffix(f".{count}.jsonl")
    write_jsonl(smaller, records[:: -(-len(records) // count)])
    return smaller


def train(
    name: str,
    config: str,
    data: Path,
    dev: Path,
    *,
    model: dict[str, Any] | None = None,
    start: Path | None = None,
    seed: int = 0,
    precision: str | None = None,
    keep: str = "model-last",
    curve_points: int | None = None,
    **variables: float,
) -> Path:
    """Run `spacy train` on `configs/CONFIG.cfg`, unless the same run has finished, and return the pipeline.

    With `curve_points`, it is measured on `dev` that many times, for `curve`. That needs `epochs` and `batch_size`.
    """
    component = "recontextualizer" if config == "masked" else "ending_scorer"
    overrides: dict[str, Any] = {"paths.train": str(data), "paths.dev": str(dev), "system.seed": seed}
    overrides |= {f"vars.{key}": value for key, value in variables.items()}
    overrides |= {f"components.{component}.model.{key}": value for key, value in (model or {}).items()}
    overrides |= {f"components.{component}.pretrained": str(start)} if start else {}
    has_questions = _holds_questions(data)
    for corpus in ("train", "dev"):
        overrides |= {f"corpora.{corpus}.@readers": "spacy_narrative.MCNC.v1"} if has_questions else {}
        overrides |= {f"corpora.{corpus}.precision": precision} if precision else {}
    overrides |= {"steps.passages": False} if config == "masked" and has_questions else {}
    file, folder = config_file(config), RUNS / name
    if curve_points:
        steps = count_steps(str(data), variables["epochs"], int(variables["batch_size"]), curve_points)
        overrides |= {"steps.multiple_of": curve_points, "training.eval_frequency": steps // curve_points}
        overrides |= {"training.logger.output_file": str(folder / _LOG)}
    stamp = _stamp(file, overrides, data, dev, keep, start and start.parent / "run.json")
    if not (folder / "run.json").exists() or read_json(folder / "run.json") != stamp:
        logger.warning("Training %s.", name)
        shutil.rmtree(folder, ignore_errors=True)
        spacy_train(file, folder, overrides=overrides)
        gc.collect()  # a finished run's pipeline and corpus lie in cycles, and would pile up over a table
        shutil.rmtree(folder / ({"model-best", "model-last"} - {keep}).pop())
        write_json(folder / "run.json", stamp)
    return folder / keep


def curve(pipeline: Path) -> list[Figure]:
    """At each measurement of a run: its step, the mean training loss since the one before, and the dev score."""
    points, last = [], -1
    for entry in srsly.read_jsonl(pipeline.parent / _LOG):
        loss = sum(entry["losses"].values()) / (entry["step"] - last)
        points.append({"step": entry["step"], "loss": round(loss, 4), "dev": round(entry["score"], 4)})
        last = entry["step"]
    return points


def labelled_choices(
    path: Path, featurizer: Featurizer, precision: str | None = None
) -> tuple[list[Choice], list[int]]:
    if _holds_questions(path):
        return question_choices(path, featurizer), [question.label for question in read_questions(path)]
    stories = read_stories(path)
    return FeatureCache(Path(DEFAULT_CACHE), featurizer, precision).choices(stories), labels_of(stories)


def outcomes(pipeline: Path, test: Path, *, precision: str | None = None, **model: Any) -> list[bool]:
    """Which items a trained scorer gets right, with `model` changing settings that need no training."""
    kept = pipeline.parent / f"outcomes-{_stamp(test, model)[:16]}.json"
    if not kept.exists():
        architecture = Weights.from_disk(pipeline / "ending_scorer").meta["model"] | model
        config = {"pretrained": str(pipeline), "model": architecture}
        scorer: Any = spacy.blank("en").add_pipe("ending_scorer", config=config)
        choices, labels = labelled_choices(test, scorer.built.featurizer, precision)
        write_json(kept, [bool(scores.argmax() == label) for scores, label in zip(scorer.logits(choices), labels)])
    return list(read_json(kept))


def against(rival: str, ours: Sequence[bool], theirs: Sequence[bool], groups: Sequence[str] | None = None) -> Figure:
    """A row's lead over the row `rival` on the same items. McNemar's test is added where the items are independent."""
    test = metrics.paired_test(ours, theirs) if groups is None else {}
    return {"key": rival, **metrics.paired_difference(ours, theirs, groups), **test}


def _merge(figure: Figure, rows: Sequence[PaperRow], output: Path) -> None:
    # Read afresh: a row can take an hour, in which another run may have added its own.
    known = {row["key"]: row for row in read_json(output)["rows"]} if output.exists() else {}
    tables = [*(row["table"] for row in known.values()), *(row.table for row in rows)]
    places = {row.key: place for place, row in enumerate(rows)}
    known[figure["key"]] = figure
    ordered = sorted(known.values(), key=lambda kept: (tables.index(kept["table"]), places.get(kept["key"], 0)))
    write_json(output, {"format": metrics.FORMAT, "rows": ordered})


def run_rows(rows: Sequence[PaperRow], output: Path, only: Sequence[str]) -> list[Figure]:
    """Measure all the rows, or the named ones, and merge each into the metrics file as it finishes."""
    figures = []
    for row in rows:
        if not only or row.key in only:
            described = {"key": row.key, "table": row.table, "label": row.label, "published": row.published}
            figures.append({**described, "note": row.note, **row.measure()})
            _merge(figures[-1], rows, output)
    return figures
