"""`--view commands`."""

import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.model.profile import Profile

from support.profiles import add_process, quick
from support.running import SPIN, need, passtime, report, run, write


def rows_of(family):
    """`family` has a program, a parent's index and a cost for each process."""
    profile = Profile()
    for index, (program, parent, ns) in enumerate(family):
        add_process(profile, {"pass": ns}, program=program, id=f"p{index}", parent_id=f"p{parent}")
    return budget(profile, Query(view="commands")).commands


def test_processes_fold_by_their_line_of_programs():
    family = [
        ("cc", 3, 5),
        ("make", None, 1),
        ("make", 1, 2),
        ("configure", 2, 3),
        ("cc", 2, 4),
        ("cc", 3, 6),
    ]
    assert [(r.parent, r.program, r.count, r.work_ns, r.cumulative_ns) for r in rows_of(family)] == [
        (None, "make", 2, 3, 21),
        (0, "configure", 1, 3, 14),
        (1, "cc", 2, 11, 11),
        (0, "cc", 1, 4, 4),
    ]


@quick
@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 12), st.integers(0, 99)), max_size=12))
def test_every_process_counts_once_even_if_parents_form_a_circle(family):
    rows = rows_of(family)
    assert sum(row.count for row in rows) == len(family)
    assert sum(row.cumulative_ns for row in rows if row.parent is None) == sum(ns for *_, ns in family)
    for place, row in enumerate(rows):
        assert row.cumulative_ns == row.work_ns + sum(r.cumulative_ns for r in rows if r.parent == place)


@pytest.mark.parametrize("start", ["./configure", "sh configure", "bash -e ./configure --flag"])
def test_a_script_has_the_work_of_all_that_it_starts_however_it_is_run(folder, start):
    write("probe.py", SPIN + "spin(100)")
    write("configure", f"#!/bin/sh\nfor n in 1 2 3; do ({sys.executable} probe.py; :); done\n").chmod(0o755)
    write("Makefile", f"all:\n\t{start}\n\tsh -c 'cat Makefile; :'\n")
    ran = run(need("make"))
    data = report(ran.path, "--view", "commands")
    assert [(row["parent"], row["program"], row["count"]) for row in data["commands"]] == [
        (None, "make", 1),
        (0, "configure", 4),
        (1, "probe", 3),
        (0, "sh", 1),
        (3, "cat", 1),
    ]
    assert data["commands"][0]["cumulative_ns"] == data["work_ns"]
    assert data["commands"][1]["cumulative_ns"] >= 300_000_000
    assert [row["program"] for row in report(ran.path, "--view=commands", "--top=2")["commands"]] == [
        "make",
        "configure",
    ]
    assert "\n    probe " in passtime("report", ran.path, "--view", "commands").stdout
