"""The ways by which a header came to be included."""

import heapq
from collections.abc import Iterable, Sequence

from msgspec import Struct

from passtime.model.columns import cumulative, looked_up, where
from passtime.model.sums import add_up, add_up_known
from passtime.model.tables import indices
from passtime.model.tree import ROOT, Tree

MOST_CHAINS = 5


class Chain(Struct, gc=False, frozen=True):
    via: list[str]
    """The headers that were open, outermost first. There are none if the source file included it."""
    count: int | None
    cumulative_ns: int


def commonest_chains(
    headers: Tree, flat_ns: Sequence[int], counts: Sequence[int], names: Sequence[str], labels: Iterable[int]
) -> dict[int, list[Chain]]:
    """The chains of these labels. `flat_ns` and `counts` are by node, and a count may be UNKNOWN."""
    nodes: dict[int, list[int]] = {label: [] for label in labels}
    every = indices(range(len(headers)))
    found = where(every, headers.labels, indices(map(nodes.__contains__, range(len(names)))))
    inclusive = cumulative(headers.parents, every, flat_ns, len(headers))
    # Nodes have the same path where two spellings of a header are one name.
    tree, moved = Tree(), {ROOT: ROOT}
    for node in sorted(headers.with_ancestors(found)):
        moved[node] = tree.child(moved[headers.parents[node]], headers.labels[node])
    places = indices(map(moved.__getitem__, found))
    times = add_up(places, [(places, looked_up(found, inclusive))])
    entries = add_up_known(places, [(places, looked_up(found, counts))])
    for node in filter(lambda node: entries[node] != 0, times):
        nodes[tree.labels[node]].append(node)

    def chain(node: int) -> Chain:
        return Chain([names[label] for label in tree.path(node)[:-1]], entries[node], times[node])

    def rank(node: int) -> tuple[int, int]:
        return -(entries[node] or 0), -times[node]

    def best(of_header: list[int]) -> list[Chain]:
        # Ties go by name, so that the order of merging does not show.
        last = max(heapq.nsmallest(MOST_CHAINS, map(rank, of_header)), default=(0, 0))
        chains = [chain(node) for node in of_header if rank(node) <= last]
        return sorted(chains, key=lambda c: (-(c.count or 0), -c.cumulative_ns, c.via))[:MOST_CHAINS]

    return {label: best(own) for label, own in nodes.items()}
