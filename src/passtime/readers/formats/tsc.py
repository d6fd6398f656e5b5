"""The TypeScript compiler's `--extendedDiagnostics` and `--diagnostics`. traces.py reads `--generateTrace`.

    Files:              46
    Parse time:      0.33s
    Total time:      1.63s

Each block is a process whose work is its total. Rows include their children, which come before them and are
known by name. Other rows are stated totals. The `Aggregate` block of `tsc --build` repeats the projects'
blocks and is skipped. With `--verbose`, a line before each block names its project. The counters of a log are
summed into its first process, since only sums are shown.
"""

import re

from passtime.model.process import Process, Source
from passtime.readers.building.audit import Cause
from passtime.readers.building.nesting import KnownNesting, Rows
from passtime.readers.building.scanner import LogScanner

TOOL = "tsc"
SOURCES = {
    decimals: Source("tsc diagnostics", "wall", resolution_ns=10 ** (9 - decimals), nested=True)
    for decimals in (2, 3)
}

_PRINTING = ("Emit", "printTime")
_EMITTING = ("transformTime", "commentTime", "Source Map", "I/O Write")
_ANCESTORS = {
    **dict.fromkeys(("Config", "Program", "Bind", "Check", "Emit"), ()),
    **dict.fromkeys(("I/O Read", "Parse"), ("Program",)),
    **dict.fromkeys(_EMITTING, _PRINTING),
    "printTime": ("Emit",),
    # --diagnostics has no Program row, and calls all of that time Parse.
    "I/O read": ("Program", "Parse"),
    "I/O write": ("Emit",),
}

_FIRST = "Files:  "
_BUILDING = "Building project '"
_PROJECT = re.compile(rf"{_BUILDING}(.+)'\.\.\.\s*+$")
_HEADER = re.compile(rf"(?<!Aggregate )(?<!\w){_FIRST} *+\d++\s*+$")
_ROW = re.compile(r"\s*+([A-Za-z][\w/ -]*+): *+(?:(\d{1,15}+)|(\d{1,7}+\.\d{2,3}+)s|\d++K)\s*+$")
_OWN_COUNTER = "Identifiers"
"""Other programs print `Files:` too."""

_SCALED = "tsc's rows exceed the row that they lie in. They were scaled down to fit."


def _ancestry(name: str) -> tuple[str, ...] | None:
    above = ("Program",) if name.startswith("Resolve") else _ANCESTORS.get(name)
    return None if above is None else (*above, name)


def _ancestry_outside_emit(name: str) -> tuple[str, ...] | None:
    """tsc also transforms to check declarations, as under --noEmit, and --build writes after emitting."""
    return None if name in _EMITTING else _ancestry(name)


class Scanner(LogScanner):
    report = "tsc's diagnostics"
    row_like = re.compile(
        r"\A(?!.*Aggregate ).*?(?:(?:Program|Bind|Check|Emit|Time|I/O Read|I/O Write|Source Map"
        r"|Resolve\w{1,30}) time:|Parse time: |I/O read:|I/O write:) ++\d++[.,]\d++s"
    )
    mark = "time: "
    triggers = (_FIRST, _BUILDING)
    cut_off_warning = "tsc's diagnostics have no total. The rows that they have are used."
    lookahead = 1  # The next block may follow at once, and to search for it anew is slower.

    def set_up(self) -> None:
        self._nesting = KnownNesting(self.builder, TOOL, _ancestry)
        self._outside_emit = KnownNesting(self.builder, TOOL, _ancestry_outside_emit)
        self._first: Process | None = None
        self._project: str | None = None

    def reset(self) -> None:
        self._seconds = ""
        self._rows: Rows = {}
        self._counters: dict[str, str] = {}

    def take(self, line: str, number: int) -> bool:
        if _BUILDING in line and (project := _PROJECT.match(line, line.index(_BUILDING))):
            self.abandon()
            self._project = project[1]
            return True
        if _FIRST in line and (header := _HEADER.search(line)):
            self.begin(number)
            line = self.find_margin(header[0])
        if not (self.began and (row := _ROW.match(line))):
            return False
        label, count, seconds = row.groups()
        if count:
            self._counters[label] = count
        elif seconds:
            self._seconds, ns = seconds, round(float(seconds) * 1e9)
            if label == "Total time":
                self.end(ns)
            else:
                self._rows[label.removesuffix(" time")] = ns
        return True

    def add_report(self, total_ns: int | None) -> bool:
        is_own = _OWN_COUNTER in self._counters
        if is_own and (self._rows or total_ns is not None):
            rows, source = self._rows, SOURCES[len(self._seconds.partition(".")[2])]
            rounding_ns = 3 * source.resolution_ns
            in_emit = sum(rows.get(name, 0) for name in _EMITTING)
            fits_emit = in_emit <= rows.get("printTime", rows.get("Emit", in_emit)) + rounding_ns
            nesting = self._nesting if fits_emit else self._outside_emit
            in_rows = nesting.least_total_ns(rows)
            if total_ns is None:
                total_ns = in_rows
            elif source is SOURCES[2]:  # tsc 7 measures its total, and the others add it up.
                self.check(min(in_rows, total_ns), total_ns, rounding_ns)
                if "Emit" not in rows and (in_emit or rows.get("printTime") or rows.get("I/O write")):
                    self.doubt(self.began, Cause.NO_CALLER)
            process, fits = nesting.add(rows, total_ns, source)
            process.file = process.project = self._project
            self._project = None
            if not fits:
                self.warn(self.began, _SCALED)
            self._first = self._first or process
            sums = self._first.counters
            for name, count in self._counters.items():
                sums[name] = sums.get(name, 0) + int(count)
        return is_own
