"""Puts the passes that adapters handed over (recorder/reported_times.py) in the place of the time they took.

    recorded   | backend_compile                       |
    handed     |        | algsimp | fusion |           |
    result     | backend_compile: the rest, with the two as its children

Outside any pass, the time comes out of the unattributed time, which is worked out later.
"""

from collections import Counter
from collections.abc import Iterator, Mapping

import msgspec

from passtime.model.tally import Tally
from passtime.model.tree import ROOT
from passtime.readers.spool.calls_file import Cell, Spool
from passtime.recorder import RUNTIME_TOOL, WAIT
from passtime.recorder.reported_times import SCOPE, TOP

_COLLECTION = "garbage collection"
_TOLERANCE = 1.1
"""Compilers round their figures, and use other clocks."""
_NOTABLE_NS = 10_000_000
_MOST_REPEATS = 1_000_000
"""Of one batch with the very same times."""

_Place = tuple[int, int]
"""A node and a subject node of the spool."""


class _Row(msgspec.Struct, array_like=True):
    parent: int
    name: str
    flat_ns: int
    count: int
    collected_ns: int
    collections: int


class _Batch(msgspec.Struct, array_like=True):
    tool: str
    kind: str
    subject: str | None
    elapsed_ns: int
    rows: list[_Row]

    def __post_init__(self) -> None:
        if not all(TOP <= row.parent < index for index, row in enumerate(self.rows)):
            raise ValueError("a pass comes before its parent")


class Handovers:
    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._batches: list[tuple[_Place, _Batch]] = []
        self._collectors: dict[int, int] = {}
        """From a node to that of the garbage collection under it."""
        self._claimed: Counter[_Place] = Counter()
        self._collections: Counter[_Place] = Counter()
        self._recorded: Counter[_Place] = Counter()
        self._running: Counter[_Place] = Counter()
        self._queued: Counter[_Place] = Counter()
        self._scaled_tools: set[str] = set()
        self._is_damaged = False
        if any(name.scope == SCOPE for name in spool.names):
            self._read()

    def _read(self) -> None:
        spool = self._spool
        for node, (parent, name) in enumerate(spool.nodes):
            if (spool.names[name].scope, spool.names[name].text) == (RUNTIME_TOOL, _COLLECTION):
                self._collectors[parent] = node
        for cell in spool.cells:
            self._running[cell.node, cell.subject_node] += cell.flat_ns - cell.blocked_ns
            self._queued[cell.node, cell.subject_node] += cell.queued_ns
        for cell in (cell for cell in spool.cells if cell.node != ROOT):
            self._recorded[cell.node, cell.subject_node] += cell.flat_ns
            parent, name = spool.nodes[cell.node]
            if (spool.names[name].role, spool.names[name].scope) == (WAIT, SCOPE):
                if cell.entries > _MOST_REPEATS:
                    self._is_damaged = True
                    continue
                for _ in range(cell.entries):
                    self._claim((parent, cell.subject_node), spool.names[name].text)

    def _claim(self, host: _Place, text: str) -> None:
        try:
            batch = msgspec.json.decode(text, type=_Batch)
        except msgspec.DecodeError:
            self._is_damaged = True
            return
        self._leave_out_queued(host, batch)
        self._batches.append((host, batch))
        if host[0] != ROOT:
            self._claimed[host] += batch.elapsed_ns
        if collector := self._collector(host):
            self._claimed[collector] += sum(row.collected_ns for row in batch.rows)
            self._collections[collector] += sum(row.collections for row in batch.rows)

    def _leave_out_queued(self, host: _Place, batch: _Batch) -> None:
        """The compiler's own clock ran on while it waited for a core, and only the sum of that is known."""
        running_ns, queued_ns = self._running[host], self._queued[host]
        if not queued_ns:
            return
        batch.elapsed_ns = batch.elapsed_ns * running_ns // (running_ns + queued_ns)
        for row in batch.rows:
            row.flat_ns = row.flat_ns * running_ns // (running_ns + queued_ns)
            row.collected_ns = row.collected_ns * running_ns // (running_ns + queued_ns)
        if running_ns + queued_ns > max(_TOLERANCE * running_ns, running_ns + _NOTABLE_NS):
            self._scaled_tools.add(batch.tool)

    def _collector(self, host: _Place) -> _Place | None:
        return (self._collectors[host[0]], host[1]) if host[0] in self._collectors else None

    def _fitted(self, ns: int, source: _Place) -> int:
        """Claims for more time than was recorded shrink in proportion."""
        claimed, recorded = self._claimed[source], self._recorded[source]
        return ns if claimed <= recorded else ns * recorded // claimed

    def remaining_cells(self) -> Iterator[Cell]:
        """The spool's cells, less what `add_passes` adds. Each thread has its own cell for a place."""
        owed, collections = self._claimed.copy(), self._collections.copy()
        for cell in self._spool.cells:
            place = cell.node, cell.subject_node
            if place in owed:
                ns, entries = min(owed[place], cell.flat_ns), min(collections[place], cell.entries)
                owed[place] -= ns
                collections[place] -= entries
                cell = cell._replace(flat_ns=cell.flat_ns - ns, entries=cell.entries - entries)
            yield cell

    def add_passes(self, tally: Tally, moved: Mapping[int, int]) -> None:
        """`moved` says where the spool's nodes are in the tally's trees."""
        names = tally.names
        for host, batch in self._batches:
            nodes, subject, collector = {TOP: moved[host[0]]}, moved[host[1]], self._collector(host)
            if batch.subject is not None:
                subject = tally.subject_node(batch.kind, batch.subject, inside=subject)
                tally.add_subject(subject, 0, 1)
            for index, row in enumerate(batch.rows):
                node = nodes[index] = names.enter_pass(
                    nodes[row.parent], names.pass_label(batch.tool, row.name)
                )
                tally.add(node, self._fitted(row.flat_ns, host), row.count or None, subject_node=subject)
                if row.collections and collector:
                    inner = names.enter_pass(node, names.pass_label(RUNTIME_TOOL, _COLLECTION))
                    ns = self._fitted(row.collected_ns, collector)
                    tally.add(inner, ns, row.collections, subject_node=subject)

    def warnings(self) -> Iterator[str]:
        if self._is_damaged:
            yield "Some times that a compiler reported were unreadable, and stay in the pass around them."
        for tool in sorted(self._scaled_tools):
            yield f"The times that {tool} reported include waits for a core, and were scaled for that."
        for tool in sorted({batch.tool for _, batch in self._batches}):
            own = [(host, batch.elapsed_ns) for host, batch in self._batches if batch.tool == tool]
            if sum(ns for _, ns in own) > _TOLERANCE * sum(self._fitted(ns, host) for host, ns in own):
                yield f"The times that {tool} reported exceed the pass around them, and were scaled to fit."
