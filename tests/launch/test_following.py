"""Every way of starting a compiler is followed, or else the report says what it has missed, and why."""

import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from passtime import PasstimeError, load

from support.native import CLANG, GCC, PROGRAM, rows
from support.running import PASSTIME, by_name, need, passtime, report, run, write
from support.tools import need_flags, need_namespaces, need_success

pytestmark = pytest.mark.usefixtures("folder")

STARTER = """
    #define _GNU_SOURCE
    #include <fcntl.h>
    #include <spawn.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <sys/syscall.h>
    #include <sys/wait.h>
    #include <unistd.h>
    int main(int argc, char **argv) {
        char *none[] = {"PATH=/usr/bin:/bin", NULL}, *words[] = {"sh", "-c", argv[1], NULL};
        HOW;
        return 0;
    }
"""
CLEARED = "clearenv(); putenv(none[0]); "


def build(source, name, *flags):
    write(f"{name}.c", source)
    subprocess.run(
        [
            need_flags(GCC, *(flag for flag in flags if flag[1] in "fms")),
            "-w",
            f"{name}.c",
            "-o",
            name,
            *flags,
        ],
        check=True,
    )


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    "how",
    [
        CLEARED + 'system(argv[1]); if (getenv("LD_PRELOAD")) return 1',
        CLEARED + 'pclose(popen(argv[1], "r"))',
        CLEARED + 'execl("/bin/sh", "sh", "-c", argv[1], NULL)',
        CLEARED + 'execlp("sh", "sh", "-c", argv[1], NULL)',
        'execle("/bin/sh", "sh", "-c", argv[1], NULL, none)',
        'fexecve(open("/bin/sh", O_RDONLY), words, none)',
        'execveat(open("/bin", O_RDONLY), "sh", words, none, 0)',
        'if (!vfork()) execve("/bin/sh", words, none); wait(NULL)',
        'posix_spawn(NULL, "/bin/sh", NULL, NULL, words, none); wait(NULL)',
    ],
    ids=lambda how: how.removeprefix(CLEARED).partition("(")[0],
)
def test_a_compile_in_a_cleared_environment_is_timed(how):
    write("main.c", PROGRAM)
    build(STARTER, "start", f"-DHOW={how}")
    ran = run("./start", "gcc -c main.c")
    assert (ran.status, "preprocessing" in rows(ran, "gcc")) == (0, True)
    assert not [text for text in ran.warnings if "GCC's own timers" not in text]


@pytest.mark.parametrize("fork", ["fork()", "syscall(SYS_fork)"])
def test_a_compile_that_is_started_behind_the_c_librarys_back_is_warned_of(fork):
    write("main.c", PROGRAM)
    build(STARTER, "start", f'-DHOW=if (!{fork}) syscall(SYS_execve, "/bin/sh", words, none); wait(NULL)')
    (warning,) = run("./start", "gcc -O2 -c main.c").warnings
    assert "could not follow what start started" in warning


@pytest.mark.slow_after_first
@pytest.mark.parametrize("how", ["execl(argv[1], argv[1], NULL)", "system(argv[1])"])
@pytest.mark.parametrize("flags", [[], ["-static"]])
@pytest.mark.parametrize("launcher", [[], ["env"]])
def test_a_32_bit_program_starts_quietly(how, flags, launcher):
    build(PROGRAM, "small", "-m32")
    build(STARTER, "start", f"-DHOW={how}", *flags)
    ran = run(*launcher, "./start", "./small")
    assert (ran.stdout, "ld.so" in ran.stderr) == ("10\n", False)


def test_a_script_whose_interpreter_is_32_bit_starts_quietly():
    build(PROGRAM, "small", "-m32")
    write("script", "#!./small").chmod(0o755)
    for ran in (run("./script"), run("env", "./script")):
        assert (ran.stdout, "ld.so" in ran.stderr) == ("15\n", False)


def test_the_children_of_a_static_program_are_timed_and_may_be_sanitized():
    write("main.c", PROGRAM)
    build(PROGRAM, "checked", "-fsanitize=address")
    build(STARTER, "start", "-DHOW=execv(argv[1], argv + 1)", "-static")
    assert "preprocessing" in rows(run("./start", need(GCC), "-c", "main.c"), "gcc")
    assert run("./start", "./checked").stdout == "10\n"


def test_a_compile_as_another_user_is_unharmed_and_warned_of():
    as_nobody = need_success("setpriv", "--reuid=65534", "true")[:-1]
    with tempfile.TemporaryDirectory() as shared:
        os.chmod(shared, 0o777)
        write(f"{shared}/main.c", PROGRAM)
        command = [*as_nobody, "sh", "-c", f"cd {shared}; {need(GCC)} -O2 -c main.c"]
        ran = run(*command, env={"TMPDIR": shared})
    assert (ran.status, "ld.so" in ran.stderr) == (0, False)
    assert ["another user" in text for text in ran.warnings] == [True]


def test_a_compile_with_a_private_temporary_folder_is_warned_of(folder):
    sandbox = need_namespaces("--mount")
    os.mkdir("tmp")
    write("main.c", PROGRAM)
    script = f"mount -t tmpfs none tmp; {need(GCC)} -O2 -c main.c"
    ran = run(*sandbox, "sh", "-c", script, env={"TMPDIR": str(folder / "tmp")})
    assert (ran.status, ["sandbox" in text for text in ran.warnings]) == (0, [True])


@pytest.mark.slow_after_first
@pytest.mark.parametrize("flags", ["-S", "-I", "-E", "-BsS", "-W ignore -X utf8 -I"])
def test_a_python_that_ignores_its_environment_is_timed_and_sees_no_change(flags):
    source = """
        import sys
        def lower(): print(sys.path, sorted(globals()), sys.flags, "site" in sys.modules)
        lower()
    """
    write("mycc.py", source)
    command = [sys.executable, *flags.split(), "mycc.py"]
    ran = run(*command, flags=["--timer", "mycc:lower"])
    assert (ran.counts["lower"], ran.stdout) == (1, subprocess.check_output(command, text=True))


def test_a_python_that_starts_itself_again_without_site_is_timed():
    write("passes.py", "def lower(): pass")
    source = """
        import os, sys
        if not sys.flags.no_site:
            os.execv(sys.executable, [sys.executable, "-S", *sys.argv])
        import passes
        passes.lower()
    """
    write("mycc.py", source)
    assert run(sys.executable, "mycc.py", flags=["--timer", "passes:lower"]).counts["lower"] == 1


def test_a_client_whose_server_did_the_work_is_named_with_its_remedy():
    shutil.copy(need("sleep"), "bazel")
    (warning,) = run("./bazel", "1").warnings
    assert warning.startswith("A server did the work of bazel") and "--batch" in warning


@pytest.mark.slow
def test_a_command_that_only_waited_is_not_told_to_clean():
    (warning,) = run("sleep", "3").warnings
    assert "server" in warning and "clean" not in warning


def test_a_server_that_the_command_has_started_counts_with_its_work():
    spin = "import time\nwhile time.process_time() < 0.3: pass\nopen('done', 'w')\ntime.sleep(600)"
    write("server.py", spin)
    start = f"LD_PRELOAD= PASSTIME_STARTUP= {sys.executable} server.py >log 2>&1 & echo $!"
    ran = run("sh", "-c", f"{start}; until [ -e done ]; do sleep 0.1; done")
    os.kill(int(ran.stdout), signal.SIGKILL)
    assert ran.json["cpu_ns"] > 300_000_000


@pytest.mark.parametrize("is_running", [False, True])
def test_sccache_gives_passes_on_a_miss_and_one_warning_on_a_hit(is_running, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        settings = {"SCCACHE_DIR": str(folder / "cache"), "SCCACHE_SERVER_PORT": str(free.getsockname()[1])}
    write("main.c", PROGRAM)
    command = [need("sccache"), need(GCC), "-c", "main.c"]
    try:
        if is_running:
            subprocess.run(["sccache", "--start-server"], env=os.environ | settings, check=True)
        miss = run(*command, env=settings)
        assert "preprocessing" in rows(miss, "gcc")
        assert not [text for text in miss.warnings if "GCC's own timers" not in text]
        (warning,) = run(*command, env=settings).warnings
        assert "1 of 1 compiles through sccache" in warning and "SCCACHE_RECACHE" in warning
    finally:
        subprocess.run(["sccache", "--stop-server"], env=os.environ | settings, capture_output=True)


@pytest.fixture
def killed_run(folder):
    """The temporary folder of a run that was killed after some traces were read, and before another was."""
    for name in "abcd":
        write(f"{name}.c", f'#include "{name}.h"\nint {name}(void) {{ return 1; }}'), write(f"{name}.h", "")
    write("mycc.py", "import passtime\nwith passtime.timer('lower'): pass")
    script = f"""
        {need(CLANG)} -c a.c; {CLANG} -O2 -c b.c
        while ls "$PASSTIME_SPOOL" | grep -q timing; do sleep 0.05; done
        kill -STOP $PPID
        {CLANG} -c c.c; {need(GCC)} -c d.c; {sys.executable} mycc.py
        kill -KILL $PPID
    """
    os.mkdir("tmp")
    assert run("sh", "-c", script, env={"TMPDIR": str(folder / "tmp")}).status == -signal.SIGKILL
    return folder / "tmp"


def test_the_finished_compiles_of_a_killed_run_can_be_read_any_number_of_times(killed_run):
    (spool,) = killed_run.iterdir()
    for place in (spool, killed_run):
        data = report(place, "--by", "header")
        passes = by_name(data["passes"])
        assert (passes["ExecuteCompiler"]["count"], passes["lower"]["count"]) == (3, 1)
        assert passes["preprocessing"]["flat_ns"] > 0
        assert {"a.h", "b.h", "c.h"} <= set(by_name(data["subjects"]))
        assert any("did not finish" in text for text in data["warnings"])


def test_a_missing_profile_points_to_what_its_run_has_left(killed_run):
    (spool,) = killed_run.iterdir()
    result = passtime("report", "profile.passtime", env={"TMPDIR": str(killed_run)})
    assert (result.returncode, f"passtime report {spool}" in result.stderr) == (2, True)


def test_what_is_left_may_be_cut_off_or_damaged_anywhere(killed_run):
    (spool,), rng, outcomes = killed_run.iterdir(), random.Random(0), set()
    for path in sorted(spool.iterdir()) * 12:
        whole = path.read_bytes()
        place = rng.randrange(len(whole))
        path.write_bytes(whole[:place] + rng.choice([b"", rng.randbytes(4) + whole[place + 4 :]]))
        try:
            outcomes.add(load(spool).work_ns >= 0)
        except PasstimeError:
            outcomes.add("refused")
        path.write_bytes(whole)
    assert outcomes == {True, "refused"}


def test_a_disk_that_fills_with_the_trace_costs_only_the_passes(folder):
    """A preloaded library stands in for the disk, since nothing is timed on one that is nearly full."""
    source = """
        #define _GNU_SOURCE
        #include <errno.h>
        #include <stdio.h>
        #include <string.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        ssize_t write(int file, const void *bytes, size_t size) {
            char link[40], path[4096] = "";
            sprintf(link, "/proc/self/fd/%d", file);
            if (readlink(link, path, 4095) > 0 && strstr(path, ".timing")) return errno = ENOSPC, -1;
            return syscall(SYS_write, file, bytes, size);
        }
    """
    build(source, "full", "-shared", "-fPIC")
    write("main.c", PROGRAM), write("main.rs", "pub fn f() {}")
    need_flags(CLANG, "-fuse-ld=lld")
    script = f"{need(CLANG)} -fuse-ld=lld main.c && {need('rustc')} --crate-type=lib main.rs"
    ran = run("sh", "-c", f"{{ {script}; }} 2>&1", env={"LD_PRELOAD": str(folder / "full")})
    assert (ran.status, ran.stdout) == (0, "")
    assert sum("no room for its trace" in text for text in ran.warnings) == 3


def test_a_program_with_an_older_c_library_of_its_own_is_not_given_ours(folder):
    """The loader is the system's, and the C library beside it has no versions at all."""
    listing = subprocess.check_output([need("ldd"), "/bin/sh"], text=True)
    shutil.copy(next(word for word in listing.split() if word.startswith("/") and "/ld-" in word), "ld.so")
    Path("libc.so.6").write_bytes(bytes(1 << 20))
    source = '#include <stdio.h>\n#include <stdlib.h>\nint main() { puts(getenv("LD_PRELOAD") ?: "none"); }'
    build(source, "own", f"-Wl,--dynamic-linker={folder}/ld.so")
    assert run("env", "./own").stdout == "none\n"
    shutil.copy(next(word for word in listing.split() if word.endswith("/libc.so.6")), "libc.so.6")
    assert "preload" in run("env", "./own").stdout


def test_a_run_inside_a_run_is_named_as_what_has_the_passes():
    write("a.cpp", "#include <map>")
    ran = run(*PASSTIME, "run", "-o", "inner", need("g++"), "-c", "a.cpp")
    assert ["another `passtime run`" in text for text in ran.warnings] == [True]
