"""The record of finished runs, which lets a killed study go on where it was."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from airthrift.errors import InputError
from airthrift.study.tasks import Row

FILE_NAME = "journal.sqlite"
VERSION = 1

Result = tuple[list[Row], str | None]
"""A run's rows, and the reason if it failed."""


@dataclass(frozen=True)
class Journal:
    """Results by run key. Each is on disk when ``record`` returns."""

    database: sqlite3.Connection

    def results(self) -> dict[str, Result]:
        """Everything recorded so far."""
        stored = self.database.execute("SELECT key, rows, error FROM runs")
        return {key: (json.loads(rows), error) for key, rows, error in stored}

    def record(self, key: str, result: Result) -> None:
        """Keep one run's result."""
        rows, error = result
        self.database.execute("REPLACE INTO runs VALUES (?, ?, ?)", (key, json.dumps(rows), error))


@contextmanager
def open_journal(folder: Path | None) -> Iterator[Journal]:
    """The journal in ``folder``, locked against other sweeps; in memory without a folder."""
    path = folder / FILE_NAME if folder else ":memory:"
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be written ({error.strerror})") from None
    try:
        with closing(sqlite3.connect(path, timeout=1, isolation_level=None)) as database:
            database.execute("PRAGMA locking_mode = EXCLUSIVE")
            if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise InputError(f"{path}: was written by a newer airthrift")
            database.executescript(
                f"PRAGMA journal_mode = WAL; PRAGMA user_version = {VERSION};"
                "CREATE TABLE IF NOT EXISTS runs (key TEXT PRIMARY KEY, rows TEXT, error TEXT);"
            )
            yield Journal(database)
    except sqlite3.Error as error:
        hint = "; is another sweep using this folder?" if "locked" in str(error) else ""
        raise InputError(f"{path}: {error}{hint}") from None
