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


NOT_ATTACHED = "not attached"
"""The scope of a note whose first line is what could not be hooked, and whose rest is a warning."""
missing_hooks: set[str] = set()


def warn_not_attached(target: str, message: str) -> None:
    """That is as true of every later `record()` block."""
    missing_hooks.add(text := f"{target}\n{message}")
    native.note(NOT_ATTACHED, text)
