"""The manual's plots, from `metrics/`. They need the `docs` extra."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.typing import ColorType

from ..datasets.mcnc import NYT_DOCUMENTS
from ..formats.files import atomic, read_json
from .accuracy_tables import CORPORA, NOVELS

_WAYS = {"ranked": ("In the order of review", "o-"), "random": ("Speakers at random", "s--")}
_GIGAWORD_ACCURACY = 92.22


def plot_reviews(root: Path) -> None:
    novels = read_json(root / "metrics/reviews.json")
    figure = Figure(figsize=(9, 3), layout="constrained")
    for axes, (name, title) in zip(figure.subplots(1, len(NOVELS), sharey=True), NOVELS.items()):
        for way, (label, style) in _WAYS.items():
            curve = {int(count): 100 * point["speakers"]["accuracy"] for count, point in novels[name][way].items()}
            axes.plot(*zip(*sorted(curve.items())), style, label=label)
        axes.set(title=title, xlabel="Questions answered")
        axes.grid(alpha=0.3)
    figure.axes[0].set(ylabel="Speakers right, %")
    figure.axes[0].legend()
    _save(figure, root / "docs/reviews.svg")


def _curve(axes: Axes, places: Sequence[float], points: Sequence[Mapping[str, Any]], label: str = "") -> ColorType:
    """Accuracies in %, within the band of their intervals. Returns its colour."""
    [line] = axes.plot(places, [100 * point["accuracy"] for point in points], "o-", label=label)
    low, high = ([100 * point["ci95"][end] for point in points] for end in (0, 1))
    axes.fill_between(places, low, high, color=line.get_color(), alpha=0.15)
    return line.get_color()


def plot_learning_curve(root: Path) -> None:
    shares, sizes = (
        read_json(root / "metrics/learning_curve.json")["shares"],
        read_json(root / "metrics/labels.json")["sizes"],
    )
    words = [float(share) * sum(kind["words"] for kind in sizes.values()) / 1000 for share in shares]
    figure = Figure(figsize=(9, 3), layout="constrained")
    for axes, (name, title) in zip(figure.subplots(1, len(CORPORA)), CORPORA.items()):
        points = [point[name] for point in shares.values()]
        _curve(axes, words, points)
        axes.set(title=f"{title} (n = {points[0]['n']:,})", xlabel="Thousands of model-labelled words")
        axes.grid(alpha=0.3)
    figure.axes[0].set(ylabel="Mentions right, %")
    _save(figure, root / "docs/learning_curve.svg")


def plot_scaling(root: Path) -> None:
    """The dashed line carries on a power law, fitted to the share of errors on the shares of the first corpus."""
    rows = read_json(root / "metrics/scaling.json")["rows"]
    documents = [row["documents"] for row in rows]
    own = sum(not row["key"].startswith("with-") for row in rows)
    reach = numpy.geomspace(documents[0], NYT_DOCUMENTS)
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    settings = {
        "The paper's setting": rows,
        "No context from the target's sentence": [r["other_sentence"] for r in rows],
    }
    for label, points in settings.items():
        colour = _curve(axes, documents[:own], points[:own], label)
        accuracies = numpy.array([point["accuracy"] for point in points])
        axes.plot(documents[own:], 100 * accuracies[own:], "x", color=colour)
        law = numpy.polynomial.Polynomial.fit(numpy.log(documents[:own]), numpy.log1p(-accuracies[:own]), 1)
        axes.plot(reach, -100 * numpy.expm1(law(numpy.log(reach))), "--", color=colour, linewidth=1)
    axes.plot([], [], "kx", label="With other kinds of text added")
    axes.plot(NYT_DOCUMENTS, _GIGAWORD_ACCURACY, "k*", markersize=10, label="Wilner et al., on Gigaword")
    axes.set(xscale="log", xlabel="Training documents", ylabel="Next events right, %")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    _save(figure, root / "docs/scaling.svg")


def _save(figure: Figure, path: Path) -> None:
    """A fixed salt and no date keep the file the same from run to run."""
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}), atomic(path) as draft:
        figure.savefig(draft, format="svg", metadata={"Date": None})
