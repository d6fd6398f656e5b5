import json
import sys
from pathlib import Path

import pytest

import passtime as library
from passtime.model.process import Process, Source
from passtime.model.profile import Profile
from passtime.readers.building.tally import Tally

from support.running import MS, by_name, need, passtime, report, run, write

pytestmark = pytest.mark.usefixtures("folder")
SAMPLES = Path(__file__).parents[2] / "samples"


def whatif(*arguments):
    result = passtime("whatif", *arguments, "--format", "json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def saved(*processes):
    """Each process is (start, end, {path: ms}) with optional tags, stated totals and queued time.

    One that names a `program` has no timers.
    """
    profile = Profile()
    for start, end, passes, *more in processes:
        tally, extras = Tally(profile.names), more[0] if more else {}
        for path, ms in passes.items():
            names, _, subject = path.partition("@")
            tag = tally.subject_node("function", subject) if subject else -1
            tally.add(tally.call_node("cc", names.split()), ms * MS, 1, subject_node=tag)
        for name, ms in extras.get("stated", {}).items():
            tally.state("cc", name, ms * MS)
        process = Process(program="cc", source=Source("test", "wall", 1, True), unattributed_ns=0)
        process.start_ns, process.end_ns = (None, None) if start is None else (start * MS, end * MS)
        process.queued_ns = extras["queued"] * MS if "queued" in extras else None
        if "program" in extras:
            process.program, process.source = extras["program"], None
        profile.processes.append(tally.fill(process))
    profile.save("p")
    return "p"


def test_time_that_several_changes_share_is_saved_once():
    path = saved(
        (None, None, {"opt": 10, "opt inline": 20, "opt inline fold@f": 40, "emit@f": 8, "emit@g": 1})
    )
    assert whatif(path, "--remove", "opt", "--remove", "inline")["work_saved_ns"] == 70 * MS
    assert whatif(path, "--speedup", "opt=2", "--speedup", "fold=4")["work_saved_ns"] == (5 + 10 + 30) * MS
    assert whatif(path, "--speedup", "opt=2", "--remove-subject", "function=f")["work_saved_ns"] == 63 * MS


def test_without_a_timeline_only_a_bound_on_wall_time_is_given():
    path = saved((None, None, {"opt": 70, "emit": 30}))
    result = whatif(path, "--remove", "opt", "--wall", "50ms")
    assert (result["wall_saved_ns"], result["wall_saved_at_most_ns"]) == (None, 50 * MS)
    assert "wall time, at most" in passtime("whatif", path, "--remove", "opt").stdout


def test_stated_totals_give_a_range():
    path = saved((None, None, {"all": 100}, {"stated": {"lookup": 30, "overloads": 20}}))
    result = whatif(path, "--remove", "lookup", "--remove", "overloads")
    assert result["work_saved_range_ns"] == [30 * MS, 50 * MS]


def test_with_no_change_passes_are_ranked_by_what_each_could_win():
    path = saved((0, 100, {"opt": 60, "emit": 40}), (0, 80, {"parse": 80}))
    rows = whatif(path)["passes"]
    assert [(row["name"], row["work_saved_ns"] / MS, row["wall_saved_ns"] / MS) for row in rows] == [
        ("parse", 80, 0),
        ("opt", 60, 20),
        ("emit", 40, 20),
    ]


def path_of(result):
    return [(step["program"], step["ns"] / MS) for step in result["critical_path"]]


@pytest.mark.parametrize(
    ("awk", "saved_ms"),
    [((100, 130), 30), ((0, 105), 5)],
    ids=["after the compiler", "reading the compiler's pipe"],
)
def test_a_removed_program_leaves_the_critical_path_with_the_time_that_it_waited(awk, saved_ms):
    path = saved((0, 100, {"opt": 100}), (*awk, {"awk": 2}, {"program": "awk"}))
    assert path_of(whatif(path))[-1][0] == "awk"
    result = whatif(path, "--remove", "awk")
    assert path_of(result) == [("cc", 100)]
    assert (result["work_saved_ns"], result["wall_saved_ns"]) == (2 * MS, saved_ms * MS)
    assert result["wall_saved_at_most_ns"] >= result["wall_saved_ns"]
    assert whatif(path, "--speedup", "awk=2")["wall_saved_ns"] == 1 * MS


def test_removing_the_only_program_saves_all_of_the_wall_time():
    path = saved((0, 100, {"awk": 2}, {"program": "awk"}))
    assert whatif(path, "--remove", "awk")["wall_saved_ns"] == 100 * MS
    assert "no timeline" not in passtime("whatif", path, "--remove", "awk").stdout


def test_a_real_pipelines_last_program_leaves_the_critical_path():
    run("sh", "-c", f"sleep 0.3 | {need('awk')} 1")
    awk = next(row["name"] for row in report("profile.passtime")["passes"] if "awk" in row["name"])
    programs = [program for program, _ in path_of(whatif("profile.passtime", "--remove", awk))]
    assert "sleep" in programs
    assert awk not in programs


def test_work_that_goes_takes_its_wait_for_a_core_along():
    """With a quarter of a core, 100 ms of work took 400 ms, and the 40 ms that are left take 160 ms."""
    path = saved((0, 400, {"opt": 60, "emit": 40}, {"queued": 300}))
    result = whatif(path, "--remove", "opt")
    assert (result["work_saved_ns"], result["wall_saved_ns"]) == (60 * MS, 240 * MS)
    assert (result["wall_saved_at_most_ns"], path_of(result)) == (240 * MS, [("cc", 160)])
    assert [row["wall_saved_ns"] / MS for row in whatif(path)["passes"]] == [240, 160]
    assert whatif(path, "--speedup", "opt=0.5")["wall_saved_ns"] == -240 * MS


def test_a_sleep_outside_passes_is_not_shortened_with_the_queued_time():
    path = saved((0, 500, {"opt": 50, "emit": 50}, {"queued": 100}), (0, 300, {"parse": 300}))
    assert path_of(whatif(path, "--remove", "opt")) == [("cc", 400)]


def test_the_bound_without_a_timeline_includes_queued_time():
    path = saved((None, None, {"opt": 60, "emit": 40}, {"queued": 100}))
    assert whatif(path, "--remove", "opt")["wall_saved_at_most_ns"] == 120 * MS


def test_a_librarys_headers_cost_their_union_and_cannot_be_mixed_with_passes():
    trace = SAMPLES / "clang-time-trace/clang19-words-O2.json"
    assert whatif(trace, "--remove-subject", "header=*")["work_saved_ns"] == pytest.approx(
        978_160_000, rel=1e-4
    )
    mixed = passtime("whatif", trace, "--remove-subject", "header=*", "--remove", "Backend")
    assert (mixed.returncode, "Headers cannot be priced together" in mixed.stderr) == (2, True)


def test_nims_two_slots_win_under_one_percent_and_may_hide_more():
    lines = [f"BNODEPROF HandOffms={handoff} Transformms=11" for handoff in (10, 11, 12, 11)]
    write("nim.log", "\n".join(lines))
    result = passtime("whatif", "nim.log", "--remove", "HandOff", "--remove", "Transform", "--wall", "10.1s")
    line = next(line for line in result.stdout.splitlines() if line.startswith("wall time, at most"))
    assert line.split()[4:7] == ["88.0", "ms", "0.9%"]
    assert "whole milliseconds, in 4 processes" in result.stdout


@pytest.mark.parametrize(
    "option", ["--remove=nothing", "--speedup=opt", "--speedup=opt=0", "--speedup=opt=nan"]
)
def test_a_change_that_makes_no_sense_is_an_error(option):
    assert passtime("whatif", saved((None, None, {"opt": 1})), option).returncode == 2


COMPILER = """
    import os, sys, time, passtime
    for name, ms in zip(sys.argv[1::2], sys.argv[2::2]):
        with passtime.timer(name):
            time.sleep(0 if name == os.environ.get("WITHOUT") else int(ms) / 1000)
"""
UNITS = {f"u{n}": ("", f"parse 150 opt {100 + 60 * (n % 4)}") for n in range(8)}
LINK = {"all": (" ".join(UNITS), "link 200")}
BUILDS = {
    "serial": (1, {"all": ("u0 u1 u2", "link 200")} | UNITS),
    "parallel": (8, LINK | UNITS),
    "queued": (3, LINK | UNITS),
    "critical path": (
        3,
        {
            "all": ("c short long", "link 100"),
            "c": ("b", "parse 100 opt 500"),
            "b": ("a", "parse 100 opt 500"),
            "a": ("", "parse 100 opt 500"),
            "short": ("", "parse 100 opt 100"),
            "long": ("", "parse 900"),
        },
    ),
}


@pytest.mark.parametrize("shape", BUILDS)
def test_the_predicted_wall_time_is_that_of_really_making_the_change(shape):
    """The passes sleep, so that a busy machine hardly moves them."""
    jobs, rules = BUILDS[shape]
    write("cc.py", COMPILER)
    recipes = (
        f"{name}: {needs}\n\t@{sys.executable} cc.py {work}\n" for name, (needs, work) in rules.items()
    )
    Path("Makefile").write_text("".join(recipes))

    def error():
        run(need("make"), f"-j{jobs}")
        result = whatif("profile.passtime", "--remove", "opt")
        assert (
            result["work_saved_ns"] == by_name(report("profile.passtime")["passes"])["opt"]["cumulative_ns"]
        )
        assert sum(step["ns"] for step in result["critical_path"]) == pytest.approx(
            result["wall_ns"] - result["wall_saved_ns"], rel=0.05
        )
        run("make", f"-j{jobs}", env={"WITHOUT": "opt"})
        measured = library.load("profile.passtime").wall_ns
        print(shape, (result["wall_ns"] - result["wall_saved_ns"]) / measured)
        return abs((result["wall_ns"] - result["wall_saved_ns"]) / measured - 1)

    assert any(error() <= 0.1 for _ in range(5))
