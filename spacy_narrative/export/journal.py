"""The journal of a run in progress. A batch is in it whole or not at all, however the run ends."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..errors import NarrativeError
from .annotator import Result

_FORMAT = 4
_SCHEMA = """
CREATE TABLE IF NOT EXISTS settings (value TEXT);
CREATE TABLE IF NOT EXISTS batches (number INTEGER PRIMARY KEY, digest TEXT, errors TEXT);
CREATE TABLE IF NOT EXISTS payloads (position INTEGER PRIMARY KEY, payload BLOB);
"""


class Journal:
    def __init__(self, folder: Path, database: sqlite3.Connection, settings: dict[str, Any]) -> None:
        self.folder, self._database = folder, database
        database.executescript(_SCHEMA)
        settings = json.loads(json.dumps({**settings, "journal format": _FORMAT}))
        self.batches: int = database.execute("SELECT COUNT(*) FROM batches").fetchone()[0]
        if self.batches:
            before = json.loads(database.execute("SELECT value FROM settings").fetchone()[0])
            if changed := [name for name in settings if before.get(name) != settings[name]]:
                raise self.refusal(
                    f"other settings ({', '.join(f'{name} was {before.get(name)}' for name in changed)})"
                )
        else:
            with database:
                database.execute("DELETE FROM settings")
                database.execute("INSERT INTO settings VALUES (?)", (json.dumps(settings),))

    def refusal(self, difference: str) -> NarrativeError:
        return NarrativeError(
            f"{self.folder} holds an unfinished run with {difference}. Repeat that run's command to resume it, "
            "or add --restart to discard it."
        )

    def errors_of(self, number: int, digest: str) -> list[str]:
        """The errors of a batch that is done, which must have had the same documents."""
        query = "SELECT digest, errors FROM batches WHERE number = ?"
        before, errors = self._database.execute(query, (number,)).fetchone()
        if before != digest:
            raise self.refusal("other documents")
        return list(json.loads(errors))

    def append(self, digest: str, result: Result) -> None:
        with self._database as database:
            database.execute("INSERT INTO batches VALUES (?, ?, ?)", (self.batches, digest, json.dumps(result.errors)))
            database.executemany("INSERT INTO payloads (payload) VALUES (?)", zip(result.payloads))
        self.batches += 1

    def payloads(self) -> Iterator[bytes]:
        return (row[0] for row in self._database.execute("SELECT payload FROM payloads ORDER BY position"))


def journal_folder(output: Path) -> Path:
    return output.with_name(f"{output.name}.partial")


@contextmanager
def open_journal(output: Path, settings: dict[str, Any], *, restart: bool) -> Iterator[Journal]:
    """The journal beside an output. It is removed once the block succeeds."""
    folder = journal_folder(output)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with FileLock(folder / "lock", timeout=0):
            if restart:
                for file in folder.glob("journal.sqlite*"):
                    file.unlink()
            with closing(sqlite3.connect(folder / "journal.sqlite")) as database:
                yield Journal(folder, database, settings)
    except Timeout:
        raise NarrativeError(f"Another run is writing {output}. Wait for it, or choose another output.") from None
    except (OSError, sqlite3.OperationalError) as error:
        raise NarrativeError(
            f"{output} could not be written ({error}). Make room on the disk or mend the path, then repeat the "
            "command: it resumes where it stopped."
        ) from None
    except sqlite3.DatabaseError as error:
        raise NarrativeError(f"The journal in {folder} is damaged ({error}). Add --restart to discard it.") from None
    for file in (*folder.glob("journal.sqlite*"), folder / "draft", folder / "lock"):
        file.unlink(missing_ok=True)
    with suppress(OSError):  # the user has files of their own there
        folder.rmdir()
