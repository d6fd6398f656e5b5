import pytest

from support.running import run_script

pytestmark = pytest.mark.usefixtures("folder")

COMPILER = """
    import os, tracemalloc, passtime
    def strings(): return [str(n) * 20 for n in range(1000, 21000)]
    with passtime.timer("outer"):
        with passtime.timer("buffer"):
            kept = bytes(5_000_000)
        with passtime.timer("small"):
            kept = strings()
    with passtime.timer("idle"):
        pass
    if os.fork() == 0:
        with passtime.timer("buffer"):
            kept = bytearray(3_000_000)
        os._exit(0)
    os.wait()
    tracemalloc.start()
    kept = strings()
    print(tracemalloc.get_traced_memory()[0])
"""


def test_bytes_go_to_the_innermost_pass_in_every_process():
    ran = run_script(COMPILER, flags=["--allocations"])
    allocated = {name: row["allocated_bytes"] for name, row in ran.passes.items()}
    assert allocated["buffer"] == pytest.approx(8_000_000, rel=0.001)
    assert max(allocated["outer"], allocated["idle"]) < 1000
    # tracemalloc tells what is kept. The numbers, their digits and the list's earlier sizes come on top.
    assert int(ran.stdout) <= allocated["small"] <= 2.5 * int(ran.stdout)


def test_without_the_flag_allocation_is_unknown():
    assert run_script(COMPILER).passes["buffer"]["allocated_bytes"] is None
