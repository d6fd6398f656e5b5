"""The model's arithmetic, on builds that are written by hand. Times are in milliseconds."""

import json
from pathlib import Path

import pytest
from msgspec.structs import replace

from passtime.analysis.decisions.replay import Replay, Scenario, Split
from passtime.model.steps import Graph

from support.profiles import MS, profile_of
from support.running import passtime
from support.steps import Build, ninja_build

pytestmark = pytest.mark.usefixtures("folder")
SAMPLES = Path(__file__).parents[2] / "samples"


def whatif(path, *options):
    result = passtime("whatif", path, *options, "--format", "json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def text(path, *options):
    return " ".join(passtime("whatif", path, *options).stdout.split())


def wall(build, jobs, *options):
    return whatif(build.save(), "--jobs", jobs, *options)["with_jobs"]["wall_ns"] / MS


def saved(build, **scenario):
    return Replay(build.profile).wall_saved(Scenario(**scenario)).ns / MS


def serial_ninja():
    build = ninja_build(10_000).step("gen", 0, 1000).step("a", 1000, 3000, "gen").step("b", 3000, 7000)
    return build.step("c", 7000, 9000).step("app", 9000, 10_000, "a b c")


def test_the_critical_path_is_a_chain_of_dependencies_and_not_of_jobs_that_shared_a_slot():
    result = whatif(serial_ninja().save())
    path = [(row["step"], row["ns"] / MS) for row in result["critical_path"]]
    assert path == [(None, 0), ("b", 4000), ("app", 1000)]
    assert result["dependencies"] == {"kind": "real", "real_from": ["ninja"], "inferred_because": []}


def test_more_jobs_buy_time_until_the_critical_path_is_all_that_is_left():
    assert [wall(serial_ninja(), jobs) for jobs in (1, 2, 3, 1000)] == [10_000, 6000, 5000, 5000]


def test_jobs_and_a_change_are_priced_together_in_every_format():
    path, options = serial_ninja().save(), ["--jobs", 3, "--remove", "b"]
    result = whatif(path, *options)
    assert (result["with_jobs"]["unchanged_wall_ns"], result["with_jobs"]["wall_ns"]) == (
        5000 * MS,
        4000 * MS,
    )
    assert (result["work_saved_ns"], result["wall_saved_ns"]) == (4000 * MS, 6000 * MS)
    assert "3 jobs, about 5.00 s 50.0% of wall 3 jobs and the change, about 4.00 s" in text(path, *options)
    assert "| 3 jobs and the change, about | 4.00 s |" in text(path, *options, "--format", "markdown")


def test_a_profile_from_a_busy_machine_gives_the_time_on_idle_cores():
    """Four jobs of a second each shared one core."""
    build = ninja_build(4000, cores=1)
    for name in "abcd":
        build.step(name, 0, 4000, queued=3000)
    assert [wall(build, jobs) for jobs in (1, 2, 4)] == [4000, 2000, 1000]
    page = text(build.save(), "--jobs", 4)
    assert "an idle core for each job" in page
    assert "has 1 core. The recorded processes waited 12.0 s for a core" in page


def pipelined():
    build = Build("cargo", 6000, Graph("cargo")).step("base", 0, 3000, step={"metadata_ns": 1000 * MS})
    return build.step("mid", 3000, 5500, early="base").step("app", 5500, 6000, "base mid")


def test_a_crate_starts_once_the_metadata_of_its_dependency_exists():
    assert [wall(pipelined(), jobs) for jobs in (1, 2)] == [6000, 1000 + 2500 + 500]
    path = [(row["step"], row["ns"] / MS) for row in whatif(pipelined().save())["critical_path"]]
    assert path[1:] == [("base", 1000), ("mid", 2500), ("app", 500)]


def test_the_range_spans_a_saving_before_the_metadata_and_one_after_it():
    result = whatif(pipelined().save(), "--jobs", 2, "--speedup", "base=2")["with_jobs"]
    assert (result["wall_ns"], result["wall_range_ns"]) == (3500 * MS, [3000 * MS, 4000 * MS])


@pytest.mark.parametrize("end", [5000, 3000], ids=["from one job", "from two"])
def test_a_compilers_threads_use_the_slots_that_are_spare(end):
    step = {"parallel_ns": 4000 * MS, "threads": 4}
    build = Build("cargo", end, Graph("cargo")).step("big", 0, end, work=5000, step=step)
    assert [wall(build, jobs) for jobs in (1, 2, 4, 8)] == [5000, 3000, 2000, 2000]


def test_what_a_tool_does_before_its_first_step_and_after_its_last_is_not_shared_out():
    build = Build("cargo", 5000, Graph("cargo")).add("probe", 100, 200).step("a", 1000, 2000)
    build.step("b", 2000, 3000).add("test 1", 3000, 4000).add("test 2", 4000, 5000)
    assert wall(build, 8) == 4000


def test_splitting_a_job_pays_only_where_a_slot_is_free():
    def gain(**graph):
        build = ninja_build(9000, **graph).step("big", 0, 8000, work=0).step("app", 8000, 9000, "big")
        build.compile("cc1", 0, 8000, parent="big")
        return saved(build, splits={build.indices["cc1"]: Split(2, 2000 * MS)})

    assert [gain(jobs=1), gain(jobs=2), gain(cores=8)] == [-2000, 3000, 3000]


def test_without_a_build_tool_the_parts_of_a_split_job_run_in_turn_and_jobs_change_nothing():
    build = Build("sh", 2000).compile("a", 0, 1000).compile("b", 1000, 2000)
    assert saved(build, splits={build.indices["a"]: Split(3, 100 * MS)}) == -200
    assert wall(build, 8) == 2000
    assert "No build tool was seen" in text(build.save(), "--jobs", 8)


def test_the_last_step_of_a_makefile_is_taken_to_need_every_job():
    """All are the same program with the same pass, so only its place tells the last from the others."""
    build = Build("make", 2500).add("long", 0, 2000, row="work").add("last", 2000, 2500, row="work")
    for name in "abc":
        build.add(name, 0, 800, row="work")
    estimate = Replay(build.profile).wall_saved(Scenario({build.indices["long"]: 1800 * MS}))
    assert estimate == (1200 * MS, (1200 * MS, (2500 - 800) * MS))


def test_the_goal_of_a_serial_make_is_taken_to_need_every_job():
    build = Build("make", 3000)
    for at, name in enumerate(["a", "b", "goal"]):
        build.add(name, 1000 * at, 1000 * (at + 1), row="work")
    result = whatif(build.save(), "--jobs", 3)["with_jobs"]
    assert (result["wall_ns"], result["wall_range_ns"]) == (2000 * MS, [1000 * MS, 3000 * MS])


def test_from_a_serial_make_compiles_are_taken_to_be_independent_and_a_link_to_need_them():
    build = Build("make", 4540)
    for at, name in enumerate("abcd"):
        build.add(f"echo {name}", 1010 * at, 1010 * at + 10).compile(name, 1010 * at + 10, 1010 * (at + 1))
    result = whatif(build.add("link", 4040, 4540).save(), "--jobs", 2)
    assert result["with_jobs"]["wall_ns"] == (10 + 2 * 1010 + 500) * MS
    assert result["with_jobs"]["wall_range_ns"][1] == 4540 * MS
    assert "inferred from the timeline, because the profile has no graph from make" in text(build.save())


def test_a_make_inside_a_make_shares_its_slots():
    build = Build("make", 2000)
    for name in ("left", "right"):
        build.add(name, 0, 2000, work=0, program="make")
        build.compile(f"{name} 1", 0, 1000, parent=name).compile(f"{name} 2", 1000, 2000, parent=name)
    assert [wall(build, jobs) for jobs in (1, 2, 4)] == [4000, 2000, 1000]


def test_a_ninja_log_at_one_job_takes_the_sum_of_its_commands():
    log = SAMPLES / "ninja-log/ninja111-clean.ninja_log"
    rows = {tuple(line.split("\t")[:2]) for line in log.read_text().splitlines()[1:]}
    total_ms = sum(int(end) - int(start) for start, end in rows)
    assert whatif(log, "--jobs", 1)["with_jobs"]["wall_ns"] / MS == pytest.approx(total_ms, abs=20)


@pytest.mark.parametrize(
    ("step", "graph"),
    [
        ({"after": (4,)}, {}),
        ({"after": (0,)}, {}),
        ({"after": (99,)}, {}),
        ({"after": (-1,)}, {"joins": ((-2,), (-1,))}),
        ({"after_metadata": (-1,)}, {"joins": ((),)}),
        ({"number": 1}, {}),
        ({"pool": "p"}, {"pools": {"p": 0}}),
    ],
    ids=["cycle", "itself", "missing", "cycle of joins", "metadata of a join", "twice", "empty pool"],
)
def test_a_damaged_graph_is_a_warning_and_inference_takes_over(step, graph):
    build = serial_ninja()
    tool, first = build.profile.processes[:2]
    tool.graph, first.step = replace(tool.graph, **graph), replace(first.step, **step)
    result = whatif(build.save(), "--jobs", 1)
    assert [text.partition(":")[0] for text in result["warnings"]] == [
        "The graph of ninja is damaged, and not used"
    ]
    assert (result["dependencies"]["kind"], result["with_jobs"]["wall_ns"]) == ("inferred", 10_000 * MS)


def test_jobs_need_a_timeline_and_a_positive_number():
    profile_of({"opt": MS}).save("p")
    assert whatif("p", "--jobs", 2)["with_jobs"]["wall_ns"] is None
    assert "no timeline" in text("p", "--jobs", 2)
    assert passtime("whatif", "p", "--jobs", 0).returncode == 2


def test_the_ranking_for_people_leaves_out_what_only_holds_the_compile():
    trace = SAMPLES / "clang-time-trace/clang19-words-O2.json"
    assert whatif(trace)["passes"][0]["name"] == "ExecuteCompiler"
    words = set(text(trace).split())
    assert not {"ExecuteCompiler", "Frontend", "Backend", "Optimizer"} & words
    assert "InstantiateFunction" in words


def test_the_ranking_for_people_leaves_out_a_driver_but_not_a_linker():
    build = Build("make", 900).add("driver", 0, 500, work=300, tool="driver", program="driver", source=None)
    build.compile("parse", 300, 500, parent="driver").add(
        "ld", 500, 900, tool="ld", program="ld", source=None
    )
    ranking = text(build.save()).partition("critical path")[0].split()
    assert [name in ranking for name in ("ld", "parse", "driver")] == [True, True, False]


@pytest.mark.parametrize("server", [None, "server"], ids=["started before", "started by the first job"])
def test_a_compile_by_a_server_belongs_to_the_job_that_waited_for_it(server):
    build = ninja_build(3000).step("a", 0, 1000, work=0).step("b", 1000, 3000, work=0)
    if server:
        build.add(server, 10, 3000, parent="a", work=0)
    build.compile("first", 100, 900, parent=server).compile("second", 1100, 2900, parent=server)
    assert [wall(build, 2), wall(build, 2, "--remove", "second")] == [2000, 1000]
    assert whatif(build.save())["dependencies"]["kind"] == "real"
