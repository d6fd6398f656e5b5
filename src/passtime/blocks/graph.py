"""A function's control-flow graph, in any IR, and the flow network that stands for it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Place(NamedTuple):
    """Where an instruction came from."""

    file: str
    line: int
    function: str = ""
    inlined_at: "Place | None" = None


@dataclass(frozen=True)
class Block:
    """A basic block. The first block of a function is its entry."""

    label: str
    successors: Sequence[int] = ()
    """Indices of blocks of the same function."""
    listing: Sequence[str] = ()
    """Its instructions, as reports are to show them."""
    lines: Sequence[tuple[str, int] | Place | None] = ()
    """For each instruction, the file and line that it came from. May be left empty."""
    may_leave: bool = False
    """Whether control can fail to reach its end: it has a call that may exit, throw, fork or recurse."""
    can_split: bool = True
    """Whether a counter can be put on an edge that leaves it."""


class Site(NamedTuple):
    """The start of `block` if `successor` is None, and otherwise the edge from one to the other."""

    block: int
    successor: int | None = None


class Arc(NamedTuple):
    source: int
    target: int
    site: Site | None
    """None for the arcs into and out of the function, which have no place for a counter."""


def arcs_of(blocks: Sequence[Block]) -> list[Arc]:
    """A network in which as much flows out of each vertex as flows in. Its first arc is the function's entry.

    Block b is the arc from vertex 2b to vertex 2b + 1, so a block can always stand in for edges that cannot
    be counted. The last vertex is the world outside, to which every way out of the function leads.
    """
    outside = 2 * len(blocks)
    arcs = [Arc(outside, 0, None)]
    for index, block in enumerate(blocks):
        start, end = 2 * index, 2 * index + 1
        arcs.append(Arc(start, end, Site(index)))
        arcs += [Arc(end, 2 * to, Site(index, to)) for to in dict.fromkeys(block.successors)]
        if block.may_leave or not block.successors:
            arcs.append(Arc(end, outside, None))
    return arcs


class Forest:
    """Grows a spanning forest, one arc at a time."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._leaders = list(range(2 * len(blocks) + 1))

    def takes(self, arc: Arc) -> bool:
        """Add the arc, unless it would close a cycle."""
        source, target = self._leader(arc.source), self._leader(arc.target)
        self._leaders[source] = target
        return source != target

    def _leader(self, vertex: int) -> int:
        leaders = self._leaders
        while leaders[vertex] != vertex:
            leaders[vertex] = leaders[leaders[vertex]]
            vertex = leaders[vertex]
        return vertex
