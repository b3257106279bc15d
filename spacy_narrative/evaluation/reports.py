"""Figures as text."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

Load = Callable[[str], Any]
"""Reads a file of `metrics/`, by its name."""


def percent(figure: dict[str, Any] | None) -> str:
    """A figure with its interval: "95.3 (94.2 to 96.2)"."""
    if figure is None:
        return "-"
    low, high = figure["ci95"]
    if "value" in figure:  # an area or a correlation, which is no percentage
        return f"{figure['value']:.2f} ({low:.2f} to {high:.2f})"
    value = figure["f1" if "f1" in figure else "accuracy"]
    return f"{100 * value:.1f} ({100 * low:.1f} to {100 * high:.1f})"


def lead(figure: dict[str, Any]) -> str:
    """A paired difference in points, with its interval."""
    return "{:+.1f} ({:+.1f} to {:+.1f})".format(*(100 * x for x in (figure["difference"], *figure["ci95"])))


def with_n(figure: dict[str, Any]) -> str:
    return f"{percent(figure)}, n = {figure['n']:,}"


def outline(figures: dict[str, Any], path: Sequence[str] = ()) -> Iterator[str]:
    """A line for each figure, however deep it lies."""
    if "n" in figures:
        yield f"{', '.join(path) or ('F1' if 'f1' in figures else 'Accuracy')}: {with_n(figures)}"
    for key, part in figures.items():
        if isinstance(part, dict):
            yield from outline(part, [*path, key])


def table(header: Sequence[str], rows: Sequence[Sequence[object]], *, align: bool = False) -> str:
    """A Markdown table, padded for a terminal with `align`."""
    cells = [list(map(str, row)) for row in (header, *rows)]
    widths = [max(map(len, column)) if align else 0 for column in zip(*cells)]
    cells.insert(1, ["-" * max(3, width) for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)


def ending_report(summary: dict[str, Any]) -> str:
    scorers = summary.get("scorers", [summary])
    lines = {
        "Stories": [figures["n"] for figures in scorers],
        "Accuracy % (95% interval)": [percent(figures) for figures in scorers],
        "Both of a pair": [percent(figures.get("both_of_pair")) for figures in scorers],
        "With no story": [percent(figures["controls"].get("no_story")) for figures in scorers],
        "With another story": [percent(figures["controls"].get("other_story")) for figures in scorers],
        "Calibration error": [f"{figures['calibration_error']:.3f}" for figures in scorers],
        "Stories a second": [f"{figures['stories_per_second']:.1f}" for figures in scorers],
    }
    rows = [[name, *values] for name, values in lines.items() if values[0] != "-"]
    parts = [f"Data: {summary['data']}"] if summary["data"] else []
    parts.append(table(["Scorer", *(figures["scorer"] for figures in scorers)], rows, align=True))
    parts += [
        "{first} alone is right on {only_first_right} and {second} alone on {only_second_right}: "
        "p = {p_value:.3g} (McNemar's exact test).".format(**comparison)
        for comparison in summary.get("comparisons", [])
    ]
    return "\n".join(parts)
