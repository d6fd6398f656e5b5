"""LLVM's timers as JSON, from `-ftime-report-json`, or from `-ftime-report -save-stats` in FILE.stats.

    "time.pass.InstCombinePass.wall": 3.6478519439697266e-02,

Each object is a compile. Its keys repeat, so it is read line by line and not as JSON. llvm_groups.py says
what the groups mean. The timers of other groups than passes and analyses have terse names such as `emit`,
so they keep their group's name in front.
"""

import re
from typing import ClassVar

from passtime.model.process import Source
from passtime.model.profile import Profile
from passtime.readers.building.inclusive import Rows
from passtime.readers.building.ledger import PATIENCE, Ledger
from passtime.readers.formats.llvm_groups import Compiles, Role

SOURCE = Source("LLVM timers", "wall", resolution_ns=1000, nested=False)

_MARK = '"time.'
_TIMER = re.compile(
    r'"time\.([^."]++)\.([^"]+)\.(wall|user|sys)": *+(\d{1,7}+(?:\.\d++)?+(?:e-\d++|e\+0[0-6])?+)(?=[,}\s]|$)'
)
_ROLES = {"pass": Role.PASSES, "clang": Role.CLANG, "frontend": Role.CLANG, "irparse": Role.PARSING}
_CUT_OFF = "LLVM's timers in JSON are cut off. Those that are whole are used."


class Scanner:
    triggers: ClassVar[tuple[str, ...]] = (_MARK,)

    def __init__(self, profile: Profile, name: str) -> None:
        self._ledger = Ledger(profile, name)
        self._compiles = Compiles(self._ledger, SOURCE)
        self._groups: dict[str, Rows] = {}
        self._cpu_ns = 0
        self._began = self._latest = self._fed = 0
        self._in_clang = False
        self._last_row: tuple[Rows, str, int] | None = None

    def feed(self, line: str, number: int) -> bool:
        self._fed = number
        if not self._in_clang and '.wall"' not in line and _MARK in line and "}" not in line:
            return True
        for group, name, clock, seconds in _TIMER.findall(line):
            ns = round(float(seconds) * 1e9)
            if clock == "wall":
                self._began, self._latest = self._began or number, number
                self._in_clang = _ROLES.get(group) is Role.CLANG
                rows = self._groups.setdefault(group, {})
                key = name if group in ("pass", "analysis") else f"{group}.{name}"
                rows[key] = rows.get(key, 0) + ns
                self._last_row = None if line.endswith(",") else (rows, key, ns)
            elif self._in_clang:
                self._cpu_ns += ns
        if self._began and line.rstrip().endswith("}"):
            self._close(is_whole=True)
        elif self._began and number - self._latest > PATIENCE:
            self._close(is_whole=False)
        return bool(self._began)

    def finish(self) -> None:
        if self._began:
            if self._last_row and self._fed == self._latest:
                # A figure that has lost its exponent would be thousands of times too large.
                rows, key, ns = self._last_row
                rows[key] -= ns
                if not rows[key]:
                    del rows[key]
            self._close(is_whole=False)
        self._ledger.close()

    def _close(self, *, is_whole: bool) -> None:
        holder = self._compiles.holder("", self._began)
        clang: Rows = {}
        for group, rows in self._groups.items():
            if is_whole and _ROLES.get(group) is Role.CLANG:
                clang |= rows
            else:
                holder.add(_ROLES.get(group, Role.OTHER), rows)
        if clang:
            self._compiles.end_clang(clang, sum(clang.values()), self._cpu_ns, self._began)
        else:
            self._compiles.end()
        self._compiles.finish()
        if not is_whole:
            self._ledger.warn(self._began, _CUT_OFF)
        self._groups, self._cpu_ns, self._began, self._in_clang = {}, 0, 0, False
