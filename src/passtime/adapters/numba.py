"""Numba: its pipeline's passes, from its own events, and the LLVM stages under them."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numba
from numba.core import bytecode, caching, event
from numba.misc.llvm_pass_timings import PassTimingsCollection

from passtime.adapters import LLVM_PASSES, note_version, numba_llvm
from passtime.recorder import native, warn
from passtime.recorder.patches import Patches
from passtime.recorder.wrapper import unwrapped

TOOL = "numba"
TRIED = ("0.68",)


def attach(patches: Patches) -> None:
    note_version(TOOL, numba.__version__, TRIED)
    # Numba compiles from bytecode, so it must not see the code that --timer puts around a function.
    code_of = bytecode.get_code_object
    patches.replace(bytecode, "get_code_object", lambda function: (c := code_of(function)) and unwrapped(c))
    for kind, timer_for in (("numba:compile", _compile_timer), ("numba:run_pass", _pass_timer)):
        _listen(patches, kind, _Listener(timer_for))
    patches.hook(caching.Cache, "load_overload", native.timer("load_overload", tool=TOOL), _count_cache_hit)
    if os.environ.get(LLVM_PASSES):
        patches.attempt("LLVM's timers", numba_llvm.attach, patches)
    for method in ("record", "record_legacy"):
        if hasattr(PassTimingsCollection, method):
            patches.replace(
                PassTimingsCollection, method, _timed_stage(getattr(PassTimingsCollection, method))
            )


def _listen(patches: Patches, kind: str, listener: "_Listener") -> None:
    event.register(kind, listener)
    patches.on_undo(lambda: event.unregister(kind, listener))


def function_name(module: str | None, qualname: str) -> str:
    return qualname if module in (None, "__main__", "__mp_main__") else f"{module}.{qualname}"


def _compile_timer(data: dict[str, Any]) -> native.Timer:
    function = getattr(data["dispatcher"], "py_func", None)  # a lifted loop has none
    subject = function and function_name(function.__module__, function.__qualname__)
    return native.timer("compile", subject, tool=TOOL)


def _pass_timer(data: dict[str, Any]) -> native.Timer:
    name = data["name"].removesuffix(f" [{data['qualname']}]")
    return native.timer(name, function_name(data["module"], data["qualname"]), tool=TOOL)


class _Listener(event.Listener):  # type: ignore[misc]
    def __init__(self, timer_for: Callable[[dict[str, Any]], native.Timer]) -> None:
        self._timer_for = timer_for
        self._thread = threading.local()

    def on_start(self, started: Any) -> None:
        try:
            timer = self._timer_for(started.data)
        except Exception as error:
            warn(f"Numba {numba.__version__} has events that passtime cannot name ({error!r}).")
            timer = native.timer(started.kind, tool=TOOL)
        vars(self._thread).setdefault("open", []).append(timer.__enter__())

    def on_end(self, _ended: Any) -> None:
        if timers := vars(self._thread).get("open"):
            timers.pop().__exit__()


def _count_cache_hit(result: object, _arguments: object) -> None:
    if result is not None:
        native.count("numba cache hits")


def _timed_stage(record: Callable[..., Any]) -> Callable[..., Any]:
    @contextmanager
    def timed_record(collection: object, name: str, *args: object, **kwargs: object) -> Iterator[Any]:
        # One stage is called "Function passes on '<mangled name>'". The function is the subject already.
        stage = native.timer(str(name).partition(" on '")[0], tool=TOOL)
        with stage, record(collection, name, *args, **kwargs) as value:
            yield value

    return timed_record
