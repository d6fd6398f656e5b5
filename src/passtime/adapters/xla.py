"""XLA's passes under JAX, from a session of XLA's own profiler around each compile."""

import re
import sys
from collections.abc import Iterable
from functools import wraps
from typing import Any

from passtime.adapters.wrapping import guarded
from passtime.recorder import warn
from passtime.recorder.patches import Patches
from passtime.recorder.reported_times import TOP, ReportedTimes

TOOL = "xla"

_ENTRY = "backend_compile_and_load"
_HELPERS = ("compilerthreadpool", "codegen")
"""In the names of the threads that compile. The caller waits for the first, and that for the second. Any
other thread is running code that was compiled earlier."""
_MODULE_SUFFIX = re.compile(r" \([^ ]+\)$")
_MISSING = "XLA's passes are missing from some compiles, whose time stays in backend_compile: {}."


def attach(compiler: Any, patches: Patches) -> None:
    compile_and_load, profiler = getattr(compiler, _ENTRY), sys.modules["jax._src.profiler"]
    start, finish = guarded(_start, "XLA's profiler"), guarded(_finish, "XLA's profiler")
    lock = profiler._profile_state.lock
    is_alone: dict[object, bool] = {}

    @wraps(compile_and_load)
    def profiled_compile(*args: object, **kwargs: object) -> object:
        this, session = object(), None
        is_alone[this] = True
        if len(is_alone) > 1:
            for each in list(is_alone):
                is_alone[each] = False
        # A process can have one session. With the lock held, `start_trace` waits for the end of this one.
        has_lock = lock.acquire(blocking=False)
        try:
            session = start(profiler) if has_lock else None
            return compile_and_load(*args, **kwargs)
        finally:
            try:
                if session is not None:
                    finish(session, is_alone[this])
            finally:
                del is_alone[this]
                if has_lock:
                    lock.release()

    patches.replace(compiler, _ENTRY, profiled_compile)


def _start(profiler: Any) -> object:
    is_tuning = sys.modules["jax._src.config"].enable_pgle.value
    if profiler._profile_state.profile_session or profiler._profiler_server or is_tuning:
        warn(_MISSING.format("the program was using JAX's profiler itself"))
        return None
    options = profiler._profiler.ProfileOptions()
    options.python_tracer_level, options.enable_hlo_proto = 0, False
    return profiler._profiler.ProfilerSession(options)


def _finish(session: Any, was_alone: bool) -> None:
    data = session.stop_and_get_profile_data()
    if was_alone:
        _record_times([line for plane in data.planes if plane.name == "/host:CPU" for line in plane.lines])
    else:
        warn(_MISSING.format("they ran at the same time, and XLA does not say which pass is whose"))


def _edges(lines: Iterable[Any]) -> list[tuple[int, int, int, int, int, str]]:
    """Sorted tuples of: time, 1 for a start or 0 for an end, minus the end, rank, thread and name."""
    edges = []
    for thread, line in enumerate(lines):
        spans = [(int(e.start_ns), int(e.end_ns), e.name) for e in line.events if e.duration_ns >= 1]
        rank = next((rank for rank, word in enumerate(_HELPERS, 1) if word in line.name.lower()), 0)
        if rank or any(name == _ENTRY for _, _, name in spans):
            for start, end, name in spans:
                if name != _ENTRY and not name.startswith("ThreadpoolListener"):
                    edges += [(start, 1, -end, rank, thread, name), (end, 0, 0, rank, thread, name)]
    return sorted(edges)


def _record_times(lines: Iterable[Any]) -> None:
    """Each moment goes to the busy threads of the highest rank. Their passes nest in those that wait."""
    passes, elapsed_ns, latest = ReportedTimes(TOOL), 0, 0
    stacks: dict[tuple[int, int], list[tuple[int, int, str]]] = {}
    for now, is_start, minus_end, rank, thread, event in _edges(lines):
        if stacks:
            elapsed_ns += now - latest
            highest = max(stacks)[0]
            for (other_rank, _), stack in stacks.items():
                if other_rank == highest:
                    passes.add(stack[-1][0], now - latest)
        latest = now
        stack = stacks.setdefault((rank, thread), [])
        if is_start:
            waiting = (span for key in sorted(stacks) if key[0] < rank for span in stacks[key])
            around = stack or [span for span in waiting if span[1] >= -minus_end]
            node, _, outer = around[-1] if around else (TOP, 0, "")
            # A pipeline is named with its module, and inside another it has a second span without.
            name = _MODULE_SUFFIX.sub("", event)
            if name != outer:
                node = passes.node(name, node)
                passes.add(node, 0, 1)
            stack.append((node, -minus_end, name))
        else:
            stack.pop()
            if not stack:
                del stacks[rank, thread]
    passes.record(elapsed_ns)
