import contextlib
import gc
import json
import os
import pickle
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import passtime

from support.recorded import figures, spin
from support.running import MS, by_name, report

calls = st.recursive(
    st.tuples(st.sampled_from("ABCD"), st.just([])),
    lambda inner: st.tuples(st.sampled_from("ABCD"), st.lists(inner, max_size=3)),
    max_leaves=12,
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(calls)
def test_times_lie_between_clock_readings_taken_around_each_event(tree):
    """The oracle knows only intervals. Each event happened between the two readings that enclose it.

    A pass has at least the CPU time of its interval and at most the elapsed time, whatever the load.
    """
    events = []

    def clocks():
        return time.thread_time_ns(), time.monotonic_ns()

    def visit(name, children, stack):
        timer, before = passtime.timer(name), clocks()
        with timer:
            events.append((before, clocks(), [*stack, name]))
            spin(0.2)
            for child in children:
                visit(*child, [*stack, name])
            before = clocks()
        events.append((before, clocks(), stack))

    with passtime.record() as recording:
        visit(*tree, [])

    measured = figures(recording)
    for kind, owners in (("flat", lambda stack: stack[-1:]), ("cumulative", set)):
        least, most = Counter(), Counter()
        for (early, late, stack), (next_early, next_late, _) in zip(events, events[1:], strict=False):  # noqa: RUF007
            for name in owners(stack):
                least[name] += next_early[0] - late[0] - 1000
                most[name] += next_late[1] - early[1] + 1000
        for name in most:
            assert least[name] <= getattr(measured, kind)[name] <= most[name]
    entered = [
        now[2][-1] for then, now in zip([(0, 0, []), *events], events, strict=False) if now[2] > then[2]
    ]
    assert measured.counts == Counter(entered)


def test_the_inner_a_of_a_b_a_is_still_inside_b():
    with passtime.record() as recording, passtime.timer("A"), passtime.timer("B"), passtime.timer("A"):
        spin(5)
    measured = figures(recording)
    assert measured.cumulative["B"] >= 5 * MS
    assert measured.cumulative["A"] == measured.flat["A"] + measured.flat["B"]


def test_deep_mutual_recursion_does_not_grow_the_tree():
    with passtime.record() as recording, contextlib.ExitStack() as stack:
        for depth in range(30_000):
            stack.enter_context(passtime.timer("ABC"[depth % 3]))
    measured = figures(recording)
    assert measured.counts == {"A": 10_000, "B": 10_000, "C": 10_000}
    assert max(map(len, measured.paths)) == 4


def test_an_exception_closes_the_region_and_is_not_swallowed():
    with passtime.record() as recording:
        with pytest.raises(KeyError), passtime.timer("outer"), passtime.timer("inner"):
            raise KeyError
        with passtime.timer("after"):
            pass
    assert figures(recording).paths == {("outer",), ("outer", "inner"), ("after",)}


def test_each_thread_has_its_own_stack_and_all_are_summed():
    shared, together = passtime.timer("shared"), threading.Barrier(8)

    def work():
        together.wait()
        for _ in range(5000):
            with shared:
                passtime.count("visits", 2)

    with passtime.record() as recording, passtime.timer("main"):
        threads = [threading.Thread(target=work) for _ in range(8)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert figures(recording).paths == {("main",), ("shared",)}
    assert figures(recording).counts["shared"] == 40_000
    assert recording.profile.counters == {"visits": 80_000}


def test_memory_follows_distinct_paths_and_not_calls_or_threads():
    def work():
        for index in range(200):
            with passtime.timer("pass", subject=f"f{index % 10}"):
                pass

    def spool_size_after(threads):
        for _ in range(threads):
            thread = threading.Thread(target=work)
            thread.start()
            thread.join()
        return os.path.getsize(passtime._native.spool_path())

    with passtime.record():
        assert spool_size_after(1) == spool_size_after(1000)


def test_timers_are_off_outside_a_recording():
    with passtime.timer("before"), passtime.record() as recording, passtime.timer("inside"):
        pass
    with passtime.timer("after"):
        passtime.count("late")
    assert figures(recording).paths == {("inside",)}
    assert figures(recording).warnings == []
    assert recording.profile.counters == {}


def test_a_recording_inside_another_has_only_its_own_block():
    with passtime.record() as outer:
        with passtime.timer("first"):
            passtime.count("n", 1)
        with passtime.record() as inner, passtime.timer("second"):
            passtime.count("n", 2)
    assert (figures(inner).counts, inner.profile.counters) == ({"second": 1}, {"n": 2})
    assert (figures(outer).counts, outer.profile.counters) == ({"first": 1, "second": 1}, {"n": 3})


def test_a_recording_leaves_python_as_it_found_it():
    def state():
        return os.waitpid, os._exit, threading.Condition.wait, subprocess.Popen.wait, list(gc.callbacks)

    before = state()
    with passtime.record():
        assert state() != before
    assert state() == before


def test_a_profile_is_refused_before_the_block_ends():
    with passtime.record() as recording, pytest.raises(passtime.PasstimeError, match="has ended"):
        _ = recording.profile


def test_subjects_tag_time_and_nest_by_kind(folder):
    with passtime.record() as recording, passtime.timer("compile", "a.src", kind="file"):
        for name, ms in (("f", 6), ("g", 2), ("f", 1)):
            with passtime.timer("lower", subject=name), passtime.timer("regalloc"):
                spin(ms)
    recording.profile.save("p")
    functions = by_name(report("p", "--by", "function")["subjects"])
    assert {name: row["count"] for name, row in functions.items()} == {"f": 2, "g": 1}
    assert functions["f"]["flat_ns"] >= 7 * MS
    (file,) = report("p", "--by", "file")["subjects"]
    assert file["cumulative_ns"] == by_name(report("p")["passes"])["compile"]["cumulative_ns"]


def test_task_time_leaves_out_other_tasks_but_not_plain_passes(folder):
    optimizer, inference = passtime.Task("opt"), passtime.Task("infer")
    with passtime.record() as recording:
        with optimizer, optimizer.subtask("inline"):
            with passtime.timer("plain"):
                spin(3)
            with inference:
                spin(3)
        with optimizer.subtask("fold"):
            spin(1)
    recording.profile.save("p")
    data = report("p", "--view", "tasks")
    passes, tasks = by_name(data["passes"]), by_name(data["tasks"])
    assert [passes[name]["count"] for name in ("opt", "opt > inline", "opt > fold")] == [2, 1, 1]
    assert tasks["opt"]["task_ns"] == passes["opt"]["cumulative_ns"] - passes["infer"]["cumulative_ns"]
    assert len(tasks["opt"]["subtasks"]) == 2


@pytest.mark.parametrize("name", ["", "a;b", "[/include]", "é\n😀", "x" * 100_000, "a\0b"], ids=range(6))
def test_any_name_is_kept_whole(name):
    with passtime.record() as recording, passtime.timer(name, subject=name):
        pass
    assert figures(recording).counts == {name: 1}


def test_a_new_pass_never_inherits_the_name_of_a_freed_one():
    with passtime.record() as recording:
        for index in range(3000):
            with passtime.timer(f"pass {index}"):
                pass
    assert figures(recording).counts == {f"pass {index}": 1 for index in range(3000)}


def test_a_subject_that_cannot_be_named_does_not_break_the_compiler():
    class Broken:
        def __str__(self):
            raise RuntimeError

    with passtime.record() as recording, passtime.timer("p", Broken()), passtime.timer("q", "\udcff"):
        pass
    assert figures(recording).counts == {"p": 1, "q": 1}
    assert "str() failed" in figures(recording).warnings[0]


def test_misuse_is_an_error_whether_timers_are_on_or_off():
    for call in (
        lambda: passtime.timer(3),
        lambda: passtime.timer("a", sub=1),
        lambda: passtime.count("n", 0.5),
    ):
        with pytest.raises(TypeError):
            call()


def test_regions_that_end_out_of_order_give_a_warning():
    first, second = passtime.timer("first"), passtime.timer("second")
    with passtime.record() as recording:
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        spin(2)
        second.__exit__(None, None, None)
    measured = figures(recording)
    assert measured.counts == {"first": 1, "second": 1}
    assert measured.paths == {("first",), ("first", "second"), ("second",)}
    assert "'first' ended before" in measured.warnings[0]


def test_timers_and_hooked_functions_can_be_sent_to_a_worker():
    with passtime.record() as recording:
        for value in (passtime.timer("a"), passtime.timer("b", "f"), passtime.Task("c")):
            with pickle.loads(pickle.dumps(value)):
                pass
        for function in (os.system, os._exit, threading.Thread.join):
            assert pickle.loads(pickle.dumps(function)) is function
    assert figures(recording).counts == {"a": 1, "b": 1, "c": 1}


def test_importing_passtime_loads_nothing_but_passtime():
    code = "import sys; a = set(sys.modules); import passtime; b = set(sys.modules); print(list(b - a))"
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert {name.partition(".")[0] for name in json.loads(output.replace("'", '"'))} == {"passtime"}
