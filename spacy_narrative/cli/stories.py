"""The commands that read stories with candidate endings."""

from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..annotations.judgements import (
    get_contradictions,
    get_ending_plausibility,
    get_sentence_coherence,
    get_story_coherence,
)
from ..errors import InputError
from ..formats.documents import ReadOptions
from ..formats.files import atomic, json_line, write_json
from ..formats.sources import source_name
from ..formats.stories import read_stories
from ..formats.whole_stories import read_whole_stories
from .output import check_output, emit, say

StoryFile = Annotated[
    Path, Argument(help="Story Cloze CSV, TSV or xlsx, or JSONL with story and endings. - is standard input.")
]
Encoding = Annotated[str | None, Option(help="The input's encoding, such as cp1252. It is detected if not given.")]
TextColumn = Annotated[str | None, Option(help='The column or field that holds the text, if it is not "text".')]
WholeStories = Annotated[Path, Argument(help="JSONL or a table, with a story or a text in each row.")]
Continuity = Annotated[bool, Option("--continuity", help="Find the sentences that contradict an earlier one.")]
SCORER_HELP = '"entailment-base", "entailment-large", "recontext", or the path of your own weights.'
DEFAULT_SCORER = "entailment-base"
Scorer = Annotated[str | None, Option(help=f"{SCORER_HELP} The default is the first, or with --continuity the second.")]


def _best(scores: list[float]) -> int:
    return scores.index(max(scores))


def score(
    file: StoryFile,
    scorer: Scorer = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write here, not to standard output.")] = None,
    explain: Annotated[bool, Option("--explain", help="Add how much each sentence moved each score.")] = False,
    encoding: Encoding = None,
    coherence: Annotated[bool, Option("--coherence", help="Judge each whole story too. It needs no endings.")] = False,
    text_column: TextColumn = None,
    continuity: Continuity = False,
) -> None:
    """Score each story's endings: one JSON line a story, with id, scores, best (from 0) and plausibility."""
    from ..evaluation.endings import score_stories
    from ..pipeline.loading import load_scorer

    check_output(output)
    if text_column and not (coherence or continuity):
        raise InputError("--text-column names whole stories, which have no endings to score. Add --coherence.")
    reading = ReadOptions(text_column, None, encoding)
    stories = read_whole_stories(file, reading) if coherence or continuity else read_stories(file, encoding=encoding)

    def lines() -> Iterator[str]:
        docs = score_stories(load_scorer(scorer, explain=explain, coherence=coherence, continuity=continuity), stories)
        for doc, story in zip(docs, stories):
            record: dict[str, Any] = {"id": story.id}
            if scores := doc._.ending_scores:
                record |= {"scores": scores, "best": _best(scores), "plausibility": get_ending_plausibility(doc)}
                record |= {"explanation": doc._.ending_explanation} if explain else {}
            if coherence:
                record |= {"coherence": get_story_coherence(doc), "sentence_coherence": get_sentence_coherence(doc)}
            if continuity:
                record["contradictions"] = [found.to_dict() for found in get_contradictions(doc) or ()]
            yield json_line(record)

    emit(lines(), output)


def compare(
    first: WholeStories,
    second: WholeStories,
    scorer: Scorer = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Also write the figures as JSON.")] = None,
    text_column: TextColumn = None,
    encoding: Encoding = None,
    continuity: Continuity = False,
) -> None:
    """Say which of two systems' stories are more coherent. They pair by id, or else by position."""
    from ..evaluation import comparison
    from ..pipeline.loading import load_scorer

    check_output(output)
    ours, theirs = (read_whole_stories(file, ReadOptions(text_column, None, encoding)) for file in (first, second))
    sides = ours, comparison.paired(ours, theirs, (first, second))
    judge = load_scorer(scorer, coherence=True, continuity=continuity)
    result = comparison.compare(judge, sides, (source_name(first), source_name(second)))
    print(comparison.comparison_report(result))
    if output is not None:
        write_json(output, result)


def _write_predictions(answers: Iterable[tuple[Any, int]], output: Path | None) -> None:
    """In the form that Story Cloze's leaderboard takes."""
    from ..formats.row_writers import write_csv

    columns = ("InputStoryid", "AnswerRightEnding")
    rows = [dict(zip(columns, (id, best + 1))) for id, best in answers]
    with atomic(output) if output else nullcontext() as draft:
        write_csv(draft, lambda: rows, columns, line_end="\n")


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
        _write_predictions(((story.id, _best(doc._.ending_scores)) for doc, story in zip(docs, stories)), output)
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
