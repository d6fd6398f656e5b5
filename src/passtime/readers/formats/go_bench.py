"""The Go compiler's phase times, which each compile appends to FILE under `-gcflags=all=-bench=FILE`.

    BenchmarkCompile:demo/lex:fe:parse       1   6021438 ns/op   15.28 %   4 lines   664 lines/s
    BenchmarkCompile:demo/lex:fe:subtotal    1  12156024 ns/op   30.85 %
    BenchmarkCompile:demo/lex:total          1  39409563 ns/op  100.00 %

Each block is a process whose work is its `total`, and its package is a subject and stands for its file. The
phase `fe:parse` is a pass of that name inside `fe`. Subtotals only repeat other rows, and `unaccounted` is
unattributed time. The amounts after a row (`lines`, `funcs`) are counters.

Times are elapsed, so `be:compilefuncs`, which runs on several threads, costs more than it shows. The linker
is absent, and so is a package that came from the build cache.
"""

import re
from typing import ClassVar

from passtime.model.process import Process, Source
from passtime.model.profile import Profile
from passtime.model.tree import ROOT
from passtime.readers.building.ledger import Ledger, fitted, tag_all, times

TOOL = "go"
SOURCE = Source("go -bench", "wall", resolution_ns=1, nested=True)

_START = "BenchmarkCompile:"
_ROW = re.compile(rf"{_START}([^:\s]*+):(\S{{1,500}}+)\s++1\s++(\d{{1,16}}+) ns/op")
_AMOUNT = re.compile(r"%\s++(\d{1,15}+) (\w++)\s")
_TORN = "a Go benchmark block is torn or cut off. The rows that it has are used."


class Scanner:
    triggers: ClassVar[tuple[str, ...]] = (_START,)

    def __init__(self, profile: Profile, name: str) -> None:
        self._ledger = Ledger(profile, name)
        self._paths: dict[str, list[int]] = {}
        self._package = ""
        self._began = 0
        self._phases: dict[str, int] = {}
        self._counters: dict[str, int] = {}

    def feed(self, line: str, number: int) -> bool:
        row = _ROW.search(line)
        if row is None:
            if _START in line and (self._began or ":fe:" in line):
                self._ledger.warn(number, _TORN)
            return False
        package, phase, ns = row.groups()
        if package != self._package or phase in self._phases:
            self._abandon()
            self._package = package
        if not self._phases:
            self._began = number
        if phase == "total":
            self._close(int(ns))
            return False
        if not phase.endswith("subtotal"):
            self._phases[phase] = int(ns)
            if line.find("/s", row.end()) > 0 and (amount := _AMOUNT.search(line, row.end())):
                self._counters[amount[2]] = self._counters.get(amount[2], 0) + int(amount[1])
        return True

    def finish(self) -> None:
        self._abandon()
        self._ledger.close()

    def _abandon(self) -> None:
        if self._phases:
            self._close(None)

    def _close(self, total_ns: int | None) -> None:
        in_rows = sum(self._phases.values())
        if total_ns != in_rows:
            self._ledger.warn(self._began, _TORN)
        work = in_rows if total_ns is None else total_ns
        self._phases.pop("unaccounted", None)
        flat: dict[int, int] = {}
        for phase, ns in self._phases.items():
            path = self._paths.get(phase) or self._path(phase)
            for node in path:
                flat.setdefault(node, 0)
            flat[path[-1]] += ns
        calls = times(fitted(flat, work), dict.fromkeys(flat, 1))
        process = Process(program=TOOL, source=SOURCE, calls=calls, counters=self._counters)
        process.unattributed_ns = work - process.passes_ns
        if self._package:
            process.file = self._package
            tag_all(process, self._ledger.subject("package", self._package))
        self._ledger.add(process)
        self._phases, self._counters = {}, {}

    def _path(self, phase: str) -> list[int]:
        """The nodes of `fe`, `fe:typecheck` and `fe:typecheck:top1`, for the last of these."""
        parts = phase.split(":", 3)
        path = self._paths[phase] = []
        for depth in range(len(parts)):
            path.append(self._ledger.node(TOOL, ":".join(parts[: depth + 1]), path[-1] if path else ROOT))
        return path
