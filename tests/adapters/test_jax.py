import pytest

from support.coverage import coverage
from support.workloads import (
    assert_agree,
    callers,
    counts,
    last_json,
    need_compiler,
    plain,
    profiled,
    seconds,
)

pytestmark = pytest.mark.large


@pytest.fixture(autouse=True)
def _jax(folder):
    need_compiler("jax")


def test_passes_cover_the_compile_agree_with_a_users_listener_and_change_nothing():
    source = """
        import collections, jax, jax_grad, json, passtime, re
        times = collections.Counter()
        def listen(event, seconds, **_):
            times[event.split("/")[-1].removesuffix("_duration")] += seconds
        jax.monitoring.register_event_duration_secs_listener(listen)
        with passtime.timer("whole"):
            compiled = jax_grad.build()
        print(re.sub(r"(?s)FileNames.*?StackFrames.*?\\n\\n|, metadata={.*?}", "", compiled.as_text()))
        print(json.dumps(times))
    """
    ran = profiled(source)
    own = last_json(ran)
    assert counts(ran, "jax") == dict.fromkeys(own, 1)
    # XLA compiles on several threads, whose times are summed.
    assert seconds(ran, "backend_compile") + ran.json["queued_ns"] / 1e9 >= 0.9 * own.pop("backend_compile")
    assert_agree(ran, {name: seconds(ran, name) for name in own}, own)
    assert callers(ran, "xla") == {"backend_compile"}
    assert coverage(ran.path, "jax", "whole", also=["xla"]) >= 0.9
    assert set(ran.subjects("function")) == {"loss"}
    assert "fusion" in ran.stdout
    assert ran.stdout.splitlines()[:-1] == plain(source).splitlines()[:-1]
    assert ran.warnings == []


def test_a_users_trace_works_and_counts_the_passes_that_passtime_counts():
    ran = profiled("""
        import collections, glob, jax, json
        def build():
            jax.jit(lambda x: jax.numpy.sin(x @ x)).lower(jax.ShapeDtypeStruct((4, 4), "float32")).compile()
        build()
        jax.clear_caches()
        with jax.profiler.trace("trace"):
            build()
        data = jax.profiler.ProfileData.from_file(*glob.glob("trace/**/*.xplane.pb", recursive=True))
        names = [event.name for plane in data.planes for line in plane.lines for event in line.events]
        print(json.dumps(collections.Counter(names)))
    """)
    own, ours = last_json(ran), counts(ran, "xla")
    passes = ("algsimp", "dce", "layout-assignment", "CanonicalizerPass", "Codegen")
    assert {name: ours[name] for name in passes} == {name: own[name] for name in passes}
    assert counts(ran, "jax")["backend_compile"] == 2
    assert ["using JAX's profiler itself" in warning for warning in ran.warnings] == [True]


def test_compiles_in_threads_and_cleared_listeners_leave_the_stages_whole():
    ran = profiled("""
        import concurrent.futures, jax
        jax.monitoring.clear_event_listeners()
        def build(size):
            return jax.jit(lambda x: x @ x).lower(jax.ShapeDtypeStruct((size, size), "float32")).compile()
        with concurrent.futures.ThreadPoolExecutor(3) as pool:
            print(len(list(pool.map(build, range(2, 8)))))
    """)
    assert (ran.stdout, counts(ran, "jax")["backend_compile"]) == ("6\n", 6)
    assert all("ran at the same time" in warning for warning in ran.warnings)


def test_a_worker_is_followed_and_its_hit_in_the_persistent_cache_is_counted(folder):
    ran = profiled(
        """
        import multiprocessing
        def work():
            import jax
            jax.jit(lambda x: x + 1).lower(1.0).compile()
        if __name__ == "__main__":
            for _ in range(2):
                worker = multiprocessing.get_context("spawn").Process(target=work)
                worker.start()
                worker.join()
        """,
        env={
            "JAX_COMPILATION_CACHE_DIR": str(folder / "cache"),
            "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
        },
    )
    assert ran.json["counters"] == {"jax cache hits": 1}
    assert (ran.counts["backend_compile"], ran.counts["layout-assignment"]) == (2, 1)
