"""Loading the pipelines that commands and workflows run."""

from collections.abc import Iterable
from typing import Any

import spacy
from spacy.language import Language

from ..models.parser import TRAINED_SYNTAX, load_parser
from .ending_scorer import EndingScorer


def base_pipeline(extractor: str | None = None, *, exclude: Iterable[str] = ("ner",)) -> Language:
    """The parts of spaCy's small pipeline that an extractor with these weights needs. The reader needs no parser."""
    return load_parser(exclude=[*exclude, *(TRAINED_SYNTAX if extractor in (None, "reader") else ())])


def load_scorer(name_or_path: str | None, **settings: Any) -> EndingScorer:
    """An ending scorer, whose `nlp` has the parser only if its model reads a parse."""
    config = {"pretrained": name_or_path, **settings}
    scorer: Any = spacy.blank("en").add_pipe("ending_scorer", config=config)
    if scorer.built.featurizer.needs_parse:
        scorer = load_parser(exclude=["ner"]).add_pipe("ending_scorer", config=config)
    scorer.loaded()
    scorer.shows_progress = True
    return scorer
