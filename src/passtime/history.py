"""The history database. docs/comparing.md describes its tables."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from passtime.analysis.decisions.samples import Sample
from passtime.errors import PasstimeError
from passtime.git import repository
from passtime.model.commits import Position
from passtime.model.lineage import printable
from passtime.model.measures import measure_of
from passtime.model.names import Pass

APPLICATION_ID = int.from_bytes(b"PTHS")
_PATIENCE_S = 120

_MIGRATIONS = (
    (
        """CREATE TABLE runs (
        id INTEGER PRIMARY KEY, series TEXT NOT NULL, revision TEXT NOT NULL, added_s INTEGER NOT NULL,
        host TEXT NOT NULL, machines TEXT NOT NULL, clocks TEXT NOT NULL, warnings TEXT NOT NULL)""",
        "CREATE INDEX runs_by_series ON runs (series)",
        """CREATE TABLE times (
        run INTEGER NOT NULL REFERENCES runs, tool TEXT NOT NULL, name TEXT NOT NULL, ns INTEGER NOT NULL,
        count INTEGER, is_stated INTEGER NOT NULL, resolution_ns INTEGER NOT NULL,
        PRIMARY KEY (run, tool, name)) WITHOUT ROWID""",
        f"PRAGMA application_id = {APPLICATION_ID}",
    ),
    (
        """CREATE TABLE commits (
        series TEXT NOT NULL, revision TEXT NOT NULL, hash TEXT NOT NULL, committed_s INTEGER NOT NULL,
        generation INTEGER, parents TEXT NOT NULL, PRIMARY KEY (series, revision)) WITHOUT ROWID""",
    ),
)
"""What takes a database from each version to the next. An empty one has version 0."""
VERSION = len(_MIGRATIONS)


class Series(NamedTuple):
    runs: list[tuple[str, Sample]]
    """Pairs of a commit and a run, in the order of adding."""
    positions: dict[str, Position]
    """For the commits that git knew when they were added, or knows now."""


def add(path: str, series: str, commit: str, host: str, run: Sample) -> None:
    """In one transaction, so that a writer that is killed leaves nothing of its run and harms no other."""
    series, commit = printable(series), printable(commit)
    with _opened(path, "rwc") as database:
        # git may be slow, so it is asked before other writers are locked out.
        database.execute("BEGIN")
        version = _version(database, path)
        commits = {commit, *(_commits(database, series) if version else ())}
        stored = _positions(database, series, version)
        database.execute("COMMIT")
        learned = _learned(commits, stored, just_named=commit)

        database.execute("BEGIN IMMEDIATE")
        _migrate(database, _version(database, path))
        _check_measure(database, path, series, run)
        lists = (json.dumps(sorted(texts)) for texts in (run.hosts, run.clocks, run.warnings))
        row = (series, commit, int(time.time()), host, *lists)
        number = database.execute("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row).lastrowid
        database.executemany(
            "INSERT INTO times VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                (number, *key, ns, run.counts.get(key), key in run.stated, run.resolution_of(key))
                for key, ns in run.times.items()
            ),
        )
        database.executemany(
            "INSERT OR REPLACE INTO commits VALUES (?, ?, ?, ?, ?, ?)",
            (
                (series, name, each.hash, each.committed_s, each.generation, json.dumps(each.parents))
                for name, each in learned.items()
            ),
        )
        database.execute("COMMIT")


def read(path: str, series: str | None) -> dict[str, Series]:
    """None asks for every series. An old database is read as it is: only `add` migrates it."""
    if not os.path.exists(path):
        raise PasstimeError(f"{path}: no such database. `passtime history add` makes one.")
    # Not read-only: after a writer was killed, the first reader has to roll its transaction back.
    with _opened(path, "rw") as database:
        database.execute("BEGIN")
        version = _version(database, path)
        query = "SELECT id, series, revision, machines, clocks, warnings FROM runs ORDER BY id"
        runs = database.execute(query).fetchall() if version else []
        found: dict[str, Series] = {}
        for number, name, commit, *lists in runs:
            if series is None or name == printable(series):
                if name not in found:
                    found[name] = Series([], _positions(database, name, version))
                found[name].runs.append((commit, _sample(database, number, *map(json.loads, lists))))
    if not found:
        known = ", ".join(sorted({run[1] for run in runs}))
        raise PasstimeError(
            f"{path}: no series {series!r}. It has: {known}." if known else f"{path}: no runs."
        )
    for each in found.values():
        each.positions.update(_learned({commit for commit, _ in each.runs}, each.positions))
    return found


def _migrate(database: sqlite3.Connection, version: int) -> None:
    for statement in chain.from_iterable(_MIGRATIONS[version:]):
        database.execute(statement)
    database.execute(f"PRAGMA user_version = {VERSION}")


def _check_measure(database: sqlite3.Connection, path: str, series: str, run: Sample) -> None:
    for (clocks,) in database.execute("SELECT clocks FROM runs WHERE series = ? LIMIT 1", [series]):
        own, new = measure_of(json.loads(clocks)), measure_of(run.clocks)
        if own is not new:
            raise PasstimeError(
                f"{path}: the series {series!r} counts {own.name}, and this run counts {new.name}."
                " Add it under another --series."
            )


def _commits(database: sqlite3.Connection, series: str) -> list[str]:
    return [commit for (commit,) in database.execute("SELECT revision FROM runs WHERE series = ?", [series])]


def _positions(database: sqlite3.Connection, series: str, version: int) -> dict[str, Position]:
    query = "SELECT revision, hash, committed_s, generation, parents FROM commits WHERE series = ?"
    return {
        name: Position(full, committed_s, generation, tuple(json.loads(parents)))
        for name, full, committed_s, generation, parents in (
            database.execute(query, [series]) if version > 1 else ()
        )
    }


def _learned(
    commits: set[str], stored: dict[str, Position], just_named: str | None = None
) -> dict[str, Position]:
    """What this checkout can add: commits without a position, and those that a shallow clone placed."""
    asked = {name: name for name in commits - stored.keys()}
    asked |= {name: each.hash for name, each in stored.items() if each.generation is None}
    found = repository.positions(set(asked.values()), just_named=just_named)
    return {name: found[spelling] for name, spelling in asked.items() if spelling in found}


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


def _version(database: sqlite3.Connection, path: str) -> int:
    """0 for an empty database. Any other program's is an error."""
    ((owner,), (version,)) = (
        database.execute(f"PRAGMA {key}").fetchone() for key in ("application_id", "user_version")
    )
    if owner != APPLICATION_ID and database.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise PasstimeError(f"{path}: this database is another program's. Name a new file.")
    if owner == APPLICATION_ID and version > VERSION:
        raise PasstimeError(
            f"{path}: a later passtime wrote this database (version {version}). Upgrade passtime."
        )
    return int(version) if owner == APPLICATION_ID else 0
