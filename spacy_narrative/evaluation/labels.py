"""How far a language model's labels agree with people's, on passages that both have labelled."""

from collections import Counter, defaultdict
from itertools import chain
from pathlib import Path
from typing import Any

import numpy
from spacy.util import minibatch

from ..datasets import character_corpora, locate, model_labels
from ..datasets.character_corpora import excerpt
from ..datasets.labelled_texts import LabelledText, read_pdnc
from ..extraction.characters.agreement import best_matching
from ..extraction.characters.labelling import UNKNOWN, label
from ..extraction.characters.references import PARTS, find_references
from ..models.wrapping import module_of
from ..pipeline.character_linker import CharacterLinker
from ..training.read_corpus import CACHE, ReadCorpus
from .characters import RUN, Linking
from .metrics import grouped_accuracy

_LEAST_MENTIONS = 3


def _by_people(record: model_labels.Record) -> LabelledText:
    if record["source"] == "litbank":
        return model_labels.passage_of(record)
    return excerpt(read_pdnc(locate.find("pdnc"), record["name"]), record["start"], record["end"])


def _outcomes(theirs: numpy.ndarray, ours: numpy.ndarray) -> list[bool]:
    pairs = [(gold, None if guess == UNKNOWN else guess) for gold, guess in zip(theirs.tolist(), ours.tolist())]
    matching = best_matching(pairs)
    return [guess is not None and matching.get(gold) == guess for gold, guess in pairs]


def evaluate_labels() -> dict[str, Any]:
    """On the candidates that people have given to someone with three or more, matched one to one in each passage."""
    read, outcomes = ReadCorpus("reader", Path(CACHE)), defaultdict(list)
    for record in model_labels.read_records("checks"):
        labelled = model_labels.labelled_text(record)
        candidates = find_references(text := read(labelled)[0])
        theirs, ours = (label(candidates, text, side.gold).entities for side in (_by_people(record), labelled))
        forms, sizes = numpy.array([ref.form for ref in candidates.references]), Counter(theirs.tolist())
        counts = numpy.array([entity != UNKNOWN and sizes[entity] >= _LEAST_MENTIONS for entity in theirs.tolist()])
        for name, rows in (
            ("mentions", counts & ~numpy.isin(forms, PARTS)),
            ("speakers", counts & (forms == "speaker")),
        ):
            if rows.any():
                outcomes[record["source"].partition("/")[0], name].append(_outcomes(theirs[rows], ours[rows]))
    figures = {
        f"{corpus} {name}": grouped_accuracy(groups if corpus == "litbank" else list(minibatch(chain(*groups), RUN)))
        for (corpus, name), groups in outcomes.items()
    }
    texts = {
        kind: list(map(model_labels.labelled_text, model_labels.read_records(kind))) for kind in model_labels.KINDS
    }
    return {"agreement": figures, "sizes": {kind: _size(labelled) for kind, labelled in texts.items()}}


def _size(texts: list[LabelledText]) -> dict[str, int]:
    return {
        "texts": len(texts),
        "words": sum(len(one.text.split()) for one in texts),
        "mentions": sum(len(one.gold.mentions) for one in texts),
        "speeches": sum(len(one.gold.speeches) for one in texts),
    }


def learning_curve(folder: Path) -> dict[str, Any]:
    """`folder` has a pipeline for each share of the labels, named for it. Only their pair scorers differ.

    The networks that come after are the shipped ones. The figures are on dev data that people labelled.
    """
    corpora = {"litbank": list(character_corpora.litbank_texts("dev")), "grimm": character_corpora.grimm("dev")}
    corpora["fan_fiction"] = character_corpora.fan_fiction()
    link, points = Linking(None), {}
    for run in sorted(folder.iterdir(), key=lambda run: float(run.name)):
        trained = CharacterLinker(link.corpus.nlp, pretrained=str(run / "model-last"))
        module_of(link.linker.loaded()).pairs = module_of(trained.loaded()).pairs
        points[run.name] = {
            name: grouped_accuracy([link.mention_outcomes(text) for text in texts]) for name, texts in corpora.items()
        }
    return {"shares": points}
