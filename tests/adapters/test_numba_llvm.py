import pytest

from support.running import report
from support.workloads import assert_agree, callers, counts, last_json, need_compiler, plain, profiled

SOURCE = """
    import collections, json, numba, re
    @numba.njit
    def total(n):
        result = 0
        for i in range(n):
            result += i * i % 7
        return result
    print(total(100), re.sub(r"0x[0-9a-f]+", "", total.inspect_llvm(total.signatures[0])))
    times, repeats = collections.Counter(), 0
    for stage in total.get_metadata(total.signatures[0])["llvm_pass_timings"]:
        if "full" in stage.name:
            names = [row.pass_name for row in stage.timings.list_records()]
            repeats += len(names) - len(set(names))
        for row in stage.timings.list_records()[:-1]:
            times[row.pass_name.partition(" #")[0]] += row.wall_time
    print(json.dumps([repeats, times]))
"""
STAGES = {
    "Function passes",
    "Module passes (cheap optimization for refprune)",
    "Module passes (full optimization)",
    "Finalize object",
}


@pytest.fixture(autouse=True)
def _numba(folder):
    need_compiler("numba")


@pytest.mark.slow
def test_llvms_passes_fit_under_the_stages_and_change_nothing():
    ran = profiled(SOURCE, flags=["--llvm-passes"])
    assert {"InstCombinePass", "LoopVectorizePass", "Greedy Register Allocator"} <= set(counts(ran, "llvm"))
    assert set(counts(ran, "llvm").values()) == {None}
    assert callers(ran, "llvm") == STAGES
    assert all(ran.passes[stage]["flat_ns"] > 0 for stage in STAGES)  # so nothing had to be scaled down
    assert ran.stdout == plain(SOURCE)
    assert ran.warnings == []


def test_they_are_left_out_unless_asked_for():
    assert counts(profiled(SOURCE), "llvm") == {}


def test_numbas_own_report_still_works_and_lists_each_pass_once():
    # Only the function's own library has a report, so the figures are compared for the function alone.
    source = "import numba; numba.njit(lambda: 1)()\n" + "if True:" + SOURCE
    ran = profiled(source, flags=["--llvm-passes"], env={"NUMBA_LLVM_PASS_TIMINGS": "1"})
    repeats, own = last_json(ran)
    assert repeats == 0
    rows = report(ran.path, "--subject", "function=total")["passes"]
    ours = {row["name"]: row["flat_ns"] / 1e9 for row in rows if row["tool"] == "llvm"}
    assert_agree(ran, {name: ours.get(name, 0) for name in own}, own, 0.25)
