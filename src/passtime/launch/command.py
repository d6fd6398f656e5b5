"""Runs a command as a shell would, and measures it from outside."""

import errno
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import IO

from passtime import procfs
from passtime.errors import PasstimeError
from passtime.launch.signals import Forwarding
from passtime.readers.run.family import Outcome

_SHELL_SYNTAX = re.compile(r"\w+=|[^/]* ")
"""A variable's assignment, or a whole command line in one word."""


class LaunchError(PasstimeError):
    """The command could not be started. `status` is what a shell exits with for that."""

    def __init__(self, command: str, error: OSError) -> None:
        missing = isinstance(error, FileNotFoundError)
        message = f"{command}: {'command not found' if missing else error.strerror}."
        if missing and _SHELL_SYNTAX.match(command):
            message += " No shell reads the command. For shell syntax, give it as: sh -c 'COMMAND'"
        super().__init__(message)
        self.status = 127 if missing else 126


def execute(command: Sequence[str], environment: Mapping[str, str], log: IO[bytes] | None = None) -> Outcome:
    """The command keeps our standard streams unless there is a `log` for its output, and every other
    descriptor too: make's jobserver is one."""
    with Forwarding() as forwarding:
        start_ns = time.monotonic_ns()
        child = _start(command, environment, log)
        forwarding.child = child.pid
        birth, own_cpu_ns = procfs.birth(child.pid), None
        if sys.platform == "linux":
            os.waitid(os.P_PID, child.pid, os.WEXITED | os.WNOWAIT)
            own_cpu_ns = procfs.cpu_ns(child.pid)
        _, status, usage = os.wait4(child.pid, 0)
        end_ns = time.monotonic_ns()
    child.returncode = os.waitstatus_to_exitcode(status)
    cpu_ns = round((usage.ru_utime + usage.ru_stime) * 1e9)
    return Outcome(child.pid, birth or 0, start_ns, end_ns, child.returncode, own_cpu_ns, cpu_ns)


def _start(
    command: Sequence[str], environment: Mapping[str, str], log: IO[bytes] | None
) -> "subprocess.Popen[str]":
    def ignore_children() -> None:
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    # If SIGCHLD is ignored, the command must inherit that, but we would lose its status.
    is_ignored = signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN
    if is_ignored:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    start = partial(
        subprocess.Popen,
        env=environment,
        stdin=log and subprocess.DEVNULL,
        stdout=log,
        stderr=log,
        close_fds=False,
        preexec_fn=ignore_children if is_ignored else None,
    )
    try:
        return start(command)
    except OSError as error:
        if error.errno == errno.ENOEXEC:  # a script without "#!"
            return start(["/bin/sh", shutil.which(command[0]) or command[0], *command[1:]])
        raise LaunchError(command[0], error) from error
