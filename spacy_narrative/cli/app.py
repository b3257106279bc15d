"""`python -m spacy narrative`. spaCy imports this for every command, so the work is imported only when run."""

from collections.abc import Callable

import typer
from spacy.cli import app as spacy_app

from . import characters, collections, documents, reviews, setup, steps, stories, tellings, timelines
from .output import friendly

narrative = typer.Typer(help="Events, characters and story endings.", no_args_is_help=True)
_COMMANDS: list[Callable[..., None]] = [
    setup.download,
    setup.demo,
    stories.score,
    stories.evaluate,
    stories.compare,
    documents.extract,
    documents.render,
    characters.cast,
    characters.quotes,
    characters.network,
    timelines.timeline,
    reviews.review,
    reviews.accuracy,
    collections.index,
    collections.remove,
    collections.search,
    collections.passages,
    collections.next_events,
    collections.missing_events,
    collections.characters,
    collections.similar,
    collections.schemas,
    tellings.align,
    tellings.differences,
]
for command in _COMMANDS:
    narrative.command()(friendly(command))
narrative.command("map")(friendly(collections.draw_map))
narrative.add_typer(steps.app, name="step")
spacy_app.add_typer(narrative, name="narrative")
