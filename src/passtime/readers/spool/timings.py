"""Reads each compiler's own timing as soon as it is finished, and deletes it to keep the spool small."""

import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module
from operator import add
from pathlib import Path
from types import ModuleType

from passtime.compilers import compiler_of
from passtime.errors import InputError
from passtime.model.merge import Relabelling
from passtime.model.names import OWN_TOOL, Names
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.tables import Times, amounts, indices
from passtime.model.timeline import Timeline
from passtime.model.tree import ROOT
from passtime.readers import registry
from passtime.readers.building.waits import set_waits_aside, wait_nodes
from passtime.readers.formats.traces import Timed, TraceBatch
from passtime.readers.spool import journal
from passtime.readers.spool.clocks import fit_to_cpu, slow_down
from passtime.readers.spool.events import Event
from passtime.readers.spool.include_graphs import GraphCollector
from passtime.readers.spool.manifest import Manifest

_COMPILERS_PER_READER = 16
"""One thread reads traces faster than this many compilers write them."""

_ROWS_PER_TENTH = 25_000_000
"""About 500 MB. Each time that subjects take so many more rows, later processes keep a tenth as many."""

TRACE_WRITING = (OWN_TOOL, "writing the trace")
"""The row for what a compiler does after its last span. It is the price of profiling, and no pass's."""
NAMING = (OWN_TOOL, "naming subjects")
"""Likewise, for asking a compiler for the names of what its samples found."""

_DAMAGED = (ValueError, LookupError)
_MISSING = "The passes of a run of {} are missing: {}"


class Timings:
    """Unless it owns the spool it deletes nothing, and takes from the journal what the owner has deleted."""

    def __init__(self, spool: Path, manifest: Manifest, timeline: Timeline | None, is_owner: bool) -> None:
        self._spool, self._manifest = spool, manifest
        self._readers = ThreadPoolExecutor(1 + (os.cpu_count() or 1) // _COMPILERS_PER_READER)
        self._batch = TraceBatch(timeline, manifest.max_subjects)
        self._journal = journal.Journal(spool, self._batch) if is_owner else None
        self._traces: list[tuple[Process, Event]] = []
        self._read: dict[str, Timed | Exception] = {}
        self._table_names = Names()
        self._tables: list[tuple[Process, Process, int]] = []
        """Each process, its table, and the time that naming its subjects took."""
        self._table_rows = 0
        self._graphs = GraphCollector(self._table_names)

    def add(self, process: Process, event: Event) -> None:
        compiler = compiler_of(event.texts[0])
        if compiler.table_reader:
            self._add_table(process, event, compiler.table_reader, compiler.subject_reader)
        else:
            self._add_trace(process, event, compiler.include_reader)

    def _add_trace(self, process: Process, event: Event, include_reader: str | None) -> None:
        tool, path = event.texts[0], self._spool / _key(event)
        process.queued_ns = (process.queued_ns or 0) + event.queued_ns
        self._traces.append((process, event))
        with suppress(RuntimeError):  # where no thread can start, it is read at the end
            self._readers.submit(self._read_trace, path, tool)
        if include_reader:
            with suppress(*_DAMAGED):
                _module(include_reader).add_includes(process, path, self._graphs, bool(self._journal))

    def _add_table(self, process: Process, event: Event, reader: str, subject_reader: str | None) -> None:
        tool, path = event.texts[0], self._spool / _key(event)
        if event.value > 1:  # the clock was ours
            process.timer_cost_ns, process.blocked_ns = event.cpu_ns, event.blocked_ns
        table = None
        with suppress(OSError, InputError):
            table = registry.module(reader).read_one(
                path.read_text(errors="replace"), self._table_names, event.value
            )
        if table is None:
            process.warnings.append(_MISSING.format(tool, "its table could not be read."))
            return
        naming_ns = 0
        if subject_reader:
            with suppress(*_DAMAGED):
                add_subjects = _module(subject_reader).add_subjects
                naming_ns = add_subjects(table, path, self._graphs, self._most(), bool(self._journal))
        self._table_rows += len(table.subjects.node) + len(table.tags.node)
        self._tables.append((process, table, naming_ns))

    def _most(self) -> int | None:
        asked = self._manifest.max_subjects
        return affordable_subjects(self._batch.subject_rows + self._table_rows) if asked is None else asked

    def _read_trace(self, path: Path, tool: str) -> None:
        self._batch.max_subjects = self._most()
        pause_file, pauses = path.with_name(f"{path.name}.pauses"), b""
        with suppress(OSError):
            pauses = pause_file.read_bytes()
        try:
            timed = self._batch.add_compile(str(path), tool, pauses, self._manifest.cpu_only)
        except Exception as error:
            self._read[path.name] = error
        else:
            timed.process.blocked_ns = 0 if pauses else None
            self._read[path.name] = timed
            if self._journal:
                self._journal.add(path.name, timed)
        for each in (path, pause_file) if self._journal else ():
            with suppress(OSError):
                each.unlink()

    def marked(self) -> Iterator[tuple[Process, Mapping[int, int]]]:
        """After `finish`: each traced process, with the call node of each mark of its samples."""
        for process, event in self._traces:
            if isinstance(timed := self._read[_key(event)], Timed):
                yield process, timed.marked

    def finish(self, profile: Profile) -> None:
        """Give the processes their passes. `profile` must have no names yet."""
        self._readers.shutdown()
        for _, event in self._traces:
            if _key(event) not in self._read:
                self._read_trace(self._spool / _key(event), event.texts[0])
        traces = self._batch.finish()
        profile.names = traces.names
        profile.general_warnings |= traces.general_warnings
        if self._journal is None:
            names, entries = journal.read(self._spool)
            relabelling = Relabelling(names, profile.names)
            self._read |= {
                key: Timed(relabelling.apply(p), blocked) for key, (p, blocked, _) in entries.items()
            }
        waits = wait_nodes(profile.names)
        for process, event in self._traces:
            timed = self._read[_key(event)]
            if isinstance(timed, Exception):
                cause = str(timed).partition(": ")[2] or repr(timed)
                process.warnings.append(_MISSING.format(event.texts[0], cause))
                continue
            _adopt(process, timed.process)
            if event.value > 1:
                slow_down(process, event.value)
            _adopt_spans(process, timed.process, self._manifest.epoch_ns)
            _add_blocked(process, timed, set_waits_aside(process, waits), self._manifest.cpu_only)
            if event.cpu_ns:
                _add_own_row(process, TRACE_WRITING, event.cpu_ns, profile.names)
        relabelling = Relabelling(self._table_names, profile.names)
        for process, _ in self._traces:
            if process.includes:
                process.includes = relabelling.inclusions(process.includes)
        for process, table, naming_ns in self._tables:
            moved = relabelling.apply(table)
            _adopt(process, moved)
            process.includes, process.sampling_ns = moved.includes, moved.sampling_ns
            process.precompiled, process.file = moved.precompiled, process.file or moved.file
            if moved.source and moved.source.clock == "cpu":
                fit_to_cpu(process, compiler_of(moved.program).excess_warning)
            if naming_ns:
                _add_own_row(process, NAMING, naming_ns, profile.names)


def _module(name: str) -> ModuleType:
    return import_module(f"{__package__}.{name}")


def _key(event: Event) -> str:
    """The file's name in the spool. The log may be anyone's, and the spool may have been moved."""
    return os.path.basename(event.texts[1])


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


def _add_own_row(process: Process, row: tuple[str, str], cpu_ns: int, names: Names) -> None:
    calls = process.calls
    process.calls = Times(
        calls.node + indices([names.calls.child(ROOT, names.pass_label(*row))]),
        calls.flat_ns + amounts([cpu_ns]),
        calls.count + amounts([1]),
        calls.allocated_bytes and calls.allocated_bytes + amounts([0]),
    )
    if spans := process.spans:
        end_ns = max(map(add, spans.start_ns, spans.duration_ns), default=0)
        spans.append(0, process.calls.node[-1], ROOT, end_ns, cpu_ns)


def _add_blocked(process: Process, timed: Timed, wait_rows: list[int], cpu_only: bool) -> None:
    """On the processor's clock, flat times lack their blocked time, and waits get theirs back."""
    in_waits_ns = sum(timed.blocked_ns[row] for row in wait_rows)
    if cpu_only:
        process.waiting_ns = (process.waiting_ns or 0) + in_waits_ns
    if timed.process.blocked_ns is not None:
        process.blocked_ns = 0 if cpu_only else sum(timed.blocked_ns) - in_waits_ns
