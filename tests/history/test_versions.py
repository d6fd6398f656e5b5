"""Every version of the database opens whole. `fixtures/record.py` tells what the fixtures hold."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from passtime import history as database
from passtime.model.names import Pass
from passtime.model.process import Source

from support.profiles import MS, profile_of
from support.repositories import Repository
from support.running import passtime

FIXTURES = Path(__file__).parent / "fixtures"
every_version = pytest.mark.parametrize("version", range(1, database.VERSION + 1))


@pytest.fixture
def db(folder, version):
    profile_of({"opt": 130 * MS}).save("timed")
    return Path(shutil.copy(FIXTURES / f"version-{version}.db", folder / "h.db"))


def asked(db, *queries):
    with closing(sqlite3.connect(db)) as opened:
        return [opened.execute(query).fetchall() for query in queries]


@every_version
def test_reading_gives_every_figure_and_changes_nothing(db):
    before = db.read_bytes()
    runs = [run for _, run in database.read(str(db), None)["default"].runs]
    opt, parse, total = (Pass("cc", name) for name in ("opt", "parse", "total"))
    assert [run.times[opt] // MS for run in runs] == ([100] * 6 + [130] * 6) * 2
    for run in runs:
        assert (run.times[parse], run.times[total], run.stated) == (50 * MS, 7 * MS, {total})
        assert (run.counts, run.hosts, run.warnings) == (
            {opt: 3, total: 1},
            {"Linux, 2 CPUs"},
            ("A warning.",),
        )
    assert db.read_bytes() == before


@every_version
def test_adding_migrates_it_keeps_every_row_and_stores_gits_order(db, monkeypatch):
    repository = Repository("repository")
    commits = [repository.commit(f"change {at}") for at in range(25)]
    old = "SELECT * FROM runs WHERE id <= 24", "SELECT * FROM times WHERE run <= 24"
    before = asked(db, *old)

    def steps():
        changes = json.loads(passtime("history", "check", "--db", db, "--format", "json").stdout)["changes"]
        return [change["commit"] for change in changes if change["name"] == "opt"]

    monkeypatch.chdir(repository.folder)
    assert steps() == [commits[12]]
    assert passtime("history", "add", "../timed", "--db", db).returncode == 0
    monkeypatch.chdir(db.parent)
    assert (steps(), asked(db, *old)) == ([commits[12]], before)
    passtime("history", "add", "timed", "--db", "new.db", "--commit", "c")
    layout = (
        "SELECT name, sql FROM sqlite_master ORDER BY name",
        "PRAGMA user_version",
        "PRAGMA application_id",
    )
    assert asked(db, *layout) == asked("new.db", *layout)


@every_version
def test_a_run_in_another_unit_is_refused_and_leaves_the_file_as_it_was(db):
    profile_of({"opt": 5}, source=Source("passtime", "instructions", 1, True)).save("counted")
    before = db.read_bytes()
    result = passtime("history", "add", "counted", "--db", db, "--commit", "c")
    assert (result.returncode, db.read_bytes()) == (2, before)
    assert "counts time, and this run counts instructions" in result.stderr


@pytest.mark.parametrize("version", [database.VERSION])
def test_a_later_version_is_refused(db):
    asked(db, f"PRAGMA user_version = {database.VERSION + 1}")
    for words in (["show"], ["add", "timed", "--commit", "c"]):
        result = passtime("history", *words, "--db", db)
        assert (result.returncode, "Upgrade passtime" in result.stderr) == (2, True)
