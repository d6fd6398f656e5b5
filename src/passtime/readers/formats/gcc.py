"""GCC's time report as text, from `-ftime-report` or `-Q`. Newer versions lack the usr and sys columns.
Older ones have another heading, and name the column after each cell.

Time variable                   usr           sys          wall           GGC
 phase setup            :   0.00 (  0%)   0.00 (  0%)   0.02 ( 11%)  1335k ( 46%)
 TOTAL                  :   0.01          0.04          0.18         2924k
"""

import re

from passtime.model.names import Names
from passtime.model.process import Process
from passtime.readers.building.scanner import LogScanner
from passtime.readers.formats.gcc_rows import NO_TOTAL, TOTAL, Row, Rows, Total, to_process

RESOLUTION_NS = 10_000_000

_HEADER, _OLD_HEADER = "Time variable", "Execution times (seconds)"
_COLON_COLUMN = 36
_UNLISTED_NS = 300_000_000
"""GCC omits rows of under 5 ms, and has about 300 timers."""
_UNITS = {"": 1, "k": 1 << 10, "kB": 1 << 10, "M": 1 << 20, "G": 1 << 30}
_TORN = (
    "a GCC time report is torn. Its time is counted, but rows that could not be repaired are "
    "unattributed. `make --output-sync` keeps reports whole."
)

# What starts with a figure is the end of a torn row, not a name.
_NAME = r"\s*+(?!\d)([^:%]{1,80}+):"
# A figure that overflows its column touches the one before it.
_SECONDS = r"\s*+(\d{1,9}+\.\d\d)"
_SHARE = r"\s*+\([ \d]++%\)"
_SIZE = r"\s*+(\d{1,9}+)\s?(kB|[kMG]|)"
_COLUMNS = re.compile(rf"{_HEADER}\s++(?:usr\s++sys\s++)?wall\s++GGC|{re.escape(_OLD_HEADER)}")
_ROW = re.compile(rf"{_NAME}(?:{_SECONDS}{_SHARE}{_SECONDS}{_SHARE})?{_SECONDS}{_SHARE}{_SIZE}{_SHARE}")
_OLD_ROW = re.compile(
    rf"{_NAME}{_SECONDS}{_SHARE} usr{_SECONDS}{_SHARE} sys{_SECONDS}{_SHARE} wall{_SIZE}{_SHARE} ggc"
)
_COMMA = re.compile(r":\s*+\d++,\d\d ")
_TOTAL = re.compile(rf"{TOTAL}\s*+:(?:{_SECONDS}\s{_SECONDS}\s)?{_SECONDS}\s{_SIZE}(?![\d.])")
_ROW_START = re.compile(rf" (?=.{{35}}:)[^:]++:(?>(?:{_SECONDS}(?:{_SHARE}| *+))*)")
_ROW_END = re.compile(rf"{_SECONDS}|{_SIZE}(?:{_SHARE}|\s*+$)")


def read_one(text: str, names: Names, speedup: int = 1) -> Process | None:
    """The last report in one compiler's own output, or None if there is no whole one.

    `speedup` is how many times too fast the compiler's clock ran. Its CPU times then mean nothing.
    """
    start = text.rfind(_HEADER)
    end = _TOTAL.search(text, start) if start >= 0 else None
    if end is None:
        return None
    rows = Rows()
    matches = map(_ROW.match, text[start : end.start()].split("\n"))
    rows.add([_row(match, speedup) for match in matches if match])
    total = _total(end) if speedup == 1 else Total(_ns(end[3]) // speedup)
    return to_process(rows, total, names, max(RESOLUTION_NS // speedup, 1))


class Scanner(LogScanner):
    """Reads the reports of a log, in which compilers that ran at once may have written over each other.

    GCC writes each cell of a row separately, so a report can be torn anywhere. A report that arrives in
    one piece is a process. The rows of all the others are pooled, since nothing tells whose they are, and
    shared among those reports in proportion to their totals. Each pass's sum is right either way.
    """

    report = "GCC's time report"
    row_like = re.compile(r": *+\d++[.,]\d\d \([ \d]{2,3}%\)")
    mark, marks_in_a_row, needs_heading = "%)", 4, False
    # People often paste a report without its heading, so a row's allocation is a trigger too.
    triggers = (_HEADER, _OLD_HEADER, f" {TOTAL}  ", "k ( ", "M ( ", " kB (")
    cut_off_warning = NO_TOTAL
    patience, resumes = 1000, True

    def set_up(self) -> None:
        self._rows: list[Row] = []
        """Those since the last header or TOTAL."""
        self._from_header = False
        self._open: list[int] = []
        """The lines of the headers that await a TOTAL."""
        self._stubs: list[str] = []
        """The starts of rows whose ends have not come."""
        self._pool = Rows()
        self._pooled_totals: list[Total] = []

    def take(self, line: str, number: int) -> bool:
        if not self._open and _ROW.match(line):
            line = self._without_margin(line)
        if row := _ROW.match(line) or _OLD_ROW.match(line):
            if not self._open:
                self._open_report(number)
            self._rows.append(_row(row))
            self.marks_in_a_row = 4 if row[2] else 2
            if row.end() == len(line):
                return True
            line = line[row.end() :]
        if total := _TOTAL.search(line):
            self._close(_total(total), number)
        elif header := _COLUMNS.search(line):
            # Another compiler's report may be open, and need the margin that is known.
            if header.start():
                self.find_margin(header[0])
            self._open_report(number)
            if row := _ROW.match(line, header.end()):
                self._rows.append(_row(row))
        else:
            return (bool(self._open) and self._join_torn_row(line, number)) or row is not None
        self.began = self._open[0] if self._open else 0
        return True

    def finish(self) -> None:
        self._pool.add(self._rows)
        totals = self._pooled_totals
        if self._open:
            missing = max(self._pool.least_total_ns - sum(total.wall_ns for total in totals), 0)
            totals += [Total(missing // len(self._open))] * len(self._open)
        for number in self._open:
            self.warn(number, self.cut_off_warning)
        if totals and (self._pool.least_total_ns or any(total.wall_ns for total in totals)):
            for rows, total in zip(self._pool.shared([t.wall_ns for t in totals]), totals, strict=True):
                self._add(rows, total)

    def _open_report(self, number: int) -> None:
        self._pool.add(self._rows)
        self._rows, self._from_header = [], True
        self._open.append(number)
        self.began = self._open[0]

    def _without_margin(self, row: str) -> str:
        """Without a heading, only the padding of a name tells where the margin ends."""
        return self.find_margin(" :", _COLON_COLUMN - 1) if " :" in row else row

    def _check(self, rows: Rows, total: Total) -> None:
        """The plain rows and the phases each divide the total. `to_process` deals with an excess."""
        unlisted_ns = _UNLISTED_NS + total.wall_ns // 50
        in_passes = min(sum(rows.flat_ns.values()), total.wall_ns)
        if self.check(in_passes, total.wall_ns, 0, unlisted_ns, self._open[-1]) and rows.phases_ns:
            rounding_ns = 5 * RESOLUTION_NS + total.wall_ns // 100
            self.check(rows.phases_ns, total.wall_ns, rounding_ns, line=self._open[-1])

    def _close(self, total: Total, number: int) -> None:
        rows = Rows()
        rows.add(self._rows)
        alone = len(self._open) == 1 and not self._pooled_totals
        if self._from_header and (alone or _account_for(rows, total)):
            self._check(rows, total)
            self._add(rows, total)
        else:
            self._pool.add(self._rows)
            self._pooled_totals.append(total)
            if not self._stubs:
                self.warn(self._open[-1] if self._open else number, _TORN)
        self._rows, self._from_header = [], False
        del self._open[-1:]
        if not self._open:
            self._stubs.clear()

    def _join_torn_row(self, line: str, number: int) -> bool:
        """Whether the line is part of a row. Parts are joined, unless several rows wait for their ends."""
        if _COMMA.search(line):
            return False
        if stub := _ROW_START.match(line):
            self._stubs.append(stub[0])
            self.warn(number, _TORN)
        elif len(self._stubs) == 1 and _ROW_END.match(line):
            joined = self._stubs[0] + line
            if _ROW.match(joined) or _TOTAL.search(joined):
                self.take(joined, number)
            self._stubs[:] = [""] * len(self._stubs)
        else:
            return False
        return True

    def _add(self, rows: Rows, total: Total) -> None:
        self.builder.add(to_process(rows, total, self.names, RESOLUTION_NS))


def _account_for(rows: Rows, total: Total) -> bool:
    """Whether the rows can be those of this total's report, and of no other."""
    in_passes = sum(rows.flat_ns.values())
    return in_passes <= total.wall_ns and abs(rows.least_total_ns - total.wall_ns) <= 3 * RESOLUTION_NS


def _row(match: re.Match[str], speedup: int = 1) -> Row:
    name, _, _, wall, size, unit = match.groups()
    return name.rstrip(), _ns(wall) // speedup, int(size) * _UNITS[unit]


def _total(match: re.Match[str]) -> Total:
    user, system, wall, _, _ = match.groups()
    return Total(_ns(wall), _ns(user) + _ns(system) if user else None)


def _ns(seconds: str) -> int:
    return int(seconds.replace(".", "")) * RESOLUTION_NS
