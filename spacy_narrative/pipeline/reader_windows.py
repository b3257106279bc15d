"""The reader's labelled windows: making them from a user's examples, and scoring its output before any rule."""

from collections.abc import Sequence

from spacy.scorer import PRFScore

from ..extraction.events.reading import Analysis, windows_of
from ..extraction.text.tidy import Tidy
from ..models.reader import Labelled, ReaderModel


def realis_windows(text: Tidy, triggers: set[int]) -> list[Labelled]:
    """`triggers` are offsets into the source."""
    return [
        Labelled(window, Analysis(realis=[float(text.offset(text.doc[i]) in triggers) for i in words]))
        for words, window in windows_of(text).items()
    ]


def window_scores(model: ReaderModel, windows: Sequence[Labelled]) -> dict[str, float]:
    guesses, start = model.read([window for window, _ in windows]), 0
    realis, roles, arcs = PRFScore(), PRFScore(), PRFScore()
    for window, gold in windows:
        guess, start = guesses[start : start + len(window.words)], start + len(window.words)
        if gold.realis:
            realis.score_set(*({i for i, p in enumerate(own.realis) if p >= 0.5} for own in (guess, gold)))
        if gold.heads:
            roles.score_set(_roles_at_gold_verbs(guess, gold), _roles_at_gold_verbs(gold, gold))
            arcs.score_set(*(set(enumerate(zip(own.heads, own.labels))) for own in (guess, gold)))
    return {
        "realis_p": realis.precision,
        "realis_r": realis.recall,
        "realis_f": realis.fscore,
        "role_f": roles.fscore,
        "attachment": arcs.fscore,
    }


def _roles_at_gold_verbs(analysis: Analysis, gold: Analysis) -> set[tuple[int, str, int]]:
    return {(i, *role) for i, own in enumerate(analysis.roles) if gold.pos[i] == "VERB" for role in own}
