"""A whole novel: the time and memory of finding its characters, correcting them, and reading it on the page."""

import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from timeit import timeit
from typing import Any

from playwright.sync_api import sync_playwright

from spacy_narrative import read_docs, review
from spacy_narrative.datasets import locate
from spacy_narrative.export.annotator import Annotator, Settings
from spacy_narrative.export.characters import CAST_COLUMNS, cast_rows
from spacy_narrative.formats.documents import Document
from spacy_narrative.formats.row_writers import write_rows
from spacy_narrative.models.wrapping import module_of

from .memory import peak_gigabytes
from .speed import ALICE, pipeline, ratio

_MOBY_DICK = "novels/moby_dick.txt"
_PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
_CLICK = f"""async ([selector, share]) => {{
  const marks = document.querySelectorAll(selector), mark = marks[Math.floor(share * marks.length)];
  mark.scrollIntoView();
  await new Promise(done => setTimeout(done, 300));
  const start = performance.now();
  const {{ x, y }} = mark.getBoundingClientRect();
  mark.dispatchEvent(new MouseEvent("click", {{ bubbles: true, clientX: x + 3, clientY: y + 3 }}));
  await {_PAINTED};
  return performance.now() - start;
}}"""


def linker() -> dict[str, Any]:
    """Parser, events and characters over the parser alone: in a user's pipeline, and in that of the commands."""
    text = locate.find(ALICE).read_text(encoding="utf-8")[:100_000]
    parser, added, command = pipeline(), pipeline(event_extractor={}, character_linker={}), Annotator(Settings())
    ways: dict[str, Any] = {"pipeline": added, "command": lambda text: command.docs([Document("", text)])}
    for work in ways.values():
        work(text[:500])
    return {name: ratio(partial(work, text), partial(parser, text), repeats=3) for name, work in ways.items()}


def timeline() -> dict[str, Any]:
    """The commands' reading with the event heads and the event linker, over the same with neither."""
    documents = [Document("", locate.find(ALICE).read_text(encoding="utf-8")[:100_000])]
    whole, plain = Annotator(Settings(timeline=True)), Annotator(Settings())
    extractor: Any = plain.nlp.get_pipe("event_extractor")
    module_of(extractor.loaded()).events = None
    for annotator in (whole, plain):
        annotator.docs([Document("", "She ran.")])
    return {"ratio": ratio(partial(whole.docs, documents), partial(plain.docs, documents), repeats=3)}


def saved_reading() -> dict[str, Any]:
    """Whole commands, each in a new process. The edits are as many as a person might make, and need not be right."""
    novel = locate.find("pdnc/HardTimes/novel_text.txt")
    with tempfile.TemporaryDirectory() as folder:
        book, cast, fixes, ties = (Path(folder, name) for name in ("book.spacy", "cast.csv", "fixes.csv", "ties.csv"))

        def seconds(*arguments: object) -> float:
            command = [sys.executable, "-m", "spacy", "narrative", *map(str, arguments)]
            return timeit(lambda: subprocess.run(command, check=True, capture_output=True), number=1)

        figures = {
            "words": len(novel.read_text(encoding="utf-8").split()),
            "reading": seconds("extract", novel, "-o", book),
        }
        [doc] = read_docs(book)
        rows, asked = cast_rows([doc]), [question.to_dict() for question in review(doc)]
        write_rows(cast, [*rows[:-1], rows[-1] | {"name": rows[0]["name"]}], CAST_COLUMNS)
        write_rows(fixes, [row | {"character": (row["alternatives"] or ["ok"])[0]} for row in asked], list(asked[0]))
        ways = {"plain": [], "corrections": ["--corrections", fixes], "both": ["--corrections", fixes, "--cast", cast]}
        return figures | {way: seconds("network", book, "-o", ties, *options) for way, options in ways.items()}


def page_times(html: Path, selector: str) -> dict[str, float]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        opening = timeit(lambda: (page.goto(html.as_uri()), page.evaluate(_PAINTED)), number=1)
        clicks = sorted(page.evaluate(_CLICK, [selector, share / 10]) for share in range(1, 10))
    return {"open_seconds": opening, "click_ms": clicks[len(clicks) // 2], "slowest_click_ms": clicks[-1]}


def moby_dick() -> dict[str, Any]:
    """`render --no-vectors`, which finds all but the vectors, and then the page in Chromium."""
    with tempfile.TemporaryDirectory() as folder:
        html, start = Path(folder, "page.html"), time.perf_counter()
        gigabytes = peak_gigabytes("render", locate.find(_MOBY_DICK), "--no-vectors", "--output", html)
        run = {"gigabytes": gigabytes, "seconds": time.perf_counter() - start, "megabytes": html.stat().st_size / 1e6}
        return run | page_times(html, "[data-event]")
