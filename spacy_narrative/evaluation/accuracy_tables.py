"""The manual's tables of how well the shipped weights do."""

from collections.abc import Callable, Sequence
from functools import partial

from .metrics import Figure
from .reports import Load, lead, percent, table, with_n

_ACCURACY = "In % (95% interval)"
_ROLE_ROWS = {
    'Web text, `"reader"`': "reader_roles_web",
    'Web text, `"events"` (rules)': "events_roles_web",
    'Fiction, `"reader"`': "reader_roles_fiction",
    'Fiction, `"events"` (rules)': "events_roles_fiction",
}
_REALIS_ROWS = {'`"reader"`': "reader_realis", '`"events"`': "events_realis"}
_CONTEXT_MEASURES = {
    "event_type": "Event type",
    "within_scenario": "Within scenario",
    "fable_event": "Fable event",
    "tale_type": "Tale type",
}
_CONTEXT_SYSTEMS = {
    "story-attention": '`"story-attention"`',
    "training/story-distilled": "The same, with its attention untrained",
    "story": '`"story"`: a fixed mix, on two encoders',
    "recontext": '`"recontext"`',
}
_SPEAKER_SYSTEMS = {"linker": '`"linker"`', "cast": "With PDNC's cast", "booknlp": "BookNLP"}
NOVELS = {
    "SenseAndSensibility": "Sense and Sensibility",
    "TheGambler": "The Gambler",
    "TheMysteriousAffairAtStyles": "The Mysterious Affair at Styles",
}
CORPORA = {"litbank": "LitBank", "grimm": "Grimm's tales", "fan_fiction": "Fan fiction"}
_TITLES = {key: f"*{title}*" for key, title in NOVELS.items()}
_SPEECH = {
    "all": "Speakers, all three novels",
    "explicit": "Tagged with a name",
    "anaphoric": "Tagged with a pronoun or a noun",
    "implicit": "Untagged",
    **_TITLES,
    "addressees": "Addressees",
}
_CONFIDENCE_ROWS = {
    "speakers": _SPEECH["all"],
    **_TITLES,
    "litbank": '"He" and "she", LitBank',
    "grimm": '"He" and "she", Grimm\'s tales',
}
_CONFIDENCE_COLUMNS = {
    "all": "Right, %",
    "surest": "Right among the surest 60%",
    "mean_confidence": "Mean confidence, %",
    "calibration_error": "Calibration error",
}
_JUDGES = {
    "judge_base": '`"entailment-base"`',
    "judge_large": '`"entailment-large"`',
    "judge_untrained": "The base model, untrained",
}
_JUDGED = {
    "cloze": "Story Cloze 2016 test, %",
    "codah": "CODAH, %",
    "pasta": "PASTA, both sides of a pair, %",
    "plausibility": "Plausibility, AUC",
    "coherence": "Coherence in UNION, r",
    "fluent": "Coherence in CoheSentia, r",
    "fluent_beyond_length": "The same, with length partialled out",
    "buried": "Story Cloze before 3,000 other words, %",
    "tale_ends": "A tale's last paragraph, %",
    "plot_ends": "A film plot's last paragraph, %",
    "newer": "Newer stories (model-labelled dev), %",
    "newer_plausibility": "Their plausibility, AUC",
}
_HOLES = {
    "hole_first": "The hole is the first contradiction",
    "earlier_named": "Of those, the right earlier sentence is named",
    "sound_has_none": "The sound story has none",
    "hole_ranks_first": "The hole ranks first, with no threshold",
    "hole_lowers_coherence": "The hole lowers coherence",
    "novel_holes_reported": "In a novel, the hole is reported",
    "novel_twins_reported": "Its harmless twin is reported (a false alarm)",
    "novel_sentences_reported": "One of the author's sentences is reported (a false alarm)",
}
_COMMONEST = "The commonest untold type, given the labels"
_COLLECTION_ROWS = {
    ("tale_type", "test"): ("`similar`: tale type", {"tf_idf": "TF-IDF"}),
    ("alignment", "test"): ("`align`: F1", {"monotone": "Monotone dynamic programming"}),
    ("schemas", "test"): ("`schemas`: B-cubed F1", {"k_means": "k-means, count given", "lemma": "One step a lemma"}),
    ("phrases", "test"): ("`search`: precision at 10", {"tf_idf": "TF-IDF"}),
    ("passages", "test"): ("`passages`: the right section", {"tf_idf": "TF-IDF"}),
    ("next_event", "test"): (
        "`next_events`: the first answer",
        {"neighbours": "A vote of neighbours", "commonest": _COMMONEST},
    ),
    ("five_way", "test"): ("`next_events`: the five-way question", {"commonest": "The commonest verb"}),
    ("missing_events", "test"): ("`missing_events`: among three answers", {"commonest": _COMMONEST}),
}
_TIMELINE_ROWS = {
    "news_order": ("Order of events in news, %", "The text's order"),
    "story_order": ("Order in everyday stories, %", "The text's order"),
    "dates": ("Dates found, %", "Word lists for times"),
    "date_precision": ("Dates given that are right, %", "Word lists for times"),
    "cause": ("Causes, F1", "Words such as because"),
    "scene_breaks": ("Scene breaks found, %", "As many, placed evenly"),
}
_HEAD_ROWS = {
    "factuality": ("Factuality in UW and MEANTIME, r", "Rules"),
    "time_and_place": ("Time and place, F1", "Word lists"),
    "time": ("Time alone", "Word lists"),
    "place": ("Place alone", "Word lists"),
}


def _side_by_side(corner: str, systems: Sequence[str], rows: dict[str, list[Figure]]) -> str:
    """A column for each system. A figure from fewer items than its row's first has its own n."""
    cells = []
    for label, figures in rows.items():
        n = figures[0]["n"]
        cells.append([label, f"{n:,}", *(with_n(f) if f and f["n"] != n else percent(f) for f in figures)])
    return table([corner, "n", *systems], cells)


def _scorers(load: Load) -> str:
    cloze = load("recontext")
    rows = {
        "Story Cloze 2016 test": [cloze],
        "Control: with no story": [cloze["controls"]["no_story"]],
        "Control: with another item's story": [cloze["controls"]["other_story"]],
        "e-CARE dev, effect questions": [load("recontext_ecare")],
    }
    accuracies = _side_by_side("Accuracy in % (95% interval)", ['`"recontext"`'], rows)
    return f"{accuracies}\n| Calibration error on 2016 test | {cloze['n']:,} | {cloze['calibration_error']:.3f} |"


def _f_scores(rows: dict[str, str], load: Load) -> str:
    cells = [
        [label, percent(figure), *(f"{100 * figure[key]:.1f}" for key in ("precision", "recall")), f"{figure['n']:,}"]
        for label, figure in zip(rows, map(load, rows.values()))
    ]
    return table(["", "F1 (95% interval)", "Precision", "Recall", "n"], cells)


def _pronouns(load: Load) -> str:
    ours = load("characters_pronouns")
    rows = {
        '`"characters"`': ours,
        "Nearest compatible mention": ours["controls"]["nearest_mention"],
        "Nearest compatible name": ours["controls"]["nearest_name"],
    }
    return table(["", "Accuracy in % (95% interval)"], [[label, with_n(figure)] for label, figure in rows.items()])


def _contexts(load: Load) -> str:
    systems = load("contexts")["test"]
    first = next(iter(systems.values()))
    header = [f"{label} (n = {first[key]['n']:,})" for key, label in _CONTEXT_MEASURES.items()]
    cells = [
        [
            _CONTEXT_SYSTEMS.get(name, name),
            *(percent(system[key]) if key in system else "" for key in _CONTEXT_MEASURES),
        ]
        for name, system in systems.items()
    ]
    return table(["Accuracy in % (95% interval)", *header], cells)


def _figure_one(load: Load) -> str:
    systems = load("contexts")["figure_one"]
    cells = [[_CONTEXT_SYSTEMS[name], *map(with_n, figures.values())] for name, figures in systems.items()]
    return table(["In % (95% interval)", "The cue is attended most", "The same sense is nearer"], cells)


def _context_leads(load: Load) -> str:
    cells = [
        [split, *(lead(load("contexts")[split]["story"][key]["lead"]) for key in _CONTEXT_MEASURES)]
        for split in ("dev", "test")
    ]
    return table(['Lead of `"story"`, in points', *_CONTEXT_MEASURES.values()], cells)


def _mentions(load: Load) -> str:
    figures = load("mentions")
    rows = {f"Mention accuracy, {title}": list(figures[key].values()) for key, title in CORPORA.items()}
    rows["CoNLL F1, LitBank (n counts passages)"] = [system["conll"] for system in figures["litbank"].values()]
    return _side_by_side(_ACCURACY, [f'`"{name}"`' for name in figures["litbank"]], rows)


def _spread(load: Load) -> str:
    cells = [
        [title, *(f"{100 * value:.1f}" for value in load("mentions")[key]["linker"]["spread"])]
        for key, title in CORPORA.items()
    ]
    return table(["Mention accuracy of one text, in %", "Worst", "Median", "Best"], cells)


def _books(load: Load) -> str:
    rows = {label: [load("mentions")["books"][key]] for key, label in ({"all": "All three"} | _TITLES).items()}
    return _side_by_side("Mentions in a whole novel", [_ACCURACY], rows)


def _labels(load: Load) -> str:
    corpora = {"litbank": "LitBank", "pdnc": "PDNC"}
    cells = [
        [title, *(with_n(load("labels")["agreement"][f"{key} {kind}"]) for kind in ("mentions", "speakers"))]
        for key, title in corpora.items()
    ]
    return table(["Agreement with people, in % (95% interval)", "Mentions", "Speakers"], cells)


def _against_baselines(rows: dict[str, tuple[str, str]], load: Load) -> str:
    cells = [
        [label, f"{one['model']['n']:,}", percent(one["model"]), f"{name}: {percent(one['baseline'])}"]
        for (label, name), one in zip(rows.values(), map(load("timelines").get, rows))
    ]
    return table(["With 95% intervals", "n", "Ours", "Baseline"], cells)


def _speakers(systems: dict[str, str], measures: Sequence[str], load: Load) -> str:
    rows = {_SPEECH[key]: [load("speakers")[name].get(key) for name in systems] for key in measures}
    return _side_by_side(_ACCURACY, list(systems.values()), rows)


def _confidence(load: Load) -> str:
    rows = {
        label: [load("confidence")[key][name] for name in _CONFIDENCE_COLUMNS]
        for key, label in _CONFIDENCE_ROWS.items()
    }
    return _side_by_side("With 95% intervals", list(_CONFIDENCE_COLUMNS.values()), rows)


def _reviews(load: Load) -> str:
    ways = {"ranked": "By `review`", "random": "At random (mean of three draws)"}
    rows = {title: [load("reviews")[key][way]["100"]["mended"] for way in ways] for key, title in _TITLES.items()}
    return _side_by_side("Wrong speakers that 100 answers remove, net, in % (95% interval)", list(ways.values()), rows)


def _judges(corner: str, labels: dict[str, str], judges: Sequence[str], load: Load) -> str:
    rows = {label: [load(judge).get(key) for judge in judges] for key, label in labels.items()}
    return _side_by_side(corner, [_JUDGES[judge] for judge in judges], rows)


def _retrieval(load: Load) -> str:
    ways = {"index": "By people, things and topic", "topic_alone": "By topic alone"}
    rows = {"The sentence that a hole conflicts with is read": [load("judge_retrieval")[way] for way in ways]}
    return _side_by_side("In % (95% interval)", list(ways.values()), rows)


def _collections(load: Load) -> str:
    cells = []
    for (measure, split), (label, baselines) in _COLLECTION_ROWS.items():
        systems = load("collections")[measure][split]
        others = "; ".join(f"{name} {percent(systems[key])}" for key, name in baselines.items())
        cells.append([label, f"{systems['ours']['n']:,}", percent(systems["ours"]), others])
    return table([_ACCURACY, "n", "Ours", "Baselines"], cells)


def _headline(load: Load) -> str:
    novels, grimm = (load("mentions")[corpus] for corpus in ("litbank", "grimm"))
    tales, fables = (load("collections")[measure]["test"] for measure in ("tale_type", "alignment"))
    speakers, judge, untrained = map(load, ("speakers", "judge_base", "judge_untrained"))
    order, passages = load("timelines")["news_order"], load("collections")["passages"]["test"]
    rows = [
        ("Who did what: role F1 on fiction", load("reader_roles_fiction"), "Rules", load("events_roles_fiction")),
        ("Who is who: mentions in novels", novels["linker"], "No encoder", novels["characters"]),
        ("The same in Grimm's tales", grimm["linker"], "No encoder", grimm["characters"]),
        ("Who speaks, in three whole novels", speakers["linker"]["all"], "BookNLP", speakers["booknlp"]["all"]),
        ("The order of events in news", order["model"], "The text's order", order["baseline"]),
        ("The right ending: Story Cloze", judge["cloze"], "Untrained", untrained["cloze"]),
        ("The same on CODAH, of four", judge["codah"], "Untrained", untrained["codah"]),
        ("Both of a flipped pair: PASTA", judge["pasta"], "Untrained", untrained["pasta"]),
        ("Coherence: r with people's ratings", judge["coherence"], "Untrained", untrained["coherence"]),
        ("The same plot: folktale types", tales["ours"], "TF-IDF", tales["tf_idf"]),
        ("The passage that a question is about", passages["ours"], "TF-IDF", passages["tf_idf"]),
        ("Aligning fables: F1", fables["ours"], "In order only", fables["monotone"]),
    ]
    cells = [[label, with_n(ours), f"{name}: {percent(other).split()[0]}"] for label, ours, name, other in rows]
    return table(["On held-out data that people labelled", "Default weights (95% interval)", "Baseline"], cells)


ACCURACY_TABLES: dict[str, Callable[[Load], str]] = {
    "headline": _headline,
    "roles": partial(_f_scores, _ROLE_ROWS),
    "realis": partial(_f_scores, _REALIS_ROWS),
    "pronouns": _pronouns,
    "mentions": _mentions,
    "spread": _spread,
    "books": _books,
    "labels": _labels,
    "timeline": partial(_against_baselines, _TIMELINE_ROWS),
    "event-heads": partial(_against_baselines, _HEAD_ROWS),
    "speakers": partial(_speakers, _SPEAKER_SYSTEMS, list(_SPEECH)),
    "beside-booknlp": partial(_speakers, {"linker": "spacy_narrative", "booknlp": "BookNLP"}, ["all"]),
    "confidence": _confidence,
    "reviews": _reviews,
    "contexts": _contexts,
    "figure-one": _figure_one,
    "context-leads": _context_leads,
    "scorers": _scorers,
    "judges": partial(_judges, "With 95% intervals", _JUDGED, list(_JUDGES)),
    "holes": partial(_judges, "Planted holes, in % (95% interval)", _HOLES, ["judge_large", "judge_base"]),
    "retrieval": _retrieval,
    "collections": _collections,
}
