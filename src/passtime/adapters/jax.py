"""JAX: tracing, lowering and compiling, named as in its monitoring events, and XLA's passes in the last."""

import re
import sys
import threading
from typing import Any

from passtime.adapters import note_version, xla
from passtime.adapters.wrapping import guarded
from passtime.recorder import native
from passtime.recorder.patches import Patches

TOOL = "jax"
TRIED = ("0.10",)

_thread = threading.local()


def attach(patches: Patches) -> None:
    note_version(TOOL, sys.modules["jax"].__version__, TRIED)
    patches.after_import("jax._src.dispatch", _time_stages)
    patches.after_import("jax._src.monitoring", _follow_cache)
    patches.after_import("jax._src.compiler", xla.attach)


def _time_stages(dispatch: Any, patches: Patches) -> None:
    """Listeners would not do: in 0.10, `clear_event_listeners` removes those for ends but not for starts."""
    stage = dispatch.LogElapsedTimeContextManager
    patches.hook(stage, "__enter__", after=guarded(_start, "JAX's stages"))
    patches.hook(stage, "__exit__", after=guarded(_end, "JAX's stages"))


def _start(_result: object, arguments: tuple[Any, ...]) -> None:
    stage = arguments[0]
    if stage.event is not None:
        name = stage.event.rpartition("/")[2].removesuffix("_duration")
        function = re.sub(r"^jit\((.*)\)$", r"\1", stage.fun_name)  # as it is called once it is traced
        vars(_thread)[str(id(stage))] = native.timer(name, function, tool=TOOL).__enter__()


def _end(_result: object, arguments: tuple[Any, ...]) -> None:
    if timer := vars(_thread).pop(str(id(arguments[0])), None):
        timer.__exit__()


def _follow_cache(monitoring: Any, patches: Patches) -> None:
    patches.hook(monitoring, "record_event", after=_count_cache_hit)


def _count_cache_hit(_result: object, arguments: tuple[Any, ...]) -> None:
    if arguments == ("/jax/compilation_cache/cache_hits",):
        native.count("jax cache hits")
