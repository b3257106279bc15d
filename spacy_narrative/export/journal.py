"""The journal of a run in progress. A batch is in it whole or not at all, however the run ends."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..errors import NarrativeError
from ..formats.files import work_folder
from .annotator import Result

_FORMAT = 5
_SCHEMA = """
CREATE TABLE IF NOT EXISTS settings (value TEXT);
CREATE TABLE IF NOT EXISTS batches (number INTEGER PRIMARY KEY, digest TEXT, notes TEXT);
CREATE TABLE IF NOT EXISTS payloads (position INTEGER PRIMARY KEY, payload BLOB);
"""


class Journal:
    def __init__(self, folder: Path, database: sqlite3.Connection, settings: dict[str, Any]) -> None:
        self._folder, self._database = folder, database
        database.executescript(_SCHEMA)
        settings = json.loads(json.dumps({**settings, "journal format": _FORMAT}))
        self.batches: int = database.execute("SELECT COUNT(*) FROM batches").fetchone()[0]
        if self.batches:
            before = json.loads(database.execute("SELECT value FROM settings").fetchone()[0])
            if changed := [name for name in settings if before.get(name) != settings[name]]:
                differences = ", ".join(f"{name} was {before.get(name)}" for name in changed)
                raise self.refusal(f"other settings ({differences})")
        else:
            with database:
                database.execute("DELETE FROM settings")
                database.execute("INSERT INTO settings VALUES (?)", (json.dumps(settings),))

    def refusal(self, difference: str) -> NarrativeError:
        return NarrativeError(
            f"{self._folder} holds an unfinished run with {difference}. Repeat that run's command to resume it, "
            "or discard it: add --restart, or delete that folder."
        )

    def result_of(self, number: int, digest: str) -> Result:
        """A batch that is done, without its payloads. It must have had the same documents."""
        query = "SELECT digest, notes FROM batches WHERE number = ?"
        before, notes = self._database.execute(query, (number,)).fetchone()
        if before != digest:
            raise self.refusal("other documents")
        errors, weights, fitting = json.loads(notes)
        return Result([], errors, [], weights, list(map(tuple, fitting)))

    def append(self, digest: str, result: Result) -> None:
        row = self.batches, digest, json.dumps([result.errors, result.weights, result.fitting])
        with self._database as database:
            database.execute("INSERT INTO batches VALUES (?, ?, ?)", row)
            database.executemany("INSERT INTO payloads (payload) VALUES (?)", zip(result.payloads))
        self.batches += 1

    def payloads(self) -> Iterator[bytes]:
        return (row[0] for row in self._database.execute("SELECT payload FROM payloads ORDER BY position"))


@contextmanager
def open_journal(output: Path, settings: dict[str, Any], *, restart: bool, generation: int = 0) -> Iterator[Journal]:
    """The journal beside an output, whose lock the caller holds. It is removed once the block succeeds.

    A run that adds to its output gives the `generation` that it adds to. A journal that began from another is
    out of date, since the output has been written since.
    """
    folder = work_folder(output)
    name = f"journal-{generation}.sqlite" if generation else "journal.sqlite"

    def delete_journals(*, keep_current: bool) -> None:
        for file in folder.glob("journal*.sqlite*"):
            if not (keep_current and file.name.startswith(name)):
                file.unlink()

    try:
        delete_journals(keep_current=not restart)
        with closing(sqlite3.connect(folder / name)) as database:
            yield Journal(folder, database, settings)
        delete_journals(keep_current=False)
    except (OSError, sqlite3.OperationalError) as error:
        raise NarrativeError(
            f"{output} could not be written ({error}). Make room on the disk or mend the path, then repeat the "
            "command: it resumes where it stopped."
        ) from None
    except sqlite3.DatabaseError as error:
        raise NarrativeError(f"The journal in {folder} is damaged ({error}). Add --restart to discard it.") from None
