"""Every process of a command is recorded, and none is disturbed."""

import resource
import subprocess
import sys

import pytest

from support.native import GCC, PROGRAM, leaves_no_mark, rows
from support.running import run, write
from support.tools import need_flags, need_namespaces

pytestmark = pytest.mark.usefixtures("folder")

BURNER = """
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <string.h>
    #include <time.h>
    int main(int argc, char **argv) {
        char *volatile memory = memset(malloc(50 << 20), 1, 50 << 20);
        while (clock() < CLOCKS_PER_SEC / 5) {}
        dprintf(1, "%ld\\n", (long)clock());
        if (argc > 1) raise(SIGKILL);
        return 7;
    }
"""
"""It prints the CPU time that it has used, in microseconds."""

ACCOUNTANT = """
    #include <stdio.h>
    #include <sys/resource.h>
    #include <sys/wait.h>
    #include <unistd.h>
    int main(int argc, char **argv) {
        struct rusage used;
        if (!fork()) return execvp(argv[1], argv + 1);
        wait(NULL);
        getrusage(RUSAGE_CHILDREN, &used);
        long seconds = used.ru_utime.tv_sec + used.ru_stime.tv_sec;
        printf("%ld\\n", 1000000 * seconds + used.ru_utime.tv_usec + used.ru_stime.tv_usec);
    }
"""
"""It runs a command, and prints the CPU time that the kernel charged to that and all its descendants."""

ROUNDING_NS = 50_000
"""The kernel's figures for each process are in whole microseconds."""


def build(source, name, *flags):
    write(f"{name}.c", source)
    subprocess.run([need_flags(GCC, *flags), f"{name}.c", "-o", name, *flags], check=True)


def accounted(*command):
    """The run, the processes of the command in order, and the times that were printed, the kernel's last."""
    build(ACCOUNTANT, "accountant")
    ran = run("./accountant", *command)
    processes = sorted(ran.json["processes"], key=lambda row: row["start_ns"])
    own = [row for row in processes if row["parent"] is not None or row["program"] != "accountant"]
    return ran, own, [1000 * int(word) for word in ran.stdout.split()]


def cpu_ns(processes):
    return pytest.approx(sum(row["cpu_ns"] for row in processes), abs=ROUNDING_NS)


def test_each_process_has_its_parent_its_own_cpu_time_its_memory_and_its_status():
    build(BURNER, "burn")
    ran, processes, printed = accounted("sh", "-c", "./burn; bash -c './burn die; exit 3'; exit 0")
    shell, first, inner, killed = processes
    assert [(row["program"], row["status"]) for row in processes] == [
        ("sh", 0),
        ("burn", 7),
        ("bash", 3),
        ("burn", -9),
    ]
    assert [row["parent"] for row in processes[1:]] == [shell["pid"], shell["pid"], inner["pid"]]
    first_ns, killed_ns, all_ns = printed
    # With the sum right, these leave no room for a shell to be charged with its children's time.
    assert first["cpu_ns"] >= first_ns - ROUNDING_NS and killed["cpu_ns"] >= killed_ns - ROUNDING_NS
    assert min(shell["cpu_ns"], inner["cpu_ns"]) > 0
    assert cpu_ns(processes) == all_ns
    assert first["peak_bytes"] > 50 << 20 > shell["peak_bytes"]
    assert shell["start_ns"] <= first["start_ns"] < first["end_ns"] <= killed["end_ns"] <= shell["end_ns"]
    assert rows(ran, "burn")["burn"]["flat_ns"] == first["cpu_ns"] + killed["cpu_ns"]


def test_cpu_time_adds_up_to_what_the_kernel_gives_the_command():
    write("main.c", PROGRAM)
    _, processes, (*_, all_ns) = accounted(
        sys.executable, "-c", "import os; os.system('gcc -O2 main.c; ./a.out')"
    )
    assert {"cc1", "a.out"} <= {row["program"] for row in processes}
    assert cpu_ns(processes) == all_ns


def test_a_cleared_environment_does_not_shake_passtime_off():
    write("timed.py", "import passtime\nwith passtime.timer('pass'): pass")
    write("main.c", PROGRAM)
    ran = run("sh", "-c", f"env -i PATH=/usr/bin gcc -c main.c; PYTHONPATH=. {sys.executable} timed.py")
    assert ran.counts["pass"] == 1
    assert "preprocessing" in rows(ran, "gcc")


def test_the_users_own_preloaded_library_keeps_working(folder):
    build("long gethostid(void) { return 0x4242; }", "fake", "-shared", "-fPIC")
    script = "gcc -c main.c; hostid; LD_PRELOAD=../fake hostid; LD_PRELOAD= hostid"
    ran = leaves_no_mark(script, env={"LD_PRELOAD": str(folder / "fake")})
    assert ran.stdout.startswith("00004242\n00004242\n")
    assert "preprocessing" in rows(ran, "gcc")


@pytest.mark.parametrize("flag", ["-static", "-m32"])
@pytest.mark.parametrize(
    "launcher", [[], ["sh", "-c"], ["make", "-s", "CMD="]], ids=["root", "exec", "spawn"]
)
def test_a_program_that_cannot_load_the_library_runs_quietly_and_is_named(flag, launcher):
    build(PROGRAM, "odd", flag)
    write("Makefile", "all:\n\t./odd")
    ran = run(*launcher, *([] if "make" in launcher else ["./odd"]))
    assert (ran.status, ran.stdout) == (0, "10\n")
    assert "ld.so" not in ran.stderr
    assert any("odd" in text for text in ran.warnings)


def test_ldd_does_not_list_the_library():
    listed = run("ldd", "/bin/sh").stdout
    assert ("libc.so" in listed, "preload" in listed) == (True, False)


def test_without_the_library_other_processes_are_one_row():
    build(BURNER, "burn")
    ran = run("sh", "-c", "./burn; echo $LD_PRELOAD", flags=["--no-preload"], env={"LD_PRELOAD": ""})
    burnt_us, preloaded = ran.stdout.splitlines()
    assert preloaded == ""
    assert ran.passes["other processes"]["flat_ns"] >= 1000 * int(burnt_us) - ROUNDING_NS


def test_a_limit_on_file_size_stops_the_timing_and_not_the_build():
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (5 << 20, 5 << 20))

    write("main.c", PROGRAM)
    ran = run("gcc", "-c", "main.c", preexec_fn=limit)
    assert ran.status == 0
    assert any("limited in size" in text for text in ran.warnings)


def test_a_run_inside_a_run_keeps_its_own_processes():
    write("main.c", PROGRAM)
    ran = run(sys.executable, "-m", "passtime", "run", "-o", "inner", "--", "gcc", "-c", "main.c")
    assert (ran.status, "preprocessing" in rows(ran, "gcc")) == (0, False)
    ran.path = ran.path.with_name("inner")
    del ran.json
    assert "preprocessing" in rows(ran, "gcc")


def test_processes_in_their_own_namespace_of_pids_count_once():
    sandbox = need_namespaces("--pid", "--fork", "--mount-proc")
    build(BURNER, "burn")
    script = f"for _ in 1 2; do {' '.join(sandbox)} sh -c './burn; true' & done; wait"
    _, processes, (*_, all_ns) = accounted("sh", "-c", script)
    assert [row["program"] for row in processes].count("burn") == 2
    # Not to the microsecond: what such a process spends after its last record cannot be matched to it.
    assert sum(row["cpu_ns"] for row in processes) == pytest.approx(all_ns, rel=0.1)
