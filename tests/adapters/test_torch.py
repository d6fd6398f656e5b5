import pytest

from support.coverage import coverage
from support.running import need
from support.workloads import assert_agree, counts, last_json, need_compiler, plain, profiled, seconds

pytestmark = pytest.mark.large

SUMS = {"create_proxy", "get_fake_value", "variable_builder_call", "wrap_to_fake_tensor_and_record"}
"""Not regions: Dynamo adds up these overlapping parts of bytecode_tracing by itself."""


@pytest.fixture(autouse=True)
def _torch(folder):
    need_compiler("torch")


def test_passes_cover_the_compile_agree_with_compile_times_and_change_nothing(folder):
    need("g++")
    source = """
        import json, passtime, torch_block
        from torch._dynamo import utils
        with passtime.timer("whole"):
            result = torch_block.build()
        print(result, dict(utils.counters["frames"]), dict(utils.counters["stats"]))
        print(json.dumps(utils.compilation_time_metrics))
    """
    cache = {"TORCHINDUCTOR_CACHE_DIR": str(folder / "cache")}
    cold = profiled(source, env=cache)
    own = {name: times for name, times in last_json(cold).items() if name not in SUMS}
    assert {"_compile.compile_inner", "Scheduler.codegen", "build_guards"} <= set(own)
    assert {name: len(times) for name, times in own.items()}.items() <= counts(cold, "torch").items()
    # torch's figures include its waits for the C++ compiler, so only passes that never wait can agree.
    busy = ("bytecode_tracing", "Scheduler.__init__", "GraphLowering.run", "build_guards")
    assert_agree(cold, {name: seconds(cold, name) for name in busy}, {name: sum(own[name]) for name in busy})
    assert all(seconds(cold, name) <= 1.1 * sum(times) + 0.5 for name, times in own.items())
    assert coverage(cold.path, "torch", "whole", leave_out=["dynamo"]) >= 0.9
    assert "Sequential" in cold.subjects("function")
    assert "cc1plus" in {process["program"] for process in cold.json["processes"]}
    assert cold.json["counters"] == {}
    assert not any("could not" in warning or "the pass" in warning for warning in cold.warnings)
    result = cold.stdout.splitlines()[0]

    assert profiled(source, env=cache).json["counters"]["torch cache hits"] >= 1
    # The C++ that Inductor generates is cached by its text, so this compiles all but that again.
    again = cache | {"TORCHINDUCTOR_FX_GRAPH_CACHE": "0", "TORCHINDUCTOR_AUTOGRAD_CACHE": "0"}
    kernels = set((folder / "cache").rglob("*.cpp"))
    assert plain(source, env=again).splitlines()[0] == result
    assert set((folder / "cache").rglob("*.cpp")) == kernels


def test_torchs_own_profiler_works_and_a_failed_compile_leaves_no_pass_open():
    ran = profiled("""
        import torch
        def double(x):
            return 2 * x
        def refuse(graph, inputs):
            raise ValueError("no")
        try:
            torch.compile(double, backend=refuse)(torch.ones(2))
        except Exception as error:
            print(type(error).__name__)
        with torch.profiler.profile() as profiler:
            print(torch.compile(double, backend="eager")(torch.ones(2)).tolist())
        print(any("build_guards" in event.name for event in profiler.events()))
    """)
    assert ran.stdout == "BackendCompilerFailed\n[2.0, 2.0]\nTrue\n"
    assert counts(ran, "torch")["dynamo"] == 2
    assert set(ran.subjects("function")) == {"double"}
    assert ran.warnings == []
