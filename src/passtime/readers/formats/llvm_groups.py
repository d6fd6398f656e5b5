"""What LLVM's groups of timers mean, whether they came as text or as JSON.

    Pass execution timing report     flat     but in LLVM 14 two wrappers include other rows,
                                              and analyses are listed beside the passes that include them
    Clang ... time report            stated   its total is the compile's work, and it comes last
    LLVM IR Parsing                  stated   outside the passes, and last in opt and llc
    any other group                  stated   a breakdown of some pass, or a sum of several

Compilers that run at once mix their groups. Such compiles are pooled, and the rows shared among them in
proportion to their totals, so each pass's sum is right.
"""

import re
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

from passtime.model.process import Source
from passtime.readers.building.nesting import Rows
from passtime.readers.building.profile import ProfileBuilder
from passtime.readers.building.proportion import divide_rows
from passtime.readers.building.tally import Tally

_INCLUSIVE = ("ModuleInlinerWrapperPass", "DevirtSCCRepeatedPass")
_CLANG_ONLY = "Code Generation Time"
_WRAPPERS = {
    *_INCLUSIVE,
    *(_CLANG_ONLY, "Clang front-end timer", "Optimizer", "Machine code generation"),
    *("frontend.frontend", "clang.optimizer", "clang.codegen"),
}
"""Sums of other rows. `Clang front-end timer` is the whole compile, whatever its name says."""
_NEVER_FLAT = (*_INCLUSIVE, _CLANG_ONLY, "LLVM IR Generation Time")
_ANALYSIS = re.compile(r"\w*(?:Analysis|AA|AAManager|Proxy)(?:<.*)?|ShouldRunExtraVectorPasses")
_MOST_OPEN = 64

_NO_TOTAL = "clang's time report ends before its total, so its front end's time is missing."
_NO_PASSES = "LLVM's timers lack their group of passes, so only stated totals are known. Are they cut off?"
_SCALED = "LLVM's passes add up to more than clang's total. They were scaled down to fit."


def is_optimiser(rows: Rows) -> bool:
    """Whether the rows are the new pass manager's. The old one names passes in words."""
    return any(name.endswith("Pass") and " " not in name for name in rows)


@lru_cache(maxsize=4096)
def _is_analysis(name: str) -> bool:
    return _ANALYSIS.fullmatch(name) is not None


class Role(Enum):
    PASSES = auto()
    CLANG = auto()
    PARSING = auto()
    OTHER = auto()


@dataclass
class Compile:
    line: int
    flat: Counter[str] = field(default_factory=Counter)
    stated: Counter[str] = field(default_factory=Counter)
    titles: set[str] = field(default_factory=set)
    outside_ns: int = 0
    """Time that is known to be in no pass."""
    least_ns: int = 0

    def add(self, role: Role, rows: Rows, missing_ns: int = 0) -> None:
        """`missing_ns` is what the group's total has beyond its rows."""
        if role is Role.PASSES:
            self.outside_ns += missing_ns
            self.stated.update({name: rows.pop(name) for name in _NEVER_FLAT if name in rows})
            if is_optimiser(rows):
                self.stated.update({name: rows.pop(name) for name in list(filter(_is_analysis, rows))})
            self.flat.update(rows)
            return
        self.stated.update(rows)
        if role is Role.PARSING:
            self.outside_ns += sum(rows.values()) + missing_ns
        else:
            self.least_ns = max(self.least_ns, sum(rows.values()) + missing_ns)


class Compiles:
    """Sorts groups into compiles, and makes a process of each."""

    def __init__(self, builder: ProfileBuilder, source: Source) -> None:
        self._builder, self._source = builder, source
        self._open: list[Compile] = []
        self._pool: Compile | None = None
        self._totals: list[tuple[int, int | None]] = []
        """The wall and CPU times of the pool's compiles."""
        self._room_ns = 0
        self._label = lru_cache(maxsize=None)(self._new_label)

    def holder(self, title: str, line: int) -> Compile:
        """The compile that a group belongs to. Each has a title only once, unless it is empty."""
        found = next((one for one in reversed(self._open) if not title or title not in one.titles), None)
        if found is None:
            if len(self._open) == _MOST_OPEN:
                self._add_alone(self._open.pop(0))
            self._open.append(found := Compile(line))
        found.titles.add(title)
        return found

    def end(self) -> None:
        """The latest compile has ended, and is not clang's."""
        self._add_alone(self._open.pop())

    def end_clang(self, rows: Rows, wall_ns: int, cpu_ns: int | None, line: int) -> None:
        """A compile by clang has ended. It is taken to be the one that is furthest on."""
        places = [at for at, one in enumerate(self._open) if _CLANG_ONLY in one.stated]
        place = max(reversed(places), key=lambda at: len(self._open[at].titles), default=-1)
        ended = self._open.pop(place) if self._open else Compile(line)
        ended.add(Role.CLANG, rows)
        self._totals.append((wall_ns, cpu_ns))
        self._room_ns += wall_ns
        self._add_to_pool(ended)
        if not self._open and self._room_ns >= 0:
            self._empty_pool()

    def finish(self, *, is_torn: bool = False) -> None:
        """In a torn log, what is left open is more likely a fragment of a pooled compile than another."""
        for one in self._open:
            if self._pool and (not one.flat or (is_torn and sum(one.flat.values()) <= self._room_ns)):
                self._add_to_pool(one)
            else:
                self._add_alone(one)
        self._open.clear()
        self._empty_pool()

    def _add_to_pool(self, one: Compile) -> None:
        self._room_ns -= sum(one.flat.values())
        if self._pool is None:
            self._pool = one
        else:
            self._pool.flat.update(one.flat)
            self._pool.stated.update(one.stated)

    def _add_alone(self, one: Compile) -> None:
        is_clang = _CLANG_ONLY in one.stated
        if is_clang:
            self._builder.warn(one.line, _NO_TOTAL)
        elif one.stated and not (one.flat or one.outside_ns):
            self._builder.warn(one.line, _NO_PASSES)
        if one.flat or one.stated:
            work_ns = max(sum(one.flat.values()) + one.outside_ns, one.least_ns)
            self._add("clang" if is_clang else "llvm", one.flat, one.stated, work_ns, None)

    def _empty_pool(self) -> None:
        if (pool := self._pool) is None:
            return
        walls = [wall for wall, _ in self._totals]
        if -2 * self._room_ns > len(pool.flat) * self._source.resolution_ns:
            self._builder.warn(pool.line, _SCALED)
        parts = zip(divide_rows(pool.flat, walls), divide_rows(pool.stated, walls), self._totals, strict=True)
        for flat, stated, (wall_ns, cpu_ns) in parts:
            self._add("clang", flat, stated, wall_ns, cpu_ns)
        self._pool, self._totals, self._room_ns = None, [], 0

    def _add(self, tool: str, flat: Rows, stated: Rows, work_ns: int, cpu_ns: int | None) -> None:
        node, label = self._builder.node, self._label
        flat_ns = {node(tool, name): ns for name, ns in flat.items()}
        stated_ns = {label(tool, name): ns for name, ns in stated.items()}
        process = Tally(self._builder.names, flat_ns, stated_ns=stated_ns).build(tool, self._source, work_ns)
        process.cpu_ns = cpu_ns
        self._builder.add(process)

    def _new_label(self, tool: str, name: str) -> int:
        label = self._builder.names.pass_label(tool, name)
        if name in _WRAPPERS:
            self._builder.names.wrappers.add(label)
        return label
