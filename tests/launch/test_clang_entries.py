"""clang's spans give the same profile whether they are taken from its memory or LLVM writes them."""

import subprocess

import pytest

from passtime import load

from support.native import CLANG, OLD_CLANG, PROGRAM, leaves_no_mark, rows
from support.running import need, run, write

pytestmark = pytest.mark.usefixtures("folder")

SOURCE = f"""
    #include "shapes.h"
    template <class T> T twice(T x) {{ return x + x; }}
    int größe(Box<int> box, int n) {{ int sum = 0; while (n--) sum += twice(box.size * n); return sum; }}
    int {"long" * 20_000}() {{ return twice(1.5); }}
"""
HEADER = """
    #include <stddef.h>
    template <class T> struct Box { T size; static constexpr size_t bytes = sizeof(T); };
"""

# A library of the user's, in front of LLVM's, whose profiler looks like no known one.
OTHER_LAYOUT = """
    extern "C" const char *instance() __asm__("_ZN4llvm28getTimeTraceProfilerInstanceEv");
    const char *instance() {
        static const char unknown[64] = {};
        static int calls;
        return calls++ ? unknown : nullptr;
    }
"""


def has_totals(ran):
    """Only LLVM's writer states them."""
    return any(process.stated.label for process in load(ran.path).processes)


def counts_of(ran):
    kinds = ("header", "template", "function")
    subjects = {(kind, name): row["count"] for kind in kinds for name, row in ran.subjects(kind).items()}
    # In LLVM's whole microseconds, one short pass over a function can seem to be inside its neighbour.
    subjects |= {key: None for key in subjects if key[0] == "function"}
    # The row of a process without passes is named after its program, as is a driver that starts another.
    passes = {name: row["count"] for name, row in rows(ran, "clang").items() if not name.startswith("clang")}
    return passes, subjects, ran.warnings


@pytest.mark.parametrize("cc", [CLANG, OLD_CLANG])
def test_both_ways_give_the_same_passes_counts_and_subjects(cc):
    write("main.cpp", SOURCE)
    write("shapes.h", HEADER)
    command = [need(cc), "-O2", "-g", "-c", "main.cpp"]
    ran = run(*command)
    assert not has_totals(ran)
    from_memory = counts_of(ran)
    assert {("header", "shapes.h"), ("template", "Box<int>")} <= from_memory[1].keys()
    # With the flag, clang also describes every span.
    ran = run(*command, env={"PASSTIME_CLANG_FLAG": "1"})
    assert has_totals(ran)
    assert counts_of(ran) == from_memory


def test_a_coarser_trace_keeps_its_totals():
    write("main.c", PROGRAM)
    assert has_totals(run(need(CLANG), "-c", "main.c", flags=["--granularity", "500"]))


def test_an_unknown_layout_is_left_to_llvms_writer(folder):
    write("other.cpp", OTHER_LAYOUT)
    subprocess.run([need("g++"), "-shared", "-fPIC", "other.cpp", "-o", "other.so"], check=True)
    ran = leaves_no_mark(f"{need(CLANG)} -O2 -c main.c", env={"LD_PRELOAD": str(folder / "other.so")})
    assert has_totals(ran)
    assert ran.counts["ExecuteCompiler"] == 1
    assert "outer" not in ran.counts
