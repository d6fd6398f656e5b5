"""The call tree, for the treemap and the icicle."""

from collections.abc import Mapping

from passtime.analysis.budget.call_tree import costliest
from passtime.analysis.calls import Calls
from passtime.analysis.selection import Selection
from passtime.model.names import Pass


def tree_data(
    selection: Selection, calls: Calls, total_ns: int, rows: Mapping[Pass, int], most: int | None
) -> dict[str, object]:
    """The `most` nodes of a renumbered tree that have the largest share of any measure.

    `rows` has the place of each pass in the page's table. Figures are by the name of their measure. What
    `total_ns` has beyond the tree is unattributed, and what a node has beyond its flat figure and its
    children was left out.
    """
    tree, cost = calls.tree, selection.measure.name
    flat = {cost: calls.flat_ns, **{extra.name: calls.known(extra) for extra in calls.extras}}
    cumulative = {name: tree.inclusive(column) for name, column in flat.items()}
    totals = {name: sum(column) for name, column in flat.items()}
    shares = ([amount / (totals[name] or 1) for amount in column] for name, column in cumulative.items())
    kept = costliest(list(map(max, zip(*shares, strict=True))), most or len(tree))
    places = {node: place for place, node in enumerate(kept)}
    nodes = [
        {
            "parent": places.get(tree.parents[node]),
            **(key := selection.names.passes[tree.labels[node]])._asdict(),
            "row": rows.get(key),
            "count": calls.count[node],
            "flat": {name: column[node] for name, column in flat.items()},
            "cumulative": {name: column[node] for name, column in cumulative.items()},
        }
        for node in kept
    ]
    rest = max(total_ns - totals[cost], 0)
    return {"nodes": nodes, "flat": {cost: rest}, "cumulative": totals | {cost: totals[cost] + rest}}
