"""Measure the figures of docs/performance.md, on an idle machine: `python -m benchmarks [PART]...`."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_narrative.cli.output import friendly
from spacy_narrative.errors import check_option
from spacy_narrative.evaluation.metrics import FORMAT
from spacy_narrative.formats.files import read_json, write_json

from . import books, memory, precision, shelves, speed

OUTPUT = Path("metrics/performance.json")
_PARTS = (
    speed.verb_vectors,
    speed.extractor,
    speed.reader,
    speed.contexts,
    speed.entailment,
    speed.long_story,
    speed.scaling,
    books.linker,
    books.timeline,
    books.saved_reading,
    books.moby_dick,
    shelves.search,
    shelves.collection_page,
    shelves.alignment,
    shelves.schemas,
    memory.novel,
    memory.corpus,
    precision.float32,
)
PARTS = {part.__name__: part for part in _PARTS}


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=f"Any of: {', '.join(PARTS)}.")] = None,
) -> None:
    for name in parts or PARTS:
        check_option("A part", name, tuple(PARTS))
        figures = PARTS[name]()
        print(name, figures)
        write_json(OUTPUT, {**(read_json(OUTPUT) if OUTPUT.exists() else {"format": FORMAT}), name: figures})


if __name__ == "__main__":
    typer.run(friendly(main))
