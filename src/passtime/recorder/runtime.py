"""Hooks in Python itself, for the time that is not a pass's own and for the ways in which a process ends."""

import atexit
import gc
import os
import sys

from passtime.recorder import PASS, RUNTIME_TOOL, WAIT, cost, native, warn
from passtime.recorder.stepping import follow_asyncio

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from passtime.recorder.patches import Patches

_WAITS = {
    "threading": ["Condition.wait", "Thread.join"],
    "subprocess": ["Popen.wait", "Popen.communicate"],
    "selectors": ["SelectSelector.select", "_PollLikeSelector.select", "EpollSelector.select"],
    "multiprocessing.connection": ["Connection._recv", "Connection._send", "SocketListener.accept"],
    "multiprocessing.queues": ["Queue.get", "SimpleQueue.get"],
    "multiprocessing.synchronize": ["Condition.wait", "SemLock.__enter__"],
}
"""Futures, pools, queues, events and barriers all wait in one of these."""

_WAITING = native.make_timer("waiting", RUNTIME_TOOL, WAIT, None)


def install(patches: "Patches") -> None:
    gc.callbacks.append(native.on_collection)
    patches.on_undo(_stop_timing_collections)
    imports = native.make_timer("imports", RUNTIME_TOOL, PASS, None)
    importing = sys.modules["_frozen_importlib"]
    patches.replace(
        importing, "_find_and_load", native.Hook(importing._find_and_load, imports, None, "import")
    )
    for module in _WAITS:
        patches.after_import(module, _mark_waits)
    patches.after_import("multiprocessing.synchronize", _mark_acquiring)
    patches.after_import("asyncio.events", follow_asyncio)
    for name in ("system", "wait", "waitpid", "wait3", "wait4", "waitid"):
        _replace_in_os(patches, name, lambda function: native.Hook(function, _WAITING, None))
    for name in ("_exit", "execv", "execve"):
        _replace_in_os(patches, name, _Farewell)
    atexit.register(warn_if_left_open, 0)
    patches.on_undo(lambda: atexit.unregister(warn_if_left_open))
    cost.calibrate(_WAITING)  # waits outside any pass appear in no report


def warn_if_left_open(depth: int) -> None:
    """At an orderly end, this thread should have only the `depth` regions open that it began with."""
    for name in native.open_passes()[depth:]:
        warn(
            f"The pass {name!r} was never left, so it is charged for all that followed. "
            "Does its `with` block span a yield?"
        )


def _stop_timing_collections() -> None:
    gc.callbacks[:] = [callback for callback in gc.callbacks if callback is not native.on_collection]


def _mark_waits(module: "Any", patches: "Patches") -> None:
    for path in _WAITS.get(module.__name__, ()):
        owner, method = path.split(".")
        if hasattr(module, owner):
            patches.hook(getattr(module, owner), method, _WAITING)


def _mark_acquiring(synchronize: "Any", patches: "Patches") -> None:
    """multiprocessing's locks and semaphores keep `acquire` in each instance."""

    def mark(_result: None, arguments: "tuple[Any, ...]") -> None:
        for lock in arguments[:1]:
            lock.acquire = native.Hook(lock.acquire, _WAITING, None)

    patches.hook(synchronize.SemLock, "_make_methods", after=mark)


def _replace_in_os(patches: "Patches", name: str, make: "Callable[[Any], object]") -> None:
    """Pickle finds these functions under `posix`, and insists that they are the same there."""
    if hasattr(os, name):
        new = make(getattr(os, name))
        if getattr(os, name) in os.supports_fd:
            os.supports_fd.add(new)  # type: ignore[arg-type]
        for module in (os, sys.modules["posix"]):
            patches.replace(module, name, new)


class _Farewell:
    """Stands in for a function that ends the program without running exit handlers."""

    def __init__(self, function: "Callable[..., object]") -> None:
        self.__wrapped__ = function
        self.__name__ = self.__qualname__ = function.__name__
        self.__module__ = function.__module__

    def __call__(self, *args: object, **kwargs: object) -> object:
        native.flush(True)
        try:
            return self.__wrapped__(*args, **kwargs)
        finally:
            native.flush(False)

    def __reduce__(self) -> str:
        return self.__name__


# So that a child which runs no pass is still a process of the profile.
os.register_at_fork(after_in_child=lambda: native.flush(False))
