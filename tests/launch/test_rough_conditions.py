"""`run` on a machine that is shared, full or oddly named."""

import os
import resource
import subprocess
import sys
import time
import zlib
from pathlib import Path

import pytest

from support.running import PASSTIME, by_name, need, passtime, report, run, run_script, write
from support.tools import need_success

pytestmark = pytest.mark.usefixtures("folder")

C_FILE = "int twice(int x) { return 2 * x; }"
WAIT_FOR = """
import os, sys, time, passtime
def wait_for(path):
    while not os.path.exists(path):
        time.sleep(0.01)
"""


def test_the_spool_is_private_whatever_the_umask_and_is_gone_afterwards():
    ran = run("sh", "-c", 'stat -c %a "$PASSTIME_SPOOL"; echo "$PASSTIME_SPOOL"', umask=0)
    mode, spool = ran.stdout.split()
    assert (mode, os.path.exists(spool)) == ("700", False)


def test_a_profile_holds_nothing_of_the_environment():
    write("twice.c", C_FILE)
    write("mycc.py", "import passtime\nwith passtime.timer('a visible pass'): pass")
    script = f"{sys.executable} mycc.py; {need('gcc')} -c twice.c"
    rest, stored = run("sh", "-c", script, env={"DEPLOY_TOKEN": "hunter2"}).path.read_bytes()[12:], b""
    while rest:
        frame = zlib.decompressobj()
        stored += frame.decompress(rest[4:])
        rest = frame.unused_data
    assert b"a visible pass" in stored
    assert b"hunter2" not in stored
    assert b"DEPLOY_TOKEN" not in stored


def test_two_runs_at_once_keep_their_own_passes():
    write(
        "mycc.py",
        WAIT_FOR
        + "with passtime.timer(sys.argv[1]):\n  open(sys.argv[1], 'w').close(); wait_for(sys.argv[2])",
    )
    runs = [
        subprocess.Popen([*PASSTIME, "run", "-o", f"{own}.passtime", sys.executable, "mycc.py", own, other])
        for own, other in (("left", "right"), ("right", "left"))
    ]
    assert [each.wait(120) for each in runs] == [0, 0]
    for own in ("left", "right"):
        passes = report(f"{own}.passtime")["passes"]
        assert [(row["name"], row["count"]) for row in passes if row["tool"] == "mycc"] == [(own, 1)]


@pytest.mark.parametrize("cc", ["gcc", "clang-19"])
def test_a_daemon_does_not_hold_the_run_up_and_goes_on_compiling_after_it(cc):
    write("twice.c", C_FILE)
    write(
        "server.py",
        WAIT_FOR
        + f"""
import subprocess
with passtime.timer("serving"):
    with passtime.timer("early"): pass
    open("ready", "w").close()
    wait_for("go")
    for number in range(20_000):
        with passtime.timer(f"late {{number}}"): pass
    subprocess.run([sys.executable, "-c", "import passtime"], check=True)
    subprocess.run([{need(cc)!r}, "-c", "twice.c"], check=True)
""",
    )
    server = f"({sys.executable} server.py; echo $? >status.new; mv status.new status) >log 2>&1"
    try:
        ran = run("sh", "-c", f"{server} & while [ ! -e ready ]; do sleep 0.05; done")
    finally:
        Path("go").touch()
    assert (ran.status, ran.counts["early"]) == (0, 1)
    assert any("still running in the pass 'serving'" in text for text in ran.warnings)
    while not os.path.exists("status"):
        time.sleep(0.05)
    assert (Path("status").read_text(), Path("log").read_text()) == ("0\n", "")
    subprocess.run([cc, "-c", "twice.c", "-o", "plain.o"], check=True)
    assert Path("twice.o").read_bytes() == Path("plain.o").read_bytes()
    assert not list(Path().glob("*.json"))


@pytest.mark.parametrize("cc", ["gcc", "clang-19"])
def test_paths_may_have_spaces_quotes_and_other_scripts(cc, folder):
    work, temporary = folder / "мой проект 'a' $b", folder / '一時 "c",d:e=%p'
    temporary.mkdir()
    write(work / "αρχείο ένα.c", C_FILE)
    write(work / "قالب.py", "import passtime\nwith passtime.timer('解析'): pass")
    script = f"{need(cc)} -c *.c && {sys.executable} *.py"
    result = passtime("run", "-o", "結果 1", "sh", "-c", script, cwd=work, env={"TMPDIR": str(temporary)})
    assert result.returncode == 0, result.stderr
    data = report(work / "結果 1", "--by", "file")
    assert "αρχείο ένα.c" in by_name(data["subjects"])
    assert {cc.partition("-")[0], "قالب"} <= {row["tool"] for row in data["passes"] if row["count"]}
    assert not list(temporary.iterdir())


def test_a_file_name_that_is_not_utf_8_is_compiled_and_reported():
    name = os.fsdecode(b"caf\xe9.c")
    write(name, C_FILE)
    result = subprocess.run([*PASSTIME, "run", need("gcc"), "-c", name], capture_output=True)
    assert (result.returncode, os.path.exists(name[:-1] + "o")) == (0, True)
    assert [row["name"][:3] for row in report("profile.passtime", "--by", "file")["subjects"]] == ["caf"]


def test_a_profile_that_does_not_fit_leaves_the_old_one_and_the_commands_status():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, resource.RLIM_INFINITY))

    write("profile.passtime", "old")
    ran = run("sh", "-c", "echo built; exit 3", preexec_fn=limit_files)
    assert (ran.status, ran.stdout, ran.path.read_text()) == (3, "built\n", "old")
    assert "cannot be written" in ran.stderr
    assert os.listdir() == ["profile.passtime"]


def test_a_read_only_folder_is_refused_before_the_build_and_can_be_profiled_from():
    os.mkdir("locked", 0o555)
    # Root writes anywhere, unless it gives that power up.
    as_user = [] if os.geteuid() else need_success("setpriv", "--bounding-set=-dac_override", "true")[:-1]

    def attempt(*flags):
        words = [*as_user, *PASSTIME, "run", *flags, "echo", "built"]
        return subprocess.run(words, cwd="locked", capture_output=True, text=True)

    refused, elsewhere = attempt(), attempt("-o", "../saved")
    assert (refused.returncode, refused.stdout, "read-only" in refused.stderr) == (2, "", True)
    assert (elsewhere.returncode, report("saved")["process_count"]) == (0, 1)


def test_a_closed_pipe_on_standard_error_costs_neither_the_status_nor_the_profile():
    reading, writing = os.pipe()
    os.close(reading)
    status = subprocess.run([*PASSTIME, "run", "sh", "-c", "exit 4"], stderr=writing).returncode
    os.close(writing)
    assert (status, report("profile.passtime")["process_count"]) == (4, 1)


def test_a_python_run_inside_a_run_keeps_its_own_passes():
    write("inner.py", "import passtime\nwith passtime.timer('inner'): pass")
    ran = run_script(f"""
        import passtime, subprocess
        with passtime.timer("outer"):
            subprocess.run([*{PASSTIME!r}, "run", "-o", "inside", {sys.executable!r}, "inner.py"], check=True)
    """)
    assert (ran.status, ran.counts["outer"]) == (0, 1)
    inside = by_name(report("inside")["passes"])
    assert (inside["inner"]["count"], "outer" in inside) == (1, False)
