"""A GHC cost-centre profile as text, from `+RTS -p`, `-P` or `-pa`. cost_centres.py says what it means.

    total time  =  0.70 secs   (701 ticks @ 1000 us, 1 processor)
                                                 individual     inherited
    COST CENTRE  MODULE SRC          no. entries %time %alloc  %time %alloc  ticks   bytes
    MAIN         MAIN   <built-in>   148       0   0.1    0.0  100.0  100.0      1   19184
     Main.parse  Main   M.hs:13:1-5  298       6   6.6   10.0    6.6   10.0     46  125828

The table of the largest cost centres, which comes first, is used only if it comes alone. In this one a
leading space is a level. SRC can hold spaces, and is absent before GHC 8. A row without a label
shows no level, so it goes under the innermost caller whose inherited shares have room for it.

`-p` prints no ticks or bytes, only shares to 0.1%. Up to 1,000 ticks these still give the ticks exactly.
Beyond that, what rounding loses is unattributed, and the inherited shares are stated totals where they exceed
the tree. Allocation is then always to the nearest 0.1% of the total.
"""

import re
from typing import NamedTuple

from passtime.model.tree import ROOT
from passtime.readers.building.audit import Cause
from passtime.readers.building.scanner import LogScanner
from passtime.readers.formats.cost_centres import UNNAMED, CostCentres

_TITLE = "Time and Allocation Profiling Report"
_COMMAND = re.compile(r"(?<!\S)(\S++) \+RTS")
_TOTAL_TIME = re.compile(r"total time .{0,40}\((\d{1,10}+) ticks @ (\d{1,7}+) ([um])s")
_TOTAL_ALLOCATION = re.compile(r"total alloc = *+(\d[\d,]{0,23}+) bytes")
_COLUMNS = re.compile(r"COST CENTRE ++MODULE ++(?:SRC ++)?no\. ++entries ")
_SHARE = r"\s++(\d{1,3}+\.\d)"
_FIGURES = re.compile(rf"\s++\d++\s++(\d{{1,18}}+){_SHARE * 4}(?:\s++(\d{{1,10}}+)\s++(\d{{1,18}}+))?\s*+")
_SHARES = re.compile(r"\d(?: ++\d++[.,]\d){4}")
_LARGEST = re.compile(rf"\s*+(\S++)\s.*?{_SHARE * 2}(?:\s++\d++\s++\d++)?\s*+")
_LONGEST_ROW = 2000
_UNIT_NS = {"u": 1000, "m": 1_000_000}
_WHOLE = 1000
"""Shares are kept in tenths of a percent."""

ROUNDED = "`+RTS -p` rounds to 0.1%, which leaves over 1% of this profile unattributed. `+RTS -P` is exact."


class _Caller(NamedTuple):
    level: int
    node: int
    label: str
    ends_at: int
    """What the individual shares of time and allocation will add up to once its last row has come."""


class _Table:
    """The second table of one profile."""

    def __init__(self, tree: CostCentres, ticks: int, tick_ns: int, allocated: int, header: str) -> None:
        self.tree = tree
        self.total_ns = ticks * tick_ns
        self.resolution_ns = max(tick_ns, 1)
        self.inherited_ns: dict[str, int] = {}
        self._ticks, self._tick_ns, self._allocated = ticks, tick_ns, allocated
        self._has_ticks = header.rstrip().endswith("bytes")
        self.is_exact = self._has_ticks or ticks <= _WHOLE
        if not self.is_exact:
            self.resolution_ns = max(self.total_ns // _WHOLE, 1)
        self._start, self._module = header.index("COST CENTRE"), header.index("MODULE")
        self._callers = [_Caller(-1, ROOT, "", 0)]
        self._shares = 0
        self._rows = 0
        self._last_row = ""
        self._width = len(header)
        self.fault: Cause | None = None
        """What is wrong with the row that was taken last."""

    def take(self, line: str) -> bool:
        """Whether the line is a row."""
        row = self._figures(line) or self._figures(line := self._with_columns_apart(line))
        if row is None or self._has_ticks != bool(row[6]):
            return False
        self._last_row = line
        time, size, all_time, all_size = [int(share.replace(".", "")) for share in row.group(2, 3, 4, 5)]
        cell = line[self._start : self._module]
        # Before GHC 7.4 the columns were fixed, and a long label ran over.
        label = cell.strip() if cell.endswith(" ") else "".join(line[self._start :].split(None, 1)[:1])
        level = cell.find(label[0]) if label else self._level_with_room(all_time + all_size)
        callers = self._callers
        while callers[-1].level >= max(level, 0):
            callers.pop()
        self.fault = None
        if len(line) > self._width + 20 and len(_SHARES.findall(line)) > 1:
            self.fault = Cause.JOINED
        elif level > callers[-1].level + 1 and all(caller.label for caller in callers[1:]):
            self.fault = Cause.NO_CALLER
        if self._has_ticks:
            flat_ns, allocated = int(row[6]) * self._tick_ns, int(row[7])
        else:
            flat_ns, allocated = self._ns(time), self._allocated * size // _WHOLE
        if not self.is_exact and all_time and all(caller.label != label for caller in callers[1:]):
            name = label or UNNAMED
            self.inherited_ns[name] = self.inherited_ns.get(name, 0) + self._ns(all_time)
        node = self.tree.add(callers[-1].node, label, flat_ns, int(row[1]), allocated)
        callers.append(_Caller(level, node, label, self._shares + all_time + all_size))
        self._shares += time + size
        self._rows += 1
        return True

    @property
    def rounding_ns(self) -> int:
        return 0 if self.is_exact else self._rows * self.resolution_ns // 2

    def _figures(self, line: str) -> re.Match[str] | None:
        parts = line.rsplit(None, 8 if self._has_ticks else 6)
        return _FIGURES.fullmatch(line, len(parts[0])) if parts else None

    def _with_columns_apart(self, line: str) -> str:
        """Entries of 11 digits touch the row's number, which ends where that of the row before does."""
        before = self._figures(self._last_row)
        end = len(self._last_row[: before.start(1)].rstrip()) if before else 0
        return f"{line[:end]} {line[end:]}" if end and line[end - 1 : end + 1].isdigit() else line

    def _ns(self, share: int) -> int:
        if self.is_exact:
            return (share * self._ticks + _WHOLE // 2) // _WHOLE * self._tick_ns
        return self.total_ns * min(share, _WHOLE) // _WHOLE

    def _level_with_room(self, inherited: int) -> int:
        # Half is enough: a caller that has ended has no room at all, give or take the rounding.
        roomy = (c for c in reversed(self._callers) if 2 * (c.ends_at - self._shares) >= inherited)
        return next(roomy, self._callers[:2][-1]).level + 1


class Scanner(LogScanner):
    report = "a GHC profile"
    row_like = _SHARES
    triggers = (_TITLE,)
    cut_off_warning = "a GHC profile is cut off before its tree of cost centres."

    def reset(self) -> None:
        self._program = ""
        self._ticks: tuple[int, int] | None = None
        """How many, and the nanoseconds of each."""
        self._allocated = 0
        self._largest: list[tuple[str, int]] = []
        """The first table's labels and shares of time."""
        self._table: _Table | None = None

    def take(self, line: str, number: int) -> bool:
        if self._table and self._table.take(line):
            if self._table.fault:
                self.doubt(number, self._table.fault)
            return True
        if _TITLE in line:
            self.begin(number)
            return True
        return self._table is None and self._take_heading(line)

    def _take_heading(self, line: str) -> bool:
        """Whether the line is one of those that come before the tree."""
        if self._ticks is None:
            if total := _TOTAL_TIME.search(line):
                self._ticks = int(total[1]), int(total[2]) * _UNIT_NS[total[3]]
            elif not self._program and (command := _COMMAND.search(line)):
                self._program = command[1]
            return total is not None
        if line.rstrip()[-1:].isdigit():
            if self.row_like.search(line):
                return False
            if len(line) < _LONGEST_ROW and (row := _LARGEST.fullmatch(line)):
                self._largest.append((row[1], int(row[2].replace(".", ""))))
            return True
        if _COLUMNS.search(line):
            line = line.rpartition("inherited")[2]  # The line above may have run into it.
            self._table = _Table(
                CostCentres(self.builder, self._program), *self._ticks, self._allocated, line
            )
        elif total := _TOTAL_ALLOCATION.search(line):
            self._allocated = int(total[1].replace(",", ""))
        return False

    def add_report(self, total_ns: int | None) -> bool:
        """Nothing marks the end of a profile, so whole ones come here too."""
        if table := self._table:
            tree = table.tree
            adds_up = self.check(tree.tally.passes_ns, table.total_ns, table.rounding_ns)
            if table.inherited_ns and tree.tally.passes_ns < table.total_ns:
                totals = {name: min(ns, table.total_ns) for name, ns in table.inherited_ns.items()}
                tree.tally.state_if_larger(tree.program, totals)
            self.builder.add(process := tree.process(table.total_ns, table.resolution_ns))
            if adds_up and 100 * (process.unattributed_ns or 0) > table.total_ns:
                process.warnings.append(ROUNDED)
        elif self._ticks:
            ticks, tick_ns = self._ticks
            centres = CostCentres(self.builder, self._program)
            for label, share in self._largest:
                centres.tally.add(
                    self.builder.node(centres.program, label), ticks * tick_ns * share // _WHOLE
                )
            self.builder.add(centres.process(ticks * tick_ns, max(tick_ns, 1)))
        return self._ticks is not None and table is None
