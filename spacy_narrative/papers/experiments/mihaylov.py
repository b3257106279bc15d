"""The tables of Mihaylov and Frank 2017."""

from collections.abc import Sequence
from functools import cache, partial
from itertools import product
from pathlib import Path

from ...datasets import locate
from ...datasets.locate import clean_rocstories, official
from ...datasets.overlap import without_overlap
from ...datasets.splits import hold_out
from ...evaluation.metrics import Figure, accuracy
from ...formats.stories import read_stories, write_stories
from ...pipeline.loading import load_parser
from ...training.negatives import METHODS, add_wrong_endings
from ..models.similarity import GROUPS
from . import lab
from .lab import PaperRow

_FOLDER = lab.CORPORA / "mihaylov"
_ABLATIONS = {
    "all": ("All", 72.42, GROUPS),
    "no-pos": ("All without POS similarities", 71.41, ("story", "endings", "similarity", "maximized")),
    "no-max": (
        "All without maximised similarities",
        71.94,
        ("story", "endings", "similarity", "part_of_speech"),
    ),
    "no-sim": (
        "All without story-to-ending similarity",
        72.10,
        ("story", "endings", "maximized", "part_of_speech"),
    ),
    "vectors-sim": ("Story and ending vectors, and similarity", 71.51, ("story", "endings", "similarity")),
    "endings": ("Ending vectors only", 70.71, ("endings",)),
    "sims": ("Similarities only", 58.15, ("similarity", "maximized", "part_of_speech")),
}
_LSTMS = {"raw": ("Raw", 72.10), "both": ("Raw and attention", 68.30), "attention": ("Attention", 63.22)}
_RUNS, _RUNS_AT_FULL_SIZE = 5, 3
_SIZE, _FILTER_SIZE = (384, 500), (128, 100)
"""Units and batch size: the best of the paper's grid, and those of the rows on generated endings."""
_GRID = tuple(product((128, 256, 384, 512), (50, 100, 200, 300, 400, 500)))
_GENERATED_FROM, _POOL, _WRONG_EACH = 1000, 8000, 10


@cache
def _data() -> Path:
    cloze = locate.find_story_cloze()
    test = official("2016 test", cloze)
    whole = without_overlap(official("2016 val", cloze), test)
    for name, stories in zip(("test", "whole", "train", "dev"), (test, whole, *hold_out(whole, 0.1))):
        write_stories(_FOLDER / f"{name}.jsonl", stories)
    return _FOLDER


def _tested(pipeline: Path) -> Figure:
    return accuracy(lab.outcomes(pipeline, _data() / "test.jsonl"))


def _feature_model(key: str, vectors: dict[str, object]) -> Path:
    model = {**vectors, "groups": list(_ABLATIONS[key][2])}
    return lab.train(f"features-{key}", "features", _data() / "whole.jsonl", _data() / "dev.jsonl", model=model)


def feature_rows(vectors: dict[str, object]) -> list[PaperRow]:
    def measure(key: str) -> Figure:
        return _tested(_feature_model(key, vectors))

    return [
        PaperRow(key, "features", label, paper, partial(measure, key)) for key, (label, paper, _) in _ABLATIONS.items()
    ]


def _best_lstm(
    representation: str, vectors: dict[str, object], sizes: Sequence[tuple[int, int]], count: int = _RUNS
) -> Path:
    """The best on dev of `count` runs at each size, each at its best epoch on dev."""
    dev = _data() / "dev.jsonl"
    runs = [
        lab.train(
            f"lstm-{representation}-{width}-{batch_size}-{seed}",
            "lstm",
            _data() / "train.jsonl",
            dev,
            model={**vectors, "representation": representation, "hidden_width": width},
            batch_size=batch_size,
            seed=seed,
            keep="model-best",
        )
        for (width, batch_size), seed in product(sizes, range(count))
    ]
    return max(runs, key=lambda run: sum(lab.outcomes(run, dev)))


@cache
def _generate() -> None:
    stories = clean_rocstories(locate.find_story_cloze())[:_POOL]
    pool, chosen = [story.endings[0] for story in stories], stories[:_GENERATED_FROM]
    docs = load_parser(exclude=["ner", "parser"]).pipe([*(" ".join(story.parts) for story in chosen), *pool])
    words = [{token.lemma_.lower() for token in doc if token.tag_[:2] in ("NN", "PR")} for doc in docs]
    for method in METHODS:
        made = add_wrong_endings(chosen, pool, method, _WRONG_EACH, (words[: len(chosen)], words[len(chosen) :]))
        write_stories(_FOLDER / f"{method}.jsonl", made)


def _trained_on_generated(method: str, filtered: bool, vectors: dict[str, object]) -> Figure:
    _generate()
    data = _FOLDER / f"{method}.jsonl"
    if filtered:
        judges = (_feature_model("all", vectors), _best_lstm("raw", vectors, [_FILTER_SIZE]))
        agreed = map(all, zip(*(lab.outcomes(judge, data) for judge in judges)))
        kept = [story for story, is_kept in zip(read_stories(data), agreed) if is_kept]
        write_stories(data := _FOLDER / f"{method}-filtered.jsonl", kept)
    run = lab.train(f"lstm-{data.stem}", "lstm", data, _data() / "dev.jsonl", model=vectors, epochs=1)
    return {**_tested(run), "training_items": len(read_stories(data))}


def lstm_rows(vectors: dict[str, object], grid: bool) -> list[PaperRow]:
    def measure(key: str) -> Figure:
        best = _best_lstm(key, vectors, _GRID) if grid else _best_lstm(key, vectors, [_SIZE], _RUNS_AT_FULL_SIZE)
        return {**_tested(best), "fitted": accuracy(lab.outcomes(best, _data() / "train.jsonl"))}

    size = "the paper's grid" if grid else f"{_SIZE[0]} units and batches of {_SIZE[1]}"
    rows = [PaperRow(key, "lstm", label, paper, partial(measure, key), size) for key, (label, paper) in _LSTMS.items()]
    return rows + [
        PaperRow(
            f"{method}{'-filtered' * filtered}",
            "generated",
            f"{method.replace('_', ' ').capitalize()} endings{', filtered' * filtered}",
            None,
            partial(_trained_on_generated, method, filtered, vectors),
            f"smaller: {_FILTER_SIZE[0]} units, {_GENERATED_FROM:,} stories, a pool of {_POOL:,} endings, one epoch",
        )
        for filtered, method in product((False, True), METHODS)
    ]
