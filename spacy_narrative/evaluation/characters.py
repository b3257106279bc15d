"""Who is who in LitBank, Grimm's tales, fan fiction and whole novels, and who speaks to whom in PDNC's novels."""

import csv
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy
from scorch import scores
from spacy.tokens import Doc
from spacy.util import minibatch
from tqdm import tqdm

from ..annotations.views import get_characters, get_quotes
from ..datasets import character_corpora, locate
from ..datasets.labelled_texts import LabelledText
from ..extraction.characters.agreement import best_matching, mention_outcomes
from ..extraction.characters.constraints import Constraints
from ..extraction.characters.recording import record_characters
from ..extraction.draft import Draft
from ..extraction.parsing.paragraphs import run_by_paragraph
from ..formats.cast import Cast
from ..pipeline.character_linker import CharacterLinker
from ..training.read_corpus import CACHE, ReadCorpus
from .extraction import light_pipeline
from .metrics import bootstrapped, grouped_accuracy

Guess = tuple[int, int, Hashable | None, tuple[Hashable, ...]]
"""A quote's offsets, speaker and addressees."""
RUN = 100
"""Errors come in runs, so intervals resample this many stretches of speech at a time."""


class Linking:
    """Runs the linker on the reader's cached pass."""

    def __init__(self, weights: str | None) -> None:
        self.corpus = ReadCorpus("reader", Path(CACHE))
        self.linker = CharacterLinker(self.corpus.nlp, pretrained=weights)

    def __call__(self, labelled: LabelledText, cast: Cast | None = None) -> Doc:
        text, states = self.corpus(labelled)
        record_characters(draft := Draft(text.source), self.linker.link(text, states, Constraints(cast or Cast())))
        draft.commit(text.source)
        return text.source

    def mention_outcomes(self, labelled: LabelledText) -> list[bool]:
        predicted = [character.mentions for character in get_characters(self(labelled))]
        return mention_outcomes(predicted, labelled.entities(self.corpus.nlp))


def _conll(predicted: list[set[Any]], gold: list[set[Any]]) -> float:
    measures = (scores.muc, scores.b_cubed, scores.ceaf_e)
    return float(numpy.mean([measure(gold, predicted)[2] for measure in measures])) if predicted else 0.0


def _coreference(texts: Sequence[LabelledText], link: Callable[[LabelledText], Doc], nlp: Any) -> dict[str, Any]:
    outcomes, conll = [], []
    for labelled in texts:
        predicted = [character.mentions for character in get_characters(link(labelled))]
        gold = labelled.entities(nlp)
        outcomes.append(mention_outcomes(predicted, gold))
        chains = (
            [{(s.start_char, s.end_char) for s in chain} for chain in side if chain[1:]] for side in (predicted, gold)
        )
        conll.append(_conll(*chains))
    spread = numpy.percentile([numpy.mean(text) for text in outcomes if text], [0, 50, 100]).tolist()
    return {**grouped_accuracy(outcomes), "spread": spread, "conll": bootstrapped("f1", numpy.mean, conll)}


def whole_book_outcomes(novel: LabelledText, doc: Doc) -> list[bool]:
    """For PDNC's mentions inside speech that name one character, in text order."""
    chains = defaultdict(list)
    for mention in novel.gold.mentions:
        if " & " not in mention.entity and (span := doc.char_span(mention.start, mention.end, alignment_mode="expand")):
            chains[mention.entity].append(span)
    predicted, gold = [character.mentions for character in get_characters(doc)], list(chains.values())
    starts = (span.start for chain in gold for span in chain)
    return [is_right for _, is_right in sorted(zip(starts, mention_outcomes(predicted, gold, are_characters=True)))]


def evaluate_mentions(weights: str | None, split: str) -> dict[str, Any]:
    """Mention accuracy beside the linker with no encoder, and CoNLL F1 on chains of two or more."""
    neural, plain = Linking(weights), light_pipeline()
    links: dict[str, Callable[[LabelledText], Doc]] = {
        "linker": neural,
        "characters": lambda labelled: run_by_paragraph(plain, [labelled.doc(plain)])[0],
    }
    corpora = {"litbank": list(character_corpora.litbank_texts(split)), "grimm": character_corpora.grimm(split)}
    corpora["fan_fiction"] = character_corpora.fan_fiction()
    figures = {
        corpus: {name: _coreference(texts, link, plain) for name, link in links.items()}
        for corpus, texts in tqdm(corpora.items(), desc="Mentions", unit=" corpora")
    }
    del figures["grimm"]["linker"]["conll"], figures["grimm"]["characters"]["conll"]  # its chains include things
    books = {novel.name: whole_book_outcomes(novel, neural(novel)) for novel in character_corpora.novels(split)}
    whole = {name: _in_runs([outcomes]) for name, outcomes in books.items()}
    return figures | {"books": {**whole, "all": _in_runs(books.values())}}


def guesses_of(doc: Doc) -> list[Guess]:
    fields = (quote.to_dict() for quote in get_quotes(doc))
    return [(quote["start"], quote["end"], quote["speaker_id"], tuple(quote["addressee_ids"])) for quote in fields]


def booknlp_guesses(file: Path, text: str) -> list[Guess]:
    """Its places count tokens that were not published, so each quote is found by its letters."""
    places = [found.start() for found in re.finditer(r"[^\W_]", text)]
    letters, guesses, position = "".join(text[i] for i in places), list[Guess](), 0
    with file.open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            speech = re.sub(r"[\W_]", "", row["quote"])
            start = letters.find(speech, position)
            while start >= 0 and speech and not re.search("[\"'“‘]", text[max(0, places[start] - 6) : places[start]]):
                start = letters.find(speech, start + 1)
            if speech and start >= 0:
                position = start + len(speech)
                speaker = None if row["char_id"] == "None" else row["char_id"]
                guesses.append((places[start] - 1, places[position - 1] + 2, speaker, ()))
    return guesses


def over_gold(novel: LabelledText, guesses: Sequence[Guess]) -> list[int | None]:
    """For each gold stretch of speech, the place of the guess over its middle."""
    starts, middles = [guess[0] for guess in guesses], [(one.start + one.end) // 2 for one in novel.gold.speeches]
    places = (bisect_right(starts, middle) - 1 for middle in middles)
    return [i if i >= 0 and middle < guesses[i][1] else None for i, middle in zip(places, middles)]


def speech_outcomes(novel: LabelledText, guesses: list[Guess]) -> dict[str, list[bool]]:
    """Each gold stretch takes the quote over its middle. Speakers are matched one to one, and a miss is wrong."""
    over = [(0, 0, None, ()) if i is None else guesses[i] for i in over_gold(novel, guesses)]
    matching = best_matching((speech.speaker, guess[2]) for speech, guess in zip(novel.gold.speeches, over))
    outcomes = defaultdict(list)
    for speech, (_, _, speaker, addressees) in zip(novel.gold.speeches, over):
        for key in {"all", speech.how.lower()} & {"all", "explicit", "anaphoric", "implicit"}:
            outcomes[key].append(speaker is not None and matching.get(speech.speaker) == speaker)
        if speech.addressees:
            outcomes["addressees"].append(any(matching.get(name) in addressees for name in speech.addressees))
    return outcomes


def _in_runs(outcomes: Iterable[list[bool]]) -> dict[str, Any]:
    return grouped_accuracy([run for novel in outcomes for run in minibatch(novel, RUN)])


def evaluate_speakers(weights: str | None, split: str) -> dict[str, Any]:
    """From raw text, with PDNC's own cast, and for BookNLP where its output is there."""
    link = Linking(weights)
    outcomes: dict[str, dict[str, dict[str, list[bool]]]] = defaultdict(dict)
    for novel in tqdm(list(character_corpora.novels(split)), desc="Speakers", unit=" novels"):
        guesses = {"linker": guesses_of(link(novel)), "cast": guesses_of(link(novel, Cast(tuple(novel.cast))))}
        if (published := locate.find("pdnc") / novel.name / "booknlp.quotes").exists():
            guesses["booknlp"] = booknlp_guesses(published, novel.text)
        for system, found in guesses.items():
            outcomes[system][novel.name] = speech_outcomes(novel, found)
    return {
        system: {
            **{name: _in_runs([by_kind["all"]]) for name, by_kind in novels.items()},
            **{
                key: _in_runs(by_kind[key] for by_kind in novels.values())
                for key in ("all", "explicit", "anaphoric", "implicit", *["addressees"] * (system != "booknlp"))
            },
        }
        for system, novels in outcomes.items()
    }
