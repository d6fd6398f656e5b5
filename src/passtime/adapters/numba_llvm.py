"""LLVM's own passes under Numba's stages, from LLVM's timers."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import config
from numba.misc import llvm_pass_timings as timings

from passtime.adapters.wrapping import guarded
from passtime.recorder.patches import Patches
from passtime.recorder.reported_times import ReportedTimes

TOOL = "llvm"

_TABLE = re.compile(r"Pass execution timing report.*?\(([\d.]+) wall clock\)(.*?) Total\n", re.DOTALL)
"""The report's other tables, of analyses and of the steps of instruction selection, are parts of this one."""
_ROW = re.compile(r"([\d.]+) \( *([\d.]+)%\)(?: +\d+)?  ([^\d\s].*?)(?: #\d+)?$", re.MULTILINE)
"""The last time is the wall time. Where LLVM can count instructions, they follow it."""


def attach(patches: Patches) -> None:
    collection = timings.PassTimingsCollection
    patches.hook(timings.RecordLLVMPassTimings, "__enter__", after=_keep_one_set_of_timers)
    for method, recorder in (
        ("record", timings.RecordLLVMPassTimings),
        ("record_legacy", timings.RecordLLVMPassTimingsLegacy),
    ):
        patches.hook(recorder, "__exit__", after=guarded(_record_times, "LLVM's timers"))
        patches.replace(collection, method, _with_timers(getattr(collection, method), recorder))


def _with_timers(record: Callable[..., Any], recorder: Callable[..., Any]) -> Callable[..., Any]:
    @contextmanager
    def record_with_timers(collection: object, name: str, *args: object, **kwargs: object) -> Iterator[None]:
        # Numba's own setting would also keep every report, and save it in the cache.
        is_asked_for = config.LLVM_PASS_TIMINGS
        with record(collection, name, *args, **kwargs) if is_asked_for else recorder(*args, **kwargs):
            yield

    return record_with_timers


def _keep_one_set_of_timers(_result: object, _arguments: object) -> None:
    """llvmlite 0.50 adds timers to the pass builder, and also sets LLVM's global flag for timing. That gives
    the run a second set, which reports into the same table, so that every pass is listed twice."""
    timings.llvm.set_time_passes(False)


def _record_times(_result: object, arguments: tuple[Any, ...]) -> None:
    table = _TABLE.search(arguments[0].get().get_raw_data())
    if table:
        passes, total = ReportedTimes(TOOL), float(table[1])
        for seconds, percent, name in _ROW.findall(table[2]):
            # Times are rounded to 0.1 ms and shares to 0.1%, so in a short stage the share says more.
            best = total * float(percent) / 100 if total < 0.1 else float(seconds)
            if best:
                passes.add(passes.node(name), round(best * 1e9))
        passes.record()
