import json
import shutil
import sys

import pytest

from passtime.analysis.decisions.growth import scaling
from passtime.analysis.decisions.samples import Sample
from passtime.model.names import Pass

from support.native import CLANG, PROGRAM
from support.running import EXAMPLES, by_name, need, passtime, write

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
    script = 'echo same >a.out; echo "$LD_PRELOAD" >b.out; date +%N >c.out;'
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


def test_scale_tells_a_quadratic_pass_from_a_linear_one():
    write(
        "cc.py",
        """
        import sys, time
        def linear(n): time.sleep(n / 200)
        def quadratic(n): time.sleep(n * n / 1000)
        linear(int(sys.argv[1])), quadratic(int(sys.argv[1]))
        """,
    )
    options = ["--sizes", "4,8,16,24", "--timer", "cc:*", "--format", "json"]
    passes = by_name(
        json.loads(passtime("scale", *options, "--", sys.executable, "cc.py", "{n}").stdout)["passes"]
    )
    assert [passes[name]["exponent"] for name in ("linear", "quadratic")] == pytest.approx([1, 2], abs=0.25)
    assert [passes[name]["is_superlinear"] for name in ("linear", "quadratic")] == [False, True]


@pytest.mark.parametrize("arguments", ["--sizes 1,2 true", "--sizes 5 echo {n}", "--sizes 0,x echo {n}"])
def test_scale_refuses_what_cannot_show_growth(arguments):
    assert passtime("scale", *arguments.split()).returncode == 2


@pytest.mark.filterwarnings("error")
def test_a_pass_whose_time_never_moves_has_exponent_0():
    run = Sample(times={Pass("cc", "p"): 5000}, counts={}, resolutions={"cc": 1000}, clocks=frozenset())
    (row,) = scaling([(size, run) for size in (1, 2, 4, 8) * 2]).passes
    assert (row.exponent, row.is_superlinear) == (0, False)
