import csv
import json

import pytest

from passtime import history as database
from passtime.analysis.decisions.samples import sample
from passtime.model.process import Source

from support.profiles import TIMERS, profile_of
from support.running import passtime

pytestmark = pytest.mark.usefixtures("folder")
COUNTER = Source("passtime", "instructions", 1, True)


def add_step(series, source=TIMERS, commit="c{}"):
    for at in range(8):
        run = sample(profile_of({"opt": 100_000_000 if at < 4 else 130_000_000}, source=source))
        database.add("passtime.db", series, commit.format(at), "host", run)


@pytest.mark.parametrize("form", ["text", "markdown"])
@pytest.mark.parametrize("command", ["show", "check"])
def test_escape_codes_in_a_series_or_a_commit_are_shown_as_text(command, form):
    add_step("\x1b]0;a\x07", commit="\x1b[2J<b>{}")
    printed = passtime("history", command, "--format", form).stdout
    assert not {"\x1b", "\x07"} & set(printed)
    assert "\\x1b" in printed
    assert ("<b>7" in printed) == (form == "text")


def test_escape_codes_in_an_error_are_shown_as_text():
    add_step("\x1b[2J")
    assert "It has: \\x1b[2J." in passtime("history", "show", "--series", "other").stderr


def test_each_series_of_a_database_keeps_its_own_unit():
    add_step("timed")
    add_step("counted", COUNTER)
    text = passtime("history", "show").stdout
    assert all(cost in text for cost in ("130 ms", "130 M instr"))
    timed, counted = json.loads(passtime("history", "show", "--format", "json").stdout)["series"]
    assert (timed["passes"][0]["times_ns"][-1], "times_instructions" in timed["passes"][0]) == (130e6, False)
    assert (counted["passes"][0]["times_ns"], counted["passes"][0]["times_instructions"][-1]) == (None, 130e6)
    changes = json.loads(passtime("history", "check", "--format", "json").stdout)["changes"]
    rows = csv.DictReader(passtime("history", "check", "--format", "csv").stdout.splitlines())
    for steps, cost in ((changes, 130_000_000), (rows, "130000000")):
        assert {
            (row["series"], row["after_ns"] or 0, row.get("after_instructions") or 0) for row in steps
        } == {
            ("timed", cost, 0),
            ("counted", 0, cost),
        }
    page = passtime("history", "show", "-o", "page.html")
    assert (page.returncode, "Give --series" in page.stderr) == (2, True)
