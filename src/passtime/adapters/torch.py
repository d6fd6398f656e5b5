"""torch.compile: the regions that Dynamo, AOTAutograd and Inductor time, named as in `compile_times()`."""

import sys
import threading
from types import CodeType
from typing import Any

from passtime.adapters import note_version
from passtime.adapters.wrapping import guarded, time_calls
from passtime.recorder import native
from passtime.recorder.patches import Patches

TOOL = "torch"
TRIED = ("2.13",)

_functions: dict[str, str] = {}
"""By the frame's number in a compile id, which is all that a backward pass, compiled later, knows of it."""
_thread = threading.local()


def attach(patches: Patches) -> None:
    # Most programs that import torch never load its compiler.
    patches.after_import("torch._dynamo.utils", _follow_events)
    patches.after_import("torch._dynamo.convert_frame", _follow_frames)


def _follow_events(utils: Any, patches: Patches) -> None:
    note_version(TOOL, str(sys.modules["torch"].__version__), TRIED)
    listeners = {"log_event_start": _start, "log_event_end": _end, "log_instant_event": _count_cache_hit}
    for method, listener in listeners.items():
        patches.hook(utils.ChromiumEventLogger, method, after=guarded(listener, f"torch's {method}"))


def _follow_frames(convert_frame: Any, patches: Patches) -> None:
    time_calls(patches, convert_frame, "_compile", _remember_function)


def _remember_function(
    code: CodeType, globals: dict[str, Any], locals: dict[str, Any], *_: object, **options: object
) -> None:
    module, name = globals.get("__name__"), code.co_qualname
    if module == "torch._dynamo.external_utils" and "fn" in locals:
        # Dynamo compiles torch's own modules, such as Sequential, through a function that only calls them.
        wrapped = locals["fn"]
        module, name = None, getattr(wrapped, "__qualname__", type(wrapped).__qualname__)
    is_main = module in (None, "__main__", "__mp_main__")
    _functions[_frame_number(options["compile_id"])] = name if is_main else f"{module}.{name}"


def _frame_number(compile_id: object) -> str:
    return str(compile_id).rpartition("/")[0]


def _open_events() -> list[tuple[str, native.Timer]]:
    events: list[tuple[str, native.Timer]] = vars(_thread).setdefault("events", [])
    return events


def _start(_result: object, arguments: tuple[Any, ...]) -> None:
    _, event, _, metadata, *_ = arguments
    function = _functions.get(_frame_number(metadata.get("compile_id")))
    timer = native.timer(metadata.get("fn_name", event), function, tool=TOOL)
    _open_events().append((event, timer.__enter__()))


def _end(_result: object, arguments: tuple[Any, ...]) -> None:
    """As in torch, this also ends any event inside whose own end an exception has skipped."""
    events = _open_events()
    if any(event == arguments[1] for event, _ in events):
        event = None
        while event != arguments[1]:
            event, timer = events.pop()
            timer.__exit__()


def _count_cache_hit(_result: object, arguments: tuple[Any, ...]) -> None:
    if arguments[1].endswith("_cache_hit"):
        native.count("torch cache hits")
