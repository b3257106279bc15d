"""The shipped models that read the encoder, at each precision."""

from pathlib import Path
from typing import Any

from spacy_narrative.datasets.conllu import gum_files
from spacy_narrative.datasets.locate import find
from spacy_narrative.evaluation.endings import evaluate
from spacy_narrative.evaluation.extraction import evaluate_roles
from spacy_narrative.formats.stories import read_stories
from spacy_narrative.pipeline.loading import load_scorer


def float32() -> dict[str, Any]:
    """The int8 figures are the published ones. This needs `spacy project run convert` first."""
    scorer = load_scorer("recontext")
    scorer.nlp.add_pipe("verb_embedder", before="ending_scorer", config={"precision": "float32"})
    stories = read_stories(Path("corpus/cloze/test.jsonl"))
    figures, _ = evaluate(scorer, "recontext", stories, with_controls=False)
    return {
        "recontext": {name: figures[name] for name in ("accuracy", "n", "ci95")},
        "reader": evaluate_roles(*gum_files(find("gum"), fiction=True), precision="float32"),
    }
