"""What Linux tells about other processes. Elsewhere the answers are None."""

import os
import struct
import time
from contextlib import suppress
from pathlib import Path

_SPACE_SHIFT = 36


def _stat(pid: int) -> list[bytes]:
    """The fields after the program's name, which may hold anything."""
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except OSError:
        return []


def birth(pid: int) -> int | None:
    """As `pt_birth` in include/passtime/system.h."""
    fields = _stat(pid)
    if not fields:
        return None
    with suppress(OSError):
        return int(fields[19]) | (os.stat("/proc/self/ns/pid").st_ino & 0xFFFFFF) << _SPACE_SHIFT
    return int(fields[19])


def space(born: int) -> int:
    """The namespace of pids in which a process with this birth is."""
    return born >> _SPACE_SHIFT


def is_alive(pid: int, born: int) -> bool:
    return birth(pid) == born and _stat(pid)[:1] != [b"Z"]


def cpu_ns(pid: int) -> int | None:
    """A process's own CPU time, which can be read until it is reaped."""
    try:
        return time.clock_gettime_ns(~pid << 3 | 2)  # the clock that clock_getcpuclockid gives
    except OSError:
        return None


def original_environment() -> dict[str, str]:
    """Our environment as we were given it: in the C locale, Python sets LC_CTYPE as it starts."""
    environment = dict(os.environ)
    if environment.get("LC_CTYPE") in ("C.UTF-8", "C.utf8", "UTF-8") and os.path.exists("/proc/self/environ"):
        entries = Path("/proc/self/environ").read_bytes().split(b"\0")
        given = dict(os.fsdecode(entry).partition("=")[::2] for entry in entries)
        del environment["LC_CTYPE"]
        if "LC_CTYPE" in given:
            environment["LC_CTYPE"] = given["LC_CTYPE"]
    return environment


def numbers_at(pid: int, address: int, count: int) -> tuple[int, ...] | None:
    """Integers of 64 bits from the memory of a descendant, if the system allows that."""
    with suppress(OSError, struct.error), open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        return struct.unpack(f"{count}q", os.pread(memory.fileno(), 8 * count, address))
    return None
