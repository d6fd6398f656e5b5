"""mypy: its phases, from the statistics that it keeps for `--dump-build-stats` even without that flag.

Its wheels are compiled, so patches on its own functions never fire, and its modules load each other without
importlib. But it still looks up `threading.Lock` in its globals, which a build manager does just after it
makes its dictionary of statistics. That is where the dictionary is exchanged for one that reports.
"""

import gc
import sys
import threading
import time
from bisect import bisect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from passtime.adapters import note_version
from passtime.adapters.wrapping import guarded
from passtime.recorder import native
from passtime.recorder.patches import Patches
from passtime.recorder.reported_times import ReportedTimes

TOOL = "mypy"
TRIED = ("2.5",)

_OF_A_CYCLE = {
    "load_missing_time",
    "order_scc_time",
    "semanal_time",
    "type_check_time",
    "type_check_time_interface",
}
"""These follow each other, and mypy adds them all at once, with `_LAST_OF_A_CYCLE`."""
_LAST_OF_A_CYCLE = "flush_and_cache_time"
_OF_A_MODULE = "type_check_time_implementation"
_OF_THE_BUILD = {"graph_load_time", "load_fg_deps_time", "cache_commit_time"}
"""The statistics that are not named here are parts of these phases, sums of them, or waits."""

_ROUNDING = 1e-6
"""Of a time of day as a float. Under Valgrind, readings are further apart than this."""

_collections: list[int] = []
"""The starts and ends of garbage collections since the latest phase."""
_waits: list[int] = []
"""The same for pools of parsing threads. A phase counts their work, where the recorder saw only a wait."""
_readings: list[tuple[float, int]] = []
"""Under the instruction clock, each look at `time.time` with the count at that moment."""


def attach(patches: Patches) -> None:
    patched: list[object] = []

    def look_for_build(_name: str, _module: object) -> None:
        build = sys.modules.get("mypy.build")
        if not patched and build is not None and "Lock" in vars(build):
            patched.append(build)
            patches.hook(build, "Lock", after=guarded(lambda *_: _follow_manager(build), "mypy's build"))
            if "ThreadPoolExecutor" in vars(build):
                patches.replace(build, "ThreadPoolExecutor", _with_marks(build.ThreadPoolExecutor))
            if native.instructions() is not None:
                patches.hook(time, "time", after=lambda seconds, _: _note_reading(seconds))
            gc.callbacks.append(_on_collection)
            patches.on_undo(lambda: gc.callbacks.remove(_on_collection))

    patches.after_import("mypy.version", lambda version, _: note_version(TOOL, version.__version__, TRIED))
    patches.after_every_import(look_for_build)


def _now() -> int:
    return native.instructions() or time.monotonic_ns()


def _note_reading(seconds: float) -> None:
    """Other threads have counts of their own."""
    if threading.current_thread() is threading.main_thread():
        _readings.append((seconds, _now()))


def _on_collection(phase: str, _info: object) -> None:
    if phase == "start" and len(_collections) >= 10_000:  # the program has gone on to other things
        del _collections[:5_000]
    _collections.append(_now())


def _with_marks(pool: Callable[..., Any]) -> Callable[..., Any]:
    @contextmanager
    def marked_pool(*args: object, **kwargs: object) -> Iterator[object]:
        start = _now()
        try:
            with pool(*args, **kwargs) as executor:
                yield executor
        finally:
            _waits.extend((start, _now()))

    return marked_pool


def _follow_manager(build: Any) -> None:
    for generation in range(3):
        for each in gc.get_objects(generation):
            if type(each) is build.BuildManager and _has_only_statistics(each):
                each.stats = _Statistics(each)
                return
    raise LookupError("no build manager is being made")


def _has_only_statistics(manager: object) -> bool:
    """In compiled code, touching an attribute that is not set yet can crash, so this does not name any."""
    held = [each for each in gc.get_referents(manager) if each is not type(manager)]
    return held in ([{}], [{"stats": {}}])


class _Statistics(dict[str, Any]):
    def __init__(self, manager: Any) -> None:
        self._manager = manager
        self._phases: list[tuple[str, int]] = []
        self._cycles: dict[str, str] = {}
        self._report = guarded(self._on_addition, "mypy's statistics")

    def __setitem__(self, key: str, total: Any) -> None:
        self._report(key, total)
        super().__setitem__(key, total)

    def _on_addition(self, key: str, total: Any) -> None:
        if key == "graph_size":
            # A module whose entry in the cache is out of date has been parsed by now.
            hits = min(self.get("fresh_metas", 0), total - len(self._manager.modules))
            if hits > 0:
                native.count("mypy cache hits", hits)
        elif key in _OF_A_CYCLE or key in _OF_THE_BUILD or key in (_LAST_OF_A_CYCLE, _OF_A_MODULE):
            self._phases.append((key.replace("_time", ""), round((total - self.get(key, 0)) * 1e9)))
            if key not in _OF_A_CYCLE:
                phases, self._phases = self._phases, []
                _record_times(phases, self._subject(key))

    def _subject(self, key: str) -> str | None:
        module: str | None = self._manager.errors.target_module
        if key in _OF_THE_BUILD or module is None:
            return None
        if key == _OF_A_MODULE:
            return module
        if module not in self._cycles:
            for cycle in (each.mod_ids for each in self._manager.scc_by_id.values()):
                first = "builtins" if "builtins" in cycle else min(cycle)
                name = f"{first} (import cycle of {len(cycle)})" if len(cycle) > 1 else first
                self._cycles.update(dict.fromkeys(cycle, name))
        return self._cycles.setdefault(module, module)


def _record_times(phases: list[tuple[str, int]], module: str | None) -> None:
    """The phases have run one after another, and the last has just ended."""
    passes, end, own_ns = ReportedTimes(TOOL, module, kind="module"), _now(), 0
    collections, waits = _take_spans(_collections), _take_spans(_waits)
    if _readings:  # A thread's count has none of its pool's work.
        phases, end, waits = _in_instructions(phases), _readings[-1][1], []
    for name, ns in reversed(phases):
        node, start = passes.node(name), end - ns
        for length in _lengths(collections, start, end):
            passes.add_collection(node, length)
            ns -= length
        passes.add(node, ns, 1)
        own_ns += max(ns - sum(_lengths(waits, start, end)), 0)
        end = start
    passes.record(own_ns, are_instructions=bool(_readings))


def _in_instructions(phases: list[tuple[str, int]]) -> list[tuple[str, int]]:
    """Each phase is the difference of two readings, and the last reading has ended the last phase."""
    end, counted = len(_readings) - 1, []
    for name, ns in reversed(phases):
        start = max(bisect(_readings, (_readings[end][0] - ns / 1e9 + _ROUNDING, 0), hi=end + 1) - 1, 0)
        counted.append((name, _readings[end][1] - _readings[start][1]))
        end = start
    return counted[::-1]


def _take_spans(edges: list[int]) -> list[tuple[int, int]]:
    spans = list(zip(edges[::2], edges[1::2], strict=False))
    del edges[: 2 * len(spans)]
    return spans


def _lengths(spans: list[tuple[int, int]], start: int, end: int) -> list[int]:
    return [last - first for first, last in spans if start <= (first + last) // 2 < end]
