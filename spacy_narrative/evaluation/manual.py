"""Writing the tables of the README and the docs from `metrics/`, between `<!-- table: NAME -->` and `<!-- end -->`."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats.files import read_json, write_text
from .paper_tables import PAPER_TABLES
from .reports import Load, lead, percent, table, with_n
from .story_tables import STORY_TABLES

_SLOT = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.S)
# Wilner et al. embedded this many articles. Their mean length is our assumption.
_GIGAWORD_ARTICLES, _WORDS_AN_ARTICLE = 830_643, 800
_ROLE_ROWS = {
    'Web text, `"reader"`': "reader_roles",
    'Web text, `"events"` (rules)': "roles",
    'Fiction, `"reader"`': "reader_fiction",
    'Fiction, `"events"` (rules)': "roles_fiction",
}
_REALIS_ROWS = {'`"reader"`': "reader_realis", '`"litbank"`': "events", '`"events"`': "events_default"}
_CONTEXT_MEASURES = {
    "event_type": "Event type",
    "within_scenario": "Within scenario",
    "fable_event": "Fable event",
    "tale_type": "Tale type",
}
_CONTEXT_SYSTEMS = {
    "training/story/model-last": '`"story"`: the mix',
    "training/story-masked/model-last": "With attention trained on masked events",
    "training/story-contrastive/model-last": "With attention trained on contrastive views",
    "recontext": '`"recontext"`',
}
_RATIOS = {
    ("reader", "tidy"): 'Parser and `"reader"` on a third of *Alice*, as one line, against the parser alone',
    ("reader", "wrapped"): "The same on the hard-wrapped text, which is parsed twice",
    ("reader", "command"): "The same text in the pipeline of `extract --no-characters`, which parses once",
    ("extractor", "tidy"): 'Parser and `"events"` on the sample stories, against the parser alone',
    ("extractor", "wrapped"): "The same on hard-wrapped text",
    ("extractor", "command"): "The same text in the pipeline of `extract --no-characters --events events`",
    ("contexts", "ratio"): 'From the events of two chapters to context vectors: `"story"`, against `"recontext"`',
}


def _scorers(load: Load) -> str:
    names = ("entailment", "recontext")
    cloze, ecare = ([load(f"{name}{part}") for name in names] for part in ("", "_ecare"))
    rows = {
        "Story Cloze 2016 test": cloze,
        "Control: with no story": [figures["controls"]["no_story"] for figures in cloze],
        "Control: with another item's story": [figures["controls"]["other_story"] for figures in cloze],
        "e-CARE dev, effect questions": ecare,
    }
    cells = [[label, f"{own[0]['n']:,}", *map(percent, own)] for label, own in rows.items()]
    cells.append(
        [
            "Calibration error on 2016 test",
            f"{cloze[0]['n']:,}",
            *(f"{f['calibration_error']:.3f}" for f in cloze),
        ]
    )
    return table(["Accuracy in % (95% interval)", "n", *(f'`"{name}"`' for name in names)], cells)


def _f_scores(rows: dict[str, str], load: Load) -> str:
    cells = [
        [
            label,
            percent(figure),
            *(f"{100 * figure[key]:.1f}" for key in ("precision", "recall")),
            f"{figure['n']:,}",
        ]
        for label, figure in ((label, load(name)) for label, name in rows.items())
    ]
    return table(["", "F1 (95% interval)", "Precision", "Recall", "n"], cells)


def _pronouns(load: Load) -> str:
    ours = load("characters")
    rows = {
        '`"characters"`': ours,
        "Nearest compatible mention": ours["controls"]["nearest_mention"],
        "Nearest compatible name": ours["controls"]["nearest_name"],
    }
    return table(["", "Accuracy in % (95% interval)"], [[label, with_n(figure)] for label, figure in rows.items()])


def contexts_table(systems: dict[str, Any], labels: dict[str, str]) -> str:
    first = next(iter(systems.values()))
    header = [f"{label} (n = {first[key]['n']:,})" for key, label in _CONTEXT_MEASURES.items()]
    cells = [
        [labels.get(name, name), *(percent(own[key]) if key in own else "" for key in _CONTEXT_MEASURES)]
        for name, own in systems.items()
    ]
    return table(["Accuracy in % (95% interval)", *header], cells)


def _context_leads(load: Load) -> str:
    measures = list(_CONTEXT_MEASURES)[:3]
    cells = [
        [f"{_CONTEXT_SYSTEMS[name]}, {split}", *(lead(own[key]["lead"]) for key in measures)]
        for split in ("dev", "test")
        for name, own in load("story")[split].items()
        if name.startswith("training/story-")
    ]
    return table(["Lead over the mix, in points", *map(_CONTEXT_MEASURES.__getitem__, measures)], cells)


def _vector_speed(load: Load) -> str:
    run = load("performance")["verb_vectors"]
    stock = run["stock_seconds"]
    cells = [
        ["Parser alone", f"{run['parser_seconds']:.1f}", "", "", ""],
        ["Stock `transformer`", f"{stock:.1f}", "1.0x", "1", ""],
    ]
    for name in ("float32", "int8"):
        own = run[name]
        speed = [f"{own['seconds']:.1f}", f"{stock / own['seconds']:.1f}x"]
        cells.append([f"`verb_embedder`, {name}", *speed, f"{own['cosine']:.4f}", f"{own['share_of_peak']:.0%}"])
    peak = f"Share of the float32 peak ({run['peak_gflops']:.0f} GFLOPS)"
    return table(
        [f"{run['n']} stories, {run['words']:,} words", "Seconds", "Speed-up", "Mean cosine to stock", peak],
        cells,
    )


def _other_speed(load: Load) -> str:
    run = load("performance")
    scorer, novel, (short, long) = run["entailment"], run["novel"], run["scaling"]["seconds"]
    (few, many), (low, high) = run["corpus"]["documents"], run["corpus"]["gigabytes"]
    rate = run["scaling"]["words"] / long
    days = _GIGAWORD_ARTICLES * _WORDS_AN_ARTICLE / rate / 86400
    rows = [
        (
            f"The default scorer on {scorer['n']} stories, against a length-sorted Hugging Face loop",
            f"{scorer['plain_seconds'] / scorer['seconds']:.2f}x the speed, "
            f"{scorer['n'] / scorer['seconds']:.1f} stories a second",
        ),
        *((label, f"{run[part][key]:.2f}x the time") for (part, key), label in _RATIOS.items()),
        (
            "All five components on 100,000 characters of *Alice*, against 10,000",
            f"{long / short:.1f}x the time, {rate:,.0f} words a second",
        ),
        (f"Estimate at that rate for {_GIGAWORD_ARTICLES:,} articles of {_WORDS_AN_ARTICLE} words", f"{days:.0f} days"),
        (
            f"Peak memory of `extract --vectors` on *Alice* ({novel['events']:,} events)",
            f"{novel['gigabytes']:.2f} GB",
        ),
        (
            f"Peak memory of `extract --events events` on {few:,} film plots, and on {many:,}",
            f"{low:.2f} GB and {high:.2f} GB",
        ),
    ]
    return table(["Measurement", "Result"], rows)


def _precision(load: Load) -> str:
    exact = load("performance")["float32"]
    rows = (('`"recontext"`, accuracy', "recontext", "recontext"), ('`"litbank"`, F1', "events", "litbank"))
    return table(["Weights", "int8", "float32"], [[label, with_n(load(a)), with_n(exact[b])] for label, a, b in rows])


_DOC_TABLES: dict[str, Callable[[Load], str]] = {
    "scorers": _scorers,
    "roles": partial(_f_scores, _ROLE_ROWS),
    "realis": partial(_f_scores, _REALIS_ROWS),
    "pronouns": _pronouns,
    "contexts": lambda load: contexts_table(load("story")["test"], _CONTEXT_SYSTEMS),
    "context-leads": _context_leads,
    **STORY_TABLES,
    **PAPER_TABLES,
    "vector-speed": _vector_speed,
    "other-speed": _other_speed,
    "precision": _precision,
}


def pages(root: Path) -> list[Path]:
    return [root / "README.md", *sorted(root.glob("docs/**/*.md"))]


def with_tables(text: str, root: Path) -> str:
    def load(name: str) -> Any:
        if not (path := root / "metrics" / f"{name}.json").exists():
            raise InputError.at(path, None, "is missing. Run the workflow that writes it, or restore it from git.")
        return read_json(path)

    return _SLOT.sub(lambda slot: f"{slot[1]}{_DOC_TABLES[slot[2]](load)}\n{slot[3]}", text)


def write_doc_tables(root: Path) -> None:
    for page in pages(root):
        write_text(page, with_tables(page.read_text(encoding="utf-8"), root))
