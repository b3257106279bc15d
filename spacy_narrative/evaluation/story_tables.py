"""The manual's tables about whole stories: characters, speakers, judges and collections."""

from collections.abc import Callable
from functools import partial

from .reports import Load, percent, table, with_n

_ACCURACY = "In % (95% interval)"
_SPEAKER_SYSTEMS = {"linker": '`"linker"`', "cast": "With PDNC's cast", "booknlp": "BookNLP"}
_SPEECH = {
    "all": "Speakers, all three novels",
    "explicit": "Tagged with a name",
    "anaphoric": "Tagged with a pronoun or a noun",
    "implicit": "Untagged",
    "SenseAndSensibility": "*Sense and Sensibility*",
    "TheGambler": "*The Gambler*",
    "TheMysteriousAffairAtStyles": "*The Mysterious Affair at Styles*",
    "addressees": "Addressees",
}
_JUDGES = {
    "judge_base": '`"entailment-base"`',
    "judge_large": '`"entailment-large"`',
    "judge_entailment": '`"entailment"`',
    "judge_untrained": "The base model, untrained",
}
_JUDGED = {
    "cloze": "Story Cloze 2016 test, %",
    "codah": "CODAH, %",
    "pasta": "PASTA, both sides of a pair, %",
    "plausibility": "Plausibility, AUC",
    "coherence": "Coherence, r",
    "coherence_beyond_length": "The same, with length partialled out",
    "buried": "Story Cloze before 3,000 other words, %",
    "paragraphs": "A tale's or a plot's last paragraph, %",
}
_SHELF_ROWS = {
    ("tale_type", "test"): ("`similar`: tale type", {"tf_idf": "TF-IDF"}),
    ("alignment", "test"): ("`align`: F1", {"monotone": "Monotone dynamic programming"}),
    ("schemas", "test"): ("`schemas`: B-cubed F1", {"k_means": "k-means, count given", "lemma": "One step a lemma"}),
    ("phrases", "test"): ("`search`: precision at 10", {"tf_idf": "TF-IDF"}),
}


def _mentions(load: Load) -> str:
    litbank, grimm = (load("mentions")[corpus] for corpus in ("litbank", "grimm"))
    rows = {
        "Mention accuracy, LitBank": list(litbank.values()),
        "Mention accuracy, Grimm's tales": list(grimm.values()),
        "CoNLL F1, LitBank (n counts passages)": [own["conll"] for own in litbank.values()],
    }
    cells = [[label, f"{own[0]['n']:,}", *map(percent, own)] for label, own in rows.items()]
    return table([_ACCURACY, "n", *(f'`"{name}"`' for name in litbank)], cells)


def _speakers(load: Load) -> str:
    systems = [load("speakers")[name] for name in _SPEAKER_SYSTEMS]
    cells = [
        [label, f"{systems[0][key]['n']:,}", *(percent(own.get(key)) for own in systems)]
        for key, label in _SPEECH.items()
    ]
    return table([_ACCURACY, "n", *_SPEAKER_SYSTEMS.values()], cells)


def _judges(load: Load) -> str:
    """A figure from fewer items than its row's has its own n."""
    judges, cells = list(map(load, _JUDGES)), []
    for key, label in _JUDGED.items():
        n, figures = judges[0][key]["n"], [own.get(key) for own in judges]
        cells.append([label, f"{n:,}", *(with_n(own) if own and own["n"] != n else percent(own) for own in figures)])
    return table(["With 95% intervals", "n", *_JUDGES.values()], cells)


def _collections(load: Load) -> str:
    cells = []
    for (measure, split), (label, baselines) in _SHELF_ROWS.items():
        own = load("collections")[measure][split]
        others = "; ".join(f"{name} {percent(own[key])}" for key, name in baselines.items())
        cells.append([label, f"{own['ours']['n']:,}", percent(own["ours"]), others])
    return table([_ACCURACY, "n", "Ours", "Baselines"], cells)


def _headline(load: Load) -> str:
    mentions, speakers, shelf = load("mentions"), load("speakers"), load("collections")
    judge, plain = load("judge_base"), load("judge_untrained")
    rows = [
        ("Who did what: role F1 on fiction", load("reader_fiction"), "Rules", load("roles_fiction")),
        (
            "Who is who: mentions in novels",
            mentions["litbank"]["linker"],
            "No encoder",
            mentions["litbank"]["characters"],
        ),
        ("The same in Grimm's tales", mentions["grimm"]["linker"], "No encoder", mentions["grimm"]["characters"]),
        ("Who speaks, in three whole novels", speakers["linker"]["all"], "BookNLP", speakers["booknlp"]["all"]),
        ("The right ending: Story Cloze", judge["cloze"], "Untrained", plain["cloze"]),
        ("The same on CODAH, of four", judge["codah"], "Untrained", plain["codah"]),
        ("Both of a flipped pair: PASTA", judge["pasta"], "Untrained", plain["pasta"]),
        ("Coherence: r with people's ratings", judge["coherence"], "Untrained", plain["coherence"]),
        (
            "The same plot: folktale types",
            shelf["tale_type"]["test"]["ours"],
            "TF-IDF",
            shelf["tale_type"]["test"]["tf_idf"],
        ),
        (
            "Aligning fables: F1",
            shelf["alignment"]["test"]["ours"],
            "In order only",
            shelf["alignment"]["test"]["monotone"],
        ),
    ]
    cells = [[label, with_n(ours), f"{name}: {percent(other).split()[0]}"] for label, ours, name, other in rows]
    return table(["On held-out data that people labelled", "Default weights (95% interval)", "Baseline"], cells)


def _beside_booknlp(keys: tuple[str, ...], load: Load) -> str:
    ours, theirs = (load("speakers")[name] for name in ("linker", "booknlp"))
    cells = [[_SPEECH[key], f"{ours[key]['n']:,}", percent(ours[key]), percent(theirs[key])] for key in keys]
    return table([_ACCURACY, "n", "spacy_narrative", "BookNLP"], cells)


def _scale(load: Load) -> str:
    run = load("performance")
    linker, book, search, aligned, schemas = (
        run[key] for key in ("linker", "moby_dick", "search", "alignment", "schemas")
    )
    rows = {
        "Parser, events and characters on a third of *Alice*, in a user's pipeline, against the parser alone": (
            f"{linker['pipeline']:.2f}x the time"
        ),
        "The same in the pipeline of the commands, which parses once": f"{linker['command']:.2f}x the time",
        "`render --no-vectors` on *Moby Dick*": f"{book['seconds'] / 60:.0f} minutes, {book['gigabytes']:.2f} GB",
        f"That page, of {book['megabytes']:.0f} MB, in Chromium": (
            f"opens in {book['open_seconds']:.1f} s; a click takes {book['click_ms']:.0f} ms (median of 9), and "
            f"{book['slowest_click_ms']:.0f} ms at most"
        ),
        "Two endings of a story of 3,000 words, against one of 300": f"{run['long_story']['ratio']:.1f}x the time",
        f"`search` by an event among {search['events']:,} (blends of real vectors), median of {search['n']}": (
            f"{search['ms']:.0f} ms, recall at 10 of {search['recall']:.3f}, {search['gigabytes']:.2f} GB"
        ),
        f"Aligning the vectors of two tellings of {aligned['events']:,} events": (
            f"{aligned['seconds']:.0f} s, {aligned['gigabytes']:.2f} GB"
        ),
        f"`schemas` of {schemas['n']:,} film plots ({schemas['events']:,} events)": f"{schemas['seconds']:.0f} s",
    }
    return table(["Measurement", "Result"], list(rows.items()))


STORY_TABLES: dict[str, Callable[[Load], str]] = {
    "headline": _headline,
    "mentions": _mentions,
    "speakers": _speakers,
    "beside-booknlp": partial(_beside_booknlp, ("all",)),
    "judges": _judges,
    "collections": _collections,
    "scale": _scale,
}
