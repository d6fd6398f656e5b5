"""Runs the user's command as if passtime were not there, and passtime's own steps out of sight."""

import os
import signal
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from passtime import procfs

_ENDING = [number for number in signal.Signals if number.name in ("SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP")]
_WITH_SIDE_EFFECTS = ("CC_PRINT_", "CC_LOG_", "CCC_OVERRIDE_OPTIONS", "LLD_REPRODUCE")
_PATIENCE_SECONDS = 2


class NotCountableError(Exception):
    """Its text says why."""


class Signalled(BaseException):
    def __init__(self, number: int) -> None:
        self.number = number


@contextmanager
def _handling(numbers: Sequence[int], handler: Callable[[int, Any], None] | int) -> Iterator[None]:
    is_main = threading.current_thread() is threading.main_thread()
    previous = {number: signal.signal(number, handler) for number in numbers if is_main}
    try:
        yield
    finally:
        for number, old in previous.items():
            signal.signal(number, old)


def _ending() -> list[int]:
    """A signal that is ignored, as under nohup, stays so for the command."""
    return [number for number in _ENDING if signal.getsignal(number) != signal.SIG_IGN]


class Runner:
    def __init__(self, ignored: Sequence[int]) -> None:
        """`ignored` has the signals that the command is to ignore, of those that Python has taken over."""
        self._ignored = list(ignored)
        if signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
            self._ignored.append(signal.SIGCHLD)

    @contextmanager
    def in_charge(self) -> Iterator[None]:
        """Inside, a signal that would end passtime raises `Signalled`, and no child's status is lost."""

        def stop(number: int, _frame: object) -> None:
            raise Signalled(number)

        with _handling(_ending(), stop), _handling([signal.SIGCHLD], signal.SIG_DFL):
            yield

    def run_plainly(self, command: Sequence[str], stdin: bytes | None = None) -> int:
        """Returns the status, or -N after signal N. Signals are the command's to act on."""

        def ignore() -> None:
            for number in self._ignored:
                signal.signal(number, signal.SIG_IGN)

        with (
            subprocess.Popen(
                command,
                stdin=None if stdin is None else subprocess.PIPE,
                env=procfs.original_environment(),
                close_fds=False,
                preexec_fn=ignore if self._ignored else None,
            ) as child,
            _handling(_ending(), lambda number, _frame: child.send_signal(number)),
        ):
            child.communicate(stdin)
        return child.returncode


def run_quietly(step: Sequence[str], scratch: Path, stdin: bytes | None = None) -> None:
    """It gets none of the command's descriptors. Unless there is `stdin`, even reading that fails."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(_WITH_SIDE_EFFECTS)}
    source, log = scratch / "stdin", scratch / "log"
    if stdin is not None:
        source.write_bytes(stdin)
    descriptor = os.open(scratch if stdin is None else source, os.O_RDONLY)
    try:
        with log.open("wb") as output:
            child = subprocess.Popen(
                step,
                stdin=descriptor,
                stdout=output,
                stderr=output,
                env=environment | {"TMPDIR": str(scratch)},
            )
    finally:
        os.close(descriptor)
    try:
        _wait(child)
    finally:
        child.kill()
        child.wait()
    if child.returncode:
        lines = [line for line in log.read_text(errors="replace").splitlines() if "error" in line]
        message = lines[0] if lines else "no message"
        raise NotCountableError(f"clang did not accept the code with counters ({message})")


def _wait(child: "subprocess.Popen[bytes]") -> None:
    """A pipe whose name a macro builds is found only here: the step would wait for its writer for ever."""
    waiter = threading.Thread(target=child.wait, daemon=True)
    waiter.start()
    before = None
    while waiter.is_alive():
        waiter.join(_PATIENCE_SECONDS)
        now = _cpu_time_if_idle(child.pid)
        if now is not None and now == before:
            raise NotCountableError("it seems to read a pipe, which can be read only once")
        before = now


def _cpu_time_if_idle(pid: int) -> list[bytes] | None:
    """None unless the process sleeps, and has no child to wait for."""
    fields = procfs.stat(pid)
    if fields[:1] != [b"S"]:
        return None
    others = filter(str.isdigit, os.listdir("/proc"))
    return None if any(procfs.stat(int(other))[1:2] == [b"%d" % pid] for other in others) else fields[11:15]
