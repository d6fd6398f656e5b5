"""Timers, tasks and counters. This package runs inside the compiler.

It imports only what Python has loaded before any program starts. Anything more would cost time, and could
take the place of a module of the program's own (compilers do have a `token.py`). `standard_library` loads
what cannot be done without, out of the program's sight.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from passtime.recorder import _native as native
else:
    try:
        from passtime.recorder import _native as native
    except ImportError:
        from passtime.recorder import absent as native

__all__ = ["native"]

# The roles of names, as in include/passtime/names.h.
PASS, TASK, SUBTASK, WAIT, SUBJECT, COUNTER, NOTE = range(7)

RUNTIME_TOOL = "python"
"""The tool of garbage collection and imports."""


def warn(message: str) -> None:
    """Put a warning in the profile."""
    native.note("warning", message)


lasting_warnings: set[str] = set()


def warn_from_now_on(message: str) -> None:
    """For a hook that is missing, which is as true of every later `record()` block."""
    lasting_warnings.add(message)
    warn(message)
