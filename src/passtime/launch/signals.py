"""A signal that would end passtime is the command's to act on. passtime outlives it, to save the profile."""

import os
import signal
import subprocess
import threading
from contextlib import suppress
from typing import Any, Self

_ENDING = (signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGHUP)
_GRACE_SECONDS = 0.2


class Forwarding:
    """Passes signals on to `child`, once.

    One that went to our whole process group, as Ctrl-C does, has reached the command already, and a second
    would cut its clean-up short. An idle process in the group tells the two cases apart, by ending or not.
    """

    def __init__(self) -> None:
        self.child: int | None = None
        self._previous: dict[int, Any] = {}
        self._witness: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        if threading.current_thread() is threading.main_thread():
            for number in _ENDING:
                if signal.getsignal(number) != signal.SIG_IGN:  # as under nohup, which the command inherits
                    self._previous[number] = signal.signal(number, self._receive)
            self._call_witness()
        return self

    def __exit__(self, *exception: object) -> None:
        self.child = None
        for number, handler in self._previous.items():
            signal.signal(number, handler)
        if self._witness is not None:
            self._witness.communicate()

    def _call_witness(self) -> None:
        idle = ["/bin/sh", "-c", "trap exit INT QUIT TERM HUP; read line"]
        with suppress(OSError):
            self._witness = subprocess.Popen(idle, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, env={})

    def _receive(self, number: int, _frame: object) -> None:
        later = threading.Timer(_GRACE_SECONDS, self._forward, [number, self._witness])
        later.daemon = True
        later.start()

    def _forward(self, number: int, witness: "subprocess.Popen[bytes] | None") -> None:
        child, went_to_group = self.child, witness is not None and witness.poll() is not None
        if child is None:
            return
        if went_to_group and witness is self._witness:
            self._call_witness()
        with suppress(ProcessLookupError):
            if not went_to_group or os.getpgid(child) != os.getpgrp():
                os.kill(child, number)


def end_as_interrupted() -> None:
    """On a terminal, die of SIGINT as the command did: a shell stops its loop for that, and not for 130."""
    with suppress(OSError), open("/dev/tty", "rb", buffering=0) as terminal:
        if os.tcgetpgrp(terminal.fileno()) == os.getpgrp():
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            signal.raise_signal(signal.SIGINT)
