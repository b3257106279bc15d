import os
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from hypothesis import HealthCheck, settings
from spacy.cli import app
from typer.testing import CliRunner

import spacy_narrative.cli.app  # noqa: F401  (registers the commands)

pytest_plugins = ["browsing"]
ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "assets" / "sample_stories.jsonl"
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL_NLI_MODEL = "cross-encoder/nli-deberta-v3-xsmall"

if os.environ.get("NARRATIVE_DATA"):  # many tests run in a folder of their own
    os.environ["NARRATIVE_DATA"] = str(Path(os.environ["NARRATIVE_DATA"]).resolve())

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest files go first, so that neither worker ends with one of them alone."""
    longest = ("test_workflow.py", "test_extract.py", "test_page.py", "test_accuracy.py", "test_docs.py")
    items.sort(key=lambda item: item.path.name not in longest)


def pipeline(*names, **configs):
    nlp = spacy.load("en_core_web_sm")
    for name in names:
        nlp.add_pipe(name, config=configs.get(name, {}))
    return nlp


def describe(event):
    """lemma(agents, patients; preposition=object), by heads, then flags: !negated, ?not realis, ^passive, "quoted."""
    roles = ", ".join("+".join(span.root.text for span in spans) or "-" for spans in (event.agents, event.patients))
    obliques = "".join(f"; {word}={span.root.text}" for word, span in event.obliques)
    flags = {
        "!": event.negated,
        "?": not (event.realis or event.negated),
        "^": event.passive,
        '"': event.quoted,
    }
    return f"{event.lemma}({roles}{obliques})" + "".join(flag for flag, is_set in flags.items() if is_set)


def with_states(event):
    """As `describe`, with no ? on a state that is asserted. The reader does not count most of those as realis."""
    return describe(event).replace("?", "" if event.status == "asserted" else "?")


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=600, **options)


def cli(*arguments, **options):
    """Run a command in this process. An error that would show the user a traceback fails the test."""
    return CliRunner().invoke(app, ["narrative", *map(str, arguments)], catch_exceptions=False, **options)


@pytest.fixture(scope="session")
def parser():
    return pipeline()


@pytest.fixture(scope="session")
def linker():
    return pipeline("event_extractor", "character_linker")


@pytest.fixture(scope="session")
def full():
    names = ("event_extractor", "character_linker", "verb_embedder", "recontextualizer", "ending_scorer")
    return pipeline(*names, ending_scorer={"pretrained": "recontext"})


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("NARRATIVE_DATA"):
        pytest.skip("needs the corpora: set NARRATIVE_DATA to their folder (docs/data.md)")
    return Path(os.environ["NARRATIVE_DATA"])


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file of this name."""

    def save(content, name="file"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save
