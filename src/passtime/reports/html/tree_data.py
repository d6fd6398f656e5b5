"""The call tree, for the treemap and the icicle."""

import heapq
from collections.abc import Mapping

from passtime.analysis.calls import Calls
from passtime.analysis.selection import Selection
from passtime.model.names import Pass
from passtime.model.tree import ROOT


def tree_data(
    selection: Selection, calls: Calls, total_ns: int, rows: Mapping[Pass, int], most: int | None
) -> dict[str, object]:
    """The `most` largest nodes, by time or by allocation, each after its parent.

    `rows` has the place of each pass in the page's table. What `total_ns` has beyond the tree is
    unattributed, and what a node has beyond its flat figure and its children was left out.
    """
    tree = calls.tree
    times = tree.inclusive(calls.flat_ns)
    flat_bytes = [size or 0 for size in calls.allocated_bytes]
    sizes = tree.inclusive(flat_bytes)
    all_ns, all_bytes = sum(calls.flat_ns), sum(flat_bytes)

    def share(node: int) -> float:
        return max(times[node] / (all_ns or 1), sizes[node] / (all_bytes or 1))

    children = tree.children()
    # No node has a larger share than its parent. Ties go by name, since the nodes' numbers depend on which
    # thread read its file first.
    waiting: list[tuple[float, int, Pass, int]] = []

    def offer_children(parent: int, place: int) -> None:
        for node in children.get(parent, ()):
            heapq.heappush(waiting, (-share(node), place, selection.names.passes[tree.labels[node]], node))

    offer_children(ROOT, -1)
    kept: list[int] = []
    while waiting and len(kept) < (most or len(tree)):
        kept.append(heapq.heappop(waiting)[-1])
        offer_children(kept[-1], len(kept) - 1)
    places = {ROOT: None} | {node: place for place, node in enumerate(kept)}
    nodes = []
    for node in kept:
        key = selection.names.passes[tree.labels[node]]
        nodes.append(
            {
                "parent": places[tree.parents[node]],
                "tool": key.tool,
                "name": key.name,
                "row": rows.get(key),
                "count": calls.count[node],
                "flat_ns": calls.flat_ns[node],
                "cumulative_ns": times[node],
                "flat_bytes": calls.allocated_bytes[node],
                "cumulative_bytes": sizes[node],
            }
        )
    unattributed_ns = max(total_ns - all_ns, 0)
    return {
        "nodes": nodes,
        "flat_ns": unattributed_ns,
        "cumulative_ns": all_ns + unattributed_ns,
        "cumulative_bytes": all_bytes,
    }
