"""Runs a command as a shell would, and measures it from outside."""

import errno
import os
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import IO

from passtime import procfs
from passtime.launch import inheritance, signals
from passtime.launch.forwarding import Forwarding
from passtime.launch.shell import LaunchError, as_script
from passtime.readers.spool.family import Outcome

# Where it can, Popen calls glibc's posix_spawn, whose child is left with two of glibc's own signals ignored.
subprocess._USE_POSIX_SPAWN = False  # type: ignore[misc]


def execute(
    command: Sequence[str],
    environment: Mapping[str, str],
    log: IO[bytes] | None = None,
    streams: Mapping[str, int] = {},
) -> Outcome:
    """The command keeps our standard streams unless there is a `log` for its output, and every other
    descriptor too: make's jobserver is one. `streams` has other descriptors for `stdout` or `stderr`."""
    ignored = inheritance.ignored_at_start()
    # If SIGCHLD is ignored, the command must inherit that, but we would lose its status.
    if signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
        ignored.append(signal.SIGCHLD)
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    try:
        with Forwarding() as forwarding:
            start_ns = time.monotonic_ns()
            child = _start(command, environment, log, streams, ignored)
            outcome = _wait(child.pid, start_ns, forwarding)
            child.returncode = outcome.status
    finally:
        if signal.SIGCHLD in ignored:
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    if not signals.is_held():
        _stop_if_asked(forwarding.received)
    return outcome


def _start(
    command: Sequence[str],
    environment: Mapping[str, str],
    log: IO[bytes] | None,
    streams: Mapping[str, int],
    ignored: Sequence[int],
) -> "subprocess.Popen[str]":
    def ignore() -> None:
        for number in ignored:
            signal.signal(number, signal.SIG_IGN)

    start = partial(
        subprocess.Popen,
        env=environment,
        stdin=log and subprocess.DEVNULL,
        stdout=streams.get("stdout", log),
        stderr=streams.get("stderr", log),
        close_fds=False,
        preexec_fn=ignore if ignored else None,
    )
    try:
        return start(command)
    except OSError as error:
        if error.errno == errno.ENOEXEC:
            return start(as_script(command))
        raise LaunchError(command[0], error) from error


def _wait(pid: int, start_ns: int, forwarding: Forwarding) -> Outcome:
    birth = procfs.birth(pid) or 0

    def outcome() -> Outcome | None:
        own_cpu_ns = None
        if sys.platform == "linux":
            if os.waitid(os.P_PID, pid, os.WEXITED | os.WNOWAIT | os.WNOHANG) is None:
                return None
            own_cpu_ns = procfs.cpu_ns(pid)
        reaped, status, usage = os.wait4(pid, os.WNOHANG)
        end_ns, cpu_ns = time.monotonic_ns(), round((usage.ru_utime + usage.ru_stime) * 1e9)
        status = os.waitstatus_to_exitcode(status)
        return Outcome(pid, birth, start_ns, end_ns, status, own_cpu_ns, cpu_ns) if reaped else None

    return forwarding.until(outcome, pid)


def _stop_if_asked(received: set[int]) -> None:
    """A series of builds must end, also if this one survived the signal or had just finished."""
    if signal.SIGINT in received:
        raise KeyboardInterrupt
    if asked := received & {signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM}:
        sys.exit(128 + min(asked))
