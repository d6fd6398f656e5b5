"""What the rows of a GCC time report mean, whether they came as text or as SARIF.

phase parsing                    stated   one partition of TOTAL
|name lookup                     stated   overlaps the plain rows
callgraph ipa passes             stated   looks plain, but includes other rows
tree PRE                         flat     a second partition, less the rows too small to print
`- tree CFG cleanup              the part of that pass's own row that was spent directly under tree PRE
"""

from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, compress, pairwise
from typing import NamedTuple

from passtime.model.names import Names
from passtime.model.process import Process, Source
from passtime.model.tables import UNKNOWN, Stated, Times, amounts, indices
from passtime.model.tree import ROOT

TOOL = "gcc"
TOTAL = "TOTAL"

DISTORTED = (
    "This GCC's timers make a system call each, which adds 60 to 90% to a compile and distorts the shares: "
    "passes that are entered often, such as the parser's, look dearer than they are."
)
DIRECT_CALLERS = "GCC's detail rows name only a pass's direct caller, so cumulative times may be too low."
SCALED = (
    "GCC's rows add up to more than its TOTAL, because they are rounded or some overlap. "
    "They were scaled down to fit."
)

_DETAIL = "`- "
_PHASE = "phase "
_PASS_MANAGERS = ("callgraph functions expansion", "callgraph ipa passes")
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
                allocated[name] = UNKNOWN if UNKNOWN in (size, allocated[name]) else allocated[name] + size
                caller = name
            else:
                flat[name], allocated[name], caller = ns, size, name

    @property
    def least_total_ns(self) -> int:
        """What the TOTAL row must at least have been."""
        phases = sum(ns for name, ns in self.stated_ns.items() if name.startswith(_PHASE))
        return max(phases, sum(self.flat_ns.values()))

    def shared(self, weights: list[int]) -> list["Rows"]:
        """The rows divided in proportion to `weights`, without their details. Sums are kept exactly."""
        parts = [Rows() for _ in weights]
        for name, ns in self.flat_ns.items():
            size = self.allocated[name]
            sizes = [size] * len(parts) if size == UNKNOWN else _divided(size, weights)
            for part, part_ns, part_size in zip(parts, _divided(ns, weights), sizes, strict=True):
                part.flat_ns[name], part.allocated[name] = part_ns, part_size
        for name, ns in self.stated_ns.items():
            for part, part_ns in zip(parts, _divided(ns, weights), strict=True):
                part.stated_ns[name] = part_ns
        return parts


def to_process(rows: Rows, total: Total, names: Names, resolution_ns: int) -> Process:
    """One compile, whose work is its TOTAL row."""
    process = Process(program=TOOL, source=_source(resolution_ns, bool(rows.details)), cpu_ns=total.cpu_ns)
    if total.cpu_ns is not None:
        process.warnings.append(DISTORTED)
    # The columns are filled directly, not through a Tally, since `run` does this for every compile.
    nodes = indices([names.calls.child(ROOT, names.pass_label(TOOL, name)) for name in rows.flat_ns])
    flat_ns, allocated = amounts(rows.flat_ns.values()), amounts(rows.allocated.values())
    process.calls = Times(nodes, flat_ns, amounts([UNKNOWN]) * len(nodes), allocated)
    if rows.details:
        _move_under_callers(rows, process.calls, names)
        process.warnings.append(DIRECT_CALLERS)
    excess = process.passes_ns - total.wall_ns
    if excess > 0:
        process.calls.flat_ns = amounts(_divided(total.wall_ns, list(flat_ns)))
        if excess > _NEGLIGIBLE_EXCESS * total.wall_ns:
            process.warnings.append(SCALED)
    process.unattributed_ns = max(-excess, 0)
    process.stated = _stated(rows, names)
    return process


@cache
def _source(resolution_ns: int, nested: bool) -> Source:
    return Source("gcc -ftime-report", "wall", resolution_ns, nested)


def _move_under_callers(rows: Rows, calls: Times, names: Names) -> None:
    """Each row is rounded on its own, so the details of a pass can claim more than the pass has."""
    assert calls.allocated_bytes is not None
    places = {name: place for place, name in enumerate(rows.flat_ns)}
    for caller, (name, ns, size) in rows.details:
        if name == caller or name not in places:
            continue
        own = places[name]
        ns, size = min(ns, calls.flat_ns[own]), min(size, calls.allocated_bytes[own])
        calls.flat_ns[own] -= ns
        calls.allocated_bytes[own] -= max(size, 0)
        calls.node.append(names.calls.child(calls.node[places[caller]], names.pass_label(TOOL, name)))
        calls.flat_ns.append(ns)
        calls.count.append(UNKNOWN)
        calls.allocated_bytes.append(size)


def _stated(rows: Rows, names: Names) -> Stated:
    labels = indices([names.pass_label(TOOL, name) for name in rows.stated_ns])
    names.wrappers.update(compress(labels, (n.startswith((_PHASE, *_PASS_MANAGERS)) for n in rows.stated_ns)))
    totals, counts = amounts(rows.stated_ns.values()), amounts([UNKNOWN]) * len(labels)
    return Stated(labels, totals, counts, excess_ns=totals, excess_count=counts)


def _divided(amount: int, weights: list[int]) -> list[int]:
    """Whole parts that add up to `amount`. They are equal if no weight is positive."""
    edges = list(accumulate(weights if any(weights) else [1] * len(weights), initial=0))
    return [amount * end // edges[-1] - amount * start // edges[-1] for start, end in pairwise(edges)]
