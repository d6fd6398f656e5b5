import json
import subprocess
import sys

import pytest

from support.coverage import coverage
from support.running import EXAMPLES, run_script, write


@pytest.fixture(autouse=True)
def _numba(folder):
    pytest.importorskip("numba")


def test_passes_keep_their_names_cover_the_compile_and_match_numbas_own_events():
    ran = run_script(
        """
        import collections, json, passtime
        from numba.core import event
        from kernels import summarise
        with event.install_recorder("numba:run_pass") as own, passtime.timer("whole"):
            summarise.compile("(int64,)")
        started = [each.data["name"].partition(" [")[0] for _, each in own.buffer if each.is_start]
        print(json.dumps(collections.Counter(started)))
        """,
        env={"PYTHONPATH": str(EXAMPLES / "numba_kernels")},
    )
    own = json.loads(ran.stdout)
    assert own["native_lowering"] > 10
    assert {name: ran.counts[name] for name in own} == own
    assert {"Function passes", "Module passes (full optimization)", "Finalize object"} <= set(ran.counts)
    assert {"kernels.escape_time", "kernels.summarise"} <= set(ran.subjects("function"))
    assert coverage(ran.path, "numba", within="whole", leave_out=["compile"]) >= 0.9
    assert ran.warnings == []


def test_record_attaches_to_a_numba_that_is_already_imported_and_detaches_after():
    code = """if True:
        import numba, passtime
        with passtime.record() as recording:
            numba.njit(lambda: 1)()
        print(numba.njit(lambda: 2)(), numba.core.event._registered["numba:run_pass"])
        print(("numba", "native_lowering") in recording.profile.names.passes)
    """
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ran.stdout == "2 []\nTrue\n"


def test_a_function_that_has_a_timer_still_compiles_and_a_cache_hit_is_counted():
    write("maths.py", "def double(x):\n    return 2 * x")
    source = "import maths, numba\nprint(maths.double(1), numba.njit(cache=True)(maths.double)(2))"
    cold, flags = run_script(source, flags=["--timer", "maths:*"]), ["--timer", "maths:*"]
    assert (cold.stdout, cold.counts["double"], cold.json["counters"]) == ("2 4\n", 1, {})
    assert run_script(source, flags=flags).json["counters"] == {"numba cache hits": 1}
