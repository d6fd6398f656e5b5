"""Passes that a compiler reports once they are over."""

import textwrap

import pytest

from support.running import MS, by_name, report, run_script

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


def is_reported(ns, reported_ms, ran, spun_ms):
    """Reported times shrink by the share of the pass around them that was a wait for a core."""
    least_share = spun_ms * MS / (spun_ms * MS + ran.json["queued_ns"])
    return least_share * reported_ms * MS - 10 <= ns <= reported_ms * MS


def test_they_take_their_time_from_the_open_pass_and_inherit_its_subject():
    ran = profile(
        """
        def work():
            with passtime.timer("host", subject="f"):
                spin(50)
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
    assert is_reported(ran.passes["outer"]["cumulative_ns"], 16, ran, spun_ms=100)
    assert ran.passes["inner"]["flat_ns"] == pytest.approx(3 * ran.passes["outer"]["flat_ns"], abs=10)
    host = ran.passes["host"]
    assert 99 * MS <= host["cumulative_ns"] <= int(ran.stdout)
    assert ran.subjects("function")["f"]["cumulative_ns"] == host["cumulative_ns"]
    assert ran.warnings == []


def test_outside_any_pass_they_stand_alone_with_their_own_subject():
    ran = profile("spin(100), report_ms(4, 'g')")
    assert ran.subjects("function")["g"]["flat_ns"] == ran.passes["outer"]["cumulative_ns"]
    assert is_reported(ran.passes["outer"]["cumulative_ns"], 4, ran, spun_ms=100)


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
            spin(100)
            report_ms(4000, elapsed_ms=2)
    """)
    assert is_reported(ran.passes["outer"]["cumulative_ns"], 4000, ran, spun_ms=100)
    assert ran.passes["host"]["flat_ns"] >= 97 * MS
    assert ran.warnings == []


def test_a_garbage_collection_moves_under_the_pass_in_which_it_ran():
    ran = profile("""
        gc.disable()
        with passtime.timer("host"):
            gc.collect(), spin(100)
            passes = ReportedTimes("other")
            passes.add_collection(passes.node("late"), 1000)
            passes.record()
    """)
    tree = report(ran.path, "--view", "tree")["tree"]
    inside = [node for node in tree if node["parent"] is not None and node["name"] == "garbage collection"]
    by_caller = {tree[node["parent"]]["name"]: node for node in inside}
    assert is_reported(by_caller["late"]["flat_ns"], 0.001, ran, spun_ms=100)
    assert (by_caller["late"]["count"], by_caller["host"]["count"]) == (1, 0)


def test_a_recording_has_only_those_of_its_own_block():
    ran = profile("""
        report_ms(4)
        with passtime.record() as recording:
            spin(100), report_ms(4)
        recording.profile.save("inner.passtime")
    """)
    own = by_name(report("inner.passtime")["passes"])
    assert (ran.counts["outer"], own["outer"]["count"]) == (2, 1)
    assert is_reported(ran.passes["outer"]["cumulative_ns"], 8, ran, spun_ms=100)
    assert is_reported(own["inner"]["flat_ns"], 3, ran, spun_ms=100)
