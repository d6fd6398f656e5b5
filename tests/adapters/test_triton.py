import pytest

from support.coverage import coverage
from support.workloads import assert_agree, counts, last_json, need_compiler, plain, profiled, seconds

pytestmark = pytest.mark.large


@pytest.fixture(autouse=True)
def _triton(folder, monkeypatch):
    need_compiler("triton")
    monkeypatch.setenv("TRITON_CACHE_DIR", str(folder / "cache"))


def test_stages_cover_the_compile_agree_with_a_users_listener_and_change_nothing(folder):
    source = """
        import json, passtime, triton, triton_matmul
        heard = {}
        triton.knobs.compilation.listener = lambda times, **_: heard.update(times.lowering_stages)
        with passtime.timer("whole"):
            print(triton_matmul.build())
        print(json.dumps({stage: us / 1e6 for stage, us in heard.items()}))
    """
    ran = profiled(source)
    own = last_json(ran)
    assert counts(ran, "triton") == dict.fromkeys([*own, "compile", "get_cache_key", "make_ir"], 1)
    del own["cubin"]  # a wait for ptxas, which has its own row
    # Triton's figures include writing each stage's result to the cache.
    assert_agree(ran, {name: seconds(ran, name) for name in own}, own, 0.25)
    assert any(process["program"].startswith("ptxas") for process in ran.json["processes"])
    assert coverage(ran.path, "triton", "whole", leave_out=["compile"]) >= 0.9
    assert set(ran.subjects("function")) == {"matmul"}
    alone = plain(source, env={"TRITON_CACHE_DIR": str(folder / "other")})
    assert ran.stdout.splitlines()[:-1] == alone.splitlines()[:-1]
    assert (ran.json["counters"], ran.warnings) == ({}, [])


def test_a_worker_is_followed_and_a_cache_hit_is_counted():
    ran = profiled("""
        import concurrent.futures, triton_matmul
        if __name__ == "__main__":
            with concurrent.futures.ProcessPoolExecutor(1) as pool:
                print(pool.submit(triton_matmul.build).result() == triton_matmul.build())
    """)
    assert (ran.stdout, ran.counts["compile"], ran.counts["llir"]) == ("True\n", 2, 1)
    assert ran.json["counters"] == {"triton cache hits": 1}
