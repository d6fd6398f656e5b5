"""Real traces, against the facts that are stored beside them."""

import json
import struct
from functools import cache

import pytest

from passtime.model import soundness
from passtime.model.tables import Stated
from passtime.readers.files import File
from passtime.readers.formats.traces import TraceBatch
from passtime.readers.inputs import load

from support.running import adds_up, by_name, report
from support.traces import SAMPLES, US, oracle, passes, subjects

FOLDERS = ["clang-time-trace", "lld-time-trace", "chrome-trace", "rustc-self-profile"]
FACTS = {
    f"{folder}/{name}": entry["facts"]
    for folder in FOLDERS
    for name, entry in json.loads((SAMPLES / folder / "facts.json").read_text()).items()
}
CLANG = SAMPLES / "clang-time-trace"


def with_waits(sample):
    """The facts are of the spans as they were written, before any wait is set aside."""
    batch = TraceBatch()
    batch.add(File(str(SAMPLES / sample)))
    return batch.finish()


profile_of = cache(with_waits)


@cache
def spans_alone(sample):
    profile = with_waits(sample)
    profile.processes[0].stated = Stated()
    return passes(profile)


def events_of(sample):
    data = json.loads((SAMPLES / sample).read_text())
    return data if isinstance(data, list) else data["traceEvents"]


def header_us(profile):
    return sum(flat for flat, _, _ in subjects(profile, "header").values())


def stated_us(profile, name):
    stated = profile.processes[0].stated
    totals = zip(stated.label, stated.total_ns, strict=True)
    return {profile.names.passes[label].name: ns / US for label, ns in totals}.get(name)


def shape_of(sample):
    """The facts about a file that a profile does not keep. They show that the sample has these cases."""
    if sample.endswith("mm_profdata"):
        data, events, at = (SAMPLES / sample).read_bytes(), b"", 8
        while at < len(data):
            stream, size = struct.unpack_from("<BI", data, at)
            events += data[at + 5 : at + 5 + size] if stream == 0 else b""
            at += 5 + size
        ends = [(t, low | high << 32) for t, _, low, high, _ in struct.iter_unpack("<16xIIIHH", events[8:])]
        return {
            "format_version": data[4],
            "threads": len({thread for thread, end in ends if end < 2**48 - 2}),
            "integer_events": sum(end == 2**48 - 2 for _, end in ends),
        }
    timed = [e for e in events_of(sample) if e["ph"] in "XB" and not e["name"].startswith("Total ")]
    return {"threads": len({event["tid"] for event in timed})}


@pytest.mark.parametrize(
    ("sample", "key", "value"), [(name, *fact) for name, facts in FACTS.items() for fact in facts.items()]
)
def test_every_fact_is_reproduced(sample, key, value):
    profile, rows = profile_of(sample), spans_alone(sample)
    name, _, measure = key.rpartition(".")
    flat, cumulative, count = rows.get(name, (0, 0, 0))
    # The facts of tsc's fractional microseconds are rounded.
    near = pytest.approx(value, abs=0.5 if sample.startswith("chrome") else 1e-6)
    match name, measure:
        case "Source", "union_us":
            assert header_us(profile) == near
        case "Source", "Total_event_us":
            assert "Source" not in passes(profile)
            assert header_us(profile) == pytest.approx(value, rel=1e-3) if value else header_us(profile) > 0
        case _, "Total_event_us":
            assert stated_us(profile, name) == value
            assert passes(profile)[name][1] == max(value, cumulative)
        case _, "naive_sum_us(wrong)":
            # Where a pass never nests in itself, the naive sum happens to be right.
            assert cumulative < value - 1 or value == FACTS[sample][f"{name}.cumulative_us"]
        case _:
            figures = {
                "flat_us": flat,
                "flat_ns": flat * US,
                "cumulative_us": cumulative,
                "cumulative_ns": cumulative * US,
                "events_us": cumulative,
                "count": count,
                "sum_of_flat_us": profile.work_ns / US,
                "sum_of_flat_ns": profile.work_ns,
                "interval_events": sum(row[2] for row in rows.values()),
            }
            assert (figures[measure] if measure in figures else shape_of(sample)[measure]) == near


@pytest.mark.parametrize("sample", FACTS)
def test_each_sample_is_one_sound_process_with_no_warning_of_its_own(sample):
    profile = profile_of(sample)
    soundness.check(profile)
    assert [process.warnings for process in profile.processes] == [[]]


@pytest.mark.parametrize(
    "sample",
    [
        "clang-time-trace/clang19-words-O2.json",
        "clang-time-trace/clang14-hash-granularity0.json",
        "lld-time-trace/lld19-thinlto.time-trace",
    ],
)
def test_every_pass_has_the_times_that_its_intervals_give(sample):
    spans = [
        (
            e["tid"],
            e["ts"],
            e["ts"] + e["dur"],
            e["args"]["detail"] if e["name"] in ("RunPass", "RunLoopPass") else e["name"],
        )
        for e in events_of(sample)
        if e["ph"] == "X" and e["name"] != "Source" and not e["name"].startswith("Total ")
    ]
    assert spans_alone(sample) == oracle(spans)


@pytest.mark.parametrize(
    ("sample", "tool", "file"),
    [
        ("clang-time-trace/clang22-words-O2.json", "clang", "words.cpp"),
        ("clang-time-trace/clang14-failed-compile.json", "clang", "clang14-failed-compile"),
        ("clang-time-trace/opt19-time-trace.json", "opt", "opt19-time-trace"),
        ("lld-time-trace/lld19-thinlto.time-trace", "lld", "lld19-thinlto"),
        ("rustc-self-profile/small.mm_profdata", "rustc", "small.rs"),
    ],
)
def test_the_tool_and_the_file_are_known(sample, tool, file):
    profile = profile_of(sample)
    assert {key.tool for key in profile.names.passes} == {tool}
    assert profile.processes[0].file.endswith(file)


@pytest.mark.parametrize("version", [14, 19, 22])
def test_functions_are_never_confused_with_modules_or_loops(version):
    profile = profile_of(f"clang-time-trace/clang{version}-hash-granularity0.json")
    functions = subjects(profile, "function")
    assert {"hash", "sort", "qs"} <= functions.keys()
    assert all(name.isidentifier() or name.startswith("llvm.") for name in functions)
    on_hash = passes(profile, subjects=(("function", "hash"),))
    assert {"InstCombinePass", "LICMPass", "X86 DAG->DAG Instruction Selection"} <= on_hash.keys()


def test_a_link_time_optimisation_has_modules():
    assert "/scratch/hash-7ba6de.o" in subjects(
        profile_of("lld-time-trace/lld19-thinlto.time-trace"), "module"
    )


def test_machine_code_passes_have_their_own_names_and_wrappers_are_hidden():
    shown = passes(profile_of("clang-time-trace/clang19-words-O2.json"), hide_wrappers=True)
    assert {"X86 DAG->DAG Instruction Selection", "InlinerPass", "Frontend", "Backend"} <= shown.keys()
    assert not {"RunPass", "OptFunction", "PassManager<Function>", "ModuleInlinerWrapperPass"} & shown.keys()


def test_a_build_folder_gives_one_budget_and_one_warning_of_granularity():
    data = report(CLANG / "build19")
    assert data["process_count"] == 3
    assert data["work_ns"] == (170904 + 35833 + 401021) * US
    assert adds_up(data)
    assert by_name(data["passes"])["InstCombinePass"]["cumulative_ns"] == (1484 + 566 + 34855) * US
    assert ["granularity" in warning for warning in data["warnings"]] == [True]


def test_granularity_0_gets_no_warning():
    assert load(sorted(CLANG.glob("*granularity0.json"))).warnings == []


@pytest.mark.parametrize(
    ("sample", "wait"),
    [
        ("lld-time-trace/lld19-thinlto.time-trace", "LTO"),
        ("rustc-self-profile/exit.mm_profdata", "run_linker"),
    ],
)
def test_a_wait_for_a_child_or_for_threads_is_no_work_as_under_run(sample, wait):
    data, facts = report(SAMPLES / sample), FACTS[sample]
    assert by_name(data["passes"])[wait]["flat_ns"] == 0
    assert data["waiting_ns"] >= spans_alone(sample)[wait][0] * US > 0
    assert data["work_ns"] + data["waiting_ns"] == (
        facts.get("sum_of_flat_ns") or facts["sum_of_flat_us"] * US
    )
