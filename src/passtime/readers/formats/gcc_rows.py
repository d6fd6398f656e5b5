"""What the rows of a GCC time report mean, whether they came as text or as SARIF.

phase parsing                    stated   one partition of TOTAL
|name lookup                     stated   overlaps the plain rows
callgraph ipa passes             stated   looks plain, but includes other rows
tree PRE                         flat     a second partition, less the rows too small to print
`- tree CFG cleanup              the part of that pass's own row that was spent directly under tree PRE
"""

from dataclasses import dataclass, field
from functools import cache
from itertools import compress
from typing import NamedTuple

from passtime.model.names import Names
from passtime.model.process import Process, Source
from passtime.model.sums import sum_if_known
from passtime.model.tables import UNKNOWN
from passtime.model.tree import ROOT
from passtime.readers.building.proportion import divide, divide_rows
from passtime.readers.building.tally import Figures, Tally

TOOL = "gcc"
TOTAL = "TOTAL"

NO_TOTAL = "a GCC time report has no TOTAL row. The rows that it has are used."
DISTORTED = (
    "This GCC's timers make a system call each, which adds 60 to 90% to a compile and distorts the shares: "
    "passes that are entered often, such as the parser's, look more expensive than they are."
)
DIRECT_CALLERS = "GCC's detail rows name only a pass's direct caller, so cumulative times may be too low."
SCALED = (
    "GCC's rows add up to more than its TOTAL, because they are rounded or some overlap. "
    "They were scaled down to fit."
)

_DETAIL = "`- "
_PHASE = "phase "
_PASS_MANAGERS = ("callgraph functions expansion", "callgraph ipa passes")
_WRAPPERS = (_PHASE, *_PASS_MANAGERS)
_INCLUSIVE = frozenset({*_PASS_MANAGERS, "module import", "module export", "module mapper"})
"""Timers that GCC starts and stops beside its stack of timers, without marking their names."""
_NEGLIGIBLE_EXCESS = 0.005

Row = tuple[str, int, int]
"""The name as printed, the wall time in nanoseconds, and the bytes allocated or UNKNOWN."""


class Total(NamedTuple):
    wall_ns: int
    cpu_ns: int | None = None


@dataclass
class Rows:
    """The rows of a report, by their kind."""

    flat_ns: dict[str, int] = field(default_factory=dict)
    allocated: dict[str, int] = field(default_factory=dict)
    stated_ns: dict[str, int] = field(default_factory=dict)
    details: list[tuple[str, Row]] = field(default_factory=list)
    """Each with the name of its caller."""

    def add(self, rows: list[Row]) -> None:
        """Add rows in the order in which GCC printed them."""
        flat, allocated, caller = self.flat_ns, self.allocated, None
        for name, ns, size in rows:
            if name.startswith(_DETAIL):
                if caller is not None:
                    self.details.append((caller, (name.removeprefix(_DETAIL), ns, size)))
            elif name in _INCLUSIVE or name.startswith((_PHASE, "|")):
                self.stated_ns[name] = self.stated_ns.get(name, 0) + ns
                caller = None
            elif name in flat:
                flat[name] += ns
                allocated[name] = sum_if_known(allocated[name], size)
                caller = name
            else:
                flat[name], allocated[name], caller = ns, size, name

    @property
    def phases_ns(self) -> int:
        return sum(ns for name, ns in self.stated_ns.items() if name.startswith(_PHASE))

    @property
    def least_total_ns(self) -> int:
        """What the TOTAL row must at least have been."""
        return max(self.phases_ns, sum(self.flat_ns.values()))

    def shared(self, weights: list[int]) -> list["Rows"]:
        """The rows divided in proportion to `weights`, without their details. Sums are kept exactly."""
        known = {name: size for name, size in self.allocated.items() if size != UNKNOWN}
        columns = (divide_rows(column, weights) for column in (self.flat_ns, known, self.stated_ns))
        return [
            Rows(flat, self.allocated | sizes, stated) for flat, sizes, stated in zip(*columns, strict=True)
        ]


def to_process(rows: Rows, total: Total, names: Names, resolution_ns: int) -> Process:
    """One compile, whose work is its TOTAL row."""
    nodes = [names.calls.child(ROOT, names.pass_label(TOOL, name)) for name in rows.flat_ns]
    flat_ns = dict(zip(nodes, rows.flat_ns.values(), strict=True))
    allocated = dict(zip(nodes, rows.allocated.values(), strict=True))
    warnings = [] if total.cpu_ns is None else [DISTORTED]
    if rows.details:
        _move_under_callers(rows, dict(zip(rows.flat_ns, nodes, strict=True)), flat_ns, allocated, names)
        warnings.append(DIRECT_CALLERS)
    if (excess := sum(flat_ns.values()) - total.wall_ns) > 0:
        flat_ns = dict(zip(flat_ns, divide(total.wall_ns, list(flat_ns.values())), strict=True))
        if excess > _NEGLIGIBLE_EXCESS * total.wall_ns:
            warnings.append(SCALED)
    stated_ns = {names.pass_label(TOOL, name): ns for name, ns in rows.stated_ns.items()}
    names.wrappers.update(compress(stated_ns, (name.startswith(_WRAPPERS) for name in rows.stated_ns)))
    tally = Tally(names, flat_ns, allocated=allocated, stated_ns=stated_ns)
    process = tally.build(TOOL, _source(resolution_ns, bool(rows.details)), total.wall_ns)
    process.cpu_ns, process.warnings = total.cpu_ns, warnings
    return process


@cache
def _source(resolution_ns: int, nested: bool) -> Source:
    return Source("gcc -ftime-report", "wall", resolution_ns, nested)


def _move_under_callers(
    rows: Rows, nodes: dict[str, int], flat_ns: Figures, allocated: Figures, names: Names
) -> None:
    """Each row is rounded on its own, so the details of a pass can claim more than the pass has."""
    for caller, (name, ns, size) in rows.details:
        if name == caller or name not in nodes:
            continue
        own, inner = nodes[name], names.calls.child(nodes[caller], names.pass_label(TOOL, name))
        ns, size = min(ns, flat_ns[own]), min(size, allocated[own])
        flat_ns[own] -= ns
        allocated[own] -= max(size, 0)
        flat_ns[inner] = flat_ns.get(inner, 0) + ns
        allocated[inner] = sum_if_known(allocated.get(inner, 0), size)
