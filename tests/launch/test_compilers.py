"""Under `run`, C and C++ compilers give their passes, and their outputs and diagnostics do not change."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from support.native import (
    CLANG,
    COMPILERS,
    GCC,
    OLD_CLANG,
    PROGRAM,
    leaves_no_mark,
    on_terminal,
    rows,
    tool_of,
)
from support.running import need, run, write
from support.tools import need_flags

pytestmark = pytest.mark.usefixtures("folder")
every_compiler = pytest.mark.parametrize("cc", COMPILERS)
A_PASS = {"clang": "Frontend", "gcc": "preprocessing"}


def assert_timed(ran, cc, untimed=()):
    assert rows(ran, tool_of(cc))[A_PASS[tool_of(cc)]]["cumulative_ns"] > 0
    assert [text for text in ran.warnings if "no passes" in text.lower() or "missing" in text] == [*untimed]


@every_compiler
@pytest.mark.parametrize(
    "arguments",
    [
        "-O2 -g -Wall -c main.c",
        "-O2 -g -grecord-gcc-switches -frecord-gcc-switches -c main.c -MD",
        "-O2 -Werror main.c -o app && ./app",
        "-O2 -pipe -c main.c -o /dev/null",
        "-S main.c -o -",
        "-Wall -fsyntax-only main.c",
        "-O2 -flto -frandom-seed=1 -c main.c",
        "@arguments",
    ],
)
def test_a_compile_is_timed_and_leaves_no_mark(cc, arguments):
    need(cc)
    sources = {"main.c": PROGRAM, "arguments": "-c 'main.c'\n-o \"a b.o\"", "main.json": "the user's own"}
    ran = leaves_no_mark(f"{cc} {arguments}", sources)
    assert_timed(ran, cc)
    assert "main.c" in ran.subjects("file")


@every_compiler
def test_equal_file_names_in_different_folders_stay_apart(cc):
    need(cc)
    sources = {"a/util.c": PROGRAM, "b/util.c": PROGRAM, "c/one.c": "int a;", "c/two.c": "int b;"}
    ran = leaves_no_mark(f"(cd a; {cc} -c util.c) & (cd b; {cc} -c util.c); wait; {cc} -c c/*.c", sources)
    timed = {row["file"] for row in ran.json["processes"] if row["file"]}
    assert timed == set(sources)
    assert_timed(ran, cc)


@pytest.mark.parametrize("flags", [[], ["--timeline"]])
def test_a_header_has_one_row_whichever_folder_it_is_included_from(flags):
    cc = need(CLANG)
    sources = {"common.h": "int x;"}
    for name in "ab":
        sources |= {f"{name}/config.h": '#include "../common.h"', f"{name}/util.c": '#include "config.h"'}
    script = f"(cd a; {cc} -c util.c); (cd b; {cc} -c util.c); {cc} -c a/util.c"
    headers = leaves_no_mark(script, sources, flags=flags).subjects("header")
    counts = {name: row["count"] for name, row in headers.items()}
    assert counts == {"a/config.h": 2, "b/config.h": 1, "common.h": 3}
    assert [chain["via"] for chain in headers["common.h"]["chains"]] == [["a/config.h"], ["b/config.h"]]


@every_compiler
def test_probes_assembly_and_failures_behave_as_ever(cc):
    need(cc)
    script = f"""
        {cc} --version; {cc} -E main.c; {cc} -M main.c; {cc} -print-prog-name=ld; {cc} -Werror -c empty.s
        echo 'int x;' | {cc} -xc -c - -o piped.o
        {cc} -c missing.c; {cc} --no-such-flag -c main.c; {cc} -Wall -Werror -c main.c
    """
    ran = leaves_no_mark(script, {"main.c": PROGRAM, "empty.s": ""})
    assert ran.status == 1
    # Unlike clang's driver, GCC's leaves it to the compiler to find that a file is missing.
    assert_timed(ran, cc, ["1 run of gcc has CPU time but no passes: it failed."] * (tool_of(cc) == "gcc"))


@every_compiler
@pytest.mark.parametrize("flags", ["-Wall", "-Wall -Werror"])
def test_diagnostics_on_a_terminal_keep_their_colours(cc, flags):
    write("main.c", PROGRAM)
    command = f"{need(cc)} {flags} -c main.c"
    plain = on_terminal(command, profiled=False)
    assert b"\x1b[" in plain
    assert on_terminal(command, profiled=True) == plain


def test_gcc_builds_with_header_units_although_its_timers_can_crash_on_them():
    sources = {
        "a.h": "template <class T> T twice(T x) { return x + x; }",
        "b.cpp": 'import "a.h";\nint i = twice(1);',
    }
    flags = "-std=c++20 -fmodules-ts"
    ran = leaves_no_mark(f"g++ {flags} -xc++-header a.h && g++ {flags} -c b.cpp && rm -r gcm.cache", sources)
    assert ran.status == 0


@pytest.mark.parametrize("cc", [CLANG, OLD_CLANG])
def test_the_users_own_trace_is_kept_and_used(cc):
    write("main.c", PROGRAM)
    ran = run(need(cc), "-ftime-trace", "-O2", "-c", "main.c")
    spans = [
        e for e in json.loads(Path("main.json").read_text())["traceEvents"] if e["name"] == "ExecuteCompiler"
    ]
    queued_ns = 1000 * spans[0]["dur"] - ran.passes["ExecuteCompiler"]["cumulative_ns"]
    assert -10_000 < queued_ns < 1000 * spans[0]["dur"] - 0.1 * ran.json["cpu_ns"]


def test_the_writing_of_a_trace_is_a_row_of_its_own_and_all_fits_in_the_process():
    write("main.c", PROGRAM)
    ran = run(need(CLANG), "-O2", "-c", "main.c")
    assert rows(ran, "passtime")["writing the trace"]["flat_ns"] > 0
    assert ran.json["work_ns"] <= ran.json["wall_ns"] * 1.05


def test_the_users_own_time_report_is_shown_and_used():
    write("main.c", PROGRAM)
    ran = run(need(GCC), "-ftime-report", "-O2", "-c", "main.c")
    assert ran.stderr.count("Time variable") == 1
    assert rows(ran, "gcc")


def test_gccs_passes_cover_even_a_small_compile_and_fit_in_its_time():
    write("main.c", PROGRAM)
    ran = run(need(GCC), "-O2", "-S", "main.c")
    (cc1,) = [row for row in ran.json["processes"] if row["program"] == "cc1"]
    passes = [row["flat_ns"] for name, row in rows(ran, "gcc").items() if row["flat_ns"] and name != "gcc"]
    assert len(passes) > 50
    assert 0.3 * cc1["cpu_ns"] < sum(passes) < cc1["end_ns"] - cc1["start_ns"]


def test_only_granularity_0_gives_every_small_pass_its_flat_time():
    write("main.c", PROGRAM)
    command = [need(CLANG), "-O2", "-c", "main.c"]
    assert rows(run(*command), "clang")["InstCombinePass"]["flat_ns"] > 0
    coarse = run(*command, flags=["--granularity", "5000000"])
    assert not rows(coarse, "clang")["InstCombinePass"]["flat_ns"]


@pytest.mark.parametrize("flags", ["", "-flto=thin"])
def test_lld_is_timed(flags):
    need_flags(CLANG, *flags.split(), "-fuse-ld=lld")
    ran = leaves_no_mark(f"{CLANG} -O2 {flags} -fuse-ld=lld main.c -o app")
    assert rows(ran, "lld")["ExecuteLinker"]["count"] == 1


@pytest.mark.parametrize(("cc", "sanitizer"), [(GCC, "address"), (CLANG, "address"), (CLANG, "undefined")])
def test_sanitized_programs_build_and_run(cc, sanitizer):
    need_flags(cc, f"-fsanitize={sanitizer}")
    script = f"{cc} -fsanitize={sanitizer} main.c -o app && ./app && ASAN_OPTIONS=detect_leaks=0 ./app"
    assert leaves_no_mark(script).stdout == "10\n10\n"


def test_ccache_stores_nothing_of_ours_and_a_hit_is_reported(folder):
    need("ccache")
    write("main.c", PROGRAM)
    command, cache = ["ccache", "gcc", "-Wall", "-g", "-c", "main.c"], {"CCACHE_DIR": str(folder / "cache")}
    plain = subprocess.run(command[1:], capture_output=True, text=True)
    expected = Path("main.o").read_bytes()
    miss = run(*command, env=cache)
    assert_timed(miss, GCC)
    assert not any("cache" in text for text in miss.warnings)
    later = subprocess.run(command, capture_output=True, text=True, env=os.environ | cache)
    assert (later.stderr, Path("main.o").read_bytes()) == (plain.stderr, expected)
    assert any("1 of 1 compiles through a cache" in text for text in run(*command, env=cache).warnings)


@every_compiler
def test_a_configured_cmake_tree_is_profiled_and_then_has_nothing_to_do(cc):
    need("cmake"), need("ninja")
    write("main.c", PROGRAM)
    write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(a C)\nadd_executable(app main.c)")
    configure = ["cmake", "-GNinja", "-Bbuild", f"-DCMAKE_C_COMPILER={need(cc)}"]
    subprocess.run(configure, check=True, capture_output=True)
    assert_timed(run("cmake", "--build", "build"), cc)
    again = run("ninja", "-C", "build")
    assert "no work to do" in again.stdout
    assert any("up to date" in text for text in again.warnings)


def test_traces_are_deleted_while_the_build_runs():
    write("main.c", PROGRAM)
    script = f"""
        {need(CLANG)} -c main.c
        for _ in $(seq 600); do ls "$PASSTIME_SPOOL" | grep -q timing || exit 0; sleep 0.05; done; exit 1
    """
    ran = run("sh", "-c", script)
    assert ran.status == 0
    assert_timed(ran, CLANG)


@every_compiler
def test_output_through_a_link_to_stdout_arrives_and_the_link_stays(cc):
    need(cc)
    script = f"ln -s /proc/self/fd/1 out; {cc} -S -o out main.c | cat; readlink out; rm out"
    assert leaves_no_mark(script).stdout.endswith("/proc/self/fd/1\n")


def test_a_compile_that_is_killed_keeps_its_cpu_time_and_is_named():
    write("slow.cpp", "constexpr int f(int n) { while (n--) {} return n; }\nconstexpr int x = f(1e9);")
    compile = f"{need(CLANG)} -std=c++20 -Wno-everything -fconstexpr-steps=2000000000 -c slow.cpp"
    ran = run("sh", "-c", f"(ulimit -t 1; exec {compile}); exit")  # at the hard limit the signal is SIGKILL
    assert ran.json["cpu_ns"] > 200_000_000
    assert any("The compile of slow.cpp was killed" in text for text in ran.warnings)
    assert not any("up to date" in text for text in ran.warnings)
