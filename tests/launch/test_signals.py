"""No signal that can be caught costs the profile, and each reaches the command once."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from support.running import PASSTIME, by_name, report, write
from support.starting import profiled

pytestmark = pytest.mark.usefixtures("folder")

MANY_PASSES = """
import passtime, signal, sys, time
for number in range(5000):
    with passtime.timer(f"pass {number}"): pass
"""
COUNTS_SIGNALS = """
import signal, sys
wanted = [signal.SIGINT, signal.SIGUSR1, signal.SIGTERM]
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print(flush=True)
while (number := signal.sigwait(wanted)) != signal.SIGTERM:
    print(signal.Signals(number).name, flush=True)
"""


@contextmanager
def started(words):
    """In a group of its own, and with every signal at its default even if the tests run in the background."""

    def reset():
        for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)

    with (
        open("stderr", "w") as log,
        subprocess.Popen(
            words, stdout=subprocess.PIPE, stderr=log, text=True, start_new_session=True, preexec_fn=reset
        ) as process,
    ):
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def flood(process, send, numbers, pause=0.001):
    deadline = time.monotonic() + 300
    while process.poll() is None and time.monotonic() < deadline:
        for number in numbers:
            send(process.pid, number)
        time.sleep(pause)


@pytest.mark.slow_after_first
@pytest.mark.parametrize("send", [os.kill, os.killpg])
@pytest.mark.parametrize("name", ["INT", "TERM", "HUP", "QUIT", "USR1", "ALRM", "RTMIN"])
def test_a_flood_of_signals_ends_the_command_and_the_profile_is_saved(send, name):
    number = getattr(signal, f"SIG{name}")
    write("cc.py", MANY_PASSES + "signal.signal(2, signal.SIG_DFL); print(flush=True); time.sleep(600)")
    with started(profiled(sys.executable, "cc.py")) as process:
        process.stdout.readline()
        flood(process, send, [number])
    said = Path("stderr").read_text()
    assert (process.returncode, "Saved profile.passtime" in said, "Traceback" in said) == (
        128 + number,
        True,
        False,
    )
    assert by_name(report("profile.passtime")["passes"])["pass 4999"]["count"] == 1


def test_a_command_that_survives_every_signal_keeps_its_own_status():
    numbers = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGUSR2]
    with started(profiled("sh", "-c", "trap '' INT TERM HUP QUIT USR2; echo; sleep 1; exit 7")) as process:
        process.stdout.readline()
        flood(process, os.killpg, numbers, pause=0)
    assert (process.returncode, report("profile.passtime")["process_count"]) == (7, 2)


def test_each_signal_reaches_the_command_once_however_it_was_sent():
    with started(profiled(sys.executable, write("cc.py", COUNTS_SIGNALS))) as process:
        process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        assert process.stdout.readline() == "SIGINT\n"
        for number in (signal.SIGUSR1, signal.SIGINT):
            os.kill(process.pid, number)
            assert process.stdout.readline() == f"{number.name}\n"
        os.kill(process.pid, signal.SIGTERM)
        assert (process.stdout.read(), process.wait()) == ("", 0)


@pytest.mark.slow_after_first
@pytest.mark.parametrize("is_held", [False, True])
@pytest.mark.parametrize("on_signal", ["-", "'exit 0'"])
@pytest.mark.parametrize(
    "words", [["bench", "exec sh build"], ["scale", "--sizes=1,2", "sh", "build", "{n}"]]
)
def test_ctrl_c_ends_a_series_of_builds_whatever_the_build_makes_of_it(
    words, on_signal, is_held, monkeypatch, folder
):
    (folder / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(folder / "temporary"))
    write("build", f"[ -e ready ] && exit; trap {on_signal} INT; : >ready; while :; do sleep 0.05; done")
    with started([*PASSTIME, *words]) as process:
        while not os.path.exists("ready") and process.poll() is None:
            time.sleep(0.01)
        os.killpg(process.pid, signal.SIGINT)
        if is_held:
            flood(process, os.killpg, [signal.SIGINT], pause=0.03)
        assert process.wait() == 130
    assert (len(Path("stderr").read_text().splitlines()), os.listdir("temporary")) == (1, [])
