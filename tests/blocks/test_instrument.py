"""`passtime instrument` as builds use it."""

import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from differential.batches import INSTRUMENT
from differential.cases import Case
from differential.comparing import compare

from support.blocks import PROGRAMS, counts, functions
from support.native import CLANG, OLD_CLANG, PROGRAM
from support.running import EXAMPLES, PASSTIME, need, passtime, run, write
from support.tools import need_flags

pytestmark = pytest.mark.usefixtures("folder")


def instrument(*words, compiler=CLANG):
    result = passtime("instrument", "--", need(compiler), *words)
    assert (result.returncode, result.stderr) == (0, "")


def entries(*command):
    assert run(*command, flags=["--blocks"]).warnings == []
    return reported()


def reported(*inputs):
    result = passtime("blocks", *(inputs or ["profile.passtime"]), "--format", "json")
    return sorted((row["name"], row["entries"]) for row in json.loads(result.stdout)["functions"])


@pytest.mark.slow_after_first
@pytest.mark.parametrize("compiler", [CLANG, OLD_CLANG])
@pytest.mark.parametrize("flags", ["-O2", "-O2 -static", "-O1 -no-pie", "-O2 -m32", "-O2 -g -gsplit-dwarf"])
def test_a_program_counts_under_run_and_is_an_ordinary_one_alone(compiler, flags):
    need_flags(compiler, *flags.split())
    instrument(*flags.split(), EXAMPLES / "blocks/recurse.c", "-o", "app", compiler=compiler)
    before = set(Path().iterdir())
    assert subprocess.check_output(["./app", "12"], text=True) == "144 2\n"
    assert set(Path().iterdir()) == before
    assert run("./app", "12", flags=["--blocks"]).stdout == "144 2\n"
    assert counts()["main", "entry"] == 1


@pytest.mark.slow
def test_cmake_builds_static_and_shared_libraries_with_it_as_launcher():
    need("cmake"), need("ninja")
    inline = "__attribute__((noinline)) inline int twice(int x) { return 2 * x; }\n"
    local = "static __attribute__((noinline)) int local(int x) { return x + twice(x); }\n"
    write("common.h", inline)
    for name, calls in (("one", "local(x)"), ("two", "local(x) + local(x + 1)")):
        write(f"{name}.cpp", f'#include "common.h"\n{local}int {name}(int x) {{ return {calls}; }}')
    write("main.cpp", "int one(int), two(int);\nint main(int n, char **) { return one(n) + two(n) - 12; }")
    write(
        "CMakeLists.txt",
        """
        cmake_minimum_required(VERSION 3.20)
        project(a CXX)
        add_library(one STATIC one.cpp)
        add_library(two SHARED two.cpp)
        add_executable(app main.cpp)
        target_link_libraries(app one two)
        """,
    )
    launcher = ";".join([*PASSTIME, "instrument", "--"])
    settings = [
        "-DCMAKE_CXX_COMPILER=clang++-19",
        "-DCMAKE_CXX_FLAGS=-O1",
        f"-DCMAKE_CXX_COMPILER_LAUNCHER={launcher}",
    ]
    subprocess.run(["cmake", "-GNinja", "-Bbuild", *settings], check=True, capture_output=True)
    subprocess.run(["ninja", "-Cbuild"], check=True, capture_output=True)
    assert entries("build/app") == [
        *[("local(int)", 1), ("local(int)", 2), ("main", 1)],
        *[("one(int)", 1), ("twice(int)", 3), ("two(int)", 1)],
    ]
    Path("common.h").touch()
    assert "[2/" in subprocess.check_output(["ninja", "-Cbuild", "-n"], text=True)


def test_it_works_as_cc_and_counts_are_summed_over_processes_and_runs():
    write("main.c", PROGRAM)
    subprocess.run(["make", "main", f"CC={shlex.join(PASSTIME)} instrument -- {need(CLANG)}"], check=True)
    assert entries("sh", "-c", "./main & ./main & ./main; wait; ./main") == [("main", 4), ("triangle", 4)]
    Path("profile.passtime").rename("first")
    run("./main", flags=["--blocks"])
    assert reported("first", "profile.passtime") == [("main", 5), ("triangle", 5)]


def test_with_g_blocks_have_lines_and_inlining_chains():
    write("square.h", "static inline int square(int x) {\n    return x * x;\n}")
    write("main.c", '#include "square.h"\nint main(int n, char **v) {\n    return square(n) - 1;\n}')
    instrument("-O2", "-g", "main.c")
    run("./a.out", flags=["--blocks"])
    (main,) = functions()
    inner = next(place for place in main.places if place.function == "square")
    outer = main.places[inner.inlined_at]
    assert [(Path(place.file).name, place.line) for place in (inner, outer)] == [
        ("square.h", 2),
        ("main.c", 3),
    ]
    assert not any("passtime" in text for block in main.blocks for text in block.listing)


def test_a_library_that_is_unloaded_keeps_its_counts():
    write("plugin.c", "int work(int x) { return x + 1; }")
    write(
        "main.c",
        """
        #include <dlfcn.h>
        #include <unistd.h>
        int main(void) {
            for (int i = 0; i < 3; i++) {
                void *plugin = dlopen("./plugin.so", RTLD_NOW);
                ((int (*)(int))dlsym(plugin, "work"))(i);
                dlclose(plugin);
            }
            return fork() < 0;
        }
        """,
    )
    instrument("-shared", "-fPIC", "plugin.c", "-o", "plugin.so")
    subprocess.run(["gcc", "main.c", "-ldl"], check=True)
    assert entries("./a.out") == [("work", 3)]


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    "flags", ["-Wall -c", "-Wall -Werror -c", "-c -lm", "-E", "--version", "--no-such-flag"]
)
def test_diagnostics_and_status_are_clangs_own(flags):
    write("main.c", PROGRAM)
    command = [need(CLANG), *flags.split(), "main.c"]
    plain, ours = (
        subprocess.run(command, capture_output=True, text=True),
        passtime("instrument", "--", *command),
    )
    assert (ours.returncode, ours.stdout, ours.stderr) == (plain.returncode, plain.stdout, plain.stderr)


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (f"{CLANG} -flto -c", "LTO"),
        ("gcc -c", "gcc is not clang"),
        (f"{CLANG} -c -fplugin=libm.so.6", "plug-in"),
    ],
)
def test_what_cannot_be_counted_is_built_plainly_with_a_message(command, reason):
    need(CLANG)
    write("main.c", PROGRAM)
    result = passtime("instrument", "--", *command.split(), "main.c")
    assert (result.returncode, Path("main.o").exists()) == (0, True)
    assert reason in result.stderr


def gets_counters(script, compiler=CLANG):
    """Checks that all but the code is as in a plain build. The script's files are `differential.sources`."""
    need(compiler)
    script = script.replace("$CC", f"$LAUNCHER {compiler}") + "\necho $? >status"
    (verdict,) = compare([Case(0, "", (), script)], INSTRUMENT, Path(sys.executable).with_name("passtime"))
    assert (verdict.differences, verdict.unstable) == ({}, [])
    return verdict.is_profiled


@pytest.mark.slow_after_first
@pytest.mark.parametrize("compiler", [CLANG, OLD_CLANG])
@pytest.mark.parametrize(
    "script",
    [
        "$CC -O1 -Wframe-larger-than=1024 -Rpass-analysis=. -c frame.c late-warning.c",
        "$CC -O2 -g -fsave-optimization-record -fstack-usage -MD -MJ entry.json --coverage -c good.c",
        "$CC -v -gsplit-dwarf -g -MD --serialize-diagnostics d.dia warns.c other.c code.S -o app",
        "export CC_PRINT_HEADERS=1 CC_PRINT_HEADERS_FILE=headers CC_LOG_DIAGNOSTICS=1"
        " CC_LOG_DIAGNOSTICS_FILE=log CC_PRINT_OPTIONS=1 CC_PRINT_OPTIONS_FILE=options;"
        " $CC -Wall -c system.c warns.c",
        "echo -MJ entry.json -ftime-trace >flags.cfg; $CC --config ./flags.cfg -c -- good.c",
        "$CC -c fails.c good.c",
        "cat warns.c | $CC -x c -c -",
        "$CC -c good.c -o - >out.o",
    ],
)
def test_diagnostics_and_side_files_are_the_plain_commands_and_the_code_has_counters(script, compiler):
    assert gets_counters(script, compiler)


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    "script",
    [
        "$CC -O1 -Werror -Wframe-larger-than=1024 -c frame.c",
        "$CC -c bad-asm.c",
        "$CC undefined.c",
        "$CC -c crashes.c",
        "$CC -c good.c -o",
        "$CC -### -c good.c",
        "trap '' CHLD; $CC -c fails.c",
        "$CC -flto -S good.c -o - 2>&-",
        "$CC -flto -c good.c 2>/dev/full",
    ],
)
def test_a_command_that_makes_no_object_ends_as_the_plain_one(script):
    assert not gets_counters(script)


FIFO = "mkfifo fifo; cat warns.c >fifo & "


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    "script",
    [
        "$CC @<(echo -c -Wall) warns.c",
        "echo @/dev/fd/5 >outer.rsp; $CC @outer.rsp warns.c 5< <(echo -c -Wall)",
        "$CC -c -include <(cat warns.c) other.c",
        "$CC -c -fsanitize=undefined -fsanitize-ignorelist=<(echo 'fun:*') good.c",
        FIFO + "$CC -c -x c fifo",
        FIFO + "printf '#define S(x) #x\\n#include S(fifo)' >a.c; $CC -c a.c",
        "echo '#include \"/dev/stdin\"' >a.c; cat warns.c | $CC -c a.c",
        "$CC -c good.c -o - | cat",
        "$CC -c warns.c -o - 2>&1",
    ],
)
def test_what_can_be_read_or_written_only_once_is_built_plainly(script):
    assert not gets_counters(script)


def test_a_fifo_that_a_header_includes_is_not_even_opened_again():
    write("inc/first.h", '#include "fifo"')
    write("a.c", "#include <first.h>")
    os.mkfifo("inc/fifo")
    need(CLANG)  # before the writer starts, or a skip would wait for it
    with subprocess.Popen(["sh", "-c", "echo 'int f(void) { return 1; }' >inc/fifo"]):
        result = passtime("instrument", "--", need(CLANG), "-Iinc", "-c", "a.c")
    assert (result.returncode, Path("a.o").exists()) == (0, True)
    assert "inc/fifo is a pipe" in result.stderr


def test_a_linkers_error_script_runs_once_and_its_dependency_file_is_the_plain_one():
    need("ld.lld-19")
    flags = "-fuse-ld=lld -Wl,--error-handling-script=./handler.sh,--noinhibit-exec,--dependency-file=link.d"
    assert gets_counters(f"$CC {flags} undefined.c")


def test_a_probe_that_throws_its_object_away_gets_no_warning():
    write("main.c", PROGRAM)
    Path("nowhere").symlink_to(os.devnull)
    instrument("-c", "main.c", "-o", "nowhere")
    assert Path("nowhere").is_symlink()


def test_the_plain_program_stays_if_the_link_with_counters_fails():
    write("main.c", "int main(void) { return 0; }")
    write("small.ld", 'ASSERT(SIZEOF(.bss) < 4096, "error: too large")')
    result = passtime("instrument", "--", need(CLANG), "main.c", "small.ld")
    assert (result.returncode, subprocess.call("./a.out")) == (0, 0)
    assert "too large" in result.stderr


def test_the_command_sees_the_environment_that_it_was_given():
    result = subprocess.run([*PASSTIME, "instrument", "--", need("env")], env={"A": "1"}, capture_output=True)
    assert result.stdout == b"A=1\n"


def test_a_signal_reaches_the_compiler_and_ends_passtime_as_it_ends_the_compiler():
    os.mkfifo("fifo")
    command = [*PASSTIME, "instrument", "--", need(CLANG), "-c", "-x", "c", "fifo"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as child, open("fifo", "w"):
        child.terminate()
        child.stderr.read()  # it ends only when the compiler has ended too
    assert child.returncode == -signal.SIGTERM


def test_a_signal_while_counters_are_added_leaves_no_object_without_them():
    write("main.c", PROGRAM)
    write("ld", "#!/bin/sh\nexec cat fifo\n").chmod(0o755)
    os.mkfifo("fifo")
    command = [*PASSTIME, "instrument", "--", need(CLANG), "-w", "-c", "main.c", f"--ld-path={Path.cwd()}/ld"]
    with subprocess.Popen(command) as child, open("fifo", "w"):
        assert Path("main.o").exists()
        child.terminate()
        child.wait()
    assert (child.returncode, Path("main.o").exists()) == (-signal.SIGTERM, False)


def test_a_missing_compiler_is_an_error_like_a_shells():
    result = passtime("instrument", "--", "no-such-cc", "-c", "main.c")
    assert (result.returncode, result.stderr) == (
        127,
        "passtime: error: no-such-cc: No such file or directory.\n",
    )


def test_plain_counters_in_a_program_with_threads_give_a_warning():
    instrument("-O2", "-pthread", PROGRAMS / "flow.c")
    assert any("--counters atomic" in text for text in run("./a.out", "threads", flags=["--blocks"]).warnings)


def test_a_program_without_counters_is_told_how_to_get_some():
    (warning,) = run("true", flags=["--blocks"]).warnings
    assert "passtime instrument" in warning
