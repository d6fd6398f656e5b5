"""`run --timeline`."""

import json
import re
from collections import Counter, namedtuple
from pathlib import Path

import pytest

import passtime
from passtime.model.timeline import Timeline
from passtime.readers.files import File
from passtime.readers.formats.traces import TraceBatch

from support.running import MS, need, run_script, write

pytestmark = pytest.mark.usefixtures("folder")

TIMELINE = ["--timeline"]
Span = namedtuple("Span", "name subject thread start end")


def spans_of(profile):
    """With times on the run's clock, in the order in which they began."""
    names, found = profile.names, []
    for process in profile.processes:
        table = process.spans
        for row, node in enumerate(table.node if table else ()):
            subject, start = table.subject_node[row], process.start_ns + table.start_ns[row]
            found.append(
                Span(
                    names.passes[names.calls.labels[node]].name if node >= 0 else None,
                    names.subject_names[names.nesting.labels[subject]] if subject >= 0 else None,
                    (process.pid, table.thread[row]),
                    start,
                    start + table.duration_ns[row],
                )
            )
    return sorted(found, key=lambda span: (span.start, -span.end))


def own_spans(ran, *names):
    return [span for span in spans_of(passtime.load(ran.path)) if span.name in names]


NESTED = """
import os, threading, passtime
def work():
    with passtime.timer("worker"):
        spin(1)
with passtime.timer("outer"):
    for name in "fg":
        with passtime.timer("inner", subject=name):
            spin(2)
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    if not os.fork():
        work()
        os._exit(0)
    os.wait()
"""


def test_spans_have_their_subjects_threads_and_the_times_of_the_totals():
    ran = run_script(NESTED, flags=TIMELINE)
    outer, f, g, threaded, forked = own_spans(ran, "outer", "inner", "worker")
    assert (f.subject, g.subject) == ("f", "g")
    assert outer.start <= f.start < f.end <= g.start < g.end <= threaded.start < forked.start < outer.end
    assert outer.thread == f.thread != threaded.thread
    assert forked.thread[0] != outer.thread[0] == threaded.thread[0]
    queued_ns = f.end - f.start + g.end - g.start - ran.passes["inner"]["cumulative_ns"]
    assert 0 <= queued_ns <= ran.json["queued_ns"]


def test_without_the_flag_there_are_no_spans():
    ran = run_script(NESTED, env={"PASSTIME_TIMELINE": "10"})
    assert ran.counts["inner"] == 2
    assert spans_of(passtime.load(ran.path)) == []


def test_a_kill_keeps_finished_spans_and_those_that_were_open():
    source = """
    import os, passtime
    with passtime.timer("closed"):
        spin(6)
        with passtime.timer("step"): pass
    with passtime.timer("open"):
        for _ in range(2):
            with passtime.timer("step"):
                spin(6)
        os.kill(os.getpid(), 9)
    """
    spans = own_spans(run_script(source, flags=TIMELINE), "closed", "open", "step")
    assert [span.name for span in spans] == ["closed", "step", "open", "step", "step"]
    assert spans[2].end == spans[4].end


def test_past_the_bound_the_longest_spans_stay_and_totals_are_exact():
    source = """
    import passtime
    tiny = passtime.timer("tiny")
    with passtime.timer("outer"):
        for _ in range(3):
            for _ in range(60_000):
                with tiny: pass
            with passtime.timer("long"):
                spin(1)
    """
    ran = run_script(source, flags=TIMELINE)
    kept = Counter(span.name for span in spans_of(passtime.load(ran.path)))
    assert (kept["outer"], kept["long"], ran.counts["tiny"]) == (1, 3, 180_000)
    assert 99_000 < kept.total() <= 100_000
    assert any(re.match(r"The timeline leaves out 8\d,\d{3} of 18\d,\d{3} spans", w) for w in ran.warnings)


def test_the_bounds_of_a_process_and_of_the_run_keep_the_longest():
    timeline = Timeline(process_spans=3, run_spans=4)
    batch = TraceBatch(timeline)
    for durations in ([1, 90, 2, 3, 80, 4, 5, 70, 6], [60, 7, 8], [9, 10, 11], [100]):
        events = [{"ph": "X", "name": "a", "ts": 200 * n, "dur": us} for n, us in enumerate(durations)]
        Path("trace.json").write_text(json.dumps(events))
        batch.add(File("trace.json"))
    [warning], profile = timeline.finish(), batch.finish()
    assert sorted((span.end - span.start) // 1000 for span in spans_of(profile)) == [70, 80, 90, 100]
    assert 60 <= int(re.search(r"12 of 16 spans, none longer than (\d+) us", warning)[1]) <= 70
    assert profile.work_ns == (261 + 75 + 30 + 100) * 1000


def test_clang_s_spans_lie_inside_its_process_and_after_what_ran_before():
    write("a.c", "#include <stdio.h>\nint main(void) { return puts(__FILE__); }")
    source = f"""
    import subprocess, passtime
    with passtime.timer("before"):
        spin(1)
    subprocess.run([{need("clang-19")!r}, "-O1", "-c", "a.c"])
    """
    profile = passtime.load(run_script(source, flags=TIMELINE).path)
    spans = {span.name or Path(span.subject).name: span for span in spans_of(profile)}
    [clang] = [process for process in profile.processes if process.file == "a.c"]
    whole, header = spans["ExecuteCompiler"], spans["stdio.h"]
    assert spans["before"].end < clang.start_ns < whole.start < header.start < header.end < whole.end
    assert whole.end < clang.end_ns + MS
    assert spans["writing the trace"].start == whole.end
    assert spans["OptFunction"].subject == "main"
