"""The file in which one process records. include/passtime/spool.h has its layout."""

import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from passtime.model.tables import Spans
from passtime.recorder import NOTE, SUBJECT, WAIT

_MAGIC = b"PTSPOOL1"
_HEADER = struct.Struct("=8s11q")
_RECORD = struct.Struct("=II")
_NAME_RECORD, _NODE_RECORD, _CELL_RECORD, _THREAD_RECORD, _SPAN_RECORD, _REPORT_RECORD = range(1, 7)
_COUNTING_RECORD = 7
_NAME = struct.Struct("=qiiii")
_NODE = struct.Struct("=ii")
_CELL = struct.Struct("=iiqqqq")
_PAUSES = struct.Struct("=qq")
"""The end of a cell, which the first release of passtime.h does not write."""
_THREAD = struct.Struct("=qqq")
_SPAN = struct.Struct("=iiqqq")
_OPEN_SPAN = -2
_REPORT = struct.Struct("=iiiiq")
_REPORTED_PASS = struct.Struct("=iiqqqq")
_LARGEST_SUM = 1 << 60
"""Leaves room in 64 bits for the several files of one process."""


class SpoolError(ValueError):
    """The process could not record, or something has written over its file."""


class Name(NamedTuple):
    role: int
    scope: str
    text: str
    task: int
    value: int


class Node(NamedTuple):
    parent: int
    name: int


class Cell(NamedTuple):
    node: int
    subject_node: int
    flat_ns: int
    """Without `queued_ns`, and with `blocked_ns`."""
    entries: int
    subject_entries: int
    allocated_bytes: int
    queued_ns: int
    blocked_ns: int


class Thread(NamedTuple):
    last_ns: int
    node: int
    spans_left_out: int


Place = tuple[int, int]
"""A node and a subject node."""


class ReportedPass(NamedTuple):
    parent: int
    name: str
    flat_ns: int
    entries: int
    collected_ns: int
    collections: int


class Report(NamedTuple):
    tool: str
    kind: str
    subject: str | None
    elapsed_ns: int
    passes: list[ReportedPass]


@dataclass
class Spool:
    pid: int
    birth: int
    parent: int
    start_ns: int
    end_ns: int
    cpu_ns: int
    peak_bytes: int
    region_cost_ns: int
    ended: int
    error: int
    knows_pauses: bool = True
    """Otherwise flat times are plain elapsed time."""
    counts_instructions: bool = False
    """Whether the times of cells, threads and reports are that."""
    names: list[Name] = field(default_factory=list)
    nodes: list[Node] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)
    threads: list[Thread] = field(default_factory=list)
    reports: list[tuple[Place, Report]] = field(default_factory=list)
    span_records: bytearray = field(default_factory=bytearray)

    def notes(self, scope: str) -> Iterator[str]:
        return (name.text for name in self.names if name.role == NOTE and name.scope == scope)

    def is_in_tree(self, node: int, *, of_subjects: bool) -> bool:
        if not 0 <= node < len(self.nodes):
            return node == -1
        return (self.names[self.nodes[node].name].role == SUBJECT) == of_subjects

    def add_spans(self, spans: Spans, moved: Mapping[int, int], origin_ns: int, first_thread: int) -> None:
        """Append the spans whose nodes are in `moved`, under their new numbers."""
        calls = {node for node in moved if self.is_in_tree(node, of_subjects=False)}
        subjects = {node for node in moved if self.is_in_tree(node, of_subjects=True)}
        for node, subject_node, thread, start_ns, duration_ns in _SPAN.iter_unpack(self.span_records):
            if node not in calls or subject_node not in subjects or not 0 <= thread < len(self.threads):
                continue
            if duration_ns == _OPEN_SPAN:
                duration_ns = self.threads[thread].last_ns - start_ns
            if duration_ns >= 0 and start_ns >= origin_ns:
                times = start_ns - origin_ns, duration_ns
                spans.append(first_thread + thread, moved[node], moved[subject_node], *times)

    def without_blocked(self) -> "Spool":
        """With its passes on the processor's clock. Waits stay as long as they were."""
        waits = {node for node, (_, name) in enumerate(self.nodes) if self.names[name].role == WAIT}
        cells = [
            cell
            if cell.node in waits
            else cell._replace(flat_ns=cell.flat_ns - cell.blocked_ns, blocked_ns=0)
            for cell in self.cells
        ]
        return replace(self, cells=cells)

    def since(self, earlier: "Spool") -> "Spool":
        """What has been recorded since an earlier copy of the same file."""
        names = [
            new._replace(value=new.value - old.value)
            for new, old in zip(self.names, earlier.names, strict=False)
        ]
        cells = [
            Cell(*new[:2], *(max(a - b, 0) for a, b in zip(new[2:], old[2:], strict=True)))
            for new, old in zip(self.cells, earlier.cells, strict=False)
        ]
        return replace(
            self,
            start_ns=earlier.end_ns,
            cpu_ns=max(self.cpu_ns - earlier.cpu_ns, 0),
            names=names + self.names[len(names) :],
            cells=cells + self.cells[len(cells) :],
            reports=self.reports[len(earlier.reports) :],
        )


def header_of(data: bytes) -> Spool:
    """A spool without its records."""
    if len(data) < _HEADER.size or not data.startswith(_MAGIC):
        raise SpoolError("it could not write its file. Is the temporary folder full?")
    return Spool(*_HEADER.unpack_from(data)[2:])


def records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """The kind and the body of each."""
    # A process that is still running can have grown its file while it was being read.
    offset, end = _HEADER.size, min(_HEADER.unpack_from(data)[1], len(data))
    while offset < end:
        _require(offset + _RECORD.size <= len(data))
        kind, size = _RECORD.unpack_from(data, offset)
        _require(size >= _RECORD.size)
        yield kind, data[offset + _RECORD.size : offset + size]
        offset += size


def parse(data: bytes) -> Spool:
    spool = header_of(data)
    try:
        for kind, body in records(data):
            _add_record(spool, kind, body)
    except struct.error:
        _require(False)
    _check_sizes(spool)
    spool.threads = [t if -1 <= t.node < len(spool.nodes) else t._replace(node=-1) for t in spool.threads]
    times = [] if spool.counts_instructions else [thread.last_ns for thread in spool.threads]
    spool.end_ns = max([spool.start_ns, spool.end_ns, *times])
    return spool


def _check_sizes(spool: Spool) -> None:
    """A compiler with a stray pointer can write anything here."""
    _require(min(spool.cpu_ns, spool.peak_bytes, spool.region_cost_ns) >= 0 and 0 <= spool.error < 1 << 31)
    sums = [sum(column) for column in zip(*spool.cells, strict=True)]
    entries = sum(cell.entries for cell in spool.cells)
    _require(max([entries * spool.region_cost_ns, *sums]) < _LARGEST_SUM)


def _add_record(spool: Spool, kind: int, body: bytes) -> None:
    if kind == _CELL_RECORD:
        cell = _cell(spool, body)
        _require(min(cell[2:]) >= 0 and spool.is_in_tree(cell.node, of_subjects=False))
        _require(spool.is_in_tree(cell.subject_node, of_subjects=True))
        # A recorder that has no room for a subject's node counts its entry under none.
        is_stray = cell.subject_node == -1 and cell.subject_entries
        spool.cells.append(cell._replace(subject_entries=0) if is_stray else cell)
    elif kind == _SPAN_RECORD:
        _require(len(body) == _SPAN.size)
        spool.span_records += body
    elif kind == _NODE_RECORD:
        node = Node(*_NODE.unpack_from(body))
        _require(0 <= node.name < len(spool.names))
        _require(spool.is_in_tree(node.parent, of_subjects=spool.names[node.name].role == SUBJECT))
        spool.nodes.append(node)
    elif kind == _NAME_RECORD:
        value, role, task, scope_size, text_size = _NAME.unpack_from(body)
        _require(-1 <= task < len(spool.names))
        scope, text = body[_NAME.size :][:scope_size], body[_NAME.size + scope_size :][:text_size]
        spool.names.append(
            Name(role, scope.decode(errors="replace"), text.decode(errors="replace"), task, value)
        )
    elif kind == _THREAD_RECORD:
        spool.threads.append(Thread(*_THREAD.unpack_from(body)))
    elif kind == _REPORT_RECORD:
        _add_report(spool, body)
    elif kind == _COUNTING_RECORD:
        spool.counts_instructions = True


def _add_report(spool: Spool, body: bytes) -> None:
    node, subject_node, subject, size, elapsed_ns = _REPORT.unpack_from(body)
    _require(spool.is_in_tree(node, of_subjects=False) and spool.is_in_tree(subject_node, of_subjects=True))
    rows, names = (
        list(_REPORTED_PASS.iter_unpack(body[_REPORT.size :][: size * _REPORTED_PASS.size])),
        spool.names,
    )
    _require(
        0 < size == len(rows) and -1 <= subject < len(names) and all(0 <= r[1] < len(names) for r in rows)
    )
    passes = [ReportedPass(parent, names[name].text, *figures) for parent, name, *figures in rows]
    kind, text = (names[subject].scope, names[subject].text) if subject >= 0 else ("", None)
    spool.reports.append(
        ((node, subject_node), Report(names[rows[0][1]].scope, kind, text, elapsed_ns, passes))
    )


def _cell(spool: Spool, body: bytes) -> Cell:
    spool.knows_pauses = len(body) >= _CELL.size + _PAUSES.size
    node, subject_node, elapsed_ns, *counts = _CELL.unpack_from(body)
    queued_ns, blocked_ns = _PAUSES.unpack_from(body, _CELL.size) if spool.knows_pauses else (0, 0)
    # The file of a running process can be read between two of these figures.
    queued_ns = min(queued_ns, elapsed_ns)
    flat_ns = elapsed_ns - queued_ns
    return Cell._make([node, subject_node, flat_ns, *counts, queued_ns, min(blocked_ns, flat_ns)])


def _require(condition: bool) -> None:
    if not condition:
        raise SpoolError("its file is damaged.")
