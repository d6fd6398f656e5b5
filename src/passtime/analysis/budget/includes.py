"""The ways by which a header came to be included."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from passtime.model.columns import add_up, cumulative, joined_paths, leading_in_groups, looked_up, scatter
from passtime.model.tables import UNKNOWN, indices
from passtime.model.tree import Tree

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
    chains: dict[int, list[Chain]] = {label: [] for label in labels}
    # Nodes have the same path where two spellings of a header are one name.
    moved, parents, own_labels = joined_paths(headers.parents, headers.labels)
    tree, every = Tree(parents, own_labels), indices(range(len(parents)))
    times = cumulative(parents, every, add_up(len(tree), [moved], [flat_ns]), len(tree))
    entries = add_up(len(tree), [moved], [counts])
    wanted = indices(chains)
    groups = looked_up(own_labels, scatter(len(names), wanted, wanted))
    for node in leading_in_groups(groups, entries, times, MOST_CHAINS):
        via = [names[label] for label in tree.path(node)[:-1]]
        count = None if entries[node] == UNKNOWN else entries[node]
        chains[groups[node]].append(Chain(via, count, times[node]))
    # Ties go by name, so that the order of merging does not show.
    return {
        label: sorted(own, key=lambda c: (-(c.count or 0), -c.cumulative_ns, c.via))[:MOST_CHAINS]
        for label, own in chains.items()
    }
