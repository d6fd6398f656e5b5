"""Chooses where counters go.

Flow is conserved, so the counts of the arcs of any spanning tree follow from those of the other arcs (Knuth;
Ball and Larus). The tree takes the arcs that are guessed to be hottest, and the rest get counters.
"""

from collections import Counter
from collections.abc import Sequence
from math import inf

from passtime.blocks.graph import Arc, Block, Forest, Site, arcs_of
from passtime.blocks.loops import guess_frequencies

_EDGE_COST = 1.001
"""Where a block and an edge run equally often, the counter goes in the block."""
_SPLIT_COST = 1.5
"""An edge from a branch to a join needs a new block, and so a jump."""


def plan(blocks: Sequence[Block], placement: str, likelihoods: Sequence[float] | None = None) -> list[Site]:
    if placement == "every-block":
        return [Site(index) for index in range(len(blocks))]
    successors = [list(dict.fromkeys(block.successors)) for block in blocks]
    of_blocks, of_edges = guess_frequencies(successors, likelihoods or [1.0] * len(blocks))
    predecessors = Counter(to for targets in successors for to in targets)

    def cost(arc: Arc) -> tuple[float, bool]:
        if arc.site is None:
            return inf, True
        block, to = arc.site
        if to is None:
            return of_blocks[block], False
        if not blocks[block].can_split:
            return inf, False
        is_critical = len(successors[block]) > 1 and predecessors[to] > 1
        return of_edges.get((block, to), 0.0) * (_SPLIT_COST if is_critical else _EDGE_COST), True

    forest = Forest(blocks)
    left_out = [arc for arc in sorted(arcs_of(blocks), key=cost, reverse=True) if not forest.takes(arc)]
    # Arcs that cannot be counted may form cycles of their own. Only their own counts are unknown then.
    sites = [arc.site for arc in left_out if arc.site is not None and cost(arc)[0] != inf]
    return sorted(sites, key=lambda site: (site.block, -1 if site.successor is None else site.successor))
