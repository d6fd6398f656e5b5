"""Passes that a compiler reports once they are over."""

import textwrap

import pytest

from support.running import MS, report, run_script

pytestmark = pytest.mark.usefixtures("folder")

PRELUDE = """
import gc, passtime, threading
from passtime.recorder.reported_times import ReportedTimes

def report_ms(ms, subject=None, elapsed_ms=None):
    passes = ReportedTimes("other", subject)
    outer = passes.node("outer")
    passes.add(outer, ms * 250_000, 1)
    passes.add(passes.node("inner", outer), ms * 750_000)
    passes.record(elapsed_ms and elapsed_ms * 1_000_000)
"""


def profile(source, **options):
    return run_script(PRELUDE + textwrap.dedent(source), **options)


def test_they_take_their_time_from_the_open_pass_and_inherit_its_subject():
    ran = profile(
        """
        def work():
            with passtime.timer("host", subject="f"):
                spin(10)
                report_ms(8)
        start = time.monotonic_ns()
        work()
        thread = threading.Thread(target=work)
        thread.start()
        thread.join()
        print(time.monotonic_ns() - start)
        """,
        flags=["--timeline"],
    )
    assert ran.counts == {"host": 2, "outer": 2, "inner": None}
    assert (ran.passes["inner"]["flat_ns"], ran.passes["outer"]["cumulative_ns"]) == (12 * MS, 16 * MS)
    host = ran.passes["host"]
    assert 19 * MS <= host["cumulative_ns"] <= int(ran.stdout)
    assert ran.subjects("function")["f"]["cumulative_ns"] == host["cumulative_ns"]
    assert ran.warnings == []


def test_outside_any_pass_they_stand_alone_with_their_own_subject():
    ran = profile("report_ms(4, 'g')")
    assert ran.subjects("function")["g"]["flat_ns"] == ran.passes["outer"]["cumulative_ns"] == 4 * MS


def test_more_than_the_open_pass_took_is_scaled_to_fit_with_a_warning():
    ran = profile("""
        start = time.monotonic_ns()
        with passtime.timer("host"):
            report_ms(4_000_000)
        print(time.monotonic_ns() - start)
    """)
    assert ran.passes["host"]["flat_ns"] == 0
    assert 0 < ran.passes["host"]["cumulative_ns"] <= int(ran.stdout)
    assert ran.warnings == [
        "The times that other reported exceed the pass around them, and were scaled to fit."
    ]


def test_passes_on_several_threads_add_to_work_and_take_only_their_elapsed_time():
    ran = profile("""
        with passtime.timer("host"):
            spin(10)
            report_ms(4000, elapsed_ms=2)
    """)
    assert ran.passes["outer"]["cumulative_ns"] == 4000 * MS
    assert ran.passes["host"]["flat_ns"] >= 7 * MS
    assert ran.warnings == []


def test_a_garbage_collection_moves_under_the_pass_in_which_it_ran():
    ran = profile("""
        gc.disable()
        with passtime.timer("host"):
            gc.collect()
            passes = ReportedTimes("other")
            passes.add_collection(passes.node("late"), 1000)
            passes.record()
    """)
    tree = report(ran.path, "--view", "tree")["tree"]
    inside = [node for node in tree if node["parent"] is not None and node["name"] == "garbage collection"]
    by_caller = {tree[node["parent"]]["name"]: node for node in inside}
    assert (by_caller["late"]["flat_ns"], by_caller["late"]["count"]) == (1000, 1)
    assert by_caller["host"]["count"] == 0


def test_a_recording_has_only_those_of_its_own_block():
    ran = profile("""
        report_ms(4)
        with passtime.record() as recording:
            report_ms(4)
        recording.profile.save("inner.passtime")
    """)
    assert ran.passes["outer"]["cumulative_ns"] == 8 * MS
    assert [row["flat_ns"] for row in report("inner.passtime")["passes"] if row["name"] == "inner"] == [
        3 * MS
    ]
