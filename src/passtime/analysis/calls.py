"""One call tree for many processes, after renaming, focusing and hiding. Views and exports all read it."""

from collections.abc import Mapping, Sequence

from msgspec import Struct

from passtime.analysis.selection import Selection
from passtime.model.columns import distinct
from passtime.model.measures import EXTRAS, Measure
from passtime.model.process import Process
from passtime.model.sums import add_up, add_up_known, totals_by_key
from passtime.model.tree import ROOT, Tree


class Calls(Struct, frozen=True):
    """Each list has an item per node. The labels are those of the selection's names."""

    tree: Tree
    flat_ns: list[int]
    count: list[int | None]
    extras: dict[Measure, list[int | None]]
    hidden_at_root_ns: int
    """The flat time of hidden passes that have no caller to take it."""

    def known(self, extra: Measure) -> list[int]:
        return [amount or 0 for amount in self.extras[extra]]


def sum_calls(selection: Selection, processes: Sequence[Process] | None = None) -> Calls:
    """Of all processes, unless some are given. It visits only their nodes: one has few of a build's."""
    old = selection.profile.names.calls
    tables = list(map(selection.calls, selection.profile.processes if processes is None else processes))
    reached = set(distinct(len(old), [table.node for table in tables]))
    tree, moved = reshaped(selection, reached)

    def summed(field: str, targets: Mapping[int, int]) -> list[int | None]:
        parts = add_up_known(reached, ((table.node, getattr(table, field, None)) for table in tables))
        # A node that is only on the path to others was entered, but nothing tells how often.
        sums = totals_by_key((target, parts.get(node)) for node, target in targets.items())
        return [sums.get(node, 0) for node in range(len(tree))]

    flat = [0] * (len(tree) + 1)
    for node, ns in add_up(reached, ((table.node, table.flat_ns) for table in tables)).items():
        if node in moved:
            flat[moved[node]] += ns
    # A hidden pass gives its caller its costs, but not its entries.
    shown = {n: to for n, to in moved.items() if selection.labels[old.labels[n]] not in selection.hidden}
    extras = {measure: summed(measure.field, moved) for measure in EXTRAS}
    return Calls(tree, flat[:-1], summed("count", shown), extras, flat[ROOT])


def reshaped(selection: Selection, nodes: set[int]) -> tuple[Tree, dict[int, int]]:
    """The tree to report, and where each of these nodes and their ancestors went, if it has a place there."""
    old, new = selection.profile.names.calls, Tree()
    moved: dict[int, int] = {}
    for node in filter(selection.in_focus.__getitem__, sorted(old.with_ancestors(nodes))):
        above, label = moved.get(old.parents[node], ROOT), selection.labels[old.labels[node]]
        inside_itself = above != ROOT and new.labels[above] == label
        moved[node] = above if inside_itself or label in selection.hidden else new.child(above, label)
    return new, moved


def renumbered(selection: Selection, calls: Calls) -> Calls:
    """The numbering of every tree that is shown: depth first, with the costliest child first.

    Ties go by name, since a profile's own numbers depend on which thread read its file first.
    """
    old, passes, extra = calls.tree, selection.names.passes, selection.query.sorting_extra
    inclusive = old.inclusive(calls.flat_ns)
    first = old.inclusive(calls.known(extra)) if extra else inclusive
    depths = old.depths()
    order, _ = old.depth_first(
        sorted(range(len(old)), key=lambda n: (depths[n], -first[n], -inclusive[n], passes[old.labels[n]]))
    )
    places = {ROOT: ROOT} | {node: place for place, node in enumerate(order)}
    return Calls(
        Tree([places[old.parents[node]] for node in order], [old.labels[node] for node in order]),
        [calls.flat_ns[node] for node in order],
        [calls.count[node] for node in order],
        {measure: [column[node] for node in order] for measure, column in calls.extras.items()},
        calls.hidden_at_root_ns,
    )
