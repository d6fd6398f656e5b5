"""Which signals passtime was started with as ignored, where Python has overwritten the answer."""

import os
import re
import signal
from contextlib import suppress

_FROM_LAUNCHER = "PASSTIME_IGNORED_SIGNALS"
"""A mask in the form of /proc's, from launcher/main.c."""

OVERWRITTEN = [getattr(signal, name) for name in ("SIGPIPE", "SIGXFSZ") if hasattr(signal, name)]
"""CPython ignores these as it starts, and does not keep what they were."""

_FAITHFUL_PARENTS = re.compile(r"(a|ba|da|z)?sh|busybox|g?make|ninja|time|timeout|xargs")
"""Their children ignore what they ignore. Python, Rust and Node ignore SIGPIPE only for themselves."""

_mask: int | None = None


def take_from_launcher() -> None:
    global _mask
    with suppress(KeyError, ValueError):
        _mask = int(os.environ.pop(_FROM_LAUNCHER), 16)


def ignored_at_start() -> list[int]:
    """Those of OVERWRITTEN. Without the launcher only the parent can tell, and the default is assumed."""
    mask = _parents_mask() if _mask is None else _mask
    return [number for number in OVERWRITTEN if mask >> (number - 1) & 1]


def _parents_mask() -> int:
    parent = os.getppid()
    with suppress(OSError):
        program = os.path.basename(os.readlink(f"/proc/{parent}/exe")).removesuffix(" (deleted)")
        if _FAITHFUL_PARENTS.fullmatch(program):
            return signal_mask(parent, "SigIgn") or 0
    return 0


def signal_mask(pid: int, field: str) -> int | None:
    """A set of signals from Linux's status of a process. Signal N is bit N - 1."""
    with suppress(OSError), open(f"/proc/{pid}/status", "rb") as status:
        for line in status:
            name, _, value = line.partition(b":")
            if name == field.encode():
                return int(value, 16)
    return None
