"""One call tree for all the processes, after renaming, focusing and hiding. The views of passes read it."""

from collections.abc import Sequence

from msgspec import Struct

from passtime.analysis.selection import Selection
from passtime.model.tables import add_up, add_up_known
from passtime.model.tree import ROOT, Tree


class Calls(Struct, frozen=True):
    """Each list has an item per node. The labels are those of the selection's names."""

    tree: Tree
    flat_ns: list[int]
    count: list[int | None]
    allocated_bytes: list[int | None]
    hidden_at_root_ns: int
    """The flat time of hidden passes that have no caller to take it."""


def plus(total: int | None, part: int | None) -> int | None:
    return None if total is None or part is None else total + part


def sum_calls(selection: Selection) -> Calls:
    old = selection.profile.names.calls
    tables = [selection.calls(process) for process in selection.profile.processes]
    flat = add_up(len(old), ((table.node, table.flat_ns) for table in tables))
    counts = add_up_known(len(old), ((table.node, table.count) for table in tables))
    allocated = add_up_known(len(old), ((table.node, table.allocated_bytes) for table in tables))
    reached = set().union(*(table.node for table in tables))

    tree, moved = _reshape(selection, old.inclusive([node in reached for node in range(len(old))]))
    new_flat = [0] * len(tree)
    new_counts: list[int | None] = [0] * len(tree)
    new_allocated: list[int | None] = [0] * len(tree)
    hidden_at_root = 0
    for node, target in moved.items():
        if target == ROOT:
            hidden_at_root += flat[node]
            continue
        # A node that is only on the path to others was entered, but nothing tells how often.
        known = node in reached
        new_flat[target] += flat[node]
        new_allocated[target] = plus(new_allocated[target], allocated[node] if known else None)
        if selection.labels[old.labels[node]] not in selection.hidden:
            new_counts[target] = plus(new_counts[target], counts[node] if known else None)
    return Calls(tree, new_flat, new_counts, new_allocated, hidden_at_root)


def _reshape(selection: Selection, rows_below: Sequence[int]) -> tuple[Tree, dict[int, int]]:
    """The tree to report, and where each of the profile's nodes that has a place in it went."""
    old, new = selection.profile.names.calls, Tree()
    moved: dict[int, int] = {}
    for node, (parent, old_label) in enumerate(zip(old.parents, old.labels, strict=True)):
        if rows_below[node] and selection.in_focus[node]:
            above, label = moved.get(parent, ROOT), selection.labels[old_label]
            inside_itself = above != ROOT and new.labels[above] == label
            moved[node] = above if inside_itself or label in selection.hidden else new.child(above, label)
    return new, moved
