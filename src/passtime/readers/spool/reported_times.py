"""Puts the passes that a compiler reported (recorder/reported_times.py) in the place of the time they took.

    recorded   | backend_compile                       |
    reported   |        | algsimp | fusion |           |
    result     | backend_compile: the rest, with the two as its children

Outside any pass, the time comes out of the unattributed time, which is worked out later.
"""

from collections import Counter
from collections.abc import Iterator, Mapping

from passtime.model.tree import ROOT
from passtime.readers.building.proportion import divide
from passtime.readers.building.tally import Tally
from passtime.readers.spool.calls_file import Cell, Place, Report, Spool
from passtime.recorder import RUNTIME_TOOL
from passtime.recorder.reported_times import TOP

_COLLECTION = "garbage collection"
_TOLERANCE = 1.1
"""Compilers round their figures, and use other clocks."""
_NOTABLE_NS = 10_000_000
_LARGEST_FIGURE = 1 << 50


class ReportedPasses:
    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self._reports: list[tuple[Place, Report]] = []
        self._collectors: dict[int, int] = {}
        """From a node to that of the garbage collection under it."""
        self._claimed: Counter[Place] = Counter()
        self._collections: Counter[Place] = Counter()
        self._recorded: Counter[Place] = Counter()
        self._running: Counter[Place] = Counter()
        self._queued: Counter[Place] = Counter()
        self._scaled_tools: set[str] = set()
        self._is_damaged = False
        if spool.reports:
            self._read()

    def _read(self) -> None:
        spool = self._spool
        for node, (parent, name) in enumerate(spool.nodes):
            if (spool.names[name].scope, spool.names[name].text) == (RUNTIME_TOOL, _COLLECTION):
                self._collectors[parent] = node
        for cell in spool.cells:
            self._running[cell.node, cell.subject_node] += cell.flat_ns - cell.blocked_ns
            self._queued[cell.node, cell.subject_node] += cell.queued_ns
            if cell.node != ROOT:
                self._recorded[cell.node, cell.subject_node] += cell.flat_ns
        for host, report in spool.reports:
            if _is_sound(report):
                self._claim(host, self._without_queued(host, report))
            else:
                self._is_damaged = True

    def _claim(self, host: Place, report: Report) -> None:
        self._reports.append((host, report))
        if host[0] != ROOT:
            self._claimed[host] += report.elapsed_ns
        if collector := self._collector(host):
            self._claimed[collector] += sum(row.collected_ns for row in report.passes)
            self._collections[collector] += sum(row.collections for row in report.passes)

    def _without_queued(self, host: Place, report: Report) -> Report:
        """The compiler's own clock ran on while it waited for a core, and only the sum of that is known."""
        running_ns, queued_ns = self._running[host], self._queued[host]
        if not queued_ns:
            return report
        if running_ns + queued_ns > max(_TOLERANCE * running_ns, running_ns + _NOTABLE_NS):
            self._scaled_tools.add(report.tool)

        def running(ns: int) -> int:
            return divide(ns, (running_ns, queued_ns))[0]

        passes = [
            row._replace(flat_ns=running(row.flat_ns), collected_ns=running(row.collected_ns))
            for row in report.passes
        ]
        return report._replace(elapsed_ns=running(report.elapsed_ns), passes=passes)

    def _collector(self, host: Place) -> Place | None:
        return (self._collectors[host[0]], host[1]) if host[0] in self._collectors else None

    def _fitted(self, ns: int, source: Place) -> int:
        """Claims for more time than was recorded shrink in proportion."""
        claimed, recorded = self._claimed[source], self._recorded[source]
        return ns if claimed <= recorded else ns * recorded // claimed

    def nodes(self) -> set[int]:
        """Those of the spool that `add_passes` puts something under."""
        return {node for host, _ in self._reports for node in host}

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
        for host, report in self._reports:
            nodes, subject, collector = {TOP: moved[host[0]]}, moved[host[1]], self._collector(host)
            if report.subject is not None:
                subject = tally.subject_node(report.kind, report.subject, inside=subject)
                tally.add_subject(subject, 0, 1)
            for index, row in enumerate(report.passes):
                node = nodes[index] = names.enter_pass(
                    nodes[row.parent], names.pass_label(report.tool, row.name)
                )
                tally.add(node, self._fitted(row.flat_ns, host), row.entries or None, subject_node=subject)
                if row.collections and collector:
                    inner = names.enter_pass(node, names.pass_label(RUNTIME_TOOL, _COLLECTION))
                    ns = self._fitted(row.collected_ns, collector)
                    tally.add(inner, ns, row.collections, subject_node=subject)

    def warnings(self) -> Iterator[str]:
        if self._is_damaged:
            yield "Some times that a compiler reported were unreadable, and stay in the pass around them."
        for tool in sorted(self._scaled_tools):
            yield f"The times that {tool} reported include waits for a core, and were scaled for that."
        for tool in sorted({report.tool for _, report in self._reports}):
            own = [(host, report.elapsed_ns) for host, report in self._reports if report.tool == tool]
            if sum(ns for _, ns in own) > _TOLERANCE * sum(self._fitted(ns, host) for host, ns in own):
                yield f"The times that {tool} reported exceed the pass around them, and were scaled to fit."


def _is_sound(report: Report) -> bool:
    """A compiler with a stray pointer can write anything in the spool."""
    figures = [report.elapsed_ns, *(figure for row in report.passes for figure in row[2:])]
    is_tree = all(TOP <= row.parent < index for index, row in enumerate(report.passes))
    return is_tree and min(figures) >= 0 and max(figures) < _LARGEST_FIGURE
