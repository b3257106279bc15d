"""Whether the linker's confidences are true: how right its surest answers are, and its calibration."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy
from spacy.tokens import Doc
from spacy.util import minibatch
from tqdm import tqdm

from ..annotations.views import get_character_confidence, get_characters, get_quotes
from ..datasets import character_corpora
from ..datasets.labelled_texts import LabelledText
from ..extraction.characters.agreement import find_gold_mentions, mention_outcomes
from ..lang.en.references import PRONOUN_FORMS
from .characters import RUN, Linking, guesses_of, over_gold, speech_outcomes
from .metrics import bootstrapped, calibration_error

SUREST = 0.6
Judged = tuple[float, bool]
"""A confidence, and whether the answer is right. What was missed has 0, and is wrong."""


def _speakers(novel: LabelledText, doc: Doc) -> list[Judged]:
    quotes, guesses = get_quotes(doc), guesses_of(doc)
    confidences = (0.0 if i is None else quotes[i].confidence or 0.0 for i in over_gold(novel, guesses))
    return list(zip(confidences, speech_outcomes(novel, guesses)["all"]))


def _pronouns(labelled: LabelledText, doc: Doc, link: Linking) -> list[Judged]:
    predicted, gold = [one.mentions for one in get_characters(doc)], labelled.entities(link.corpus.nlp)
    confidences = {
        (span.start_char, span.end_char): get_character_confidence(span) for chain in predicted for span in chain
    }
    return [
        (confidences.get((span.start_char, span.end_char)) or 0.0, is_right)
        for (span, _, _), is_right in zip(find_gold_mentions(predicted, gold), mention_outcomes(predicted, gold))
        if PRONOUN_FORMS.get(span.text.lower()) in ("he", "she")
    ]


def _figures(groups: Iterable[Sequence[Judged]]) -> dict[str, Any]:
    """Intervals resample the groups."""
    tables = [numpy.array(group) for group in groups if group]

    def figure(name: str, statistic: Any) -> dict[str, Any]:
        def of_groups(chosen: numpy.ndarray) -> float:
            return float(statistic(*numpy.concatenate([tables[i] for i in chosen]).T))

        return bootstrapped(name, of_groups, range(len(tables))) | {"n": sum(map(len, tables))}

    def surest(confidences: numpy.ndarray, outcomes: numpy.ndarray) -> Any:
        return outcomes[numpy.argsort(-confidences, kind="stable")[: round(SUREST * len(outcomes))]].mean()

    return {
        "all": figure("accuracy", lambda confidences, outcomes: outcomes.mean()),
        "surest": figure("accuracy", surest),
        "mean_confidence": figure("accuracy", lambda confidences, outcomes: confidences.mean()),
        "calibration_error": figure("value", calibration_error),
    }


def evaluate_confidence(weights: str | None, split: str) -> dict[str, Any]:
    link = Linking(weights)
    novels = tqdm(list(character_corpora.novels(split)), desc="Speakers", unit=" novels")
    runs = {novel.name: list(minibatch(_speakers(novel, link(novel)), RUN)) for novel in novels}
    corpora = {"litbank": character_corpora.litbank_texts(split), "grimm": character_corpora.grimm(split)}
    return {
        "speakers": _figures(run for of_novel in runs.values() for run in of_novel),
        **{name: _figures(of_novel) for name, of_novel in runs.items()},
        **{name: _figures(_pronouns(text, link(text), link) for text in texts) for name, texts in corpora.items()},
    }
