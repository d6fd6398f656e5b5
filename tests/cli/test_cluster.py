import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from support.running import PASSTIME, in_new_process, report, write

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.usefixtures("folder")
SAMPLES = Path(__file__).parents[1] / "samples"
VIEWS = [["--view", "tree"], ["--view", "processes"], ["--by", "header"], ["--by", "function"]]

# A reader plug-in that stops the first worker to reach its file, until the test kills that worker.
STALLING_READER = """
    import os, time
    clock, resolution_ns, nested = "wall", 1, True
    def recognises(head): return head.startswith(b"STALL")
    def read(stream):
        if trap := os.environ.get("TRAP"):
            if not os.path.exists(trap):
                os.symlink(str(os.getpid()), trap + ".pid"), os.mkdir(trap)
                time.sleep(600)
        yield ["stall"], 5, 1
"""


@pytest.fixture
def address(folder, monkeypatch):
    """A real scheduler and two workers on loopback. They work in another folder than the client."""
    write("site/stalling.py", STALLING_READER)
    write("site/stalling-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: stalling\nVersion: 1\n")
    write("site/stalling-1.dist-info/entry_points.txt", "[passtime.readers]\nstalling = stalling\n")
    monkeypatch.setenv("PYTHONPATH", str(folder / "site"))
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:

        def start(program, *words):
            words = [sys.executable, "-m", f"distributed.cli.{program}", *local, *words]
            process = subprocess.Popen(
                [*words, "--scheduler-file", "scheduler.json"],
                cwd="site",
                env=os.environ | {"TRAP": str(folder / "trap")},
                stderr=subprocess.DEVNULL,
            )
            stack.enter_context(process)
            stack.callback(process.kill)

        start("dask_scheduler", "--port", "0")
        for _ in range(2):
            start("dask_worker", "--no-nanny", "--nthreads", "1")
        with distributed.Client(scheduler_file="site/scheduler.json", timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(Path("site/scheduler.json").read_text())["address"]


@pytest.mark.slow
def test_the_result_equals_the_local_one_even_if_a_worker_is_killed_midway(address):
    for copy in range(4):
        for kind in ("clang-time-trace", "gcc-time-report", "ninja-log"):
            shutil.copytree(SAMPLES / kind, f"build/{copy}/{kind}")
    shutil.copytree(SAMPLES / "ninja-log", "only ninja")
    write("build/2/stall.txt", "STALL")
    write("build/3/broken.passtime", "PASSTIME")
    in_new_process("run", "-o", "build/0/run.passtime", "--", "true")
    shutil.copy("build/0/run.passtime", "build/3/again.passtime")
    inputs = ["build", "only ninja", "--max-subjects", "40"]

    local = in_new_process("merge", *inputs, "-o", "local")
    words = [*PASSTIME, "merge", *inputs, "--scheduler", address, "-o", "remote"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as merging:
        while not os.path.exists("trap") and merging.poll() is None:
            time.sleep(0.05)
        os.kill(int(os.readlink("trap.pid")), signal.SIGKILL)
        assert (merging.stderr.read(), merging.wait()) == (local.stderr, 0)
    for view in VIEWS:
        assert report("remote", *view) == report("local", *view)
    warnings = " ".join(report("remote")["warnings"])
    assert all(text in warnings for text in ("broken.passtime", "counted once", "40 costliest", "Ninja"))


@pytest.mark.slow
def test_bad_input_gives_the_local_error(address):
    os.mkdir("empty")
    for name in ("missing", "empty"):
        local, remote = (
            in_new_process("merge", name, "-o", "p", *more) for more in ([], ["--scheduler", address])
        )
        assert (remote.returncode, remote.stderr) == (2, local.stderr)
    assert "standard input" in in_new_process("merge", "-", "-o", "p", "--scheduler", address).stderr


def test_an_address_that_makes_no_sense_is_a_clear_error():
    result = in_new_process("merge", ".", "-o", "p", "--scheduler", "pigeon://127.0.0.1:1")
    assert (result.returncode, result.stderr.count("\n"), "Dask cluster" in result.stderr) == (2, 1, True)
