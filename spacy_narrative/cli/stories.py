"""The commands that read stories with candidate endings."""

import csv
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..errors import InputError
from ..formats.files import json_line, write_json
from ..formats.stories import read_stories
from .output import check_output, emit, say

StoryFile = Annotated[
    Path, Argument(help="Story Cloze CSV, TSV or xlsx, or JSONL with story and endings. - is standard input.")
]
Encoding = Annotated[str | None, Option(help="The input's encoding, such as cp1252. It is detected if not given.")]
SCORER_HELP = '"entailment", "recontext", or the path of your own trained pipeline or weights.'
DEFAULT_SCORER = "entailment"


def _best(scores: list[float]) -> int:
    return scores.index(max(scores))


def score(
    file: StoryFile,
    scorer: Annotated[str, Option(help=SCORER_HELP)] = DEFAULT_SCORER,
    output: Annotated[Path | None, Option("--output", "-o", help="Write here, not to standard output.")] = None,
    explain: Annotated[bool, Option("--explain", help="Add how much each sentence moved each score.")] = False,
    encoding: Encoding = None,
) -> None:
    """Score each story's endings: one JSON line a story, with id, scores and best (from 0)."""
    from ..evaluation.endings import score_stories
    from ..pipeline.loading import load_scorer

    check_output(output)
    stories = read_stories(file, encoding=encoding)

    def lines() -> Iterator[str]:
        for doc, story in zip(score_stories(load_scorer(scorer, explain=explain), stories), stories):
            record = {"id": story.id, "scores": doc._.ending_scores, "best": _best(doc._.ending_scores)}
            yield json_line({**record, "explanation": doc._.ending_explanation} if explain else record)

    emit(lines(), output)


def _leaderboard(answers: Iterable[tuple[Any, int]]) -> str:
    from ..formats.writers import as_text_cell

    text = io.StringIO()
    rows = [("InputStoryid", "AnswerRightEnding"), *((as_text_cell(id), best + 1) for id, best in answers)]
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def evaluate(
    file: StoryFile,
    scorer: Annotated[list[str] | None, Option(help=f"{SCORER_HELP} Repeat it to compare several.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the figures as JSON, or the predictions as CSV.")
    ] = None,
    controls: Annotated[bool, Option(help="Also score with no story and with another story.")] = True,
    pairs: Annotated[bool, Option("--pairs", help="Also count adjacent stories as pairs, right if both are.")] = False,
    encoding: Encoding = None,
) -> None:
    """Measure scorers on labelled stories. A file with no labels gets predictions in the leaderboard's form."""
    from ..evaluation import endings
    from ..evaluation.reports import ending_report
    from ..pipeline.loading import load_scorer

    check_output(output)
    names, stories = scorer or [DEFAULT_SCORER], read_stories(file, encoding=encoding, all_or_no_labels=True)
    if pairs and len(stories) % 2:
        raise InputError.at(file, None, f"has {len(stories)} stories, which do not pair up. Drop --pairs.")
    if stories[0].label is None:
        if len(names) > 1:
            raise InputError.at(file, None, "has no labels to compare scorers by. Give one --scorer.")
        say("The stories have no labels, so these are predictions.")
        docs = endings.score_stories(load_scorer(names[0]), stories)
        emit(
            [_leaderboard((story.id, _best(doc._.ending_scores)) for doc, story in zip(docs, stories))],
            output,
        )
        return
    scorers = [load_scorer(name) for name in names]
    results = [
        endings.evaluate(loaded, name, stories, with_controls=controls, pairs=pairs)
        for loaded, name in zip(scorers, names)
    ]
    summary = endings.summarize(results, stories)
    print(ending_report(summary))
    if output is not None:
        write_json(output, summary)
