import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from passtime import history as database
from passtime.analysis.decisions.samples import Sample
from passtime.analysis.decisions.trends import history
from passtime.model.names import Pass

from support.running import PASSTIME, need, passtime, write

pytestmark = pytest.mark.usefixtures("folder")
FIXTURES = Path(__file__).parent / "fixtures"


def run_of(times, clock="wall"):
    times = {Pass("cc", name): round(ns) for name, ns in times.items()}
    return Sample(times=times, counts={}, resolutions={"cc": 1}, clocks=frozenset([clock]))


def noisy_series(seed, level, commits=200, passes=50):
    """2% noise. Three commits are slow all over, and a dozen single figures are far off."""
    chooser = random.Random(seed)
    slow = chooser.sample(range(commits), 3)
    odd = {(chooser.randrange(commits), chooser.randrange(passes)) for _ in range(12)}

    def ns(commit, index):
        outlier = 1.4 if commit in slow else 2 if (commit, index) in odd else 1
        return 1e6 * (index + 1) * chooser.gauss(1, 0.02) * outlier * level(commit, index)

    return [(str(c), run_of({f"p{index}": ns(c, index) for index in range(passes)})) for c in range(commits)]


@pytest.mark.parametrize("seed", range(8))
def test_a_step_is_placed_within_one_commit_and_nothing_else_is_reported(seed):
    first = random.Random(seed).randrange(10, 190)
    runs = noisy_series(seed, lambda commit, index: 1.1 if index == 7 and commit >= first else 1)
    (change,) = history("s", runs).changes
    assert (change.name, int(change.commit), change.ratio) == (
        "p7",
        pytest.approx(first, abs=1),
        pytest.approx(1.1, abs=0.03),
    )


def test_a_step_that_is_soon_undone_is_two_steps():
    runs = noisy_series(0, lambda commit, index: 1.2 if index == 0 and 100 <= commit < 108 else 1, passes=3)
    assert [(int(change.commit), change.ratio > 1) for change in history("s", runs).changes] == [
        (pytest.approx(100, abs=1), True),
        (pytest.approx(108, abs=1), False),
    ]


@pytest.mark.parametrize(
    "times", [[9, 1, 1, 1, 1, 1, 1], [1, 1, 1, 1, 1, 1, 9], [1, 1, 1, 1, 1, 9, 9], [0] * 9]
)
def test_outliers_at_the_ends_are_no_steps(times):
    assert history("s", [(str(n), run_of({"p": 1e6 * ns})) for n, ns in enumerate(times)]).changes == []


def test_outliers_that_are_close_together_are_no_step():
    times = [1] * 10 + [2, 2, 1, 2] + [1] * 10
    assert history("s", [(str(n), run_of({"p": 1e6 * ns})) for n, ns in enumerate(times)]).changes == []


def counted_steps(counts):
    runs = [(str(n), run_of({"p": 1e6 * each}, "instructions")) for n, each in enumerate(counts)]
    return [(int(change.commit), round(change.ratio, 3)) for change in history("s", runs).changes]


@pytest.mark.parametrize(
    ("counts", "steps"),
    [
        ([1000, 1005], [(1, 1.005)]),
        ([1000] * 20 + [1005], [(20, 1.005)]),
        ([1000, 1000, 1100, 1000], [(2, 1.1), (3, 0.909)]),
        ([1000, 1001, 1000, 1000.5], []),
        ([1000 * 1.01**n for n in range(12)], [(n, 1.01) for n in range(1, 12)]),
    ],
)
def test_a_step_in_instructions_is_reported_where_it_lands(counts, steps):
    assert counted_steps(counts) == steps


@pytest.mark.parametrize("seed", range(8))
def test_counts_that_do_not_repeat_are_judged_against_their_own_noise(seed):
    chooser = random.Random(seed)
    counts = [chooser.gauss(1000 if n < 40 else 1100, 5) for n in range(60)]
    assert counted_steps(counts) == [(40, pytest.approx(1.1, abs=0.03))]


def test_a_change_within_the_range_of_one_commits_counts_is_no_step():
    runs = [
        (commit, run_of({"p": 1e6 * n}, "instructions")) for commit, n in (("a", 98), ("a", 102), ("b", 101))
    ]
    assert history("s", runs).changes == []


def test_check_exits_with_1_only_for_a_slowdown_and_show_draws_it():
    for commit in range(20):
        database.add(
            "h.db", "slows", f"z{99 - commit}", "host", run_of({"opt": 100e6 + 30e6 * (commit >= 12)})
        )
        database.add(
            "h.db", "speeds'; --", str(commit), "host", run_of({"opt": 100e6 - 30e6 * (commit >= 12)})
        )
    check = passtime("history", "check", "--db", "h.db", "--series", "slows", "--format", "json")
    (change,) = json.loads(check.stdout)["changes"]
    assert (check.returncode, change["tool"], change["name"], change["commit"]) == (1, "cc", "opt", "z87")
    assert change["ratio"] == pytest.approx(1.3)
    assert passtime("history", "check", "--db", "h.db", "--series", "speeds'; --").returncode == 0
    assert passtime("history", "check", "--db", "h.db", "--last", "5").returncode == 0
    assert "▁" * 12 + "█" * 8 in passtime("history", "show", "--db", "h.db").stdout
    assert (
        "_" * 12 + "@" * 8
        in passtime("history", "show", "--db", "h.db", env={"PYTHONIOENCODING": "ascii"}).stdout
    )


def test_parallel_jobs_can_add_at_once_under_the_checkouts_commit():
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    subprocess.run([need("git"), "init", "-q"], check=True)
    subprocess.run(["git", *identity, "commit", "-q", "--allow-empty", "-m", "first"], check=True)
    passtime("run", "--", "true")
    jobs = [subprocess.Popen([*PASSTIME, "history", "add", "profile.passtime"]) for _ in range(8)]
    assert [job.wait() for job in jobs] == [0] * 8
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    assert [commit for commit, _ in database.read("passtime.db", None)["default"].runs] == [head] * 8


def test_a_killed_writer_loses_nothing_stored():
    write(
        "writer.py",
        """
        from passtime import history
        from passtime.analysis.decisions.samples import Sample
        from passtime.model.names import Pass
        times = {Pass("cc", str(n)): n for n in range(3000)}
        run = Sample(times=times, counts={}, resolutions={}, clocks=frozenset())
        while True:
            history.add("h.db", "s", "c", "host", run)
            print(flush=True)
        """,
    )
    stored = 0
    for delay in (0.001, 0.004, 0.007, 0.011, 0.016):
        with subprocess.Popen([sys.executable, "writer.py"], stdout=subprocess.PIPE) as writer:
            writer.stdout.readline()
            time.sleep(delay)
            os.kill(writer.pid, signal.SIGKILL)
            stored += 1 + len(writer.stdout.read())
    runs = database.read("h.db", "s")["s"].runs
    assert stored <= len(runs) <= stored + 5
    assert {len(run.times) for _, run in runs} == {3000}


def test_a_database_of_version_1_opens_whole():
    shutil.copy(FIXTURES / "history-1.db", "h.db")
    (series,) = json.loads(passtime("history", "show", "--db", "h.db", "--format", "json").stdout)["series"]
    assert (series["name"], series["commits"]) == ("example", ["first", "second"])
    assert [(row["name"], row["times_ns"]) for row in series["passes"]] == [
        ("opt", [300, 400]),
        ("parse", [100, None]),
    ]


def test_other_files_are_refused_and_left_as_they_are():
    passtime("run", "--", "true")
    write("notes.txt", "not a database, but long enough to look like the start of one" * 9)
    with closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE theirs (x)")
    for name in ("notes.txt", "other.db"):
        before = Path(name).read_bytes()
        result = passtime("history", "add", "profile.passtime", "--db", name, "--commit", "c")
        assert (result.returncode, name in result.stderr, Path(name).read_bytes()) == (2, True, before)
    assert passtime("history", "check", "--db", "missing.db").returncode == 2
    assert not Path("missing.db").exists()
