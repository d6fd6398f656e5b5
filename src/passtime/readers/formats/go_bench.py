"""The Go compiler's phase times, which each compile appends to FILE under `-gcflags=all=-bench=FILE`.

    BenchmarkCompile:demo/lex:fe:parse       1   6021438 ns/op   15.28 %   4 lines   664 lines/s
    BenchmarkCompile:demo/lex:fe:subtotal    1  12156024 ns/op   30.85 %
    BenchmarkCompile:demo/lex:total          1  39409563 ns/op  100.00 %

Each block is a process whose work is its `total`, and its package is a subject and stands for its file. The
phase `fe:parse` is a pass of that name inside `fe`. Subtotals only repeat other rows, and `unaccounted` is
unattributed time. The amounts after a row (`lines`, `funcs`) are counters.

Times are elapsed, so `be:compilefuncs`, which runs on several threads, costs more than it shows. The linker
is absent, and so is a package that came from the build cache.

Under `run`, lines of `clock: TIME CPU` follow, which are readings of the compiler's CPU time up to the end
of its last phase. The phases follow one another, so each gets the CPU time between its start and its end.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence

from passtime.model.names import Names
from passtime.model.process import Process, Source
from passtime.model.tree import ROOT
from passtime.readers.building.audit import Cause
from passtime.readers.building.profile import ProfileBuilder
from passtime.readers.building.scanner import LogScanner
from passtime.readers.building.tally import Tally

TOOL = "go"
SOURCE = Source("go -bench", "wall", resolution_ns=1, nested=True)
CLOCKED = Source("go -bench, with its CPU time sampled", "cpu", resolution_ns=4_000_000, nested=True)
"""The kernel brings another process's CPU time up to date at each tick."""

_START = "BenchmarkCompile:"
_ROW = re.compile(rf"{_START}([^:\s]*+):(\S{{1,500}}+)\s++1\s++(\d{{1,16}}+) ns/op")
_READING = re.compile(r"^clock: (\d{1,19}) (\d{1,19})$", re.MULTILINE)
_AMOUNT = re.compile(r"%\s++(\d{1,15}+) (\w++)\s")


class Scanner(LogScanner):
    report = "Go's benchmark"
    row_like = re.compile(r"BenchmarkCompile:[^:\s]*+:(?:fe|be|total|unaccounted)")
    mark, needs_heading = _START, False
    triggers = (_START,)
    cut_off_warning = "a Go benchmark block is torn or cut off. The rows that it has are used."
    patience, resumes = 0, True  # Every row is a trigger.
    readings: Sequence[tuple[int, int]] = ()

    def set_up(self) -> None:
        self._paths: dict[str, list[int]] = {}
        self._package = ""

    def reset(self) -> None:
        self._phases: dict[str, int] = {}
        self._counters: dict[str, int] = {}

    def take(self, line: str, number: int) -> bool:
        row = _ROW.search(line)
        if row is None:
            if self.latest and _START in line:
                self.doubt(number, Cause.TORN)
                return True
            return False
        package, phase, ns = row.groups()
        if package != self._package or phase in self._phases or not self._phases:
            self.begin(number)
            self._package = package
        if phase == "total":
            self.end(int(ns))
        elif not phase.endswith("subtotal"):
            self._phases[phase] = int(ns)
            if line.find("/s", row.end()) > 0 and (amount := _AMOUNT.search(line, row.end())):
                self._counters[amount[2]] = self._counters.get(amount[2], 0) + int(amount[1])
        return True

    def add_report(self, total_ns: int | None) -> bool:
        if total_ns is None and not self._phases:
            return False
        in_rows = sum(self._phases.values())
        if total_ns is not None:
            self.check(in_rows, total_ns, 0)
        work_ns = in_rows if total_ns is None else total_ns
        source = CLOCKED if self.readings else SOURCE
        if self.readings:
            self._phases, work_ns = _in_cpu_time(self._phases, self.readings), self.readings[-1][1]
        self._phases.pop("unaccounted", None)
        flat: dict[int, int] = {}
        for phase, ns in self._phases.items():
            path = self._paths.get(phase) or self._path(phase)
            for node in path:
                flat.setdefault(node, 0)
            flat[path[-1]] += ns
        package = self.builder.subject("package", self._package) if self._package else ROOT
        process = Tally(self.names, flat, dict.fromkeys(flat, 1)).build(TOOL, source, work_ns, package)
        process.file, process.counters = self._package or None, self._counters
        self.builder.add(process)
        return True

    def _path(self, phase: str) -> list[int]:
        """The nodes of `fe`, `fe:typecheck` and `fe:typecheck:top1`, for the last of these."""
        parts = phase.split(":", 3)
        path = self._paths[phase] = []
        for depth in range(len(parts)):
            path.append(self.builder.node(TOOL, ":".join(parts[: depth + 1]), path[-1] if path else ROOT))
        return path


def read_one(text: str, names: Names, speedup: int = 1) -> Process | None:
    scanner = Scanner(ProfileBuilder(TOOL, names))
    scanner.readings = [(int(time), int(cpu)) for time, cpu in _READING.findall(text)]
    return scanner.read_one(text.partition("\nclock: ")[0])


def _in_cpu_time(phases: dict[str, int], readings: Sequence[tuple[int, int]]) -> dict[str, int]:
    def cpu_at(time: int) -> int:
        after = bisect_right(readings, time, key=lambda reading: reading[0])
        if after in (0, len(readings)):
            return readings[-1][1] if after else 0
        (start, start_cpu), (end, end_cpu) = readings[after - 1 : after + 1]
        return start_cpu + (end_cpu - start_cpu) * (time - start) // (end - start)

    time, in_cpu = readings[-1][0] - sum(phases.values()), {}
    for phase, ns in phases.items():
        in_cpu[phase] = max(cpu_at(time + ns) - cpu_at(time), 0)
        time += ns
    return in_cpu
