"""The tree view, and the callers of a pass."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from passtime.analysis.calls import Calls, plus
from passtime.analysis.query import Order
from passtime.analysis.selection import Selection
from passtime.model.tree import ROOT


class TreeRow(Struct, frozen=True):
    parent: int | None
    """The index of an earlier row."""
    tool: str
    name: str
    flat_ns: int
    cumulative_ns: int
    count: int | None
    cumulative_bytes: int | None
    """What the node and those below it allocated."""


class CallerRow(Struct, frozen=True):
    tool: str
    name: str
    caller_tool: str | None
    caller_name: str | None
    cumulative_ns: int
    count: int | None


def tree_rows(selection: Selection, calls: Calls) -> list[TreeRow]:
    """Depth first, with the costliest child first: in time, unless the order is allocation."""
    tree, passes = calls.tree, selection.names.passes
    inclusive = tree.inclusive(calls.flat_ns)
    sizes = tree.inclusive([size or 0 for size in calls.allocated_bytes])
    unknown = tree.inclusive([size is None for size in calls.allocated_bytes])
    allocated = [None if gaps else size for size, gaps in zip(sizes, unknown, strict=True)]
    costs = sizes if selection.query.order == "allocation" else inclusive

    def rank(node: int) -> tuple[int, int, tuple[str, str]]:
        return -costs[node], -inclusive[node], passes[tree.labels[node]]

    children: defaultdict[int, list[int]] = defaultdict(list)
    for node in sorted(range(len(tree)), key=rank, reverse=True):
        children[tree.parents[node]].append(node)
    rows: list[TreeRow] = []
    row_of: dict[int, int] = {}
    pending = children[ROOT]
    while pending:
        node = pending.pop()
        row_of[node] = len(rows)
        parent = row_of.get(tree.parents[node])
        tool, name = passes[tree.labels[node]]
        figures = calls.flat_ns[node], inclusive[node], calls.count[node], allocated[node]
        rows.append(TreeRow(parent, tool, name, *figures))
        pending += children.get(node, ())
    return rows


def prune(rows: Sequence[TreeRow], top: int | None, order: Order = "flat") -> Sequence[TreeRow]:
    """The `top` costliest rows. They form a tree, as no child is costlier or earlier than its parent."""
    if top is None:
        return rows
    by_size = order == "allocation" and all(row.cumulative_bytes is not None for row in rows)
    costs = [(row.cumulative_bytes or 0) if by_size else row.cumulative_ns for row in rows]
    kept = sorted(heapq.nsmallest(top, range(len(rows)), key=lambda index: -costs[index]))
    moved: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    return [replace(rows[index], parent=moved.get(rows[index].parent)) for index in kept]


def caller_rows(selection: Selection, calls: Calls) -> list[CallerRow]:
    """A recursive call adds to the count only: its time is already in the outermost call's."""
    tree, passes = calls.tree, selection.names.passes
    inclusive, outermost = tree.inclusive(calls.flat_ns), set(tree.outermost())
    times: Counter[tuple[int, int]] = Counter()
    counts: dict[tuple[int, int], int | None] = {}
    for node, (parent, label) in enumerate(zip(tree.parents, tree.labels, strict=True)):
        if label in selection.called:
            edge = (label, ROOT if parent == ROOT else tree.labels[parent])
            counts[edge] = plus(counts.get(edge, 0), calls.count[node])
            times[edge] += inclusive[node] if node in outermost else 0
    rows = []
    for (label, caller), count in counts.items():
        caller_tool, caller_name = (None, None) if caller == ROOT else passes[caller]
        rows.append(CallerRow(*passes[label], caller_tool, caller_name, times[label, caller], count))
    return sorted(
        rows, key=lambda r: (-r.cumulative_ns, r.tool, r.name, r.caller_tool or "", r.caller_name or "")
    )
