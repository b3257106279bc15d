"""The tables of docs/results.md."""

from collections.abc import Callable
from functools import partial
from typing import Any

from ..datasets.mcnc import SETTINGS
from .reports import Load, lead, percent, table, with_n

_STAGES = {"masked": "masked pretraining", "binary": "binary pretraining", "cloze": "Story Cloze, first fold"}


def _paper_rows(file: str, name: str, load: Load) -> str:
    def ours(row: dict[str, Any]) -> str:
        return percent(row) + (f" at {row['coverage']:.0%} coverage" if "coverage" in row else "")

    def note(row: dict[str, Any]) -> str:
        fitted = f"fits {row['fitted']['accuracy']:.0%}" if "fitted" in row else ""
        items = f"{row['training_items']:,} training items" if "training_items" in row else ""
        stories = f"{row['rocstories']:,} ROCStories" if "rocstories" in row else ""
        return "; ".join(filter(None, (row["note"], items, stories, fitted)))

    cells = [
        [row["label"], f"`{row['key']}`", row["published"] or "-", ours(row), f"{row['n']:,}", note(row)]
        for row in load(file)["rows"]
        if row["table"] == name
    ]
    return table(["Model", "Row", "Published", "Ours (95% interval)", "n", "Note"], cells)


def _mcnc(corpus: str, load: Load) -> str:
    rows = [row for row in load("mcnc")["rows"] if row["table"] == f"mcnc-{corpus}"]
    cells = []
    for label in dict.fromkeys(row["label"] for row in rows):
        by_setting = {row["setting"]: row for row in rows if row["label"] == label}
        first = next(iter(by_setting.values()))
        figures = [with_n(by_setting[setting]) if setting in by_setting else "-" for setting in SETTINGS]
        cells.append([label, f"`{first['key']}`", first["published"] or "-", *figures, first["note"]])
    counts = ", ".join(f"{count:,} {split}" for split, count in rows[0]["documents"].items())
    return f"Documents: {counts}.\n\n" + table(
        ["Model", "Row", "Published", *(f"`{s}`" for s in SETTINGS), "Note"], cells
    )


def _comparisons(file: str, load: Load) -> str:
    cells = []
    for row in load(file)["rows"]:
        if against := row.get("against"):
            p_value = [f"{against['p_value']:.2g}"] if "p_value" in against else []
            cells.append([f"`{row['key']}`", f"`{against['key']}`", lead(against), f"{row['n']:,}", *p_value])
    return table(["Row", "Against", "Lead in points (95% interval)", "n", "McNemar's p"][: len(cells[0])], cells)


def _curves(file: str, load: Load) -> str:
    cells = []
    for row in load(file)["rows"]:
        for stage, points in row.get("curves", {}).items():
            name = f"`{row['key']}`" + (f", {_STAGES[stage]}" if len(row["curves"]) > 1 else "")
            losses = " → ".join(f"{point['loss']:.2f}" for point in points)
            scores = " → ".join(f"{100 * point['dev']:.1f}" for point in points)
            cells.append([name, f"{points[-1]['step']:,}", losses, scores])
    return table(["Run", "Steps", "Training loss", "Dev score"], cells)


def _scaling(load: Load) -> str:
    cells = [
        [row["label"], f"{row['documents']:,}", f"{row['questions']:,}", with_n(row), with_n(row["other_sentence"])]
        for row in load("scaling")["rows"]
    ]
    return table(["Trained on", "Documents", "Questions", "`windows`", "`other_sentence`"], cells)


_WILNER = ("recontext", "plain", "consensus", "trials")
PAPER_TABLES: dict[str, Callable[[Load], str]] = {
    "features": partial(_paper_rows, "features", "features"),
    **{name: partial(_paper_rows, "lstm", name) for name in ("lstm", "generated")},
    **{name: partial(_paper_rows, "wilner", name) for name in _WILNER},
    **{f"mcnc-{corpus}": partial(_mcnc, corpus) for corpus in ("reuters", "stories")},
    "scaling": _scaling,
    **{f"{file}-comparisons": partial(_comparisons, file) for file in ("wilner", "mcnc")},
    **{f"{file}-curves": partial(_curves, file) for file in ("wilner", "mcnc")},
}
