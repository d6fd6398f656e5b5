"""A signal that would end passtime is the command's to act on. passtime outlives it, to save the profile.

Handlers only take note. Signals may come faster than they are dealt with, so a handler can interrupt itself,
and must take no lock and start no thread.
"""

import atexit
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_NAMES = ("INT", "QUIT", "TERM", "HUP", "ABRT", "ALRM", "USR1", "USR2", "PROF", "VTALRM", "XCPU")
_LINUX_NAMES = ("IO", "PWR", "STKFLT")

ENDING: list[int] = [getattr(signal, f"SIG{name}") for name in _NAMES if hasattr(signal, f"SIG{name}")]
"""Those that end a process by default. Faults are left out: after a handler, they would happen again."""
if sys.platform == "linux":
    ENDING += [getattr(signal, f"SIG{name}") for name in _LINUX_NAMES if hasattr(signal, f"SIG{name}")]
    ENDING += range(signal.SIGRTMIN, signal.SIGRTMAX + 1)

INTERRUPTED = 128 + signal.SIGINT

_unanswered: set[int] = set()
_ends_block = False


class _BlockEnded(BaseException):
    pass


def _note(number: int, _frame: object) -> None:
    global _ends_block
    _unanswered.add(number)
    if _ends_block:
        _ends_block = False
        raise _BlockEnded


def take_noted() -> set[int]:
    """The signals that have come since the last call."""
    noted = set(_unanswered)
    _unanswered.difference_update(noted)
    return noted


def has_noted() -> bool:
    return bool(_unanswered)


def _catchable() -> list[int]:
    """One that is ignored, as under nohup, stays so for the command to inherit."""
    if threading.current_thread() is not threading.main_thread():
        return []
    return [number for number in ENDING if signal.getsignal(number) not in (signal.SIG_IGN, None)]


@contextmanager
def noting() -> Iterator[None]:
    previous = {number: signal.signal(number, _note) for number in _catchable()}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def hold_until_exit() -> None:
    """From now on, no signal that can be caught ends passtime."""
    for number in _catchable():
        signal.signal(number, _note)
    atexit.register(_ignore_all)


def is_held() -> bool:
    return _note in map(signal.getsignal, ENDING)


def _ignore_all() -> None:
    """As Python exits, it sets every signal that has a handler back to its default."""
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_BLOCK, ENDING)  # or it complains of one that comes in between
    for number in _catchable():
        signal.signal(number, signal.SIG_IGN)


def until_signal(action: Callable[[], None]) -> None:
    """While signals are held, do something that the user need not wait for."""
    global _ends_block
    with suppress(_BlockEnded):
        try:
            _ends_block = True
            action()
        finally:
            _ends_block = False


def interrupt_once() -> None:
    """Ctrl-C raises KeyboardInterrupt, but holding it down does not break into the clean-up."""

    def interrupt(_number: int, _frame: object) -> None:
        error = sys.exception()
        while error is not None and not isinstance(error, KeyboardInterrupt):
            error = error.__context__
        if error is None:
            raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)


def is_in_foreground() -> bool:
    """Whether a terminal's keys signal our process group."""
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False


def end_as_interrupted() -> None:
    """On a terminal, die of SIGINT as the command did: a shell stops its loop for that, and not for 130."""
    if is_in_foreground():
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        signal.raise_signal(signal.SIGINT)
