from pathlib import Path

import pytest

from passtime.readers.spool.timings import affordable_subjects

from support.native import CLANG, PROGRAM
from support.running import by_name, need, passtime, report, run, write

pytestmark = pytest.mark.usefixtures("folder")
TRACES = Path(__file__).parents[1] / "samples/clang-time-trace"
TRACE = TRACES / "clang19-words-O2.json"


def bounded(limit, *inputs, output="bounded"):
    assert passtime("merge", *inputs, "--max-subjects", limit, "-o", output).returncode == 0
    return output


@pytest.mark.parametrize("kind", ["header", "template"])
def test_the_costliest_subjects_and_all_totals_stay_exact(kind):
    whole, cut = report(TRACE, "--by", kind), report(bounded(20, TRACE), "--by", kind)
    assert (cut["passes"], cut["work_ns"]) == (whole["passes"], whole["work_ns"])
    assert sum(row["flat_ns"] for row in cut["subjects"]) == sum(row["flat_ns"] for row in whole["subjects"])
    kept, every = by_name(cut["subjects"]), by_name(whole["subjects"])
    assert kept.pop(f"(other {kind}s)")["flat_ns"] > 0
    assert len(kept) == 20
    for key in ("flat_ns", "cumulative_ns", "count"):
        assert {name: row[key] for name, row in kept.items()} == {name: every[name][key] for name in kept}
    assert max(every, key=lambda name: every[name]["cumulative_ns"]) in kept
    assert any("20 costliest" in warning for warning in cut["warnings"])


def test_bounded_merges_can_be_grouped_in_any_way():
    files = sorted(TRACES.glob("clang*words*.json"))
    passtime("merge", bounded(7, *files[1:], output="a"), bounded(7, files[0], output="b"), "-o", "ab")
    assert report("ab", "--by", "template") == report(bounded(7, *files), "--by", "template")


def test_a_bound_that_is_not_reached_changes_nothing():
    assert report(bounded(10**6, TRACE), "--by", "function") == report(TRACE, "--by", "function")


def test_run_takes_a_bound_and_chooses_one_only_when_subjects_grow_large():
    write("main.c", PROGRAM)
    ran = run(need(CLANG), "-c", "main.c", flags=["--max-subjects", "2"])
    assert len(ran.subjects("header")) == 3
    limits = [affordable_subjects(millions * 10**6) for millions in (0, 24, 25, 50, 75, 900)]
    assert limits == [None, None, 1000, 100, 10, 10]
