"""The dumps here are constructed with the format strings of Subzero's IceTimerTree.cpp."""

import pytest

from support.reading import MS, flat, paths, reported, sample

pytestmark = pytest.mark.usefixtures("folder")

LATE = sample("subzero-timing/constructed-late.txt")
ALL = "Total across all functions"


def flat_dump(stack, **seconds):
    rows = "".join(f"  {s:10.6f} {50:4.1f}% {100:5.1f}% {1:9} {name}\n" for name, s in seconds.items())
    columns = "     Seconds   Pct CumPct  EventCnt TimerName"
    return f"{stack} - Flat times:\n{columns}\n{rows}Number of timer updates: 5\n"


@pytest.mark.parametrize("revision", ["2014", "middle", "late"])
def test_paths_give_the_tree(revision):
    rows = paths(reported(sample(f"subzero-timing/constructed-{revision}.txt"), "--view", "tree"))
    liveness = {
        path.partition("/")[2]: row["flat_ns"] for path, row in rows.items() if row["name"] == "liveness"
    }
    assert liveness == {"translate/liveness": 200 * MS, "translate/genCode/liveness": 50 * MS}


def test_a_flat_section_is_enough():
    data = reported(flat_dump(ALL, parse=0.25, emit=1234.5))
    assert (flat(data), data["warnings"]) == ({"parse": 250 * MS, "emit": 1_234_500 * MS}, [])


@pytest.mark.parametrize(("before", "work_ms"), [(LATE, 1000), ("", 700)], ids=["after passes", "alone"])
def test_the_summary_by_function_gives_subjects_and_is_not_counted_twice(before, work_ms):
    data = reported(
        before + flat_dump("Per-function summary", **{"f.cold": 0.5, "g": 0.2}), "--by", "function"
    )
    assert (data["work_ns"], data["subjects"]["f.cold"]["flat_ns"]) == (work_ms * MS, 500 * MS)
    assert "g" not in data["passes"]


def test_a_focused_dump_is_the_work_of_its_function():
    data = reported(LATE.replace(ALL, "memcpy"), "--subject", "function=memcpy")
    assert flat(data)["liveness"] == 250 * MS


@pytest.mark.parametrize("lost", [" emit\n", " szmain.emit\n"])
def test_a_row_lost_from_either_section_gets_a_warning(lost):
    data = reported("".join(line for line in LATE.splitlines(True) if not line.endswith(lost)))
    assert data["work_ns"] == 1000 * MS
    assert data["warnings"][0].startswith("build.log:1: in 1 table of Subzero's timers, the rows add up")


def test_children_that_rounding_made_larger_than_their_caller_leave_nothing_negative():
    rows = {"a": 0.000003, "a.b": 0.000002, "a.c": 0.000002}
    lines = "".join(f"  {s:10.6f} 50.0% {1:9} {path}\n" for path, s in rows.items())
    data = reported(f"{ALL} - Cumulative times:\n{lines}{flat_dump(ALL, b=0.000002, c=0.000002)}")
    assert (data["work_ns"], flat(data)["a"], data["warnings"]) == (3000, 0, [])
