"""Writing the tables of the README and the docs from `metrics/`, between `<!-- table: NAME -->` and `<!-- end -->`."""

import re
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..formats.files import read_json, write_text
from .accuracy_tables import ACCURACY_TABLES
from .paper_tables import PAPER_TABLES
from .speed_tables import SPEED_TABLES

_SLOT = re.compile(r"(<!-- table: ([\w-]+) -->\n).*?(<!-- end -->)", re.S)
_DOC_TABLES = ACCURACY_TABLES | PAPER_TABLES | SPEED_TABLES


def pages(root: Path) -> list[Path]:
    return [root / "README.md", *sorted(root.glob("docs/**/*.md"))]


def with_tables(text: str, root: Path) -> str:
    def load(name: str) -> Any:
        if not (path := root / "metrics" / f"{name}.json").exists():
            raise InputError.at(path, None, "is missing. Run the workflow that writes it, or restore it from git.")
        return read_json(path)

    return _SLOT.sub(lambda slot: f"{slot[1]}{_DOC_TABLES[slot[2]](load)}\n{slot[3]}", text)


def write_doc_tables(root: Path) -> None:
    for page in pages(root):
        write_text(page, with_tables(page.read_text(encoding="utf-8"), root))
