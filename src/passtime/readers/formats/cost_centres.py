"""What a GHC cost-centre profile means, whether it came as text or as JSON.

It is the profile of a program that was built with `-prof`, so that program is the tool. A pass is a cost
centre's label, merged across modules and source positions, and its count is the `entries`. Work is the total
of ticks, which GHC sums over all processors, times the length of a tick. `-p` and `-P` leave out garbage
collection. `-pa` and `-pj` have it as `GC`, beside `IDLE` and `SYSTEM`, and the Source says which is so.
"""

from passtime.model.process import Process, Source
from passtime.model.tree import ROOT
from passtime.readers.building.profile import ProfileBuilder
from passtime.readers.building.tally import Tally

UNNAMED = "<unnamed>"
NO_TICKS = (
    "A GHC profile has no ticks, so it tells only entries and allocation. The program was too brief, "
    "or `+RTS -V0` stopped its clock."
)


class CostCentres:
    """The tree of one profile."""

    def __init__(self, builder: ProfileBuilder, program: str) -> None:
        self._node = builder.node
        self.program = program.removesuffix(".exe") or "haskell"
        self.tally = Tally(builder.names)
        self._has_collector = False

    def add(self, parent: int, label: str, flat_ns: int, entries: int, allocated: int) -> int:
        """Add a row under its caller's node, and return its own."""
        node = self._node(self.program, label or UNNAMED, parent)
        self.tally.add(node, flat_ns, entries, allocated_bytes=allocated)
        self._has_collector |= label == "GC" and parent != ROOT and not entries
        return node

    def process(self, total_ns: int, resolution_ns: int) -> Process:
        name = "GHC profile" if self._has_collector else "GHC profile without garbage collection"
        process = self.tally.build(
            self.program, Source(name, "sampled", resolution_ns, nested=True), total_ns
        )
        if not total_ns:
            process.warnings.append(NO_TICKS)
        return process
