"""Subzero's timer dumps, from `-timing`. Written from three revisions of its IceTimerTree.cpp.

    2014     Cumulative function times:        0.300000 (30.0%): main.translate.liveness
    middle   <stack> - Cumulative times:       0.300000 (30.0%): [ 8] szmain.translate.liveness
    late     the same, and a line of columns   0.300000 30.0%     8 szmain.translate.liveness

A dump is a process. Its cumulative section has a row for each path and gives the tree. Its flat section is
the same time by name, and is used only when it comes alone. Work is the outermost rows, so it leaves out the
timers' own overhead, as Subzero does.

The stack `Total across all functions` is the passes. `Per-function summary` (`-timing-funcs`) is the same
time by compiled function: its rows are subjects, and are work only if no dump of passes came just before.
Any other stack is the passes of the one function that it is named after (`-timing-focus`).
"""

import re

from passtime.model.process import Process, Source
from passtime.model.tables import UNKNOWN
from passtime.model.tree import ROOT
from passtime.readers.building.audit import Cause
from passtime.readers.building.scanner import LogScanner
from passtime.readers.building.tally import Tally

TOOL = "subzero"
TREE = Source("Subzero -timing", "wall", resolution_ns=1000, nested=True)
FLAT = Source("Subzero -timing", "wall", resolution_ns=1000, nested=False)

_ALL = "Total across all functions"
_FUNCTIONS = "Per-function summary"
_END = "Number of timer updates:"
_COLUMNS = "EventCnt Timer"
_HEADING = re.compile(r"(?:(Cumulative|Flat) function| - (Cumulative|Flat)) times:\s*+$")
_ROW = re.compile(
    r"""\s*+ (\d{1,9}+\.\d{6}) \s++
    (?: \([^%]{1,8}+%\):\  (?: \[\ *+(\d{1,15}+)\]\  )?  |  (?:\S{1,8}%\ ++){1,2}+ (\d{1,15}+)\  )
    (\S.*+)""",
    re.VERBOSE,
)
_DEEPEST = 100
"""The rest of a longer path is one name."""

_OVERLAP = (
    "Subzero's total includes some of the time in the dumps of single functions, which is counted twice."
)

_Rows = dict[str, tuple[int, int]]
"""Time and entries, by path or by name."""


class Scanner(LogScanner):
    report = "Subzero's timers"
    row_like = re.compile(r"\d[.,]\d{6} ++\(? *+\d++[.,]\d%")
    mark, is_open_ended = "%)", True
    triggers = (" times:", _COLUMNS)
    cut_off_warning = (
        "a Subzero timer dump is cut off. Any time of missing rows is in their callers, or is left out."
    )

    def set_up(self) -> None:
        self._nodes: dict[str, tuple[str, int]] = {}
        """For a path, its caller's path and its own node."""
        self._stack = ""
        self._previous: tuple[str, Process] | None = None

    def reset(self) -> None:
        self._paths: _Rows = {}
        self._flat: _Rows = {}
        self._section = self._paths

    def take(self, line: str, number: int) -> bool:
        if self.began and (row := _ROW.match(line)):
            seconds, bracketed, bare, name = row.groups()
            count = int(bracketed or bare or UNKNOWN)
            self._section[name.rstrip()] = int(seconds.replace(".", "")) * 1000, count
        elif heading := _HEADING.search(line):
            self._take_heading(heading, number)
        elif _COLUMNS in line and not self.began:
            self.doubt(number, Cause.NO_HEADING)
        elif _END in line:
            self.end()
        else:
            return False
        return True

    def add_report(self, total_ns: int | None) -> bool:
        has_rows = bool(self._paths or self._flat)
        # A row ends with its name, so nothing shows whether the last one is whole.
        if total_ns is None and self._section:
            self._section.popitem()
        if self._stack == _FUNCTIONS:
            self._add_functions()
        elif self._paths or self._flat:
            self._add_passes(is_whole=total_ns is not None)
        return has_rows

    def _take_heading(self, heading: re.Match[str], number: int) -> None:
        before = heading.string[: heading.start()]
        known = next((stack for stack in (_ALL, _FUNCTIONS) if before.endswith(stack)), None)
        stack = _ALL if heading[1] else known or before.strip()
        is_flat = "Flat" in heading.groups()
        if not (is_flat and self.began and self._section is self._paths and stack == self._stack):
            self.begin(number)
            self._stack = stack
        if heading[1] or known:
            self.find_margin((known or "") + heading[0])
        self._section = self._flat if is_flat else self._paths

    def _add_passes(self, is_whole: bool) -> None:
        tally = Tally(self.names)
        if self._paths:
            self._add_paths(tally)
        else:
            for name, (ns, count) in self._flat.items():
                if max(ns, count) > 0:
                    tally.add(self.builder.node(TOOL, name), ns, count)
        function = ROOT if self._stack == _ALL else self.builder.subject("function", self._stack)
        process = tally.build(TOOL, TREE if self._paths else FLAT, tally.passes_ns, function)
        if is_whole and self._paths:
            self._check_sections(process)
        if self._stack == _ALL and self._previous and self._previous[0] != _ALL:
            self.warn(self.began, _OVERLAP)
        self.builder.add(process)
        self._previous = self._stack, process

    def _check_sections(self, process: Process) -> None:
        """The tree must give each name the time that the flat section has for it."""
        differences = {name: ns for name, (ns, _) in self._flat.items()}
        for node, ns in zip(process.calls.node, process.calls.flat_ns, strict=True):
            name = self.names.passes[self.names.calls.labels[node]].name
            differences[name] = differences.get(name, 0) - ns
        rounding = (len(self._paths) + len(self._flat)) * TREE.resolution_ns
        self.check(0, max(differences.values(), key=abs, default=0), rounding)

    def _add_functions(self) -> None:
        if not self._flat:
            return
        tally = Tally(self.names)
        for name, (ns, count) in self._flat.items():
            tally.add_subject(self.builder.subject("function", name), ns, count)
        process = tally.build(TOOL, FLAT, sum(ns for ns, _ in self._flat.values()))
        if self._previous and self._previous[0] == _ALL:
            self._previous[1].subjects = process.subjects
        else:
            self.builder.add(process)
        self._previous = None

    def _add_paths(self, tally: Tally) -> None:
        """Each row takes its time from its nearest caller's. Rounding can leave that caller too little."""
        own: dict[str, int] = {}
        for path in sorted(self._paths, key=len):
            caller, ns = (self._nodes.get(path) or self._declare(path))[0], self._paths[path][0]
            while caller and caller not in own:
                caller = self._nodes[caller][0]
            if caller:
                ns = min(ns, own[caller])
                own[caller] -= ns
            own[path] = ns
        for path, ns in own.items():
            tally.add(self._nodes[path][1], ns, self._paths[path][1])

    def _declare(self, path: str) -> tuple[str, int]:
        caller, node = "", ROOT
        for depth, name in enumerate(path.split(".", _DEEPEST)):
            node, inner = self.builder.node(TOOL, name, node), f"{caller}.{name}" if depth else name
            self._nodes[inner] = caller, node
            caller = inner
        return self._nodes[path]
