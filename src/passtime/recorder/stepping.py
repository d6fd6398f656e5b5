"""Keeps generators, coroutines and asyncio tasks from being charged while they are suspended."""

import sys

from passtime.recorder import native, warn
from passtime.recorder.cost import GENERATOR_CALLS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import AsyncGenerator
    from typing import Any

    from passtime.recorder.patches import Patches


class Steps:
    """Drives a generator or an awaitable. Its timer, and any that it opens, are open only while it runs."""

    # Generated code runs in the globals of the function that it wraps, where these names could be shadowed.
    STOP, ANY = StopAsyncIteration, BaseException

    def __init__(self, timer: "native.Timer") -> None:
        self._timer: native.Timer | None = timer
        self._saved = b""

    def over(self, inner: "Any") -> "Any":
        if not native.is_on():
            return inner
        self._inner = inner
        return self

    @staticmethod
    def first(generator: "AsyncGenerator[Any]") -> "Any":
        """Start an asynchronous generator unseen by the event loop, which is to close only its wrapper."""
        hooks = sys.get_asyncgen_hooks()
        sys.set_asyncgen_hooks(None, lambda _generator: None)
        try:
            return generator.asend(None)
        finally:
            sys.set_asyncgen_hooks(*hooks)

    def __iter__(self) -> "Steps":
        return self

    __await__ = __iter__

    def send(self, value: object = None) -> object:
        depth = native.resume(self._saved)
        try:
            if self._timer is not None:
                native.add_calls(GENERATOR_CALLS)
                self._timer.__enter__()
                self._timer = None
            return self._inner.send(value)
        finally:
            self._saved = native.suspend(depth)

    __next__ = send

    def throw(self, error: BaseException, *older_form: object) -> object:
        depth = native.resume(self._saved)
        try:
            if isinstance(error, type):
                return self._inner.throw(error, *older_form)
            return self._inner.throw(error)
        finally:
            self._saved = native.suspend(depth)

    def close(self) -> None:
        depth = native.resume(self._saved)
        try:
            self._inner.close()
        finally:
            self._saved = native.suspend(depth)


def follow_asyncio(events: "Any", patches: "Patches") -> None:
    """Give each task its own stack of regions, kept in its context between the steps of the task."""
    suspended = events.contextvars.ContextVar("passtime", default=b"")
    run = events.Handle._run

    def _run(handle: "Any") -> None:
        context, task = handle._context, getattr(handle._callback, "__self__", None)
        saved = context.get(suspended, b"")
        if saved:
            context.run(suspended.set, b"")  # or the tasks that this one starts would inherit its regions
        depth = native.resume(saved)
        try:
            run(handle)
        finally:
            saved = native.suspend(depth)
            if saved and hasattr(task, "get_coro") and not task.done():  # type: ignore[union-attr]
                context.run(suspended.set, saved)
            elif saved:
                warn(
                    "An asyncio task or callback ended with a pass open, so that pass's time is doubtful. "
                    "With eager tasks, time the coroutine with @passtime.timed."
                )

    patches.replace(events.Handle, "_run", _run)
