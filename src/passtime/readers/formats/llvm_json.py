"""LLVM's timers as JSON, from `-ftime-report-json`, or from `-ftime-report -save-stats` in FILE.stats.

    "time.pass.InstCombinePass.wall": 3.6478519439697266e-02,

Each object is a compile. Its keys repeat, so it is read line by line and not as JSON. llvm_groups.py says
what the groups mean. The timers of other groups than passes and analyses have terse names such as `emit`,
so they keep their group's name in front.
"""

import re
import sys

from passtime.model.process import Source
from passtime.readers.building.nesting import Rows
from passtime.readers.building.scanner import LogScanner
from passtime.readers.formats.llvm_groups import Compiles, Role

SOURCE = Source("LLVM timers", "wall", resolution_ns=1000, nested=False)

_MARK = '"time.'
_TIMER = re.compile(
    r'"time\.([^."]++)\.([^"]+)\.(wall|user|sys)": *+'
    r"(\d{1,7}+(?>(?:\.\d++)?)(?>(?:e-\d++|e\+0[0-6])?))(?=,(?!\d)|[}\s]|$)"
)
_ROLES = {"pass": Role.PASSES, "clang": Role.CLANG, "frontend": Role.CLANG, "irparse": Role.PARSING}


class Scanner(LogScanner):
    report = "LLVM's timers"
    row_like = re.compile(r'\.wall": *+\d*+,?\d?')
    mark, marks_in_a_row, needs_heading, is_open_ended = _MARK, sys.maxsize, False, True
    triggers = (_MARK,)
    cut_off_warning = "LLVM's timers in JSON are cut off. Those that are whole are used."

    def set_up(self) -> None:
        self._compiles = Compiles(self.builder, SOURCE)

    def reset(self) -> None:
        self._groups: dict[str, Rows] = {}
        self._cpu_ns = 0
        self._in_clang = False
        self._last_row: tuple[int, Rows, str, int] | None = None

    def take(self, line: str, number: int) -> bool:
        if not self._in_clang and '.wall"' not in line and _MARK in line and "}" not in line:
            return True
        timers = _TIMER.findall(line)
        for group, name, clock, seconds in timers:
            ns = round(float(seconds) * 1e9)
            if clock == "wall":
                self.began = self.began or number
                self._in_clang = _ROLES.get(group) is Role.CLANG
                rows = self._groups.setdefault(group, {})
                key = name if group in ("pass", "analysis") else f"{group}.{name}"
                rows[key] = rows.get(key, 0) + ns
                self._last_row = None if line.endswith(",") else (number, rows, key, ns)
            elif self._in_clang:
                self._cpu_ns += ns
        if self.began and line.rstrip().endswith("}"):
            self.end()
        return bool(timers)

    def drop_last_row(self) -> None:
        """A figure that has lost its exponent would be thousands of times too large."""
        if self._last_row and self._last_row[0] == self.latest:
            _, rows, key, ns = self._last_row
            rows[key] -= ns
            if not rows[key]:
                del rows[key]

    def add_report(self, total_ns: int | None) -> bool:
        holder = self._compiles.holder("", self.began)
        clang: Rows = {}
        for group, rows in self._groups.items():
            if total_ns is not None and _ROLES.get(group) is Role.CLANG:
                clang |= rows
            else:
                holder.add(_ROLES.get(group, Role.OTHER), rows)
        if clang:
            self._compiles.end_clang(clang, sum(clang.values()), self._cpu_ns, self.began)
        else:
            self._compiles.end()
        self._compiles.finish()
        return True
