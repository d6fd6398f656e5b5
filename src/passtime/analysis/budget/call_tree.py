"""The tree view, and the callers of a pass."""

import heapq
from collections import Counter
from collections.abc import Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from passtime.analysis.budget.commands import CommandRow
from passtime.analysis.calls import Calls, renumbered
from passtime.analysis.selection import Selection
from passtime.model.measures import Measure
from passtime.model.sums import plus
from passtime.model.tree import ROOT


class TreeRow(Struct, frozen=True):
    parent: int | None
    """The index of an earlier row."""
    tool: str
    name: str
    flat_ns: int
    cumulative_ns: int
    count: int | None
    extras: dict[str, int | None]
    """The extra measures of the node and those below it, under the keys of the JSON."""


_Row = TypeVar("_Row", TreeRow, CommandRow)


class CallerRow(Struct, frozen=True):
    tool: str
    name: str
    caller_tool: str | None
    caller_name: str | None
    cumulative_ns: int
    count: int | None


def tree_rows(selection: Selection, calls: Calls) -> list[TreeRow]:
    calls = renumbered(selection, calls)
    tree, passes = calls.tree, selection.names.passes
    columns = tree.parents, tree.labels, calls.flat_ns, tree.inclusive(calls.flat_ns), calls.count
    rows = [
        TreeRow(None if parent == ROOT else parent, *passes[label], flat, cumulative, count, {})
        for parent, label, flat, cumulative, count in zip(*columns, strict=True)
    ]
    for measure, column in calls.extras.items():
        key, unknowns = measure.key("cumulative_ns"), tree.inclusive([amount is None for amount in column])
        for row, amount, unknown in zip(rows, tree.inclusive(calls.known(measure)), unknowns, strict=True):
            row.extras[key] = None if unknown else amount
    return rows


def prune(rows: Sequence[TreeRow], top: int | None, extra: Measure | None = None) -> Sequence[TreeRow]:
    """The `top` costliest rows, by an extra measure if they all know it."""
    if top is None:
        return rows
    key = extra and extra.key("cumulative_ns")
    amounts = [row.extras[key] for row in rows] if key else [None]
    costs = [row.cumulative_ns for row in rows] if None in amounts else [each or 0 for each in amounts]
    return costliest_rows(rows, costs, top)


def prune_commands(rows: Sequence[CommandRow], top: int | None) -> Sequence[CommandRow]:
    return costliest_rows(rows, [row.cumulative_ns for row in rows], top)


def costliest_rows(rows: Sequence[_Row], costs: Sequence[int], top: int | None) -> Sequence[_Row]:
    """Of a tree, with their parents numbered anew."""
    kept = costliest(costs, len(rows) if top is None else top)
    moved: dict[int | None, int] = {old: new for new, old in enumerate(kept)}
    return [replace(rows[index], parent=moved.get(rows[index].parent)) for index in kept]


def costliest(costs: Sequence[float], most: int) -> list[int]:
    """Nodes, in order. They form a tree, as no child is costlier or earlier than its parent."""
    return sorted(heapq.nlargest(most, range(len(costs)), key=costs.__getitem__))


def caller_rows(selection: Selection, calls: Calls, called: set[int]) -> list[CallerRow]:
    """A recursive call adds to the count only: its time is already in the outermost call's."""
    tree, passes = calls.tree, selection.names.passes
    inclusive, outermost = tree.inclusive(calls.flat_ns), set(tree.outermost())
    times: Counter[tuple[int, int]] = Counter()
    counts: dict[tuple[int, int], int | None] = {}
    for node, (parent, label) in enumerate(zip(tree.parents, tree.labels, strict=True)):
        if label in called:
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
