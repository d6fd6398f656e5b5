"""Runs a command as a shell would, and measures it from outside."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from passtime.errors import PasstimeError
from passtime.launch import procfs

_GRACE_SECONDS = 0.2


class LaunchError(PasstimeError):
    """The command could not be started. `status` is what a shell exits with for that."""

    def __init__(self, command: str, error: OSError) -> None:
        missing = isinstance(error, FileNotFoundError)
        super().__init__(f"{command}: {'command not found' if missing else error.strerror}.")
        self.status = 127 if missing else 126


@dataclass(frozen=True)
class Outcome:
    pid: int
    birth: int
    start_ns: int
    end_ns: int
    status: int
    """The exit status, or -N after signal N."""
    own_cpu_ns: int | None
    cpu_ns: int
    """With that of all the descendants that were waited for."""


def execute(command: Sequence[str], environment: Mapping[str, str]) -> Outcome:
    """The command keeps our standard streams, and every other descriptor too: make's jobserver is one."""
    children: list[int] = []
    with _forwarding_signals(children):
        start_ns = time.monotonic_ns()
        try:
            child = subprocess.Popen(command, env=environment, close_fds=False)
        except OSError as error:
            raise LaunchError(command[0], error) from error
        children.append(child.pid)
        birth, own_cpu_ns = procfs.birth(child.pid), None
        if sys.platform == "linux":
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
            own_cpu_ns = procfs.cpu_ns(child.pid)
        _, status, usage = os.wait4(child.pid, 0)
        end_ns = time.monotonic_ns()
        children.clear()
    child.returncode = os.waitstatus_to_exitcode(status)
    cpu_ns = round((usage.ru_utime + usage.ru_stime) * 1e9)
    return Outcome(child.pid, birth or 0, start_ns, end_ns, child.returncode, own_cpu_ns, cpu_ns)


@contextmanager
def _forwarding_signals(children: list[int]) -> Iterator[None]:
    """A signal that would end us is the command's to act on. We outlive it, to save the profile."""

    def send(number: int) -> None:
        for pid in tuple(children):
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def forward(number: int, _frame: object) -> None:
        if number in (signal.SIGINT, signal.SIGQUIT) and _has_terminal():
            return  # the terminal sends these to the command itself
        # If our whole group was signalled, a second signal would cut the command's clean-up short.
        later = threading.Timer(_GRACE_SECONDS, send, [number])
        later.daemon = True
        later.start()

    previous = {}
    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup, which the command must inherit
                previous[number] = signal.signal(number, forward)
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _has_terminal() -> bool:
    try:
        with open("/dev/tty", "rb", buffering=0) as terminal:
            return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    except OSError:
        return False
