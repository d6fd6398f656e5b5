"""Passes the signals that passtime gets on to the command, once.

One that went to our whole process group, as Ctrl-C does, has reached the command already, and a second would
cut its clean-up short. An idle process in the group, the witness, tells the two cases apart.
"""

import os
import select
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Self, TypeVar

from passtime.launch import signals
from passtime.launch.inheritance import OVERWRITTEN, signal_mask

_T = TypeVar("_T")

_GRACE_SECONDS = 0.2
"""`timeout` and systemd signal one process first, and the others a moment later."""
_POLL_SECONDS = 0.002


class _Witness:
    """It has the signals blocked from its birth, so each stays pending, where Linux shows it."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        with _masked(signal.SIG_BLOCK, [*signals.ENDING, *OVERWRITTEN]), suppress(OSError):
            # `cat` ends with its input, and so also if passtime is killed.
            idle, nowhere = shutil.which("cat", path=os.defpath) or "cat", subprocess.DEVNULL
            self._process = subprocess.Popen(
                [idle], stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, env={}
            )

    def seen(self) -> set[int]:
        mask = signal_mask(self._process.pid, "ShdPnd") if self._process else None
        if mask is None:
            return {signal.SIGINT, signal.SIGQUIT} if signals.is_in_foreground() else set()
        return {number for number in signals.ENDING if mask >> (number - 1) & 1}

    def dismiss(self) -> None:
        if self._process:
            self._process.kill()
            self._process.communicate()


@contextmanager
def _masked(how: int, numbers: list[int]) -> Iterator[None]:
    previous = signal.pthread_sigmask(how, numbers)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous)


@contextmanager
def _sleeper() -> Iterator[Callable[[float | None], None]]:
    """A sleep that ends at a signal or a child's exit, even one that came just before it."""
    if threading.current_thread() is not threading.main_thread():  # Python tells only that one of signals
        yield lambda _: time.sleep(_POLL_SECONDS)
        return
    with ExitStack() as undo:
        reader, writer = os.pipe()
        undo.callback(os.close, reader)
        undo.callback(os.close, writer)
        os.set_blocking(writer, False)
        undo.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(writer, warn_on_full_buffer=False))
        undo.callback(signal.signal, signal.SIGCHLD, signal.signal(signal.SIGCHLD, lambda *_: None))
        # If we were started with some blocked, so was the command, which may unblock them.
        undo.enter_context(_masked(signal.SIG_UNBLOCK, [signal.SIGCHLD, *signals.ENDING]))
        watched = select.poll()
        watched.register(reader, select.POLLIN)

        def sleep(seconds: float | None) -> None:
            if watched.poll(None if seconds is None else seconds * 1000):
                os.read(reader, 4096)

        yield sleep


class Forwarding:
    """Enter it before the command starts."""

    def __init__(self) -> None:
        self.received: set[int] = set()

    def __enter__(self) -> Self:
        self._undo = ExitStack()
        self._undo.enter_context(signals.noting())
        self._witness = _Witness()
        return self

    def __exit__(self, *exception: object) -> None:
        with self._undo:
            self._witness.dismiss()
            self.received |= signals.take_noted()

    def until(self, ending: Callable[[], _T | None], child: int) -> _T:
        """Forward to `child`, which has just started, until `ending` has a result."""
        self._send(child, signals.take_noted(), set())  # they may have come before it was in the group
        with _sleeper() as sleep:
            due = None
            while (result := ending()) is None:
                now = time.monotonic()
                if due is not None and now >= due:
                    self._forward(child)
                    due = None
                if due is None and signals.has_noted():
                    due = now + _GRACE_SECONDS
                sleep(None if due is None else due - now)
        return result

    def _forward(self, child: int) -> None:
        # A witness cannot forget. The next one starts first, so that no signal falls between the two.
        witness, self._witness = self._witness, _Witness()
        self._send(child, signals.take_noted(), witness.seen())
        witness.dismiss()

    def _send(self, child: int, numbers: set[int], sent_to_group: set[int]) -> None:
        self.received |= numbers
        numbers = numbers - {signal.SIGXCPU}  # the kernel sends it for our own CPU time
        with suppress(ProcessLookupError, PermissionError):  # the command may be setuid
            for number in numbers - sent_to_group if os.getpgid(child) == os.getpgrp() else numbers:
                os.kill(child, number)
