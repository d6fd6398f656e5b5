"""The events themselves, without the profile that they carry."""

import json
from collections import Counter
from pathlib import Path

import pytest

from passtime.model.merge import merge
from passtime.reports.exports import perfetto

from support.exports import AWKWARD_NAMES, SAMPLES, export, nested
from support.profiles import MS, example_build
from support.running import report, run_script

pytestmark = pytest.mark.usefixtures("folder")


def events_of(profile):
    path, said = export(profile, "perfetto")
    return json.loads(path.read_bytes())["traceEvents"], said


def of_phase(events, phase):
    return [event for event in events if event["ph"] == phase]


def headings(events, kind):
    return [event["args"]["name"] for event in events if event["name"] == kind]


def flat_by_name(events):
    """As the reader of any other tool's traces finds them."""
    Path("bare.json").write_text(json.dumps(events))
    totals = Counter()
    for row in report("bare.json")["passes"]:
        totals[row["name"]] += row["flat_ns"]
    return totals


def test_without_spans_the_call_tree_is_laid_out_and_says_so():
    events, said = events_of(example_build())
    flat = flat_by_name(events)
    assert (flat["Parse"], flat["Lex"], flat["PassManager"]) == (550 * MS, 250 * MS, 10 * MS)
    assert (flat["(unattributed)"], flat.total()) == (120 * MS, 2000 * MS)
    assert set(headings(events, "thread_name")) == {"totals, not a timeline"}
    assert "no spans of toy" in said
    assert "--timeline" in said


def test_processes_have_their_real_times():
    events, _ = events_of(example_build())
    assert headings(events, "process_name") == ["make", "toy main.toy", "toy util.toy", "ld"]
    assert [(e["pid"], e["ts"]) for e in events if e["ph"] in "be"][-2:] == [(103, 1020e3), (103, 1200e3)]


def test_processes_with_one_pid_stay_apart():
    first, second = nested(["a"]), nested(["b"])
    first.processes[0].pid = second.processes[0].pid = 1
    events, said = events_of(merge([first, second]))
    assert len({event["pid"] for event in of_phase(events, "B")}) == 2
    assert "not all on one clock" in said


def test_a_vast_build_without_spans_is_one_summed_tree():
    profile = nested([f"pass {n}" for n in range(100)])
    profile.processes *= (copies := perfetto.MOST_LAID_OUT // 100 + 1)
    events, said = events_of(profile)
    assert len(of_phase(events, "B")) == 100
    assert flat_by_name(events)["pass 0"] == copies * MS
    assert "all their processes together" in said


def test_a_recorded_timeline_gives_its_spans_in_order_with_their_subjects():
    source = """
    import passtime
    with passtime.timer("outer"):
        for name in "fg":
            with passtime.timer("inner", subject=name):
                spin(1)
    """
    ran = run_script(source, flags=["--timeline"])
    events, said = events_of(ran.path)
    own = [(e["name"], e.get("args")) for e in of_phase(events, "X") if e["cat"] == "mycc"]
    assert own == [("outer", None), ("inner", {"function": "f"}), ("inner", {"function": "g"})]
    assert 0 <= flat_by_name(events)["inner"] - ran.passes["inner"]["flat_ns"] <= ran.json["queued_ns"]
    assert "laid out" not in said


def test_a_trace_keeps_its_own_spans_and_its_headers_have_a_lane():
    sample = SAMPLES / "clang-time-trace/clang14-words-O2.json"
    original = [e for e in of_phase(json.loads(sample.read_text())["traceEvents"], "X") if e["ts"]]
    events, _ = events_of(sample)
    spans = of_phase(events, "X")
    assert Counter(e["dur"] for e in spans) == Counter(e["dur"] for e in original)
    assert {e["name"] for e in spans if e["cat"] == "header"} == {
        e["args"]["detail"] for e in original if e["name"] == "Source"
    }
    assert headings(events, "thread_name") == ["passes", "headers"]


def test_names_are_exact():
    events, _ = events_of(nested(AWKWARD_NAMES))
    assert tuple(event["name"] for event in of_phase(events, "B")) == AWKWARD_NAMES
