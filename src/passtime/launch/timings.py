"""Reads each compiler's own timing as soon as it is finished, and deletes it to keep the spool small."""

import os
import shutil
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from operator import add
from pathlib import Path

from passtime.errors import InputError
from passtime.launch.events import Event
from passtime.model.merge import Relabelling
from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.tables import amounts
from passtime.model.timeline import Timeline
from passtime.model.tree import ROOT
from passtime.readers import gcc
from passtime.readers.traces import TraceBatch

_COMPILERS_PER_READER = 16
"""One thread reads traces faster than this many compilers write them."""

_ROWS_PER_TENTH = 25_000_000
"""About 500 MB. Each time that subjects take so many more rows, later processes keep a tenth as many."""

TRACE_WRITING = ("passtime", "writing the trace")
"""The row for what clang and lld do after their last span. It is the price of profiling, and no pass's."""

_WAITS = {
    "rustc": {"run_linker", "codegen_crate", "finish_ongoing_codegen", "join_worker_thread", "LLVM_passes"},
    "lld": {"LTO"},
}
"""Passes whose flat time is spent waiting for a child process or for other threads."""


class Timings:
    def __init__(self, timeline: Timeline | None, max_subjects: int | None) -> None:
        self._chooses_bound = max_subjects is None
        self._readers = ThreadPoolExecutor(1 + (os.cpu_count() or 1) // _COMPILERS_PER_READER)
        self._batch = TraceBatch(timeline, max_subjects)
        self._epoch_ns = time.time_ns() - time.monotonic_ns()  # traces go by the calendar
        self._traces: list[tuple[Process, Event, Future[int]]] = []
        self._table_names = Names()
        self._tables: list[tuple[Process, Process | None]] = []

    def add(self, process: Process, event: Event) -> None:
        tool, path = event.texts
        if tool != "gcc":
            self._traces.append((process, event, self._readers.submit(self._read_trace, Path(path), tool)))
            return
        process.timer_cost_ns = event.cpu_ns if event.value > 1 else None
        table = None
        with suppress(OSError, InputError):
            table = gcc.read_one(Path(path).read_text(errors="replace"), self._table_names, event.value)
            os.unlink(path)
        self._tables.append((process, table))

    def _read_trace(self, path: Path, tool: str) -> int:
        if self._chooses_bound:
            self._batch.max_subjects = affordable_subjects(self._batch.subject_rows)
        try:
            return self._batch.add(str(next(path.iterdir(), path) if path.is_dir() else path), tool)
        finally:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)

    def finish(self, profile: Profile) -> None:
        """Give the processes their passes. `profile` must have no names yet."""
        self._readers.shutdown()
        traces = self._batch.finish()
        profile.names = traces.names
        profile.notices |= traces.notices
        for process, event, index in self._traces:
            tool = event.texts[0]
            if error := index.exception():
                cause = str(error).partition(": ")[2] or repr(error)
                process.warnings.append(f"The passes of a run of {tool} are missing: {cause}")
            else:
                timed = traces.processes[index.result()]
                _adopt(process, timed)
                _adopt_spans(process, timed, self._epoch_ns)
                if tool != "rustc" and timed.end_ns is not None:
                    _add_trace_writing(process, event.time_ns + self._epoch_ns - timed.end_ns, profile.names)
        _set_waits_aside(profile)
        relabelling = Relabelling(self._table_names, profile.names)
        for process, table in self._tables:
            if table is None:
                process.warnings.append(
                    "The passes of a run of gcc are missing: its table could not be read."
                )
            else:
                _adopt(process, relabelling.apply(table))


def affordable_subjects(rows: int) -> int | None:
    """The bound for the next process, once so many rows are held. The build needs the memory more."""
    tenths = rows // _ROWS_PER_TENTH
    return max(10_000 // 10**tenths, 10) if tenths else None


def _adopt(process: Process, timed: Process) -> None:
    process.source, process.calls, process.stated = timed.source, timed.calls, timed.stated
    process.subjects, process.tags, process.counters = timed.subjects, timed.tags, timed.counters
    process.hidden_ns = timed.hidden_ns
    process.warnings += timed.warnings


def _adopt_spans(process: Process, timed: Process, epoch_ns: int) -> None:
    if spans := timed.spans:
        delay_ns = (timed.start_ns or 0) - epoch_ns - (process.start_ns or 0)
        if 0 < delay_ns < (process.end_ns or 0) - (process.start_ns or 0):  # or else the calendar was changed
            spans.start_ns = amounts(start_ns + delay_ns for start_ns in spans.start_ns)
        process.spans = spans


def _add_trace_writing(process: Process, elapsed_ns: int, names: Names) -> None:
    lifetime_ns = (process.end_ns or 0) - (process.start_ns or 0)
    if 0 < elapsed_ns < lifetime_ns:  # or else the calendar was changed meanwhile
        process.calls.node.append(names.calls.child(ROOT, names.pass_label(*TRACE_WRITING)))
        process.calls.flat_ns.append(elapsed_ns)
        process.calls.count.append(1)
        if spans := process.spans:
            end_ns = max(map(add, spans.start_ns, spans.duration_ns), default=lifetime_ns - elapsed_ns)
            spans.append(0, process.calls.node[-1], ROOT, end_ns, elapsed_ns)


def _set_waits_aside(profile: Profile) -> None:
    names = profile.names
    labels = {label for label, (tool, name) in enumerate(names.passes) if name in _WAITS.get(tool, ())}
    nodes = {node for node, label in enumerate(names.calls.labels) if label in labels}
    for process in profile.processes if nodes else ():
        for table in (process.calls, process.tags):
            for row in [row for row, node in enumerate(table.node) if node in nodes]:
                if table is process.calls:
                    process.waiting_ns = (process.waiting_ns or 0) + table.flat_ns[row]
                table.flat_ns[row] = 0
