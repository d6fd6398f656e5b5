import re
from collections import Counter

import pytest

from support.coverage import coverage
from support.running import run_script
from support.workloads import assert_agree, counts, need_compiler, plain, profiled, seconds


@pytest.fixture(autouse=True)
def _xdsl(folder):
    need_compiler("xdsl")


@pytest.mark.slow
def test_passes_cover_the_compile_agree_with_time_passes_and_change_nothing():
    source = """
        import passtime, sys, xdsl_pipeline
        with passtime.timer("whole"):
            result = xdsl_pipeline.build(*sys.argv[1:])
        print(result)
    """
    ran = profiled(source, "--time-passes")
    report = re.compile(r"^Pass (\S+) took (\S+) seconds\n", re.MULTILINE)
    own, entries = Counter(), Counter()
    for name, taken in report.findall(ran.stdout):
        own[name] += float(taken)
        entries[name] += 1
    assert entries["canonicalize"] == 2
    assert entries.items() <= counts(ran, "xdsl").items()
    assert_agree(ran, {name: seconds(ran, name) for name in own}, own)
    assert coverage(ran.path, "xdsl", "whole", leave_out=["apply_passes"]) >= 0.9
    assert [name.rpartition("/")[2] for name in ran.subjects("file")] == ["loops.mlir"]
    assert report.sub("", ran.stdout) == plain(source)
    assert ran.warnings == []


def test_a_users_own_passes_are_timed_once_each_in_workers_too():
    ran = profiled("""
        import multiprocessing
        from xdsl.context import Context
        from xdsl.dialects.builtin import ModuleOp, StringAttr
        from xdsl.passes import ModulePass, PassPipeline

        class Mine(ModulePass):
            name = "mine"
            def apply(self, ctx, op): pass
        class Heir(Mine):
            name = "heir"
        class Extension(Mine):
            name = "extension"
            def apply(self, ctx, op): super().apply(ctx, op)

        def work(name):
            calls = []
            pipeline = PassPipeline((Mine(), Heir(), Extension()), lambda *_: calls.append(1))
            pipeline.apply(Context(), ModuleOp([], sym_name=StringAttr(name)))
            return len(calls)

        if __name__ == "__main__":
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                print(pool.map(work, ["a", "b"]))
    """)
    assert ran.stdout == "[4, 4]\n"
    assert counts(ran, "xdsl") == {"mine": 2, "heir": 2, "extension": 2}
    assert set(ran.subjects("module")) == {"a", "b"}


def test_record_leaves_the_classes_as_it_found_them():
    output = plain("""
        import passtime
        from xdsl.context import Context
        from xdsl.dialects.builtin import ModuleOp
        from xdsl.passes import ModulePass
        from xdsl.transforms.dead_code_elimination import DeadCodeElimination as Pass

        def state():
            return Pass.apply, ModuleOp.verify, set(vars(ModulePass)), set(vars(ModuleOp))

        before = state()
        with passtime.record() as recording:
            Pass().apply(Context(), ModuleOp([]))
        print(("xdsl", "dce") in recording.profile.names.passes, state() == before)
    """)
    assert output == "True True\n"


def test_a_pass_that_fails_is_charged_and_its_error_is_unchanged():
    ran = run_script("""
        from xdsl.passes import ModulePass
        class Broken(ModulePass):
            name = "broken"
            def apply(self, ctx, op): raise KeyError("mine")
        Broken().apply(None, None)
    """)
    assert (ran.status, counts(ran, "xdsl")) == (1, {"broken": 1})
    assert "KeyError: 'mine'" in ran.stderr
