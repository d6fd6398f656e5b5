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

from passtime.model.process import Source
from passtime.readers.building.nesting import Rows
from passtime.readers.building.scanner import LogScanner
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


class Scanner(LogScanner):
    triggers = (_BANNER,)
    cut_off_warning = "a group of LLVM's timers has no Total row. The rows that it has are used."
    lookahead = _HEADING_LINES

    def set_up(self) -> None:
        self._compiles = Compiles(self.builder, SOURCE)
        self._open: list[_Group] = []
        """A group is written in small pieces, so another compiler's can come anywhere in it."""
        self._titles: list[tuple[str, int]] = []
        """Those whose columns have not come yet, with their lines."""
        self._banner_line = 0
        self._cpu_ns: int | None = None
        self._last_row = "", 0.0
        self._is_torn = False

    def take(self, line: str, number: int) -> bool:
        if self._open and (row := self._open[-1].row.match(line)) and _BANNER not in line:
            figure, name, suffix = row.groups()
            name = (name + suffix if suffix and not _INSTANCE.fullmatch(suffix) else name).rstrip()
            if name == "Total":
                self._close(self._open.pop(), float(figure), number)
            elif name:
                seconds = self._open[-1].seconds
                seconds[name] = seconds.get(name, 0) + float(figure)
                self._last_row = name, float(figure)
            return True
        return self._take_heading(line, number)

    def drop_last_row(self) -> None:
        name, figure = self._last_row
        if self._open[-1].seconds.get(name) == figure:
            del self._open[-1].seconds[name]

    def add_report(self, total_ns: int | None) -> bool:
        while self._open:
            self._close(self._open.pop(0))
        return True

    def finish(self) -> None:
        super().finish()
        self._compiles.finish(is_torn=self._is_torn)

    def _take_heading(self, line: str, number: int) -> bool:
        self._last_row = "", 0.0
        if _BANNER in line:
            if not self._open and number - self._banner_line > _HEADING_LINES:
                self._titles.clear()
            self._banner_line = number
            return True
        if title := _TITLE.search(line):
            self._titles.append((title[0], number))
        elif _NAME_COLUMN in line:
            if len(self._open) == _MOST_OPEN:
                self._close(self._open.pop(0))
            name, began = self._titles.pop() if self._titles else ("", max(number - 4, 1))
            row = _ROWS[("---Mem---" in line) + ("---Instr---" in line)]
            if name or "Wall Time" in line:
                self._open.append(_Group(name, began, row, self._cpu_ns))
                self.began = self._open[0].line
            self._cpu_ns = None
        elif cpu := _CPU.search(line):
            self._cpu_ns = round(float(cpu[1]) * 1e9)
        return _NAME_COLUMN in line

    def _close(self, group: _Group, total: float | None = None, last_line: int = 0) -> None:
        self.began = self._open[0].line if self._open else 0
        rows = {name: round(seconds * 1e9) for name, seconds in group.seconds.items()}
        total_ns = sum(rows.values()) if total is None else round(total * 1e9)
        if total is None:
            self.warn(group.line, self.cut_off_warning)
        elif 2 * abs(total_ns - sum(rows.values())) > (last_line - group.line) * SOURCE.resolution_ns:
            self.warn(group.line, _TORN)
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
