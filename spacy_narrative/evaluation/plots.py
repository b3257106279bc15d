"""The manual's plots, from `metrics/`. They need the `docs` extra."""

from pathlib import Path

from matplotlib import rc_context
from matplotlib.figure import Figure

from ..formats.files import atomic, read_json
from .accuracy_tables import NOVELS

_WAYS = {"ranked": ("In the order of review", "o-"), "random": ("Speakers at random", "s--")}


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
    # A fixed salt and no date keep the file the same from run to run.
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}), atomic(root / "docs/reviews.svg") as draft:
        figure.savefig(draft, format="svg", metadata={"Date": None})
