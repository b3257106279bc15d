"""Loading the pipelines that commands and workflows run."""

from collections.abc import Iterable
from typing import Any

import spacy
from spacy.language import Language

from ..errors import ModelError
from .ending_scorer import EndingScorer

PARSER = "en_core_web_sm"
WORD_VECTORS = "en_core_web_lg"


def load_parser(name: str = PARSER, *, exclude: Iterable[str] = ()) -> Language:
    try:
        return spacy.load(name, exclude=exclude)
    except OSError:
        raise ModelError(
            f"The spaCy pipeline {name!r} is neither installed nor a folder. `python -m spacy narrative download` "
            f"gets {PARSER}."
        ) from None


def load_scorer(
    name_or_path: str | None, *, explain: bool = False, coherence: bool = False, precision: str = "float32"
) -> EndingScorer:
    """An ending scorer, whose `nlp` has the parser only if its model reads a parse."""
    config = {"pretrained": name_or_path, "explain": explain, "coherence": coherence, "precision": precision}
    scorer: Any = spacy.blank("en").add_pipe("ending_scorer", config=config)
    if scorer.built.featurizer.needs_parse:
        scorer = load_parser(exclude=["ner"]).add_pipe("ending_scorer", config=config)
    scorer.ready()
    scorer.shows_progress = True
    return scorer
