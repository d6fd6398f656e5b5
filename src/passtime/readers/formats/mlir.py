"""MLIR's `-mlir-timing`, in the tree and list displays, as text or as JSON.

    ----User Time----  ----Wall Time----  ----Name----
      0.3480 ( 45.7%)    0.1760 ( 42.6%)  'func.func' Pipeline
      0.0432 (  5.7%)    0.0298 (  7.2%)    AffineLoopUnroll

Each report is a process, and rows include their children. Work is `Total`. With threads there is a User
column, which is not CPU time but elapsed time summed over threads. It is the one used, since a wall figure
is the longest thread's. Its `Total` counts parallel passes twice, so work is then the outermost rows and
any positive `Rest`. The list display has no nesting: its rows are stated totals.

Until 2021 the report had LLVM's title and columns, and no `Rest`.
"""

import re

from passtime.model.process import Process, Run, Source
from passtime.model.sums import add_up
from passtime.model.tree import ROOT
from passtime.readers.building.nesting import flat_times
from passtime.readers.building.scanner import LogScanner
from passtime.readers.building.tally import Tally

TOOL = "mlir"
TREE = Source("MLIR timing", "wall", resolution_ns=100_000, nested=True)
LIST = Source("MLIR timing list", "wall", resolution_ns=100_000, nested=False)

_TITLE = "... Execution time report ..."
_HEADING = "Total Execution Time: "
_HEADING_TOTAL = re.compile(rf"{_HEADING}(\d{{1,7}}+[.,]\d{{4}}) seconds\s*+$")
_JSON_MARK = '"wall": {"duration":'
_SECONDS = r" *+(-?\d{1,7}+\.\d{4})"
_CELL = rf"{_SECONDS} \([^%]{{1,9}}+%\)"
_TEXT_ROW = re.compile(rf"{_CELL}(?>(?:{_CELL})?)  ( *+)(\S.*+)")
_JSON_CELL = rf'"(?:user|wall)": \{{"duration":{_SECONDS},[^}}]*+\}}, '
# MLIR does not escape names.
_JSON_ROW = re.compile(rf'( *+)\{{{_JSON_CELL}(?>(?:{_JSON_CELL})?)"name": "(.+)"(?:, "passes": \[|\}})')
_JSON_START = re.compile(r'\{"(?:user|wall)": ')
_BRIEF_NS = 1_000_000
_CONTAINER = re.compile(r"'.*' Pipeline|Pipeline Collection : .*")

_SCALED = "MLIR's rows exceed the row that they lie in. They were scaled down to fit."
_MOVED = "MLIR's Rest is negative, so the pipeline printed after the inliner is taken to be inside it."
_TWICE = "MLIR's Rest is negative: a pipeline that a pass runs is printed beside it, and is counted twice."

_Row = tuple[int, str, int]
"""The indentation, the name and the nanoseconds."""


class Scanner(LogScanner):
    report = "MLIR's timing"
    row_like = re.compile(r'\d[.,]\d{4} \([-\d ]{3}[.,]\d%\)|"duration": *+-?\d*+,?\d?')
    mark, is_open_ended = "%)", True
    triggers = (_TITLE, _HEADING, _JSON_MARK)
    cut_off_warning = "an MLIR timing report has no Total row. The rows that it has are used."

    def set_up(self) -> None:
        self._marked = 0

    def reset(self) -> None:
        self._rows: list[_Row] = []
        self._rest_ns = self._outermost_ns = 0
        self._heading_ns: int | None = None
        self._has_threads = self._is_list = False

    def take(self, line: str, number: int) -> bool:
        if self.began and (row := _TEXT_ROW.match(line)):
            first, wall, indent, name = row.groups()
            self.marks_in_a_row = 1 if wall is None else 2
            self.take_row(len(indent), name.rstrip(), first, wall)
            return True
        if _JSON_MARK in line and (start := _JSON_START.search(line)):
            if not self.began:
                self.begin(number)
                line = self.find_margin(start[0])
            if (row := _JSON_ROW.match(line)) and line.count(_JSON_MARK) == 1:
                indent, first, wall, name = row.groups()
                self.take_row(len(indent), name, first, wall)
                return True
        elif _TITLE in line:
            self.begin(number)
        elif _HEADING in line and (total := _HEADING_TOTAL.search(line)):
            if not self.began or self._rows:
                self.begin(number)
            self._heading_ns = round(float(total[1].replace(",", ".")) * 1e9)
        elif "----Name----" in line:
            self.find_margin("  ----")
        elif self.began and not self._rows and "--- Name ---" in line:
            self.find_margin("   ---")
        return False

    def may_repeat(self, line: str) -> bool:
        """A pipeline can have one pass twice running, and brief ones can take the same time."""
        return not self._rows or self._rows[-1][2] < _BRIEF_NS

    def drop_last_row(self) -> None:
        del self._rows[-1:]

    def take_row(self, indent: int, name: str, first: str | float, wall: str | float | None) -> None:
        """Its seconds are of the User and Wall columns, or of Wall alone."""
        ns = round(float(first) * 1e9)
        self._has_threads = wall is not None
        if indent:
            self._rows.append((indent, name, max(ns, 0)))
            return
        wall_ns = ns if wall is None else round(float(wall) * 1e9)
        if name == "Total":
            if not self._is_list:
                # `Rest` leaves out the hidden timers that start the threads of nested pipelines.
                in_rows = min(self._outermost_ns + self._rest_ns, wall_ns)
                self.check(in_rows, wall_ns, (len(self._rows) + 2) * TREE.resolution_ns, wall_ns // 10)
            self.end(max(wall_ns, 0))
        elif name == "Rest":
            self._rest_ns = wall_ns
        elif name == "root":
            self._is_list = True
        else:
            self._outermost_ns += wall_ns
            self._rows.append((0, name, max(ns, 0)))

    def add_report(self, total_ns: int | None) -> bool:
        if total_ns is None and not self._rows:
            return True
        wall_ns = self._heading_ns if total_ns is None else total_ns
        total_ns = None if self._has_threads else wall_ns
        process = self._list(total_ns) if self._is_list else self._tree(total_ns)
        if self._has_threads and wall_ns is not None:
            process.run, process.start_ns, process.end_ns = len(self.builder.profile.runs), 0, wall_ns
            self.builder.profile.runs.append(Run())
        self.builder.add(process)
        for label, (tool, name) in enumerate(self.names.passes[self._marked :], self._marked):
            if tool == TOOL and _CONTAINER.fullmatch(name):
                self.names.wrappers.add(label)
        self._marked = len(self.names.passes)
        return True

    def _list(self, total_ns: int | None) -> Process:
        tally = Tally(self.names)
        for _, name, ns in self._rows:
            tally.state(TOOL, name, ns)
        return tally.build(TOOL, LIST, total_ns)

    def _tree(self, total_ns: int | None) -> Process:
        parents, spans = _parents(self._rows), [ns for _, _, ns in self._rows]
        if total_ns is None:
            outermost = sum(ns for ns, parent in zip(spans, parents, strict=True) if parent == ROOT)
            total_ns = outermost + max(self._rest_ns, 0)
            if self._rest_ns < 0:
                self.warn(self.began, _TWICE)
        elif self._rest_ns < 0 and _move_into_inliners(self._rows, parents, -self._rest_ns):
            self.warn(self.began, _MOVED)
        flat, fits = flat_times(parents, spans, total_ns, TREE.resolution_ns)
        if not fits:
            self.warn(self.began, _SCALED)
        nodes: list[int] = []
        for (_, name, _), parent in zip(self._rows, parents, strict=True):
            nodes.append(self.builder.node(TOOL, name, ROOT if parent == ROOT else nodes[parent]))
        return Tally(self.names, add_up(nodes, [(nodes, flat)])).build(TOOL, TREE, total_ns)


def _parents(rows: list[_Row]) -> list[int]:
    parents: list[int] = []
    for index, (indent, _, _) in enumerate(rows):
        parent = index - 1
        while parent != ROOT and rows[parent][0] >= indent:
            parent = parents[parent]
        parents.append(parent)
    return parents


def _move_into_inliners(rows: list[_Row], parents: list[int], excess_ns: int) -> bool:
    """The pipelines that the inliner runs are printed as its next siblings. Returns whether any was moved."""
    inliner, room_ns, moved_ns = ROOT, 0, 0
    for index, (_, name, ns) in enumerate(rows):
        if parents[index] != ROOT:
            room_ns -= ns if parents[index] == inliner else 0
        elif inliner != ROOT and ns <= room_ns and moved_ns < excess_ns and _CONTAINER.fullmatch(name):
            parents[index] = inliner
            room_ns, moved_ns = room_ns - ns, moved_ns + ns
        else:
            inliner, room_ns = index if name.startswith("Inliner") else ROOT, ns
    return moved_ns > 0
