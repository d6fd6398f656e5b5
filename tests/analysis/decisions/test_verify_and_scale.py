import json
import random
import shutil
import sys
from itertools import combinations
from math import log
from pathlib import Path
from statistics import median

import pytest
from scipy.stats import binomtest

from passtime.analysis.decisions.growth import scaling
from passtime.analysis.decisions.samples import Sample
from passtime.model.names import Pass

from support.native import CLANG, PROGRAM
from support.running import EXAMPLES, MS, by_name, need, passtime, write
from support.runs import run_with

pytestmark = pytest.mark.usefixtures("folder")


def test_the_cython_demo_is_identical_under_passtime(folder):
    pytest.importorskip("Cython")
    shutil.copytree(EXAMPLES / "cython_build", folder, dirs_exist_ok=True)
    options = ["--outputs", "*.c", "--outputs", "build/**/*.so", "--prepare", "rm -rf build *.c"]
    result = passtime(
        "verify", *options, "--", sys.executable, "setup.py", "build_ext", "-j2", env={"CFLAGS": "-O0"}
    )
    assert (result.returncode, result.stdout.splitlines()[0]) == (0, "8 of 8 files identical")


def test_a_clang_build_is_identical_under_passtime():
    write("main.c", PROGRAM)
    result = passtime("verify", "--outputs", "app", "--", need(CLANG), "-O2", "-g", "main.c", "-o", "app")
    assert (result.returncode, result.stdout.splitlines()[0]) == (0, "1 of 1 file identical")


def test_a_compiler_with_timers_can_be_checked_against_one_without():
    write("plain.py", "open('out', 'w').write(str(sorted('compile')))")
    write(
        "timed.py",
        "import passtime\nwith passtime.timer('emit'):\n    open('out', 'w').write(str(sorted('compile')))",
    )
    result = passtime(
        "verify", "--outputs", "out", "--against", f"{sys.executable} plain.py", sys.executable, "timed.py"
    )
    assert result.returncode == 0


def test_a_change_by_profiling_fails_and_is_told_from_an_unstable_output():
    script = 'echo same >a.out; echo "$LD_PRELOAD" >b.out; echo $$ >c.out;'
    script += '[ -z "$PASSTIME_SPOOL" ] || touch d.out'
    result = passtime(
        "verify", "--outputs", "*.out", "--prepare", "rm -f *.out", "--format", "json", "sh", "-c", script
    )
    data = json.loads(result.stdout)
    assert result.returncode == 1
    assert (data["identical"], data["different"], data["unstable"]) == (
        ["a.out"],
        ["b.out", "d.out"],
        ["c.out"],
    )


@pytest.mark.parametrize(
    ("pattern", "message"), [("*.none", "matches no file"), ("*.o", "a.o was not rebuilt")]
)
def test_nothing_to_compare_is_an_error_and_not_a_pass(pattern, message):
    result = passtime("verify", "--outputs", pattern, "--", "sh", "-c", "[ -e a.o ] || touch a.o")
    assert (result.returncode, message in result.stderr) == (2, True)


def sample_of(**times):
    times = {Pass("cc", name): round(ns) for name, ns in times.items()}
    return Sample(times=times, counts={}, resolutions={"cc": 1000}, clocks=frozenset())


def test_scale_tells_a_quadratic_pass_from_a_linear_one_despite_noise_and_a_disturbed_run():
    chance, runs = random.Random(0), []
    for index, size in enumerate((4, 8, 16, 24) * 3):
        noise = chance.uniform(0.95, 1.05) * (5 if index == 3 else 1)
        runs.append((size, sample_of(linear=5 * MS * size * noise, quadratic=MS * size**2 * noise)))
    rows = scaling(runs).passes
    assert [(row.name, row.is_superlinear) for row in rows] == [("quadratic", True), ("linear", False)]
    for row, exponent in zip(rows, (2, 1), strict=True):
        assert row.exponent == pytest.approx(exponent, abs=0.05)
        assert row.interval[0] <= exponent <= row.interval[1]


def test_scale_builds_each_size_in_turn_after_a_warm_up_and_fits_the_times_of_those_builds():
    write(
        "cc.py",
        """
        import sys
        def always(): print(sys.argv[1], file=open("sizes", "a"))
        def if_large(): sum(range(100))
        always(), int(sys.argv[1]) > 8 and if_large()
        """,
    )
    options = ["--sizes", "16,4,8", "--runs", "2", "--timer", "cc:*", "--format", "json"]
    result = passtime("scale", *options, "--", sys.executable, "cc.py", "{n}")
    passes = by_name(json.loads(result.stdout)["passes"])
    assert Path("sizes").read_text().split() == ["4", *["4", "8", "16"] * 2]
    assert ([size for size, _ in passes["if_large"]["points"]], passes["if_large"]["exponent"]) == (
        [16, 16],
        None,
    )

    points = passes["always"]["points"]
    assert [size for size, _ in points] == [4, 8, 16] * 2
    slopes = [log(t / u) / log(m / n) for (m, t), (n, u) in combinations(points, 2) if m != n]
    assert passes["always"]["exponent"] == pytest.approx(median(slopes))


@pytest.mark.parametrize("arguments", ["--sizes 1,2 true", "--sizes 5 echo {n}", "--sizes 0,x echo {n}"])
def test_scale_refuses_what_cannot_show_growth(arguments):
    assert passtime("scale", *arguments.split()).returncode == 2


@pytest.mark.filterwarnings("error")
def test_a_pass_whose_time_never_moves_has_exponent_0():
    run = sample_of(p=5000)
    (row,) = scaling([(size, run) for size in (1, 2, 4, 8) * 2]).passes
    assert (row.exponent, row.is_superlinear) == (0, False)


@pytest.mark.parametrize(("sizes", "runs"), [(3, 1), (2, 2), (4, 1), (2, 3), (4, 3)])
def test_the_interval_of_an_exponent_covers_95_percent_however_few_the_runs(sizes, runs):
    chance, passes = random.Random(1), 400
    points = [
        (size, run_with([MS * size**2 * chance.lognormvariate(0, 0.1) for _ in range(passes)]))
        for size in [2, 4, 8, 16][:sizes] * runs
    ]
    covered = sum(row.interval[0] <= 2 <= row.interval[1] for row in scaling(points).passes)
    assert binomtest(covered, passes, 0.95, alternative="less").pvalue > 0.01


def test_two_runs_give_an_exponent_an_interval_only_if_they_are_counted():
    timed, counted = (
        scaling([(size, run_with([MS * size**2], clock)) for size in (1, 8)])
        for clock in ("wall", "instructions")
    )
    assert (timed.passes[0].interval, "no interval" in timed.warnings[0]) == (None, True)
    assert (counted.passes[0].is_superlinear, counted.warnings) == (True, [])
    assert counted.passes[0].interval == pytest.approx((2, 2), abs=0.02)
