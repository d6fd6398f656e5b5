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
from passtime.readers.formats.llvm_groups import Compiles, Role, is_optimiser

SOURCE = Source("LLVM timers", "wall", resolution_ns=100_000, nested=False)

_BANNER = "-" * 73
_NAME_COLUMN = "--- Name ---"
_TOTALS = re.compile(r"Total Execution Time: (\d{1,7}+\.\d{4}) seconds \((?:(\d{1,7}+\.\d{4}) wall)?")
_MLIR_TOTAL = re.compile(r"Total Execution Time: \S++ seconds\s*+$")
"""Until 2021 MLIR's report had LLVM's title and columns, and only this line tells them apart."""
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
_BRIEF_SECONDS = 0.001

_NO_TITLE = "a group of LLVM's timers has no title, so its rows are taken as stated totals."


@dataclass
class _Group:
    title: str
    line: int
    row: re.Pattern[str]
    cpu_ns: int | None
    wall_ns: int | None
    """Both are from the heading."""
    is_alone: bool
    """Whether no other group was open meanwhile, so that it has all its rows that the log has."""
    seconds: dict[str, float] = field(default_factory=dict)


class Scanner(LogScanner):
    report = "LLVM's timers"
    row_like = re.compile(r"\d[.,]\d{4} \([ \d]{3}[.,]\d%\)")
    mark, marks_in_a_row, is_open_ended = "%)", 4, True
    triggers = (_BANNER, " timing report")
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
        self._wall_ns: int | None = None
        self._has_title = self._has_groups = self._is_mlir = False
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

    def may_repeat(self, line: str) -> bool:
        """Old versions do not number the instances of a pass, and brief ones can take the same time."""
        return self._last_row[1] < _BRIEF_SECONDS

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
        for _, line in self._titles:
            self.warn(line, self.cut_off_warning)
        ends_in_heading = (
            self.latest == self._banner_line and self._last_fed - self.latest < _HEADING_LINES // 2
        )
        if self._has_groups and ends_in_heading and not self._titles:
            self.warn(self.latest, self.cut_off_warning)
        self._compiles.finish(is_torn=self._is_torn)

    def _take_heading(self, line: str, number: int) -> bool:
        self._last_row = "", 0.0
        title = _TITLE.search(line)
        if title or _BANNER in line:
            if not self._open and number - self._banner_line > _HEADING_LINES:
                self._titles.clear()
            self._has_title = number - self._banner_line == 2
            self._banner_line, self._is_mlir = number, False
            if title:
                self._titles.append((title[0], number))
            return self.mark not in line
        if _NAME_COLUMN in line and not self._is_mlir:
            self._open_group(line, number)
            return self.mark not in line
        if totals := _TOTALS.search(line):
            self._cpu_ns, self._wall_ns = (round(float(s) * 1e9) if s else None for s in totals.groups())
        elif _MLIR_TOTAL.search(line):
            self._is_mlir = True
            del self._titles[-1:]
        return False

    def _open_group(self, columns: str, number: int) -> None:
        if len(self._open) == _MOST_OPEN:
            self._close(self._open.pop(0))
        name, began = self._titles.pop() if self._titles else ("", max(number - 4, 1))
        if name or "Wall Time" in columns:
            if not (name or self._has_title or self._open):
                self.warn(began, _NO_TITLE)
            for group in self._open:
                group.is_alone = False
            row = _ROWS[("---Mem---" in columns) + ("---Instr---" in columns)]
            self._open.append(_Group(name, began, row, self._cpu_ns, self._wall_ns, not self._open))
            self.began, self._has_groups = self._open[0].line, True
            cells = columns.count(" Time-") + columns.count("User+System")
            self.marks_in_a_row = cells if len(self._open) == 1 and cells else Scanner.marks_in_a_row
        self._cpu_ns = self._wall_ns = None

    def _close(self, group: _Group, total: float | None = None, last_line: int = 0) -> None:
        self.began = self._open[0].line if self._open else 0
        rows = {name: round(seconds * 1e9) for name, seconds in group.seconds.items()}
        in_rows = sum(rows.values())
        if total is None:
            total_ns, adds_up = group.wall_ns or in_rows, False
            self.warn(group.line, self.cut_off_warning)
        else:
            total_ns, rounding_ns = round(total * 1e9), (last_line - group.line) * SOURCE.resolution_ns // 2
            adds_up = self.check(in_rows, total_ns, rounding_ns, line=group.line)
            self._is_torn |= not adds_up
        missing_ns = max(total_ns - in_rows, 0) if group.is_alone and not adds_up else 0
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
            self._add(role, rows, group.line, group.title, missing_ns)
            if role is Role.PARSING:
                self._compiles.end()

    def _add(self, role: Role, rows: Rows, line: int, title: str = "", missing_ns: int = 0) -> None:
        if role is Role.PASSES:
            # In 14 and 19 the optimiser and the code generator have a group each, with one title.
            title += str(is_optimiser(rows))
        if rows:
            self._compiles.holder(title, line).add(role, rows, missing_ns)
