"""The steps that project.yml runs."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from ..errors import check_option
from ..formats.files import write_json
from .documents import Events, IdColumn, Linker
from .output import friendly, say
from .stories import Encoding, TextColumn

app = Typer(help="The steps of the workflows in project.yml.", no_args_is_help=True, hidden=True)
Output = Annotated[Path, Option("--output", "-o")]
Only = Annotated[list[str] | None, Option("--row", help="Run only the row with this key. May be repeated.")]
Vectors = Annotated[str, Option(help="A spaCy pipeline with word vectors.")]
Split = Annotated[str, Option(help="test, or dev to choose settings on.")]
Precision = Annotated[str | None, Option(help="float32, bfloat16 or int8, for an entailment scorer.")]
_SPLITS = ("dev", "test")


def step(command: Callable[..., None]) -> Callable[..., None]:
    return app.command()(friendly(command, is_step=True))


@step
def convert(output: Output, rocstories: Annotated[int, Option(min=10)] = 12000) -> None:
    """Split the Story Cloze Test, or the sample in its absence, and pair ROCStories with wrong endings."""
    from ..training.convert import convert

    say(", ".join(f"{name}: {size:,}" for name, size in convert(output, rocstories).items()))


@step
def featurize(config: Path, files: list[Path], output: Output) -> None:
    """Fill the feature cache with what a config's model reads from story files."""
    from spacy.util import load_config, load_model_from_config

    from ..formats.stories import read_stories
    from ..training.cache import DEFAULT_CACHE, FeatureCache
    from ..training.story_reader import featurizer_of

    nlp = load_model_from_config(load_config(config), auto_fill=True)
    stories = [story for file in files for story in read_stories(file)]
    FeatureCache(Path(DEFAULT_CACHE), featurizer_of(nlp)).choices(stories)
    write_json(output, {"stories": len(stories), "cache": DEFAULT_CACHE})


@step
def judge_data(corpus: Path, output: Output) -> None:
    """Mix converted stories with CODAH, e-CARE, flawed ROCStories, and stories with holes."""
    from ..training.judge_data import prepare_judge

    say(", ".join(f"{name}: {size:,}" for name, size in prepare_judge(corpus, output).items()))


@step
def average(scorers: list[str], output: Output) -> None:
    """Write the mean of the weights of several stages of one scorer's training."""
    from ..training.finishing import average

    average(scorers, output)


@step
def teach(teacher: str, corpus: Path, output: Output) -> None:
    """Let a larger judge label hard endings, and mix those that it is sure of into the second stage."""
    from ..training.teaching import taught_mix

    say("The teacher is sure of {:,} stories of {:,}.".format(*taught_mix(teacher, corpus, output)))


@step
def false_alarms(judge: str, corpus: Path, output: Output) -> None:
    """Find the sound sentences that a judge takes for holes, and mix them into the stage that teaches continuity."""
    from ..evaluation.judge import Judge
    from ..training.teaching import false_alarm_mix

    say(f"Added {false_alarm_mix(Judge(judge).conflicts, corpus, output):,} sound sentences.")


@step
def calibrate_continuity(
    weights: Path,
    holes: Annotated[
        Path | None, Option(help="Stories as for plot-holes, in place of the dev tales and plots.")
    ] = None,
    limit: Annotated[int | None, Option(min=5, help="Take only so many stories.")] = None,
    left_alone: Annotated[
        float, Option(min=0, max=1, help="The share of sound stories that are to have no contradiction.")
    ] = 0.75,
) -> None:
    """Choose how sure a judge must be to report a contradiction, and write that into its folder of weights."""
    from ..datasets.holes import read_plot_holes
    from ..evaluation.plot_holes import calibrate_continuity, planted_sample

    stories = read_plot_holes(holes) if holes else planted_sample("dev")
    say(f"Threshold: {calibrate_continuity(weights, stories[:limit], left_alone):.2f}")


@step
def judge_retrieval(output: Output, fit: Annotated[bool, Option(help="Also fit its weights anew.")] = False) -> None:
    """Measure how often the judge reads the sentence that a hole conflicts with."""
    from ..evaluation.retrieval import evaluate_retrieval, fit_retrieval

    _report(evaluate_retrieval() | ({"weights": fit_retrieval()} if fit else {}), output)


@step
def story_data(output: Output, rocstories: int = 30_000, words: int = 150_000) -> None:
    """Gather unlabelled stories for the recontextualizer, none of them like one that it is measured on."""
    from ..training.story_corpus import prepare_stories

    sizes = prepare_stories(output, rocstories, words)
    say(", ".join(f"{name}: {size:,}" for name, size in sizes.items()))


@step
def distil(corpus: Path, output: Output, passages: int = 8000, epochs: int = 8) -> None:
    """Fit a recontextualizer's statistics, and teach its small encoder's head to give BERT's verb vectors."""
    from ..training.distilling import distil

    say(f"Cosine to the teacher: {distil(corpus, output, passages, epochs):.3f}")


@step
def calibrate(pipeline: str, dev: Path, output: Output, precision: Precision = None) -> None:
    """Fit an ending scorer's probabilities to a dev file, and write its weights."""
    from ..training.finishing import calibrate

    say(f"Temperature: {calibrate(pipeline, dev, output, precision):.3f}")


@step
def threshold(
    pipeline: Path, output: Output, value: Annotated[float | None, Option(help="Set this, and choose none.")] = None
) -> None:
    """Choose an event extractor's realis threshold on LitBank's dev passages, and write its weights."""
    from ..training.finishing import set_threshold, tune_threshold

    if value is None:
        say("Threshold: {:.2f}, with dev F1 {:.3f}".format(*tune_threshold(pipeline, output)))
    else:
        set_threshold(pipeline, output, value)


@step
def ship(weights: Path, name: str) -> None:
    """Replace the package's own weights of this name."""
    from ..training.finishing import ship

    ship(weights, name)


def _corpus(name: str) -> Path:
    from ..datasets.locate import find

    return Path(name) if Path(name).exists() else find(name)


def _report(figures: dict[str, Any], output: Path) -> None:
    from ..evaluation.metrics import FORMAT
    from ..evaluation.reports import outline

    write_json(output, {"format": FORMAT, **figures})
    print(*outline(figures), sep="\n")


@step
def roles(
    output: Output,
    treebank: Annotated[str, Option(help="A file, or GUM's folder for its fiction.")] = "ud_ewt/en_ewt-ud-dev.conllu",
    weights: Annotated[str | None, Option(help="The event extractor's, if not the default.")] = None,
) -> None:
    """Measure role F1 on a Universal Dependencies treebank."""
    from ..datasets.conllu import gum_files
    from ..evaluation.extraction import evaluate_roles

    path = _corpus(treebank)
    files = gum_files(path, fiction=True) if path.is_dir() else [path]
    _report({**evaluate_roles(*files, weights=weights), "data": path.name}, output)


@step
def realis(weights: str, output: Output) -> None:
    """Measure an event extractor's realis F1 on LitBank's test passages."""
    from ..evaluation.extraction import evaluate_realis

    _report(evaluate_realis(weights, "test"), output)


@step
def pronouns(weights: str, output: Output) -> None:
    """Measure a character linker on the pronouns of LitBank's test passages."""
    from ..evaluation.extraction import evaluate_pronouns

    _report(evaluate_pronouns(weights, "test"), output)


@step
def mentions(output: Output, weights: Linker = None, split: Split = "test") -> None:
    """Measure who is who, on LitBank, Grimm's tales, fan fiction and whole novels."""
    from ..evaluation.characters import evaluate_mentions

    check_option("--split", split, _SPLITS)
    _report(evaluate_mentions(weights, split), output)


@step
def speakers(output: Output, weights: Linker = None, split: Split = "test") -> None:
    """Measure who speaks to whom, in PDNC's novels."""
    from ..evaluation.characters import evaluate_speakers

    check_option("--split", split, _SPLITS)
    _report(evaluate_speakers(weights, split), output)


@step
def confidence(output: Output, weights: Linker = None, split: Split = "test") -> None:
    """Measure the confidences of speakers, and of "he" and "she"."""
    from ..evaluation.confidence import evaluate_confidence

    check_option("--split", split, _SPLITS)
    _report(evaluate_confidence(weights, split), output)


@step
def reviews(output: Output, weights: Linker = None, split: Split = "test") -> None:
    """Answer reviews of PDNC's novels from its labels, and measure how many wrong speakers that mends."""
    from ..evaluation.reviews import evaluate_reviews

    check_option("--split", split, _SPLITS)
    _report(evaluate_reviews(weights, split), output)


@step
def timelines(output: Output, reader: Events = None, weights: str | None = None, split: Split = "test") -> None:
    """Measure order, dates, factuality, times, places, causes and scene breaks."""
    from ..evaluation.timelines import evaluate_timeline

    check_option("--split", split, _SPLITS)
    _report(evaluate_timeline(reader, weights, split), output)


@step
def judge(
    weights: Annotated[str, Argument(help='An ending scorer\'s, or "untrained".')],
    output: Output,
    measure: Annotated[list[str] | None, Option(help="Such as cloze, pasta or holes. May be repeated.")] = None,
    limit: Annotated[int | None, Option(min=2, help="Take only the first so many of each set.")] = None,
    precision: Precision = None,
    split: Split = "test",
) -> None:
    """Measure a scorer on choices, lone endings, whole stories, long ones and planted holes."""
    from ..evaluation.judge import Judge
    from ..evaluation.judging import MEASURES, evaluate_judge

    check_option("--split", split, _SPLITS)
    for name in measure or []:
        check_option("--measure", name, tuple(MEASURES))
    _report(evaluate_judge(Judge(weights, precision), measure or list(MEASURES), split, limit), output)


@step
def plot_holes(weights: str, file: Path, output: Output) -> None:
    """Measure a judge on JSONL stories, each with its `hole`, the `earlier` sentence and the `mended` one."""
    from ..datasets.holes import read_plot_holes
    from ..evaluation.judge import Judge
    from ..evaluation.plot_holes import measure_holes

    _report(measure_holes(Judge(weights), read_plot_holes(file)), output)


@step
def collections(output: Output) -> None:
    """Measure what a collection answers, on folktales, Aesop's fables, InScript and FairytaleQA."""
    from ..evaluation.answers import evaluate_answers
    from ..evaluation.collections import evaluate_collections

    _report(evaluate_collections() | evaluate_answers(), output)


@step
def contexts(weights: list[str], output: Output, events: Events = None) -> None:
    """Measure recontextualizers on InScript, Aesop's fables and folktales, each against the first."""
    from ..evaluation.contexts import evaluate_contexts

    _report(evaluate_contexts(weights, events), output)


def _run_rows(rows: list[Any], output: Path, only: list[str] | None) -> None:
    from ..evaluation.reports import percent, table
    from ..papers.experiments.lab import run_rows

    for key in only or []:
        check_option("--row", key, tuple(row.key for row in rows))
    figures = run_rows(rows, output, only or [])
    cells = [
        [row["key"], row["published"] or "-", percent(row), row["n"], f"{row.get('coverage', 1):.0%}"]
        for row in figures
    ]
    print(table(["Row", "Published", "Ours", "n", "Coverage"], cells, align=True))


def _word_vectors(name: str) -> dict[str, object]:
    from ..papers.models.featurizers import load_word_vectors

    return {"vectors": name, "width": load_word_vectors(name).vectors_length}


@step
def features(
    output: Output = Path("metrics/features.json"), vectors: Vectors = "en_core_web_lg", row: Only = None
) -> None:
    """Mihaylov and Frank, table 3: the feature model and its ablations."""
    from ..papers.experiments.mihaylov import feature_rows

    _run_rows(feature_rows(_word_vectors(vectors)), output, row)


@step
def lstm(
    output: Output = Path("metrics/lstm.json"),
    vectors: Vectors = "en_core_web_lg",
    grid: Annotated[bool, Option("--grid", help="Search the paper's 24 sizes, which takes hours.")] = False,
    row: Only = None,
) -> None:
    """Mihaylov and Frank, table 4, and training on generated wrong endings."""
    from ..papers.experiments.mihaylov import lstm_rows

    _run_rows(lstm_rows(_word_vectors(vectors), grid), output, row)


@step
def wilner(
    output: Output = Path("metrics/wilner.json"),
    sentence_encoder: str = "sentence-transformers/all-mpnet-base-v2",
    rocstories: Annotated[
        int, Option(min=40, help="Stories to pretrain on. The costlier encoders take at most 2,500.")
    ] = 49_255,
    row: Only = None,
) -> None:
    """Wilner et al., tables 2 to 4."""
    from ..papers.experiments.wilner import cloze_rows

    _run_rows(cloze_rows(sentence_encoder, rocstories), output, row)


@step
def mcnc_corpus(
    paths: list[str],
    output: Output,
    limit: Annotated[int | None, Option(min=1, help="Documents to take from each path.")] = None,
    rounds: Annotated[int, Option(min=1, help="Sets of distractors for each training question.")] = 3,
    grimm: Annotated[bool, Option(help="Keep the Grimms' tales, on which the linker is measured.")] = True,
    text_column: TextColumn = None,
    id_column: IdColumn = None,
    encoding: Encoding = None,
) -> None:
    """Encode documents and make next-event questions. A path may be relative to the data folder."""
    from ..datasets.overlap import GRIMM
    from ..papers.experiments.mcnc_corpus import prepare_mcnc

    found, left_out = list(map(_corpus, paths)), () if grimm else GRIMM
    prepare_mcnc(
        found, output, limit, rounds, left_out, text_column=text_column, id_column=id_column, encoding=encoding
    )


@step
def mcnc(
    corpora: list[Path],
    output: Output = Path("metrics/mcnc.json"),
    row: Only = None,
) -> None:
    """Wilner et al., table 1, with its controls, on prepared corpora."""
    from ..papers.experiments.next_event import mcnc_rows

    _run_rows(mcnc_rows(corpora), output, row)


@step
def mcnc_scaling(corpora: list[Path], output: Output = Path("metrics/scaling.json"), row: Only = None) -> None:
    """EventComp on growing shares of the first corpus, and then with the others. All are tested on the first."""
    from ..papers.experiments.scaling import scaling_rows

    _run_rows(scaling_rows(corpora), output, row)


@app.command("tables")
@friendly
def doc_tables() -> None:
    """Write the tables of the README and the docs from metrics/."""
    from ..evaluation.manual import write_doc_tables

    write_doc_tables(Path())


@step
def plots() -> None:
    """Draw the manual's plots from metrics/."""
    from ..evaluation.plots import plot_learning_curve, plot_reviews, plot_scaling

    plot_reviews(Path())
    plot_learning_curve(Path())
    plot_scaling(Path())


@step
def label_sheets(passages: Path, output: Output) -> None:
    """Write the sheets on which to label the characters of the passages that a JSONL file lists."""
    import srsly

    from ..evaluation.characters import Linking
    from ..training.label_sheets import write_sheets

    model: Any = (linking := Linking(None)).linker.loaded()
    for record in srsly.read_jsonl(passages):
        write_sheets(record, linking.corpus, model, output)


@step
def collect_labels(sheets: Path, output: Output) -> None:
    """Turn the answered sheets into labels, as offsets."""
    from ..formats.files import write_jsonl
    from ..training.label_sheets import read_answers

    records = [record for file in sorted(sheets.glob("*/slots.json")) if (record := read_answers(file.parent))]
    write_jsonl(output, records)
    say(f"{len(records):,} passages.")


@step
def labels(output: Output = Path("metrics/labels.json")) -> None:
    """How far the model's labels of characters agree with people's, and how many there are."""
    from ..evaluation.labels import evaluate_labels

    _report(evaluate_labels(), output)


@step
def learning_curve(runs: Path, output: Output = Path("metrics/learning_curve.json")) -> None:
    """Mention accuracy on dev data, for pair scorers that have had each share of the model's labels."""
    from ..evaluation.labels import learning_curve

    _report(learning_curve(runs), output)


@step
def event_sheet(passages: Path, output: Output) -> None:
    """Write the sheet on which to label the events of the passages that a JSONL file lists."""
    import srsly

    from ..pipeline.loading import base_pipeline
    from ..training.event_sheets import write_sheet

    nlp = base_pipeline()
    nlp.add_pipe("event_extractor", config={"kinds": ["verb", "state"]})
    records: Any = srsly.read_jsonl(passages)
    write_sheet(records, nlp, output)


@step
def collect_event_labels(sheets: list[Path], output: Output) -> None:
    """Turn the answered sheets of events into labels, as offsets."""
    from ..formats.files import write_jsonl
    from ..training.event_sheets import read_answers

    write_jsonl(output, records := [record for folder in sheets for record in read_answers(folder)])
    say(f"{len(records):,} passages, with {sum(len(record['events']) for record in records):,} events.")
