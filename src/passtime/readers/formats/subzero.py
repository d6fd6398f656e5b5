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
from typing import ClassVar

from passtime.model.process import Process, Source
from passtime.model.profile import Profile
from passtime.model.tables import UNKNOWN
from passtime.model.tree import ROOT
from passtime.readers.building.ledger import PATIENCE, Ledger, tag_all, times

TOOL = "subzero"
TREE = Source("Subzero -timing", "wall", resolution_ns=1000, nested=True)
FLAT = Source("Subzero -timing", "wall", resolution_ns=1000, nested=False)

_ALL = "Total across all functions"
_FUNCTIONS = "Per-function summary"
_END = "Number of timer updates:"
_HEADING = re.compile(r"(?:(Cumulative|Flat) function| - (Cumulative|Flat)) times:\s*+$")
_ROW = re.compile(
    r"""\s*+ (\d{1,9}+\.\d{6}) \s++
    (?: \([^%]{1,8}+%\):\  (?: \[\ *+(\d{1,15}+)\]\  )?  |  (?:\S{1,8}%\ ++){1,2}+ (\d{1,15}+)\  )
    (\S.*+)""",
    re.VERBOSE,
)
_DEEPEST = 100
"""The rest of a longer path is one name."""

_CUT_OFF = "a Subzero timer dump is cut off. Any time of missing rows is in their callers, or is left out."
_TORN = "a Subzero timer dump does not add up. Rows are missing, or are another dump's."
_OVERLAP = (
    "Subzero's total includes some of the time in the dumps of single functions, which is counted twice."
)

_Rows = dict[str, tuple[int, int]]
"""Time and entries, by path or by name."""


class Scanner:
    triggers: ClassVar[tuple[str, ...]] = (" times:",)

    def __init__(self, profile: Profile, name: str) -> None:
        self._ledger = Ledger(profile, name)
        self._nodes: dict[str, tuple[str, int]] = {}
        """For a path, its caller's path and its own node."""
        self._began = 0
        self._stack = self._margin = ""
        self._paths: _Rows = {}
        self._flat: _Rows = {}
        self._section = self._paths
        self._idle = 0
        self._latest: tuple[str, Process] | None = None

    def feed(self, line: str, number: int) -> bool:
        if self._began and (row := _ROW.match(line.removeprefix(self._margin))):
            seconds, bracketed, bare, name = row.groups()
            count = int(bracketed or bare or UNKNOWN)
            self._section[name.rstrip()] = int(seconds.replace(".", "")) * 1000, count
            self._idle = 0
        elif heading := _HEADING.search(line):
            self._begin(heading, number)
        elif _END in line:
            self._close()
        else:
            self._idle += 1
            if self._idle > PATIENCE:
                self._abandon()
        return bool(self._began)

    def finish(self) -> None:
        self._abandon()
        self._ledger.close()

    def _begin(self, heading: re.Match[str], number: int) -> None:
        before = heading.string[: heading.start()]
        known = next((stack for stack in (_ALL, _FUNCTIONS) if before.endswith(stack)), None)
        stack = _ALL if heading[1] else known or before.strip()
        is_flat = "Flat" in heading.groups()
        if not (is_flat and self._began and self._section is self._paths and stack == self._stack):
            self._abandon()
            self._began, self._stack = number, stack
        self._margin = before.removesuffix(stack) if heading[1] or known else ""
        self._section, self._idle = self._flat if is_flat else self._paths, 0

    def _abandon(self) -> None:
        if self._paths or self._flat:
            self._ledger.warn(self._began, _CUT_OFF)
            # A row ends with its name, so nothing shows whether the last one is whole.
            if self._section:
                self._section.popitem()
        self._close(is_whole=False)

    def _close(self, *, is_whole: bool = True) -> None:
        if self._stack == _FUNCTIONS:
            self._add_functions()
        elif self._paths or self._flat:
            self._add_passes(is_whole)
        self._began, self._paths, self._flat = 0, {}, {}

    def _add_passes(self, is_whole: bool) -> None:
        flat, counts = self._from_paths() if self._paths else self._from_names()
        source = TREE if self._paths else FLAT
        process = Process(program=TOOL, source=source, calls=times(flat, counts), unattributed_ns=0)
        if is_whole and self._paths and not self._sections_agree(flat):
            self._ledger.warn(self._began, _TORN)
        if self._stack != _ALL:
            tag_all(process, self._ledger.subject("function", self._stack))
        elif self._latest and self._latest[0] != _ALL:
            self._ledger.warn(self._began, _OVERLAP)
        self._ledger.add(process)
        self._latest = self._stack, process

    def _sections_agree(self, flat: dict[int, int]) -> bool:
        """Whether the tree gives each name the time that the flat section has for it."""
        names = self._ledger.names
        gaps = {name: ns for name, (ns, _) in self._flat.items()}
        for node, ns in flat.items():
            name = names.passes[names.calls.labels[node]].name
            gaps[name] = gaps.get(name, 0) - ns
        rounding = (len(self._paths) + len(self._flat)) * TREE.resolution_ns
        return all(abs(gap) <= rounding for gap in gaps.values())

    def _add_functions(self) -> None:
        if not self._flat:
            return
        rows = {self._ledger.subject("function", name): row for name, row in self._flat.items()}
        subjects = times({n: ns for n, (ns, _) in rows.items()}, {n: count for n, (_, count) in rows.items()})
        if self._latest and self._latest[0] == _ALL:
            self._latest[1].subjects = subjects
        else:
            work = sum(subjects.flat_ns)
            self._ledger.add(Process(program=TOOL, source=FLAT, subjects=subjects, unattributed_ns=work))
        self._latest = None

    def _from_names(self) -> tuple[dict[int, int], dict[int, int]]:
        rows = {self._ledger.node(TOOL, name): row for name, row in self._flat.items() if max(row) > 0}
        return {n: ns for n, (ns, _) in rows.items()}, {n: count for n, (_, count) in rows.items()}

    def _from_paths(self) -> tuple[dict[int, int], dict[int, int]]:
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
        flat: dict[int, int] = {}
        counts: dict[int, int] = {}
        for path, ns in own.items():
            node, count = self._nodes[path][1], self._paths[path][1]
            before = counts.get(node, 0)
            flat[node] = flat.get(node, 0) + ns
            counts[node] = UNKNOWN if UNKNOWN in (count, before) else before + count
        return flat, counts

    def _declare(self, path: str) -> tuple[str, int]:
        caller, node = "", ROOT
        for depth, name in enumerate(path.split(".", _DEEPEST)):
            node, inner = self._ledger.node(TOOL, name, node), f"{caller}.{name}" if depth else name
            self._nodes[inner] = caller, node
            caller = inner
        return self._nodes[path]
