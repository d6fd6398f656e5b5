"""Counts of real programs, against SanitizerCoverage's in the same run."""

import os
import subprocess

import pytest

from support.blocks import PROGRAMS, Oracle, counts
from support.native import CLANG
from support.running import EXAMPLES, need, passtime, run, write

pytestmark = pytest.mark.usefixtures("folder")

FLOW = PROGRAMS / "flow.c"
CASES = [
    (EXAMPLES / "blocks/interp.c", "300"),
    (EXAMPLES / "blocks/sort.c", "5000"),
    (EXAMPLES / "blocks/matmul.c", "2 37"),
    (EXAMPLES / "blocks/recurse.c", "20"),
    (PROGRAMS / "traps.c", ""),
    (PROGRAMS / "loops.c", ""),
    (PROGRAMS / "exceptions.cpp", ""),
    (FLOW, "exit"),
    (FLOW, "longjmp"),
    (FLOW, "fork"),
]


def errors(oracle):
    ours, theirs = counts(), oracle.counts()
    assert sum(theirs.values()) > 100
    assert len(theirs) >= 0.9 * len(ours)
    return {
        block: None if ours[block] is None else ours[block] - n
        for block, n in theirs.items()
        if ours[block] != n
    }


@pytest.mark.slow_after_first
@pytest.mark.parametrize(("source", "arguments"), CASES, ids=lambda value: getattr(value, "stem", value))
@pytest.mark.parametrize(
    ("level", "placement"), [("-O2", "tree"), ("-O0", "tree"), ("-O3", "every-block"), ("-O3", "fast")]
)
def test_every_block_has_the_oracles_count_and_the_output_is_unchanged(
    monkeypatch, source, arguments, level, placement
):
    compiler = "clang++-19" if source.suffix == ".cpp" else CLANG
    oracle = Oracle(monkeypatch, compiler, [level, source], placement)
    subprocess.run([compiler, level, source, "-o", "plain"], check=True)
    ran = run("./program", *arguments.split(), flags=["--blocks"])
    assert (ran.stdout, ran.warnings) == (
        subprocess.check_output(["./plain", *arguments.split()], text=True),
        [],
    )
    assert errors(oracle) == {}


@pytest.mark.slow_after_first
@pytest.mark.parametrize("how", ["kill", "deep", "segv"])
def test_counts_are_within_one_after_a_sudden_death(monkeypatch, how):
    oracle = Oracle(monkeypatch, CLANG, ["-O2", FLOW])
    ran = run("sh", "-c", f"(ulimit -t 1; exec ./program {how}); exit", flags=["--blocks"])
    assert ran.status > 128
    theirs = oracle.counts()
    for block, error in errors(oracle).items():
        assert error in (-1, 1) or (error is None and theirs[block] == 0)
        assert error is not None or any("negative" in text for text in ran.warnings)


def test_fast_counters_leave_no_store_in_a_loop_and_a_kill_loses_only_that_loop():
    source = """
        volatile long rounds;
        int main(int argc, char **argv) {
            for (int i = 0; i < 1000 * argc; i++) rounds++;
            for (long i = 0; i < 1L << 62; i++) rounds += argc;
        }
    """
    write("spin.c", source)
    highest = {}
    for placement in ("tree", "fast"):
        passtime("instrument", "--counters", placement, "--", need(CLANG), "-O1", "spin.c")
        assert run("sh", "-c", "(ulimit -t 1; exec ./a.out); exit", flags=["--blocks"]).status > 128
        highest[placement] = max(filter(None, counts().values()))
    assert highest["fast"] == 1000 < 1_000_000 < highest["tree"]


def test_atomic_counters_are_exact_on_threads_pinned_to_different_cores(monkeypatch):
    assert len(os.sched_getaffinity(0)) > 1 or pytest.skip("needs two cores")
    subprocess.run(["sed", "s/500000/20000/", FLOW], stdout=open("flow.c", "w"), check=True)  # noqa: SIM115
    oracle = Oracle(monkeypatch, CLANG, ["-O2", "flow.c", "-pthread"], "atomic")
    assert run("./program", "threads", flags=["--blocks"]).warnings == []
    assert errors(oracle) == {}
