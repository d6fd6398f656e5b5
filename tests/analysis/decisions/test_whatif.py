import json
from pathlib import Path

import pytest

import passtime as library
from passtime.model.profile import Profile

from support.profiles import add_process
from support.running import MS, by_name, need, passtime, report, run, write

pytestmark = pytest.mark.usefixtures("folder")
SAMPLES = Path(__file__).parents[2] / "samples"
BUILDS = Path(__file__).parent / "fixtures" / "builds"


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
        extras = more[0] if more else {}
        rows = {path.replace(" ", "/").replace("@", " @function:"): ms * MS for path, ms in passes.items()}
        times = {"start_ns": start, "end_ns": end, "queued_ns": extras.get("queued")}
        fields = {name: ms * MS for name, ms in times.items() if ms is not None}
        if "program" in extras:
            fields |= {"program": extras["program"], "source": None}
        stated = {name: (ms * MS, None) for name, ms in extras.get("stated", {}).items()}
        add_process(profile, rows, stated=stated, **fields)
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


def test_the_range_spans_a_job_that_waited_for_one_job_and_one_that_waited_for_all():
    """The last job began when `opt` ended. Without `opt` it starts at once, or at 60 if it needs `parse`."""
    path = saved((0, 100, {"opt": 100}), (0, 60, {"parse": 60}), (100, 200, {"link": 100}))
    result = whatif(path, "--remove", "opt")
    assert (result["wall_saved_ns"], result["wall_saved_range_ns"]) == (40 * MS, [40 * MS, 100 * MS])


# By hand, in ms, from the rules in fixtures/builds/record.py: the sum of `opt`, and the range of wall time.
RECORDED = {
    "serial": (960, [960, 960]),
    "parallel": (3040, [560, 560]),
    "queued": (3040, [1320, 1320]),
    # The top is for a link that does not need `long`. The bottom is for a `c` that does.
    "chain": (3200, [1600, 2000]),
}


@pytest.mark.parametrize("shape", RECORDED)
def test_the_predicted_wall_time_is_that_of_really_making_the_change(shape):
    """Each build was recorded as it is, and again without the pass."""
    before, after = BUILDS / f"{shape}.passtime", BUILDS / f"{shape}-without-opt.passtime"
    result, (work_ms, range_ms) = whatif(before, "--remove", "opt"), RECORDED[shape]
    measured_ns = library.load(before).wall_ns - library.load(after).wall_ns
    noise_ns = 25 * MS  # the starts of a few processes
    assert result["wall_saved_ns"] == pytest.approx(measured_ns, abs=noise_ns)

    least, most = result["wall_saved_range_ns"]
    assert [least, most] == pytest.approx([ms * MS for ms in range_ms], abs=noise_ns)
    assert least <= result["wall_saved_ns"] <= most <= result["wall_saved_at_most_ns"]
    assert least - noise_ns <= measured_ns <= most + noise_ns

    assert result["work_saved_ns"] == by_name(report(before)["passes"])["opt"]["cumulative_ns"]
    assert result["work_saved_ns"] == pytest.approx(work_ms * MS, abs=MS)
    assert sum(step["ns"] for step in result["critical_path"]) == pytest.approx(
        result["wall_ns"] - result["wall_saved_ns"], abs=noise_ns
    )
