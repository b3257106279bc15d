"""The commands for a first run."""

from typing import Annotated

from typer import Option

from .output import say
from .stories import DEFAULT_SCORER, SCORER_HELP


def download(
    encoders: Annotated[bool, Option(help="Also get the encoders that the shipped weights use.")] = True,
    vectors: Annotated[bool, Option("--vectors", help="Also get en_core_web_lg, for the word-vector models.")] = False,
    large: Annotated[bool, Option("--large", help="Also get the encoder of entailment-large: 0.9 GB.")] = False,
) -> None:
    """Get the parser and the encoders, so that later runs need no network."""
    from ..models import hub
    from ..models.downloads import install_pipeline
    from ..models.parser import PARSER, WORD_VECTORS

    for pipeline in [PARSER, WORD_VECTORS] if vectors else [PARSER]:
        install_pipeline(pipeline)
        say(f"{pipeline} is ready.")
    for encoder in [*(hub.REVISIONS if encoders else ()), *[hub.LARGE_NLI_MODEL] * large]:
        hub.model_folder(encoder)
        say(f"{encoder} is ready.")


def demo(scorer: Annotated[str, Option(help=SCORER_HELP)] = DEFAULT_SCORER) -> None:
    """Print one story's events and ending scores."""
    from ..annotations.stories import make_story
    from ..extraction.parsing.paragraphs import run_by_paragraph
    from ..pipeline.loading import base_pipeline

    nlp = base_pipeline()
    nlp.add_pipe("event_extractor")
    nlp.add_pipe("ending_scorer", config={"pretrained": scorer})
    story = "Rafi trained all winter. He passed the leader on the last lap and won the race."
    [doc] = run_by_paragraph(nlp, [make_story(nlp, story, ["He was proud.", "He wept in shame."])])
    print(story, *(f"  {event}" for event in doc._.events), "Endings:", sep="\n")
    for ending, probability in zip(doc._.endings, doc._.ending_scores):
        print(f"  {probability:.2f}  {ending}")
