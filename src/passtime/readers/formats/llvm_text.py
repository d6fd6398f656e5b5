"""LLVM's `-time-passes` and clang's `-ftime-report` as text. llvm_groups.py says what the groups mean.

    ===-------------------------------------------------------------------------===
                              Pass execution timing report
    ===-------------------------------------------------------------------------===
      Total Execution Time: 0.0042 seconds (0.0042 wall clock)

       ---User Time---   --User+System--   ---Wall Time---  ---Mem---  --- Name ---
       0.0015 ( 39.3%)   0.0017 ( 39.8%)   0.0017 ( 39.8%)      35696  InstCombinePass #2
       0.0038 (100.0%)   0.0042 (100.0%)   0.0042 (100.0%)     236848  Total

Columns come and go group by group, but wall time is always the last that has a percentage.
"""

import re
from dataclasses import dataclass, field
from typing import ClassVar

from passtime.model.process import Source
from passtime.model.profile import Profile
from passtime.readers.building.inclusive import Rows
from passtime.readers.building.ledger import PATIENCE, Ledger
from passtime.readers.formats.llvm_groups import Compiles, Role

SOURCE = Source("LLVM timers", "wall", resolution_ns=100_000, nested=False)

_BANNER = "-" * 73
_NAME_COLUMN = "--- Name ---"
_CPU = re.compile(r"Total Execution Time: (\d{1,7}+\.\d{4}) seconds \(")
_AMOUNT = r" ++-?\d++"
# What starts with a figure is the next cell of a torn row, not a name.
_ROWS = [
    re.compile(rf".* (\d{{1,7}}+\.\d{{4}}) \([ \d.]{{5}}%\){_AMOUNT * extra}  (?![ \d])([^#]*+)(.*+)")
    for extra in range(3)
]
"""By the number of columns of memory and instructions."""
_INSTANCE = re.compile(r"#\d++\s*+")
_ROLES = {"Pass execution timing report": Role.PASSES, "LLVM IR Parsing": Role.PARSING}
_TITLE = re.compile(
    "|".join(
        [*_ROLES, "Analysis execution timing report", "Miscellaneous Ungrouped Timers", "Clang .*report"]
    )
)
"""Those that tell what a group is for, or how many compiles there are."""
_CLANG_ROWS = (
    "Clang front-end timer",
    "Front end",
    "LLVM IR generation",
    "Optimizer",
    "Machine code generation",
)
_HEADING_LINES = 8
_MOST_OPEN = 64

_CUT_OFF = "a group of LLVM's timers has no Total row. The rows that it has are used."
_TORN = (
    "a group of LLVM's timers is torn: its rows do not add up to its Total. "
    "`make --output-sync` keeps reports whole."
)


@dataclass
class _Group:
    title: str
    line: int
    row: re.Pattern[str]
    cpu_ns: int | None
    seconds: dict[str, float] = field(default_factory=dict)


class Scanner:
    triggers: ClassVar[tuple[str, ...]] = (_BANNER,)

    def __init__(self, profile: Profile, name: str) -> None:
        self._ledger = Ledger(profile, name)
        self._compiles = Compiles(self._ledger, SOURCE)
        self._open: list[_Group] = []
        """A group is written in small pieces, so another compiler's can come anywhere in it."""
        self._titles: list[tuple[str, int]] = []
        """Those whose columns have not come yet, with their lines."""
        self._banner_line = self._latest = self._fed = 0
        self._cpu_ns: int | None = None
        self._last_row = "", 0.0
        self._is_torn = False

    def feed(self, line: str, number: int) -> bool:
        self._fed = number
        if self._open and (row := self._open[-1].row.match(line)) and _BANNER not in line:
            figure, name, suffix = row.groups()
            name = (name + suffix if suffix and not _INSTANCE.fullmatch(suffix) else name).rstrip()
            self._latest = number
            if name == "Total":
                self._close(self._open.pop(), float(figure))
            elif name:
                seconds = self._open[-1].seconds
                seconds[name] = seconds.get(name, 0) + float(figure)
                self._last_row = name, float(figure)
            return True
        return self._take_heading(line, number)

    def finish(self) -> None:
        name, figure = self._last_row
        if self._open and self._fed == self._latest and self._open[-1].seconds.get(name) == figure:
            # The log ends without a line ending, so the last name may not be whole.
            del self._open[-1].seconds[name]
        self._abandon()
        self._compiles.finish(is_torn=self._is_torn)
        self._ledger.close()

    def _take_heading(self, line: str, number: int) -> bool:
        if _BANNER in line:
            if not self._open and number - self._banner_line > _HEADING_LINES:
                self._titles.clear()
            self._banner_line = number
        elif title := _TITLE.search(line):
            self._titles.append((title[0], number))
        elif _NAME_COLUMN in line:
            if len(self._open) == _MOST_OPEN:
                self._close(self._open.pop(0), None)
            name, began = self._titles.pop() if self._titles else ("", max(number - 4, 1))
            row = _ROWS[("---Mem---" in line) + ("---Instr---" in line)]
            if name or "Wall Time" in line:
                self._open.append(_Group(name, began, row, self._cpu_ns))
            self._cpu_ns, self._latest = None, number
        elif cpu := _CPU.search(line):
            self._cpu_ns = round(float(cpu[1]) * 1e9)
        elif self._open and number - self._latest > PATIENCE:
            self._abandon()
        return bool(self._open) or number - self._banner_line < _HEADING_LINES

    def _abandon(self) -> None:
        for group in self._open:
            self._close(group, None)
        self._open.clear()

    def _close(self, group: _Group, total: float | None) -> None:
        rows = {name: round(seconds * 1e9) for name, seconds in group.seconds.items()}
        total_ns = sum(rows.values()) if total is None else round(total * 1e9)
        if total is None:
            self._ledger.warn(group.line, _CUT_OFF)
        elif 2 * abs(total_ns - sum(rows.values())) > (self._latest - group.line) * SOURCE.resolution_ns:
            self._ledger.warn(group.line, _TORN)
            self._is_torn = True
        role = _ROLES.get(group.title, Role.OTHER)
        # The rows of clang's total are known by name, since tearing can put them in any group.
        known = _CLANG_ROWS if group.title.startswith("Clang") else _CLANG_ROWS[:1]
        if totals := {name: rows.pop(name) for name in known if name in rows}:
            is_whole = not rows and total is not None
            self._add(Role.OTHER if role is Role.PARSING else role, rows, group.line)
            fits = is_whole and abs(total_ns - sum(totals.values())) <= len(totals) * SOURCE.resolution_ns
            self._compiles.end_clang(
                totals, total_ns if fits else sum(totals.values()), group.cpu_ns, group.line
            )
        elif rows:
            self._add(role, rows, group.line, group.title)
            if role is Role.PARSING:
                self._compiles.end()

    def _add(self, role: Role, rows: Rows, line: int, title: str = "") -> None:
        if role is Role.PASSES:
            # In 14 and 19 the optimiser and the code generator have a group each, with one title.
            title += str(any(name.endswith("Pass") and " " not in name for name in rows))
        if rows:
            self._compiles.holder(title, line).add(role, rows)
