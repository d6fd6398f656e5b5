"""Every process of a command is recorded, and none is disturbed."""

import resource
import subprocess
import sys

import pytest

from support.native import GCC, PROGRAM, leaves_no_mark, rows
from support.running import MS, run, write
from support.tools import need_flags, need_namespaces

pytestmark = pytest.mark.usefixtures("folder")

BURNER = """
    #include <signal.h>
    #include <stdlib.h>
    #include <string.h>
    #include <time.h>
    int main(int argc, char **argv) {
        char *volatile memory = memset(malloc(50 << 20), 1, 50 << 20);
        while (clock() < CLOCKS_PER_SEC / 5) {}
        if (argc > 1) raise(SIGKILL);
        return 7;
    }
"""


def build(source, name, *flags):
    write(f"{name}.c", source)
    subprocess.run([need_flags(GCC, *flags), f"{name}.c", "-o", name, *flags], check=True)


def test_each_process_has_its_parent_its_own_cpu_time_its_memory_and_its_status():
    build(BURNER, "burn")
    ran = run("sh", "-c", "./burn; bash -c './burn die; exit 3'; exit 0")
    shell, first, inner, killed = processes = sorted(ran.json["processes"], key=lambda row: row["start_ns"])
    assert [(row["program"], row["status"]) for row in processes] == [
        ("sh", 0),
        ("burn", 7),
        ("bash", 3),
        ("burn", -9),
    ]
    assert [row["parent"] for row in processes] == [None, shell["pid"], shell["pid"], inner["pid"]]
    assert all(200 * MS <= row["cpu_ns"] < 300 * MS for row in (first, killed))
    assert max(shell["cpu_ns"], inner["cpu_ns"]) < 100 * MS
    assert first["peak_bytes"] > 50 << 20 > shell["peak_bytes"]
    assert shell["start_ns"] <= first["start_ns"] < first["end_ns"] <= killed["end_ns"] <= shell["end_ns"]
    assert rows(ran, "burn")["burn"]["flat_ns"] == first["cpu_ns"] + killed["cpu_ns"]


def test_cpu_time_adds_up_to_what_the_kernel_gives_the_command():
    write("main.c", PROGRAM)
    write("outer.py", "import os\nos.system('gcc -O2 main.c; ./a.out')\nprint(sum(os.times()[:4]))")
    ran = run(sys.executable, "outer.py")
    assert ran.json["cpu_ns"] / 1e9 == pytest.approx(float(ran.stdout.split()[-1]) + 0.03, abs=0.06)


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
    assert "preload" not in run("ldd", "/bin/sh").stdout


def test_without_the_library_other_processes_are_one_row():
    build(BURNER, "burn")
    ran = run("sh", "-c", "./burn; echo $LD_PRELOAD", flags=["--no-preload"], env={"LD_PRELOAD": ""})
    assert ran.stdout == "\n"
    assert ran.passes["other processes"]["flat_ns"] >= 190 * MS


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
    ran = run("sh", "-c", f"for _ in 1 2; do {' '.join(sandbox)} sh -c './burn; true' & done; wait")
    assert 400 * MS <= ran.json["cpu_ns"] < 600 * MS
