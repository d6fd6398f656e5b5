"""The history database. docs/history.md describes its tables."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from passtime.analysis.decisions.samples import Sample
from passtime.errors import PasstimeError
from passtime.model.lineage import printable
from passtime.model.names import Pass

APPLICATION_ID = int.from_bytes(b"PTHS")
VERSION = 1
_PATIENCE_S = 120

_SCHEMA = (
    """CREATE TABLE runs (
        id INTEGER PRIMARY KEY, series TEXT NOT NULL, revision TEXT NOT NULL, added_s INTEGER NOT NULL,
        host TEXT NOT NULL, machines TEXT NOT NULL, clocks TEXT NOT NULL, warnings TEXT NOT NULL)""",
    "CREATE INDEX runs_by_series ON runs (series)",
    """CREATE TABLE times (
        run INTEGER NOT NULL REFERENCES runs, tool TEXT NOT NULL, name TEXT NOT NULL, ns INTEGER NOT NULL,
        count INTEGER, is_stated INTEGER NOT NULL, resolution_ns INTEGER NOT NULL,
        PRIMARY KEY (run, tool, name)) WITHOUT ROWID""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {VERSION}",
)


def add(path: str, series: str, commit: str, host: str, run: Sample) -> None:
    """In one transaction, so that a writer that is killed leaves nothing of its run and harms no other."""
    with _opened(path, "rwc") as database:
        database.execute("BEGIN IMMEDIATE")
        if not _is_history(database, path):
            for statement in _SCHEMA:
                database.execute(statement)
        lists = (json.dumps(sorted(texts)) for texts in (run.hosts, run.clocks, run.warnings))
        row = (printable(series), printable(commit), int(time.time()), host, *lists)
        number = database.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        database.executemany(
            "INSERT INTO times VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                (number, *key, ns, run.counts.get(key), key in run.stated, run.resolution_of(key))
                for key, ns in run.times.items()
            ),
        )
        database.execute("COMMIT")


def read(path: str, series: str | None) -> dict[str, list[tuple[str, Sample]]]:
    """By series, pairs of a commit and a run in the order of adding. None asks for every series."""
    if not os.path.exists(path):
        raise PasstimeError(f"{path}: no such database. `passtime history add` makes one.")
    # Not read-only: after a writer was killed, the first reader has to roll its transaction back.
    with _opened(path, "rw") as database:
        database.execute("BEGIN")
        query = "SELECT id, series, revision, machines, clocks, warnings FROM runs ORDER BY id"
        runs = database.execute(query).fetchall() if _is_history(database, path) else []
        found: dict[str, list[tuple[str, Sample]]] = {}
        for number, name, commit, *lists in runs:
            if series is None or name == printable(series):
                found.setdefault(name, []).append(
                    (commit, _sample(database, number, *map(json.loads, lists)))
                )
    if not found:
        known = ", ".join(sorted({run[1] for run in runs}))
        raise PasstimeError(
            f"{path}: no series {series!r}. It has: {known}." if known else f"{path}: no runs."
        )
    return found


def _sample(
    database: sqlite3.Connection, number: int, machines: list[str], clocks: list[str], warnings: list[str]
) -> Sample:
    query = "SELECT tool, name, ns, count, is_stated, resolution_ns FROM times WHERE run = ?"
    rows = {Pass(tool, name): rest for tool, name, *rest in database.execute(query, [number])}
    return Sample(
        times={key: ns for key, (ns, *_) in rows.items()},
        counts={key: count for key, (_, count, *_) in rows.items() if count is not None},
        stated=frozenset(key for key, (*_, is_stated, _) in rows.items() if is_stated),
        resolutions={key.tool: step for key, (*_, step) in rows.items()},
        clocks=frozenset(clocks),
        hosts=frozenset(machines),
        warnings=tuple(warnings),
    )


@contextmanager
def _opened(path: str, mode: str) -> Iterator[sqlite3.Connection]:
    address = f"{Path(path).absolute().as_uri()}?mode={mode}"
    try:
        with closing(sqlite3.connect(address, _PATIENCE_S, isolation_level=None, uri=True)) as database:
            yield database
    except (sqlite3.Error, json.JSONDecodeError) as error:
        raise PasstimeError(f"{path}: cannot be used as a history database ({error}).") from error


def _is_history(database: sqlite3.Connection, path: str) -> bool:
    """False for an empty database. Any other program's is an error."""
    ((owner,), (version,)) = (
        database.execute(f"PRAGMA {key}").fetchone() for key in ("application_id", "user_version")
    )
    if owner != APPLICATION_ID and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise PasstimeError(f"{path}: this database is another program's. Name a new file.")
    if owner == APPLICATION_ID and version > VERSION:
        raise PasstimeError(
            f"{path}: a later passtime wrote this database (version {version}). Upgrade passtime."
        )
    return bool(owner == APPLICATION_ID)
