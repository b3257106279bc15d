"""The manual's tables of time and memory, from what the benchmarks wrote."""

from collections.abc import Callable

from .reports import Load, table, with_n

# Wilner et al. embedded this many articles. Their mean length is our assumption.
_GIGAWORD_ARTICLES, _WORDS_AN_ARTICLE = 830_643, 800
_RATIOS = {
    ("reader", "tidy"): 'Parser and `"reader"` on a third of *Alice*, as one line, against the parser alone',
    ("reader", "wrapped"): "The same on the hard-wrapped text",
    ("reader", "command"): "The same text in the pipeline of `extract --no-characters`, which has no parser",
    ("extractor", "tidy"): 'Parser and `"events"` on the sample stories, against the parser alone',
    ("extractor", "wrapped"): "The same on hard-wrapped text",
    ("extractor", "command"): "The same text in the pipeline of `extract --no-characters --events events`",
    ("contexts", "ratio"): "`Collection.add` on two thirds of *Alice*, against the parser alone",
}


def _vector_speed(load: Load) -> str:
    run = load("performance")["verb_vectors"]
    stock = run["stock_seconds"]
    cells = [
        ["Parser alone", f"{run['parser_seconds']:.1f}", "", "", ""],
        ["Stock `transformer`", f"{stock:.1f}", "1.0x", "1", ""],
    ]
    for name in ("float32", "int8"):
        timing = run[name]
        speed = [f"{timing['seconds']:.1f}", f"{stock / timing['seconds']:.1f}x"]
        cells.append([f"`verb_embedder`, {name}", *speed, f"{timing['cosine']:.4f}", f"{timing['share_of_peak']:.0%}"])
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


def _page_times(page: dict[str, float]) -> str:
    clicks = f"{page['click_ms']:.0f} ms (median of 9), and {page['slowest_click_ms']:.0f} ms at most"
    return f"opens in {page['open_seconds']:.1f} s; a click takes {clicks}"


def _scale(load: Load) -> str:
    run = load("performance")
    linker, saved, book, search, aligned, schemas, plots = (
        run[key]
        for key in ("linker", "saved_reading", "moby_dick", "search", "alignment", "schemas", "collection_page")
    )
    rows = {
        "Parser, events and characters on two thirds of *Alice*, in a user's pipeline, against the parser alone": (
            f"{linker['pipeline']:.2f}x the time"
        ),
        "The same in the pipeline of the commands, which has no parser": f"{linker['command']:.2f}x the time",
        "The event heads and `event_linker` in that pipeline, against the same with neither": (
            f"{run['timeline']['ratio']:.2f}x the time"
        ),
        f"`network` on a saved reading of *Hard Times* ({saved['words']:,} words), with Python's start": (
            f"{saved['plain']:.0f} s; {saved['corrections']:.0f} s with 100 corrections, and {saved['both']:.0f} s "
            f"with an edited cast too. Reading and saving it took {saved['reading']:.0f} s"
        ),
        "`render --no-vectors` on *Moby Dick*": f"{book['seconds'] / 60:.0f} minutes, {book['gigabytes']:.2f} GB",
        f"That page, of {book['megabytes']:.0f} MB, in Chromium": _page_times(book),
        "Two endings of a story of 3,000 words, against one of 300": f"{run['long_story']['ratio']:.1f}x the time",
        f"`search` by an event among {search['events']:,} (blends of real vectors), median of {search['n']}": (
            f"{search['ms']:.0f} ms, recall at 10 of {search['recall']:.3f}, {search['gigabytes']:.2f} GB"
        ),
        "The same by a phrase, with its encoding": f"{search['phrase_ms']:.0f} ms",
        "`passages` there": f"{search['passages_ms']:.0f} ms, after {search['index_seconds']:.0f} s for the first",
        f"The page of {plots['n']:,} film plots, of {plots['megabytes']:.0f} MB, in Chromium": _page_times(plots),
        f"Aligning the vectors of two tellings of {aligned['events']:,} events": (
            f"{aligned['seconds']:.0f} s, {aligned['gigabytes']:.2f} GB"
        ),
        f"`schemas` of {schemas['n']:,} film plots ({schemas['events']:,} events)": f"{schemas['seconds']:.0f} s",
    }
    return table(["Measurement", "Result"], list(rows.items()))


def _precision(load: Load) -> str:
    exact = load("performance")["float32"]
    rows = {
        '`"reader"`, role F1 on fiction': (load("reader_roles_fiction"), exact["reader"]),
        '`"recontext"`, accuracy': (load("recontext"), exact["recontext"]),
        '`"entailment-base"`, accuracy': (load("judge_base")["cloze"], load("judge_float32")["cloze"]),
    }
    return table(["Weights", "int8", "float32"], [[name, *map(with_n, pair)] for name, pair in rows.items()])


SPEED_TABLES: dict[str, Callable[[Load], str]] = {
    "vector-speed": _vector_speed,
    "other-speed": _other_speed,
    "scale": _scale,
    "precision": _precision,
}
