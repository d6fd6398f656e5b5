"""`@passtime.timed`."""

from passtime.recorder import native
from passtime.recorder.cost import charged

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, TypeVar, overload

    F = TypeVar("F", bound=Callable[..., Any])
else:
    overload = staticmethod  # any decorator will do, since the last definition replaces the others


@overload
def timed(name: "F", /) -> "F": ...
@overload
def timed(name: str | None = None, *, tool: str | None = None) -> "Callable[[F], F]": ...
def timed(name: "Any" = None, *, tool: str | None = None) -> "Any":
    """Time every call of a function: `@timed`, or `@timed("name")` to choose the pass's name.

    A generator or coroutine is charged only while it runs, and counts as one entry.
    """
    if name is None or isinstance(name, str):
        return lambda function: _decorate(function, name, tool)
    return _decorate(name, None, tool)


def name_of(function: object) -> str:
    """`Optimizer.run` for a method, and `visit` for a function inside another."""
    qualified: str = getattr(function, "__qualname__", type(function).__qualname__)
    return qualified.rpartition("<locals>.")[2]


def _decorate(function: "Any", name: str | None, tool: str | None) -> "Any":
    from passtime.recorder.wrapper import wrap

    if isinstance(function, staticmethod | classmethod):
        return type(function)(_decorate(function.__func__, name, tool))
    if isinstance(function, type) or not callable(function):
        raise TypeError(f"passtime.timed takes a function or a name, not {function!r}")
    return charged(wrap, function, native.timer(name_of(function) if name is None else name, tool=tool))
