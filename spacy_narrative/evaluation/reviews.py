"""How many wrong speakers a review mends, where PDNC's labels stand in for the person who answers it."""

from collections.abc import Sequence
from statistics import mode
from typing import Any

from spacy.tokens import Doc
from spacy.util import minibatch
from tqdm import tqdm

from ..analysis.questions import Question
from ..analysis.review import review
from ..annotations.views import get_characters
from ..datasets import character_corpora
from ..datasets.labelled_texts import LabelledText
from ..extraction.characters.agreement import best_matching
from ..formats.corrections import SPEAKER, read_corrections
from .characters import RUN, Linking, guesses_of, over_gold, speech_outcomes
from .metrics import bootstrapped, grouped_accuracy

COUNTS, HEADLINE = (25, 50, 100, 200), 100
_SEEDS = 3


class _Labeller:
    """Calls each person by the name of the character who has most of their speech. It skips what has no label."""

    def __init__(self, novel: LabelledText, doc: Doc) -> None:
        guesses, names = guesses_of(doc), {character.id: character.name for character in get_characters(doc)}
        over = [
            (one.speaker, guesses[i]) for one, i in zip(novel.gold.speeches, over_gold(novel, guesses)) if i is not None
        ]
        matching: Any = best_matching((speaker, guess[2]) for speaker, guess in over)
        self.names = {speaker: names[number] for speaker, number in matching.items()}
        self.speakers = {guess[0]: speaker for speaker, guess in over}
        # PDNC's lists have some people twice, and the second never speaks.
        speaking = {speech.speaker for speech in novel.gold.speeches}
        self.mentions = {mention.end: mention.entity for mention in novel.gold.mentions if mention.entity in speaking}

    def answer(self, question: Question) -> dict[str, Any]:
        row = question.to_dict()
        if question.kind == SPEAKER:
            person = self.speakers.get(row["start"])
        else:
            uses = question.predicted.mentions if question.everywhere and question.predicted else [question.span]
            ends = (use.end_char for use in uses if use.text.split() == question.span.text.split())
            person = mode([self.mentions[end] for end in ends if end in self.mentions] or [None])
        return row | {"character": person and self.names.get(person, f"{person} of the labels")}


def _after(link: Linking, novel: LabelledText, doc: Doc, rows: Sequence[dict[str, Any]]) -> list[bool]:
    link.linker.corrections = read_corrections(rows)
    return speech_outcomes(novel, guesses_of(link.linker.relink(doc.copy())))["all"]


def _figure(before: list[bool], trials: list[list[bool]]) -> dict[str, Any]:
    """Accuracy, and the net share of the wrong speakers that are mended, as means over the trials."""
    after: Any = [sum(outcomes) / len(trials) for outcomes in zip(*trials)]
    runs = [
        (len(old) - sum(old), sum(new) - sum(old)) for old, new in zip(*(minibatch(x, RUN) for x in (before, after)))
    ]
    mended = bootstrapped("accuracy", lambda rows: rows[:, 1].sum() / max(1, rows[:, 0].sum()), runs)
    return {"speakers": grouped_accuracy(list(minibatch(after, RUN))), "mended": mended | {"n": before.count(False)}}


def evaluate_reviews(weights: str | None, split: str) -> dict[str, Any]:
    """Beside as many questions about speakers, drawn at random: thrice at the headline count, and else once."""
    link, figures = Linking(weights), dict[str, Any]()
    for novel in tqdm(list(character_corpora.novels(split)), desc="Reviews", unit=" novels"):
        doc = link(novel)
        answer, before = _Labeller(novel, doc).answer, speech_outcomes(novel, guesses_of(doc))["all"]
        ranked = list(map(answer, review(doc, max(COUNTS))))
        curves = figures[novel.name] = {way: {"0": _figure(before, [before])} for way in ("ranked", "random")}
        for count in COUNTS:
            seeds = range(_SEEDS if count == HEADLINE else 1)
            drawn = (list(map(answer, review(doc, count, kind=SPEAKER, sample=True, seed=seed))) for seed in seeds)
            for way, trials in (("ranked", [ranked[:count]]), ("random", drawn)):
                curves[way][str(count)] = _figure(before, [_after(link, novel, doc, rows) for rows in trials])
    return figures
