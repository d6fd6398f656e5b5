"""The instruction clock. The oracles are loops of a known length, callgrind, and a plain build."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import passtime as library

from support.native import CLANG, GCC
from support.running import need, need_flags, passtime, report, run, write

pytestmark = pytest.mark.usefixtures("folder", "valgrind")

INCLUDE = Path(library.__file__).with_name("include")
FIRST_HEADER = Path(__file__).parents[1] / "include/fixtures/include-1.tar.gz"
LLD = "ld.lld-19"
CLOCK = ["--clock", "instructions"]
SOURCE = "int sum(int *a, int n) { int s = 0; while (n--) s += a[n] * n; return s; }\n"
LOOPS = """
    #define PASSTIME_IMPLEMENTATION
    #include <passtime.h>
    #include <pthread.h>
    #include <stdio.h>
    #include <sys/wait.h>
    #include <unistd.h>

    #ifndef EXTRA
    #define EXTRA 0
    #endif
    static void execute(long count) { __asm__ volatile("1: sub $2, %0; jg 1b" : "+r"(count)); }
    static void *work(void *count) {
        PASSTIME_SCOPE("on a thread");
        execute((long)count);
        return NULL;
    }
    int main(int argc, char **argv) {
        pthread_t threads[2];
        for (int index = 0; index < 2; index++) pthread_create(&threads[index], NULL, work, (void *)20000000);
        {
            PASSTIME_SCOPE("outer");
            execute(3000000 + EXTRA);
            usleep(50000);
            PASSTIME_SCOPE_ON("inner", "function", "f");
            execute(1000000);
        }
        for (int index = 0; index < 2; index++) pthread_join(threads[index], NULL);
        if (fork() == 0) {
            PASSTIME_SCOPE("in a child");
            execute(2000000);
        } else {
            wait(NULL);
            execute(5000000);
            puts(argv[0]);
        }
    }
"""
KNOWN = {"on a thread": 40_000_000, "outer": 3_000_000, "inner": 1_000_000, "in a child": 2_000_000}
SLACK = 200
"""For the code around a loop."""


@pytest.fixture
def valgrind():
    return need("valgrind")


def counted(*command, flags=(), **options):
    ran = run(*command, flags=[*CLOCK, *flags], **options)
    data = report(ran.path, "--view", "processes")
    assert (data["clocks"] in (["instructions"], []), data["work_ns"] in (None, 0)) == (True, True)
    flat = {row["name"]: row["flat_instructions"] or 0 for row in data["passes"]}
    assert sum(flat.values()) + data["unattributed_instructions"] == data["work_instructions"]
    return ran, data, flat


def loops(*flags, include=INCLUDE, name="loops"):
    write("loops.c", LOOPS)
    subprocess.run(
        [need_flags(GCC, *flags), "-O1", f"-I{include}", *flags, "loops.c", "-pthread", "-o", name]
    )
    return f"./{name}"


def by_callgrind(*command):
    callgrind = ["valgrind", "--tool=callgrind", "--trace-children=yes", "--callgrind-out-file=callgrind.out"]
    ran = subprocess.run([*callgrind, *command], capture_output=True, text=True, check=True)
    return sum(map(int, re.findall(r"Collected : (\d+)", ran.stderr)))


def assert_repeats(first, second):
    whole = sum(first.values())
    notable = {name: count for name, count in first.items() if count > whole / 100}
    assert len(notable) > 1
    assert {name: second[name] for name in notable} == pytest.approx(notable, rel=0.001)


def test_each_pass_has_the_instructions_of_its_own_thread_and_process():
    ran, data, flat = counted(loops())
    assert (ran.status, ran.stdout, data["warnings"]) == (0, "./loops\n", [])
    assert flat == pytest.approx(KNOWN, abs=SLACK + 10_000)  # usleep is looked up in its library
    assert {name: flat[name] for name in ("inner", "in a child")} == pytest.approx(
        {"inner": 1_000_000, "in a child": 2_000_000}, abs=SLACK
    )
    assert 5_000_000 < data["unattributed_instructions"] < 6_000_000
    assert ran.subjects("function")["f"]["flat_instructions"] == flat["inner"]
    assert (data["waiting_ns"], data["queued_ns"], data["timer_cost_instructions"]) == (None, None, None)
    assert data["wall_ns"] > 50_000_000


def test_reports_say_instructions_and_refuse_to_add_them_to_time():
    ran, _, _ = counted(loops())
    assert re.search(r"on a thread +40\.0 M instr", ran.stderr)
    assert "fixed addresses and Python hash seed" in ran.stderr
    ran.path.rename("counted.passtime")
    run("./loops")
    for command in ("report", "compare", "merge -o both.passtime"):
        refused = passtime(*command.split(), "counted.passtime", "profile.passtime")
        assert (refused.returncode, "cannot be added or compared" in refused.stderr) == (2, True)


def test_other_programs_are_listed_until_they_are_named():
    script = f"{loops()}; awk 'BEGIN {{ for (i = 0; i < 100000; i++) x += i }}'"
    _, data, flat = counted("sh", "-c", script)
    assert data["warnings"] == [
        "Not counted, and so not in work: awk, sh. To count such a program, name it with --count."
    ]
    assert [row["work_instructions"] for row in data["processes"] if row["program"] == "awk"] == [None]
    _, data, flat = counted("sh", "-c", script, flags=["--count", "aw?"])
    plain = by_callgrind("awk", "BEGIN { for (i = 0; i < 100000; i++) x += i }")
    assert flat["awk"] == pytest.approx(plain, rel=0.01)
    assert "work: sh." in data["warnings"][0]


def test_a_run_that_counted_nothing_has_no_work():
    ran = run("sh", "-c", ":", flags=CLOCK)
    data = report(ran.path)
    assert (data["work_ns"], data.get("work_instructions"), data["passes"]) == (None, None, [])
    assert any("Not counted" in warning for warning in data["warnings"])


@pytest.mark.parametrize(
    "flags", [["-static"], ["-fsanitize=address"], []], ids=["static", "sanitized", "old"]
)
def test_timers_that_cannot_count_give_no_passes_and_say_why(flags):
    if not flags:
        with tarfile.open(FIRST_HEADER) as archive:
            archive.extractall("old", filter="data")
    include = INCLUDE if flags else next(Path("old").rglob("passtime.h")).parent
    ran = run(loops(*flags, include=include), flags=CLOCK)
    data = report(ran.path)
    assert (ran.status, ran.stdout) == (0, "./loops\n")
    assert not {row["name"] for row in data["passes"]} & set(KNOWN)
    assert any("its timers did not count instructions" in warning for warning in data["warnings"])


def test_python_repeats_whatever_its_hash_seed_would_be_and_its_clocks_stay_true():
    write(
        "mycc.py",
        """
        import os, passtime, subprocess, threading, time
        with passtime.timer("hash"):
            sorted({str(number) for number in range(20000)})
        with passtime.timer("sleep"):
            start = time.monotonic()
            threading.Event().wait(0.2)
        with passtime.record() as recording, passtime.timer("recorded"):
            sum(range(100000))
        try:
            os.posix_spawn("/no/such/program", ["x"], {})
        except FileNotFoundError:
            print(time.monotonic() - start >= 0.2, os.environ.get("PYTHONHASHSEED"))
        print(recording.profile.records()[0]["flat_instructions"])
        """,
    )
    (ran, _, first), (_, _, second) = (counted(sys.executable, "mycc.py") for _ in range(2))
    assert ran.stdout.split() == ["True", "None", str(first["recorded"])]
    assert_repeats(first, second)
    assert first["sleep"] < first["hash"] / 20


@pytest.mark.parametrize(
    ("start", "cause"),
    [("ulimit -v 400000;", "ulimit -v"), ("TMPDIR=/nowhere", "TMPDIR"), ("exec -a other", "a name that")],
)
def test_a_program_that_valgrind_would_break_runs_plainly_and_the_report_says_why(start, cause):
    ran = run(need("bash"), "-c", f"{start} {loops()}", flags=CLOCK)
    assert (ran.status, ran.stdout) == (0, "other\n" if "exec" in start else "./loops\n")
    assert [text for text in report(ran.path)["warnings"] if "was not counted" in text and cause in text]


def test_bench_decides_with_one_counted_run_a_side_whatever_the_programs_are_called():
    old = loops(name="cc-old")
    new = loops("-DEXTRA=15000", name="cc-new")
    for command, status, gate in ((old, 0, "pass"), (new, 1, "fail")):
        result = passtime(
            "bench", *CLOCK, "--fail-above=0.25", "--require-verdict", "--format=json", old, command
        )
        data = json.loads(result.stdout)
        assert (result.returncode, data["gate"], data["base_runs"], data["new_runs"]) == (status, gate, 1, 1)
    assert [row["name"] for row in data["passes"] if row["verdict"] == "slower"] == ["outer"]


def test_a_gate_that_counted_nothing_does_not_pass():
    result = passtime("bench", *CLOCK, "--fail-above=1", "true", "true")
    assert (result.returncode, "name it with --count" in result.stderr) == (2, True)


def test_without_valgrind_the_error_says_what_to_install_and_nothing_runs():
    ran = run("/bin/sh", "-c", ">ran", flags=CLOCK, env={"PATH": "/nowhere"})
    assert (ran.status, "apt-get install valgrind" in ran.stderr, os.listdir()) == (2, True, [])


def test_the_tool_is_built_once_and_again_if_it_is_damaged(folder):
    def builds():
        assert run("true", flags=CLOCK, env={"XDG_CACHE_HOME": str(folder / "cache")}).status == 0
        [tool] = (folder / "cache/passtime").iterdir()
        return tool, tool.stat().st_mtime_ns

    tool, first = builds()
    assert builds() == (tool, first)
    tool.write_bytes(b"")
    assert builds()[0].stat().st_size > 0
    refused = run("true", flags=CLOCK, env={"XDG_CACHE_HOME": str(tool)})
    assert (refused.status, "Set XDG_CACHE_HOME" in refused.stderr) == (2, True)


@pytest.mark.parametrize("flag", ["--timeline", "--no-preload"])
def test_flags_that_do_not_go_with_it_are_refused(flag):
    ran = run("true", flags=[*CLOCK, flag])
    assert (ran.status, flag in ran.stderr) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("compiler", "flags", "a_pass"),
    [
        (GCC, "-O2 -c a.c -o a.o", "preprocessing"),
        (CLANG, "-O2 -c a.c -o a.o", "InstCombinePass"),
        (LLD, "-m elf_x86_64 -r -b binary a.c -o a.o", "Link"),
    ],
)
def test_a_native_compiler_repeats_agrees_with_callgrind_and_writes_the_same(compiler, flags, a_pass):
    write("a.c", SOURCE)
    command = [need(compiler), *flags.split()]
    plain, output = by_callgrind(*command), Path("a.o").read_bytes()
    (_, data, first), (_, _, second) = counted(*command), counted(*command)
    assert Path("a.o").read_bytes() == output
    assert first[a_pass] > 0
    assert data["work_instructions"] == pytest.approx(plain, rel=0.05)  # so small a compile shows the set-up
    if compiler != LLD:  # whose threads share the work as they come
        assert_repeats(first, second)


@pytest.mark.slow
def test_rustcs_threads_have_their_own_passes_and_it_writes_the_same():
    write("a.rs", "pub fn sum(a: &[u32]) -> u32 { a.iter().sum() }")
    command = [need("rustc"), "-O", "--crate-type=lib", "a.rs"]
    subprocess.run(command, check=True)
    output = Path("liba.rlib").read_bytes()
    _, data, flat = counted(*command)
    assert Path("liba.rlib").read_bytes() == output
    assert min(flat["typeck"], flat["LLVM_module_optimize"]) > 0
    assert data["unattributed_instructions"] > 0


@pytest.mark.slow
def test_code_for_this_processor_stays_the_same():
    write("a.c", SOURCE), write("a.rs", "pub fn f() {}")
    script = f"""
        {need(CLANG)} -march=native -O2 -S -emit-llvm a.c
        {need("rustc")} -Ctarget-cpu=native --crate-type=lib --emit=llvm-ir -o b.ll a.rs
        cat a.ll b.ll
    """
    ran, data, flat = counted("sh", "-c", script)
    assert ran.stdout == subprocess.check_output(["sh", "-c", script], text=True)
    assert flat["Frontend"] > 0
    assert any("rustc was not counted: with target-cpu=native" in warning for warning in data["warnings"])


@pytest.mark.slow
def test_the_users_own_timing_stays_in_seconds():
    write("a.c", SOURCE)
    ran, data, flat = counted(need(GCC), "-ftime-report", "-c", "a.c")
    assert float(re.search(r"TOTAL +: +([\d.]+)", ran.stderr)[1]) < 1000
    assert flat["cc1"] > 0
    assert any("must stay in seconds" in warning for warning in data["warnings"])


@pytest.mark.slow
def test_mypys_phases_are_counted():
    pytest.importorskip("mypy")
    write("a.py", "x: int = 1\n")
    subprocess.run([sys.executable, "-m", "mypy", "a.py"], check=True)
    write("a.py", "".join(f"def f{n}(x: int) -> int: return x + {n}\n" for n in range(300)))
    shutil.copytree(".mypy_cache", "cache")
    (_, data, first) = counted(sys.executable, "-m", "mypy", "a.py")
    (_, _, second) = counted(sys.executable, "-m", "mypy", "--cache-dir=cache", "a.py")
    assert data["warnings"] == []
    for phase in ("semanal", "type_check"):
        [name] = [name for name in first if name.startswith(phase)][:1]
        assert first[name] == pytest.approx(second[name], rel=0.02)
        assert first[name] > 1_000_000
