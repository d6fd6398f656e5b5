"""Runs can be added in any order."""

import json
import random
from pathlib import Path

import pytest

from passtime.git import repository as git
from passtime.model.commits import in_order

from support.profiles import MS, profile_of
from support.repositories import Repository
from support.running import passtime

pytestmark = pytest.mark.usefixtures("folder")


@pytest.fixture
def db(folder):
    return folder / "h.db"


@pytest.fixture
def repository(folder, monkeypatch):
    made = Repository("repository")
    monkeypatch.chdir(made.folder)
    return made


def add(db, commit=None, ms=100):
    profile_of({"opt": ms * MS}).save(db.with_name("p"))
    result = passtime(
        "history", "add", db.with_name("p"), "--db", db, *(["--commit", commit] if commit else [])
    )
    assert result.returncode == 0, result.stderr


def shown(db, command="show"):
    return json.loads(passtime("history", command, "--db", db, "--format", "json").stdout)


def order(db):
    return shown(db)["series"][0]["commits"]


def test_the_even_commits_and_then_the_odd_ones_have_one_step(repository, db, monkeypatch):
    commits = [repository.commit() for _ in range(24)]
    for at in [*range(0, 24, 2), *range(1, 24, 2)]:
        add(db, commits[at], 100 if at < 12 else 130)
    for place in (repository.folder, db.parent):  # the database needs no repository
        monkeypatch.chdir(place)
        steps = [step["commit"] for step in shown(db, "check")["changes"] if step["name"] == "opt"]
        assert (order(db), steps) == (commits, [commits[12]])


def test_gaps_and_dates_that_run_backwards_do_not_mislead(repository, db, monkeypatch):
    commits = [repository.commit(date=1_700_000_000 - at) for at in range(9)][::3]
    for at in (1, 2, 0):
        add(db, commits[at])
    monkeypatch.chdir(db.parent)
    assert order(db) == commits


def test_jobs_with_clones_of_one_commit_each_are_ordered(repository, db, monkeypatch):
    commits = [repository.commit(date=1_700_000_000 + at // 3) for at in range(6)]
    for at in (4, 0, 5, 2, 1, 3):
        repository.git("branch", f"job{at}", commits[at])
        repository.git(
            "clone", "-q", "--depth=1", f"--branch=job{at}", repository.folder.as_uri(), f"../{at}"
        )
        monkeypatch.chdir(db.parent / str(at))
        add(db)
    monkeypatch.chdir(db.parent)
    assert order(db) == commits


def test_a_whole_clone_corrects_what_shallow_ones_could_not_know(repository, db, monkeypatch):
    commits = [repository.commit(date=1_700_000_000 - at) for at in range(3)][::2]
    for at in (1, 0):
        repository.git("branch", f"job{at}", commits[at])
        repository.git(
            "clone", "-q", "--depth=1", f"--branch=job{at}", repository.folder.as_uri(), f"../{at}"
        )
        monkeypatch.chdir(db.parent / str(at))
        add(db)
    monkeypatch.chdir(repository.folder)
    assert order(db) == commits


def test_tags_short_hashes_and_relative_names_are_ordered_as_they_were_when_added(repository, db):
    commits = [repository.commit() for _ in range(4)]
    repository.git("tag", "-a", "-m", "release", "v1", commits[1])
    for name in ("main", commits[2][:7], "v1", "HEAD~3"):
        add(db, name)
    for _ in range(5):
        repository.commit()
    assert order(db) == ["HEAD~3", "v1", commits[2][:7], "main"]


@pytest.mark.parametrize("name", ["nightly", "--all", "a\nb", "@{upstream}", "HEAD:x", "no such"])
def test_a_name_that_git_does_not_know_keeps_its_place_with_a_warning(repository, db, name):
    first, second = repository.commit(), repository.commit()
    for each in (second, name, first):
        add(db, each)
    assert order(db) == [first, name, second]
    assert any("git does not know 1 of the 3 commits" in warning for warning in shown(db)["warnings"])


def test_a_builds_number_is_not_taken_for_the_start_of_a_hash(repository, db):
    names = [repository.commit()[:5] for _ in range(3)][::-1]
    for name in names:
        add(db, name)
    assert order(db) == names


def test_without_git_commits_are_in_the_order_of_adding(repository, db, monkeypatch):
    commits = [repository.commit() for _ in range(3)][::-1]
    monkeypatch.setenv("PATH", str(Path("nowhere").absolute()))
    for commit in commits:
        add(db, commit)
    assert order(db) == commits


@pytest.mark.parametrize("seed", range(4))
def test_no_commit_comes_before_one_that_git_says_it_descends_from(repository, seed):
    chooser, tree, commits = random.Random(seed), repository.git("write-tree"), []
    for at in range(25):
        parents = chooser.sample(commits[-5:], min(len(commits), chooser.choice([1, 1, 2])))
        flags = [word for parent in parents for word in ("-p", parent)]
        commits.append(
            repository.git("commit-tree", tree, "-m", at, *flags, date=10**9 + chooser.randrange(4))
        )
    added = chooser.sample(commits, 12)
    ordered = in_order(added, git.positions(added))
    assert sorted(ordered) == sorted(added)
    for at, commit in enumerate(ordered):
        assert set(repository.git("rev-list", commit).split()).isdisjoint(ordered[at + 1 :])
