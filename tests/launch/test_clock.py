"""All rows of a table are on one clock, however busy the machine. The oracle is the kernel's CPU time."""

import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

import passtime

from support.native import CLANG, GCC, OLD_CLANG, rows
from support.running import MS, need, report, run, run_script, write

pytestmark = pytest.mark.usefixtures("folder")

INCLUDE = Path(passtime.__file__).with_name("include")
FIRST_HEADER = Path(__file__).parents[1] / "include/fixtures/include-1.tar.gz"

CXX = "#include <map>\nint f(int i) { std::map<int, int> m; m[i] = 1; return m.size(); }"
RUST = "pub fn f(i: u32) -> usize { let mut m = std::collections::BTreeMap::new(); m.insert(i, 1); m.len() }"
PYTHON = """
    import passtime, time
    for _ in range(100):
        with passtime.timer("pass"):
            end = time.thread_time() + 0.002
            while time.thread_time() < end: pass
"""
TIMED_C = """
    #define PASSTIME_IMPLEMENTATION
    #include <passtime.h>
    static void spin(long ms) { for (clock_t end = clock() + ms * CLOCKS_PER_SEC / 1000; clock() < end;) {} }
    int main(int argc, char **argv) {
        spin(atol(argv[1]));
        PASSTIME_SCOPE("pass");
        spin(atol(argv[2]));
        usleep(1000 * atol(argv[3]));
    }
"""


def on_one_core():
    os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])


def stolen_ns():
    """What a hypervisor has taken from that core so far."""
    lines = dict(line.split(" ", 1) for line in Path("/proc/stat").read_text().splitlines())
    return int(lines[f"cpu{min(os.sched_getaffinity(0))}"].split()[7]) * 10**9 // os.sysconf("SC_CLK_TCK")


def at_once(*commands, **options):
    return run("sh", "-c", " & ".join(commands) + " & wait", preexec_fn=on_one_core, **options)


def build(name, *flags, include=INCLUDE):
    write("timed.c", TIMED_C)
    headers = ["-include", "time.h", "-include", "stdlib.h", "-include", "unistd.h"]
    subprocess.run([need(GCC), f"-I{include}", *headers, *flags, "timed.c", "-o", name], check=True)


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    ("tool", "command"),
    [
        ("clang", f"{CLANG} -O1 -c a.cpp -o $.o"),
        ("clang", f"{OLD_CLANG} -O1 -c a.cpp -o $.o"),
        ("gcc", "g++ -O1 -c a.cpp -o $.o"),
        ("rustc", "rustc -O --crate-type=lib a.rs -o $.rlib"),
        ("mycc", f"{sys.executable} mycc.py"),
        ("timed", "./timed 0 200 0"),
    ],
    ids=["clang", "old clang", "gcc", "rustc", "python", "header"],
)
def test_with_four_jobs_on_one_core_work_is_cpu_time_and_the_rest_is_queued(tool, command):
    write("a.cpp", CXX), write("a.rs", RUST), write("mycc.py", PYTHON), build("timed")
    subprocess.run([need(command.split()[0]), *command.split()[1:]], check=True)  # no reads from the disk
    ran = at_once(*(command.replace("$", name) for name in "abcd"))
    data = ran.json
    assert data["work_ns"] == pytest.approx(data["cpu_ns"], rel=0.1)
    assert sum(row["flat_ns"] or 0 for row in rows(ran, tool).values()) > 0.4 * data["cpu_ns"]
    assert data["queued_ns"] > 1.5 * data["cpu_ns"]
    assert not [text for text in data["warnings"] if "CPU time" in text or "scaled" in text]


def test_links_that_share_a_core_do_not_charge_the_wait_to_a_pass():
    need("ld.lld-19")
    Path("data").write_bytes(os.urandom(1 << 20) * 40)
    link = "ld.lld-19 -m elf_x86_64 -shared --threads=2 --build-id=sha1 -b binary data -o $.so"
    data = at_once(*(link.replace("$", name) for name in "abcd")).json
    assert data["work_ns"] == pytest.approx(data["cpu_ns"], rel=0.1)
    assert data["unattributed_ns"] < 0.7 * data["work_ns"]


def test_a_timed_program_beside_three_untimed_copies_has_a_quarter():
    build("timed"), build("plain", "-DPASSTIME_DISABLE")
    ran = at_once("./timed 0 300 0", *["./plain 0 300 0"] * 3)
    assert ran.passes["pass"]["flat_ns"] / ran.json["work_ns"] == pytest.approx(0.25, abs=0.03)


def test_a_short_pass_in_a_long_untimed_program_does_not_grow_beside_a_rival():
    build("timed"), build("plain", "-DPASSTIME_DISABLE")
    ran = at_once("./timed 400 100 0", "./plain 0 600 0")
    assert ran.passes["pass"]["flat_ns"] == pytest.approx(100 * MS, rel=0.05)


def test_a_sleep_stays_in_its_pass_beside_rivals_and_the_timeline_is_in_elapsed_time():
    build("timed"), build("plain", "-DPASSTIME_DISABLE")
    before_ns = stolen_ns()
    ran = at_once("./timed 0 100 200", *["./plain 0 400 0"] * 2, flags=["--timeline"])
    assert 255 * MS < ran.passes["pass"]["flat_ns"] < 345 * MS + stolen_ns() - before_ns
    (spans,) = [process.spans for process in passtime.load(ran.path).processes if process.spans]
    assert max(spans.duration_ns) > 420 * MS


TALKER = """
    import os, passtime, subprocess
    echo = subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
    for _ in range(150):
        for _ in range(100):
            with passtime.timer("talk"):
                echo.stdin.write(b"?"), echo.stdout.read(1)
        with passtime.timer("compute"):
            spin(1)
    echo.communicate()
"""


@pytest.mark.parametrize("clock", ["elapsed", "cpu"])
def test_the_many_short_pauses_of_one_pass_are_not_taken_from_the_next(clock):
    ran = run_script(TALKER, flags=["--clock", clock], preexec_fn=on_one_core)
    assert ran.passes["compute"]["flat_ns"] == pytest.approx(150 * MS, rel=0.1)


SLEEPER = """
    import passtime, threading
    with passtime.timer("sleeper"):
        time.sleep(0.5)
        thread = threading.Thread(target=time.sleep, args=[0.2])
        thread.start(), thread.join()
    spin(300)
"""


def test_a_pass_that_sleeps_hides_no_unattributed_time():
    ran = run_script(SLEEPER)
    assert ran.passes["sleeper"]["flat_ns"] > 490 * MS
    assert 300 * MS < ran.json["unattributed_ns"] < ran.json["cpu_ns"]
    (warning,) = ran.json["warnings"]
    assert f"Work is {ran.json['work_ns'] / ran.json['cpu_ns']:.1f} times" in warning
    assert "--clock cpu" in warning


def test_the_cpu_clock_leaves_out_a_sleep_and_keeps_a_wait():
    ran = run_script(SLEEPER, flags=["--clock", "cpu"])
    assert ran.passes["sleeper"]["flat_ns"] < 50 * MS
    assert ran.json["waiting_ns"] > 100 * MS
    assert (ran.json["work_ns"], ran.json["clocks"]) == (ran.json["cpu_ns"], ["cpu"])


@pytest.mark.parametrize("cc", [CLANG, GCC])
def test_a_compilers_slow_read_is_in_its_pass_on_the_elapsed_clock_only(cc):
    write("a.c", '#include "slow.h"')
    os.mkfifo("slow.h")
    script = f"(sleep 0.7; echo 'int x;') >slow.h & {need(cc)} -c a.c"
    elapsed = run("sh", "-c", script).json
    cpu = run("sh", "-c", script, flags=["--clock", "cpu"]).json
    assert elapsed["work_ns"] - elapsed["cpu_ns"] > 500 * MS
    assert elapsed["unattributed_ns"] > 0
    assert (cpu["work_ns"], cpu["clocks"]) == (pytest.approx(cpu["cpu_ns"], rel=0.02), ["cpu"])


@pytest.mark.slow_after_first
@pytest.mark.parametrize("clock", ["elapsed", "cpu"])
def test_a_program_with_the_first_release_of_the_header_is_scaled_and_the_report_says_so(clock):
    with tarfile.open(FIRST_HEADER) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            write(f"old/{member.name}", archive.extractfile(member).read().decode())
    build("timed", include="old"), build("plain", "-DPASSTIME_DISABLE")
    before_ns = stolen_ns()
    ran = at_once("./timed 0 300 0", *["./plain 0 300 0"] * 3, flags=["--clock", clock])
    # These timers cannot tell a hypervisor's turn from a read, and the elapsed clock keeps a read.
    unknown_ns = stolen_ns() - before_ns if clock == "elapsed" else 0
    assert 270 * MS < ran.passes["pass"]["flat_ns"] < 330 * MS + unknown_ns
    assert ran.json["work_ns"] - ran.passes["pass"]["flat_ns"] == pytest.approx(900 * MS, rel=0.1)
    assert any("timers of timed" in text and "scaled" in text for text in ran.warnings)


def test_times_that_a_compiler_reports_itself_are_scaled_and_the_report_says_so():
    write(
        "mycc.py",
        """
        import time
        from passtime.recorder.reported_times import ReportedTimes
        start, end = time.monotonic_ns(), time.thread_time() + 0.3
        while time.thread_time() < end: pass
        times = ReportedTimes("mycc")
        times.add(times.node("reported"), time.monotonic_ns() - start)
        times.record()
        """,
    )
    before_ns = stolen_ns()
    ran = at_once(*[f"{sys.executable} mycc.py"] * 3)
    assert 765 * MS < ran.passes["reported"]["flat_ns"] < 1035 * MS + stolen_ns() - before_ns
    assert any("mycc reported include waits for a core" in text for text in ran.json["warnings"])


def test_saving_temporary_files_does_not_make_work_exceed_cpu_time():
    write("a.cpp", CXX)
    data = run(need(CLANG), "-O1", "-save-temps", "-c", "a.cpp", flags=["--clock", "cpu"]).json
    assert data["work_ns"] <= 1.01 * data["cpu_ns"]
    assert data["work_ns"] <= data["wall_ns"]


@pytest.mark.parametrize("cc", [CLANG, OLD_CLANG, GCC])
def test_each_file_of_one_command_counts_once(cc):
    write("a.c", "int a;"), write("b.c", "int b;")
    files = report(run(need(cc), "-c", "a.c", "b.c").path, "--by", "file")["subjects"]
    assert {row["name"]: row["count"] for row in files} == {"a.c": 1, "b.c": 1}
