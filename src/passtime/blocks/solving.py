"""From the values of the counters to the count of every block and edge."""

from collections.abc import Sequence
from typing import NamedTuple

from passtime.blocks.graph import Arc, Block, Forest, Site, arcs_of


class Counts(NamedTuple):
    """A count is None if the counters do not determine it, or if it came out negative."""

    entries: int | None
    blocks: list[int | None]
    edges: dict[tuple[int, int], int | None]
    is_consistent: bool
    """False if a count came out negative: flow was lost to a kill, a signal handler or a race."""


def solve(blocks: Sequence[Block], sites: Sequence[Site], values: Sequence[int]) -> Counts:
    arcs, counted = arcs_of(blocks), dict(zip(sites, values, strict=True))
    known = {index: counted[arc.site] for index, arc in enumerate(arcs) if arc.site in counted}
    forest = Forest(blocks)
    free = [index for index, arc in enumerate(arcs) if index not in known and not forest.takes(arc)]
    flows = _complete(arcs, known | dict.fromkeys(free, 0))
    # A free arc can carry any flow round its cycle. No sum of distinct powers of 2 cancels out, so this
    # marks exactly the arcs whose flow depends on one.
    unknowns = _complete(arcs, dict.fromkeys(known, 0) | {index: 1 << bit for bit, index in enumerate(free)})

    of_blocks: list[int | None] = []
    of_edges: dict[tuple[int, int], int | None] = {}
    entries, is_consistent = None, True
    for index, arc in enumerate(arcs):
        if arc.site is None and index:
            continue  # a way out. Its flow is rightly negative after longjmp, or in a forked child.
        is_negative = flows[index] < 0 and not unknowns[index]
        count = None if unknowns[index] or is_negative else flows[index]
        is_consistent &= not is_negative
        if arc.site is None:
            entries = count
        elif arc.site.successor is None:
            of_blocks.append(count)
        else:
            of_edges[arc.site.block, arc.site.successor] = count
    return Counts(entries, of_blocks, of_edges, is_consistent)


def _complete(arcs: Sequence[Arc], flows: dict[int, int]) -> dict[int, int]:
    """The unknown arcs form a forest. Each of its leaves gives one of them, and is then taken off."""
    outside = arcs[0].source
    surplus = [0] * (outside + 1)
    unknown: list[set[int]] = [set() for _ in surplus]
    for index, (source, target, _) in enumerate(arcs):
        if index in flows:
            surplus[source] -= flows[index]
            surplus[target] += flows[index]
        else:
            unknown[source].add(index)
            unknown[target].add(index)
    leaves = [vertex for vertex in range(outside) if len(unknown[vertex]) == 1]
    while leaves:
        leaf = leaves.pop()
        if not unknown[leaf]:
            continue
        index = unknown[leaf].pop()
        source, target, _ = arcs[index]
        flows[index], other = (surplus[leaf], target) if leaf == source else (-surplus[leaf], source)
        surplus[other] += surplus[leaf]
        unknown[other].remove(index)
        if len(unknown[other]) == 1 and other != outside:
            leaves.append(other)
    return flows
