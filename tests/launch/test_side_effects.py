"""Under `run` nothing is done twice, nothing is held back, and the timing shows nowhere."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from support.native import CLANG, COMPILERS, GCC, OLD_CLANG, PROGRAM, leaves_no_mark, rows, tool_of
from support.running import need, run, write
from support.tools import need_flags

pytestmark = pytest.mark.usefixtures("folder")
every_compiler = pytest.mark.parametrize("cc", COMPILERS)
every_clang = pytest.mark.parametrize("cc", [CLANG, OLD_CLANG])

AS_IF_STATIC = {"PASSTIME_CLANG_FLAG": "1"}


@every_compiler
def test_an_error_in_a_piped_header_fails_the_compile_which_is_still_timed(cc):
    ran = leaves_no_mark(f"""bash -c "{need(cc)} -include <(echo '#error no') -c main.c" """)
    assert (ran.status, os.path.exists("main.o")) == (1, False)
    assert len(rows(ran, tool_of(cc))) > 2


@every_clang
def test_a_failing_compile_appends_to_its_log_once(cc):
    sources = {"a.c": '#include "a.h"\n#error no', "a.h": ""}
    leaves_no_mark(f"CC_PRINT_HEADERS=1 CC_PRINT_HEADERS_FILE=log {need(cc)} -c a.c", sources)
    assert Path("log").read_text().count("a.h") == 1


def test_a_failing_link_runs_its_script_once():
    sources = {"a.c": "void f(void); void _start(void) { f(); }", "told": "#!/bin/sh\necho $@ >>log"}
    link = f"{need('ld.lld-19')} --error-handling-script=./told a.o"
    assert leaves_no_mark(f"chmod +x told; {need(GCC)} -c a.c; {link}", sources).status == 1
    assert Path("log").read_text() == "undefined-symbol f\n"


def test_what_gcc_prints_after_its_table_arrives():
    leaves_no_mark(f"{need(GCC)} -MD -MF - -c main.c >out 2>&1")
    assert Path("out").read_text().startswith("main.o: main.c")


@pytest.mark.parametrize(
    ("flags", "tables"), [("-fstats", 1), ("-Q", 1), ("-ftime-report -fno-time-report", 0)]
)
def test_gcc_prints_its_table_just_if_it_is_asked_to(flags, tables):
    write("a.cpp", "int a;")
    ran = run(need("g++"), *flags.split(), "-c", "a.cpp")
    assert ran.stderr.count("Time variable") == tables
    assert rows(ran, "gcc")


def test_a_diagnostic_that_looks_like_gccs_table_is_shown():
    source = '#pragma message("\\nTime variable \\n TOTAL : 1\\n")\n#warning later'
    assert "later" in leaves_no_mark(f"{need(GCC)} -c a.c", {"a.c": source}).stderr


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    "arguments",
    [
        "--target=x86_64-pc-win32 -mno-incremental-linker-compatible -g -c a.c",
        "--driver-mode=cl /c /Z7 /Brepro a.c",
        "-fembed-bitcode=all -c a.c",
        "--config ./flags -g -c a.c",
        "-v -c a.c",
        "a.h -o a.pch -Xclang -fno-pch-timestamp",
        "-x hip --offload-arch=gfx906 --cuda-device-only --no-gpu-bundle-output -S -nogpulib -nogpuinc k.hip",
    ],
)
def test_clang_is_timed_where_a_flag_would_show(arguments):
    sources = {"a.c": "int a;", "a.h": "int a;", "k.hip": "__attribute__((device)) int a;"}
    ran = leaves_no_mark(f"{need(CLANG)} {arguments}", sources | {"flags": "-grecord-command-line"})
    assert (ran.status, rows(ran, "clang")["ExecuteCompiler"]["count"] > 0, ran.warnings) == (0, True, [])


@every_clang
@pytest.mark.parametrize("arguments", ["-g -grecord-command-line -Wall -c main.c", "-Wall -Werror main.c"])
def test_a_clang_without_shared_libraries_gets_the_flag_unseen(cc, arguments):
    ran = leaves_no_mark(f"{need(cc)} {arguments}", env=AS_IF_STATIC)
    assert rows(ran, "clang")["ExecuteCompiler"]["count"] == 1


def test_such_a_clang_is_not_timed_where_the_flag_would_show():
    flags = "--target=x86_64-pc-win32 -mno-incremental-linker-compatible -g"
    ran = leaves_no_mark(f"{need(CLANG)} {flags} -c a.c", {"a.c": "int a;"}, env=AS_IF_STATIC)
    assert any("would have changed the output" in text for text in ran.warnings)


def test_clangs_statistics_do_not_count_the_work_of_tracing():
    ran = leaves_no_mark(f"{need(CLANG)} -Xclang -print-stats -c main.c")
    assert any("would have changed the output" in text for text in ran.warnings)


@pytest.mark.slow
@every_compiler
@pytest.mark.parametrize("sink", ["| head -c1", ">/dev/full"])
def test_a_standard_output_that_fails_gives_the_plain_status_and_message(cc, sink):
    source = "int a[] = {" + "1, 2, " * 20_000 + "};"
    leaves_no_mark(
        f"{{ {need(cc)} -S -o - a.c 2>log; echo $? >status; }} {sink}; sed -i 1q log", {"a.c": source}
    )
    assert Path("status").read_text() != "0\n"


@every_clang
def test_a_true_crash_has_its_plain_status_and_one_report(cc):
    write("a.c", "#warning first\n#pragma clang __debug crash")
    command = [need(cc), "-fno-crash-diagnostics", "-c", "a.c"]
    environment = {"LLVM_DISABLE_SYMBOLIZATION": "1"}
    plain = subprocess.run(command, capture_output=True, env=os.environ | environment).returncode
    ran = run(*command, env=environment)
    assert ran.status == (plain if plain > 0 else 128 - plain)
    assert (ran.stderr.count("warning: first"), ran.stderr.count("Stack dump:")) == (1, 1)
    assert sorted(os.listdir()) == ["a.c", "profile.passtime"]
    assert any("with timing on and without" in text for text in ran.warnings)


@every_compiler
def test_warnings_arrive_while_the_compile_still_runs(cc):
    write("a.c", '#warning early\n#include "slow.h"')
    os.mkfifo("slow.h")
    wait = "for _ in $(seq 1200); do grep -q early log && break; sleep 0.05; done"
    run("sh", "-c", f"{need(cc)} -c a.c 2>log & {wait}; cp log seen; echo >slow.h; wait")
    assert "early" in Path("seen").read_text()


CRASHER = """
    #include <stdio.h>
    #include <stdlib.h>
    int plugin_is_GPL_compatible;
    extern void *g_timer;
    void register_callback(const char *, int, void (*)(void *, void *), void *);
    void _Z11fancy_abortPKciS0_(const char *, int, const char *);
    static void crash(void *data, void *unused) {
        if (getenv("EFFECT")) system(getenv("EFFECT"));
        if (getenv("LOG")) { FILE *log = fopen(getenv("LOG"), "a"); fputs("once\\n", log); fclose(log); }
        if (g_timer) CRASH;
    }
    enum { PLUGIN_FINISH_UNIT = 5 };
    int plugin_init(void *info, void *version) {
        register_callback("crash", PLUGIN_FINISH_UNIT, crash, 0);
        return 0;
    }
"""


def build_crasher(how):
    """A plug-in that crashes after the compile's warnings, if the timers are on."""
    write("crash.c", CRASHER)
    subprocess.run([need(GCC), f"-DCRASH={how}", "-shared", "-fPIC", "crash.c", "-o", "crash.so"], check=True)
    return f"{GCC} -Wall -fplugin={Path('crash.so').absolute()}"


@pytest.mark.parametrize(
    "how", ["abort()", "*(volatile int *)0 = 0", '_Z11fancy_abortPKciS0_("t.cc", 1, "f")']
)
def test_a_compile_that_only_timing_breaks_succeeds_and_warns_once(how):
    ran = leaves_no_mark(f"{build_crasher(how)} -c main.c")
    assert (ran.status, ran.stderr.count("warning: unused")) == (0, 1)
    assert any("failed with timing on, and was repeated without" in text for text in ran.warnings)


@pytest.mark.parametrize(
    "script",
    [
        "LOG=log $CC -c main.c",
        "EFFECT='echo once >>log' $CC -c main.c",
        "$CC -include <(echo once >log) -c main.c",
    ],
    ids=["file", "process", "pipe"],
)
def test_a_crash_is_not_repeated_after_a_side_effect(script):
    write("main.c", PROGRAM)
    ran = run("bash", "-c", script.replace("$CC", build_crasher("abort()")))
    assert (ran.status != 0, Path("log").read_text()) == (True, "once\n")
    assert any("could not safely be repeated" in text for text in ran.warnings)


def test_a_build_sets_its_own_python_path_and_its_python_is_timed():
    sources = {
        "Makefile": f"export PYTHONPATH ?= lib\nall:\n\t@{sys.executable} gen.py",
        "gen.py": "import os, mine\nprint(os.environ['PYTHONPATH'], os.getenv('ASAN_OPTIONS'))",
        "lib/mine.py": "def lower(): pass",
    }
    script = f"{need('make')} -s; PYTHONPATH=$PYTHONPATH:lib {sys.executable} gen.py"
    ran = leaves_no_mark(f"export PYTHONDONTWRITEBYTECODE=1; {script}", sources)
    assert ran.stdout == "lib None\n:lib None\n"
    assert sum(row["program"] == "gen" for row in ran.json["processes"]) == 2


SANITIZED = """
    #include <stdio.h>
    #include <stdlib.h>
    #ifdef OWN_DEFAULTS
    const char *__asan_default_options(void) { return "detect_leaks=0"; }
    #endif
    int main(void) { puts(getenv("ASAN_OPTIONS") ?: "unset"); }
"""


@pytest.mark.parametrize("flags", [[], ["-DOWN_DEFAULTS"]])
def test_a_sanitized_program_starts_and_sees_only_the_users_options(flags):
    write("a.c", SANITIZED)
    subprocess.run([need_flags(GCC, "-fsanitize=address"), "-fsanitize=address", *flags, "a.c"], check=True)
    assert run("./a.out").stdout == "unset\n"
    assert run("./a.out", env={"ASAN_OPTIONS": "detect_leaks=0"}).stdout == "detect_leaks=0\n"
    assert run("sh", "-c", "./a.out; ASAN_OPTIONS=help=0 ./a.out").stdout == "unset\nhelp=0\n"


def test_gcc_builds_with_header_units_and_dumps_which_a_repeat_would_write_twice():
    sources = {"b.cpp": "import <initializer_list>;\nstd::initializer_list<int> i;"}
    compile = f"{need('g++')} -std=c++20 -fmodules-ts"
    script = f"{compile} -xc++-system-header initializer_list && {compile} -fdump-lang-module -c b.cpp"
    ran = leaves_no_mark(f"{script} && rm -r gcm.cache *.module", sources)
    assert (ran.status, any("C++ modules" in text for text in ran.warnings)) == (0, True)


def stand_in(path, *flags):
    """A program that is named like a compiler, and prints its arguments."""
    write("echo.c", "#include <stdio.h>\nint main(int n, char **words) { while (*++words) puts(*words); }")
    os.makedirs(os.path.dirname(path))
    subprocess.run([need_flags(GCC, *flags), *flags, "echo.c", "-o", path], check=True)
    return path


@pytest.mark.parametrize("folder_name", ["5.4.0", "unknown"])
def test_a_gcc_with_another_form_of_table_is_left_alone(folder_name):
    ran = run(stand_in(f"{folder_name}/cc1"), "-quiet", "a.c")
    assert (ran.stdout, any("too old" in text for text in ran.warnings)) == ("-quiet\na.c\n", True)


@pytest.mark.parametrize("name", ["12/cc1", "bin/clang-21"])
def test_a_compiler_under_a_sanitizer_finds_no_leak_of_ours_and_hides_no_child(name):
    write("flags", "-quiet")
    ran = run(stand_in(name, "-fsanitize=address"), "-cc1", "@flags", "a.c")
    assert (ran.status, any("could not follow" in text for text in ran.warnings)) == (0, False)


def test_a_library_that_fakes_the_time_does_not_reach_the_profile(folder):
    source = """
        #include <sys/syscall.h>
        #include <time.h>
        #include <unistd.h>
        int clock_gettime(clockid_t clock, struct timespec *time) {
            syscall(SYS_clock_gettime, clock, time);
            time->tv_sec += clock == CLOCK_MONOTONIC ? 1000000 : 0;
            return 0;
        }
    """
    write("fake.c", source), write("main.c", PROGRAM), write("mycc.py", "import passtime")
    subprocess.run([need(GCC), "-shared", "-fPIC", "fake.c", "-o", "fake.so"], check=True)
    ran = run("env", f"LD_PRELOAD={folder}/fake.so", "sh", "-c", f"gcc -c main.c; {sys.executable} mycc.py")
    assert ran.json["wall_ns"] < 1_000_000 * 10**9 / 2
    assert rows(ran, "gcc")["preprocessing"]["flat_ns"] > 0
