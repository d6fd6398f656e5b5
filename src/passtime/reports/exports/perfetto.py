"""Trace events in JSON, for Perfetto. Each process has its lifetime, and its spans or else its call tree."""

import base64
import io
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count

import msgspec

from passtime.analysis.budget.processes import ProcessRow, every_process
from passtime.analysis.code import CallsWithCode
from passtime.analysis.kinds import FUNCTION, HEADER
from passtime.analysis.query import Query
from passtime.analysis.selection import Selection
from passtime.analysis.stacks import Frame, frames_of
from passtime.model import trace_file
from passtime.model.cxx import demangled
from passtime.model.measures import TIME, Measure
from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.tables import Spans
from passtime.model.tree import ROOT
from passtime.reports.exports import listed
from passtime.reports.humanize import counted

MOST_LAID_OUT = 250_000
"""Past this many rows of call trees, one summed tree stands for them, to keep the file within reach."""

_LAID_OUT = "totals, not a timeline"
_FACTS = ("pid", "parent", "file", "status", "work_ns", "cpu_ns", "peak_bytes")
_LARGEST_ID = (1 << 31) - 1

_Event = dict[str, object]


def render(profile: Profile, warnings: list[str]) -> Iterator[bytes]:
    yield trace_file.FIRST_LINE
    separator = b""
    for event in _events(profile, warnings):
        yield separator + msgspec.json.encode(event)
        separator = b",\n"
    saved = io.BytesIO()
    profile.write(saved)
    yield b"\n" + trace_file.BEFORE_PROFILE + base64.b64encode(saved.getbuffer()) + trace_file.AFTER_PROFILE


def _events(profile: Profile, warnings: list[str]) -> Iterator[_Event]:
    untimed = [process for process in profile.processes if not _spans(process)]
    is_summed = sum(len(process.calls.node) for process in untimed) > MOST_LAID_OUT
    warnings += _timeline_warnings(profile, untimed, is_summed)
    selection = Selection(profile, Query())
    code = CallsWithCode(selection)
    ids, spans = _Ids(profile.processes), _SpanEvents(profile.names)
    if is_summed:
        track = _Track(ids, None)
        yield from track.heading(f"{counted(len(untimed), 'process')}, summed", 0)
        yield from _laid_out(frames_of(selection, untimed, code), track, 0)
    pairs = zip(every_process(selection), profile.processes, strict=True)
    for place, (row, process) in enumerate(sorted(pairs, key=lambda pair: pair[0].start_ns or 0), 1):
        track = _Track(ids, process.pid)
        yield from track.heading(" ".join(filter(None, [process.program, process.file])), place)
        yield from _lifetime(row, track.pid, selection.measure)
        if table := _spans(process):
            yield from spans.of(table, track, row.start_ns or 0)
        elif not is_summed:
            yield from _laid_out(frames_of(selection, [process], code), track, row.start_ns or 0)


def _spans(process: Process) -> Spans | None:
    return process.spans if process.spans and process.spans.node else None


def _timeline_warnings(profile: Profile, untimed: Sequence[Process], is_summed: bool) -> Iterator[str]:
    if tools := sorted({process.program for process in untimed if process.source and process.calls.node}):
        tree = "the call tree of all their processes together" if is_summed else "the call tree"
        can_have_spans = len(untimed) == len(profile.processes) and profile.measure() is TIME
        remedy = " `passtime run --timeline` records spans." if can_have_spans else ""
        yield (
            f"There are no spans of {listed(tools)}, so {tree} is laid out instead: lengths are true, but "
            f"order and position are not.{remedy}"
        )
    if len(profile.processes) > 1 and profile.wall_ns is None:
        yield "The processes are not all on one clock, so each run, or process of unknown start, begins at 0."
    if (measure := profile.measure()) is not TIME:
        yield f"Perfetto has only an axis of time, so it draws the {measure.unit} of passes as nanoseconds."


class _Ids:
    """Perfetto takes equal ids for one process or thread, so a pid stays only if no other process has it."""

    def __init__(self, processes: Sequence[Process]) -> None:
        bearers = Counter(process.pid for process in processes)
        self._kept = {pid for pid, n in bearers.items() if pid and n == 1 and 0 < pid <= _LARGEST_ID}
        self._spare = (number for number in count(1) if number not in self._kept)

    def take(self, wanted: int | None = None) -> int:
        return wanted if wanted in self._kept else next(self._spare)


class _Track:
    """One process in the viewer, and its lanes."""

    def __init__(self, ids: _Ids, pid: int | None) -> None:
        self.pid = ids.take(pid)
        self._ids = ids
        self._has_lane = False

    def heading(self, name: str, place: int) -> Iterator[_Event]:
        yield {"ph": "M", "pid": self.pid, "name": "process_name", "args": {"name": name}}
        yield {"ph": "M", "pid": self.pid, "name": "process_sort_index", "args": {"sort_index": place}}

    def lane(self, name: str) -> tuple[_Event, _Event]:
        """The event that names a new lane, and the fields that put others on it."""
        place: _Event = {"pid": self.pid, "tid": self._ids.take() if self._has_lane else self.pid}
        self._has_lane = True
        return {"ph": "M", **place, "name": "thread_name", "args": {"name": name}}, place


def _lifetime(process: ProcessRow, pid: int, measure: Measure) -> Iterator[_Event]:
    """It is asynchronous, so that it is on no lane and adds to no thread's time."""
    if process.start_ns is None or process.end_ns is None:
        return
    event = {"pid": pid, "tid": pid, "cat": "process", "id2": {"local": hex(pid)}, "name": process.program}
    facts = {measure.key(key): value for key in _FACTS if (value := getattr(process, key)) is not None}
    yield {"ph": "b", **event, "ts": process.start_ns / 1000, "args": facts}
    yield {"ph": "e", **event, "ts": process.end_ns / 1000}


def _laid_out(frames: Sequence[Frame], track: _Track, now_ns: int) -> Iterator[_Event]:
    """As `B` and `E`, because viewers disagree on how two complete events with the same times nest."""
    if not frames:
        return
    heading, place = track.lane(_LAID_OUT)
    yield heading
    opened: list[Frame] = []
    for frame in [*frames, None]:
        while len(opened) > (frame.depth if frame else 0):
            now_ns += opened[-1].flat_ns
            yield {"ph": "E", **place, "ts": now_ns / 1000, "cat": opened[-1].tool, "name": opened.pop().name}
        if frame:
            opened.append(frame)
            named = {"cat": frame.tool, "name": frame.name, "args": frame.figures}
            yield {"ph": "B", **place, "ts": now_ns / 1000, **named}


class _SpanEvents:
    def __init__(self, names: Names) -> None:
        self._names = names
        self._subject = cache(self._find_subject)

    def of(self, spans: Spans, track: _Track, origin_ns: int) -> Iterator[_Event]:
        """Headers cross passes, so they have lanes of their own."""
        names, lanes = self._names, dict[tuple[int, bool], _Event]()
        threads = {thread: number for number, thread in enumerate(sorted(set(spans.thread)), 1)}
        for thread, is_header in sorted(set(zip(spans.thread, map(ROOT.__eq__, spans.node), strict=True))):
            which = f" of thread {threads[thread]}" if len(threads) > 1 else ""
            heading, lanes[thread, is_header] = track.lane(("headers" if is_header else "passes") + which)
            yield heading
        rows = zip(
            spans.start_ns, spans.duration_ns, spans.node, spans.subject_node, spans.thread, strict=True
        )
        outer_first = sorted(rows, key=lambda row: (row[0], -row[1], row[2], row[3]))
        for start_ns, duration_ns, node, subject_node, thread in outer_first:
            times = {"ts": (origin_ns + start_ns) / 1000, "dur": duration_ns / 1000}
            event = {"ph": "X", **lanes[thread, node == ROOT], **times}
            subject = self._subject(subject_node)
            if node == ROOT:
                event["cat"], event["name"] = HEADER, subject.get(HEADER, "")
            else:
                event["cat"], event["name"] = names.passes[names.calls.labels[node]]
                if subject:
                    event["args"] = subject
            yield event

    def _find_subject(self, subject_node: int) -> dict[str, str]:
        if subject_node == ROOT:
            return {}
        label = self._names.nesting.labels[subject_node]
        kind, name = self._names.subject_kinds[label], self._names.subject_names[label]
        return {kind: demangled(name) if kind == FUNCTION else name}
