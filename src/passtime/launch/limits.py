"""Resource limits are set for the build. Where they leave no room for passtime too, the build runs alone.

This is decided before the rest of passtime is loaded, since loading it may be what does not fit.
"""

import _thread
import os
import sys
from contextlib import suppress

_STACK_BYTES = 8 << 20
_LEAST_MEMORY_BYTES, _LEAST_STACK_BYTES, _LEAST_FILES = 96 << 20, 128 << 10, 12
_LEAST_TASKS = 16
"""passtime takes four or more processes and threads of the user's allowance, and the build needs the rest."""

RUN_SWITCHES = {
    "--allocations",
    "--blocks",
    "--llvm-passes",
    "--no-config",
    "--no-preload",
    "--sample",
    "--timeline",
}
"""The options of `run` that take no value."""


def bound_thread_stacks() -> None:
    """glibc gives every thread a stack as large as `ulimit -s`, and cannot start one if that is huge."""
    _thread.stack_size(_STACK_BYTES)


def command_to_run(arguments: list[str]) -> list[str]:
    """The command that passtime's own arguments give to `run`, if they do."""
    if arguments[:1] != ["run"]:
        return []
    words = iter(arguments[1:])
    for word in words:
        if word in ("-h", "--help"):
            break
        if word == "--":
            return list(words)
        if not word.startswith("-"):
            return [word, *words]
        has_value = "=" in word if word.startswith("--") else len(word) > 2
        if not has_value and word not in RUN_SWITCHES:
            next(words, None)
    return []


def obstacle() -> str | None:
    """Which limit is too tight, or None if there is room."""
    if sys.platform == "win32":
        return None
    import resource

    for flag, kind, least in (
        ("-v", resource.RLIMIT_AS, _LEAST_MEMORY_BYTES),
        ("-d", resource.RLIMIT_DATA, _LEAST_MEMORY_BYTES),
        ("-s", resource.RLIMIT_STACK, _LEAST_STACK_BYTES),
        ("-n", resource.RLIMIT_NOFILE, _open_files() + _LEAST_FILES),
    ):
        if 0 <= resource.getrlimit(kind)[0] < least:
            return f"`ulimit {flag}` leaves no room for passtime"
    allowed = resource.getrlimit(resource.RLIMIT_NPROC)[0]
    if allowed >= 0 and os.getuid() != 0 and _has_more_tasks_than(allowed - _LEAST_TASKS):
        return "`ulimit -u` leaves no room for passtime"
    return None


def _open_files() -> int:
    try:
        return len(os.listdir("/dev/fd"))
    except OSError:
        return 0


def _has_more_tasks_than(count: int) -> bool:
    """Whether this user has, counting processes and threads as Linux's limit does."""
    tasks = 0
    with suppress(OSError, IndexError, ValueError):
        with open("/proc/loadavg", "rb") as load:
            if int(load.read().split()[3].partition(b"/")[2]) <= count:  # those of all users
                return False
        for pid in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError):
                threads = os.stat(f"/proc/{pid}/task")
                tasks += threads.st_nlink - 2 if threads.st_uid == os.getuid() else 0
    return tasks > count
