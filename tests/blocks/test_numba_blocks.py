import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from passtime.blocks.llvm.syntax import opcode

from support.blocks import functions
from support.running import EXAMPLES, run, run_script, write

STEPS = 10_753_840
"""Of the numbers up to 100,000."""


@pytest.fixture(autouse=True)
def collatz(folder):
    pytest.importorskip("numba")
    shutil.copy(EXAMPLES / "blocks/collatz.py", folder)


def steps_counted(name):
    """A block runs one step for each `select` in it that came from `step`."""
    total = 0
    for function in functions():
        for block in function.blocks if name in function.name else ():
            places = [function.places[index] for index in block.places if index >= 0]
            in_step = [text for text, index in zip(block.listing, block.places, strict=False) if index >= 0]
            total += block.count * sum(
                place.function == "step" and " = select " in text
                for place, text in zip(places, in_step, strict=True)
            )
    return total


def test_counts_reproduce_what_the_function_computes_serially_and_on_pinned_threads():
    ran = run_script(
        """
        import os
        from collatz import parallel_steps, steps
        parallel_steps(0)
        cores = sorted(os.sched_getaffinity(0))
        for index, thread in enumerate(os.listdir("/proc/self/task")):
            os.sched_setaffinity(int(thread), [cores[index % len(cores)]])
        print(steps(100_000), parallel_steps(100_000))
        """,
        flags=["--blocks"],
        env={"NUMBA_NUM_THREADS": "2"},
    )
    assert (ran.stdout, ran.warnings) == (f"{STEPS} {STEPS}\n", [])
    assert "Warning" not in ran.stderr
    assert steps_counted("collatz.steps(int64)") == steps_counted("parallel loop at collatz.py") == STEPS
    lines = Path("collatz.py").read_text().splitlines()
    for function in functions():
        for place in function.places:
            if place.function == "step" and place.inlined_at >= 0:
                caller = function.places[place.inlined_at]
                assert (Path(caller.file).name, lines[caller.line - 1].strip()) == (
                    "collatz.py",
                    "n = step(n)",
                )


@pytest.mark.slow
@pytest.mark.parametrize("cpu", ["", "generic"])
def test_parallel_loops_of_one_shape_stay_apart_whether_or_not_their_bodies_are_inlined(cpu):
    shutil.copy("collatz.py", "twin.py")
    run_script(
        "import collatz, twin; collatz.parallel_steps(100_000), twin.parallel_steps(3)",
        flags=["--blocks"],
        env={"NUMBA_CPU_NAME": cpu} if cpu else {},
    )
    assert steps_counted("parallel loop at collatz.py") == STEPS
    assert steps_counted("parallel loop at twin.py") == 0 + 1 + 7


@pytest.mark.slow
def test_the_listing_has_the_opcodes_of_the_code_without_passtime():
    source = """
        import json, numpy, numba
        from numba.core.codegen import CPUCodeLibrary
        finalize, opcodes = CPUCodeLibrary._finalize_final_module, {}
        def spy(library):
            for function in library._final_module.functions:
                if function.name.startswith("_ZN8__main__5total"):
                    opcodes["total"] = [
                        [each.opcode for each in block.instructions if "@llvm.lifetime" not in str(each)]
                        for block in function.blocks
                    ]
            finalize(library)
        CPUCodeLibrary._finalize_final_module = spy
        @numba.njit
        def total(values):
            result = 0
            for index in range(values.size):
                result += values[index]
            return result + numpy.sort(values)[0]
        total(numpy.arange(1000))
        print(json.dumps(opcodes["total"]))
    """
    plain = json.loads(run_script(source).stdout)
    run_script(source, flags=["--blocks"])
    (total,) = [function for function in functions() if function.name.startswith("total(")]
    assert len(plain) > 10
    assert [list(map(opcode, block.listing)) for block in total.blocks] == plain


@pytest.mark.slow
def test_the_cache_is_neither_poisoned_nor_allowed_to_hide_a_function():
    write(
        "app.py", "import numba\n@numba.njit(cache=True)\ndef double(x):\n    return 2 * x\nprint(double(4))"
    )
    for _ in ("cold", "warm"):
        before = {path: path.read_bytes() for path in Path().rglob("*.nb?")}
        assert run(sys.executable, "app.py", flags=["--blocks"]).stdout == "8\n"
        assert [(function.name, function.entries) for function in functions()] == [("double(int64)", 1)]
        assert {path: path.read_bytes() for path in Path().rglob("*.nb?")} == before
        assert subprocess.check_output([sys.executable, "app.py"], text=True) == "8\n"
    assert before


@pytest.mark.slow
def test_a_notebook_can_count_in_several_cells_and_is_told_of_code_compiled_earlier():
    write(
        "notebook.py",
        """
        import numba, passtime
        from collatz import step
        step(1)
        fail = numba.njit(lambda n: 1 // n)
        for cell in (1, 2):
            with passtime.record(blocks=True) as recording:
                for n in range(cell + 1):
                    try:
                        fail(n)
                    except ZeroDivisionError:
                        pass
            recording.profile.save(f"cell{cell}")
        print(recording.profile.warnings, fail(1), numba.njit(lambda: 5)())
        """,
    )
    result = subprocess.run([sys.executable, "notebook.py"], capture_output=True, text=True)
    assert (result.stderr, result.stdout.endswith(" 1 5\n")) == ("", True)
    assert "without counters: step." in result.stdout
    assert [[function.entries for function in functions(f"cell{cell}")] for cell in (1, 2)] == [[2], [3]]


@pytest.mark.slow
def test_ufuncs_and_threads_without_the_gil_count_exactly():
    ran = run_script(
        """
        import numba, numpy, threading
        from collatz import steps
        free = numba.njit(nogil=True)(steps.py_func)
        free(1)
        threads = [threading.Thread(target=free, args=[100_000]) for _ in range(2)]
        [thread.start() for thread in threads], [thread.join() for thread in threads]
        print(numba.vectorize(["int64(int64)"])(lambda x: x + 1)(numpy.arange(3)))
        """,
        flags=["--blocks"],
    )
    assert (ran.stdout, ran.warnings) == ("[1 2 3]\n", [])
    assert steps_counted("collatz.steps") == 2 * STEPS
