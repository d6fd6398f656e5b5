"""The time and the count of every subject of one kind, as columns. A large build has a million subjects.

A subject's flat time is the time during which it is the innermost subject of its kind, so the function
below has 10 and the template 4, although one is inside the other.

    function f   ==========
    template T      ====
"""

from passtime.analysis.kinds import Grouping, grouping_of
from passtime.analysis.selection import Selection, filtered
from passtime.model import columns
from passtime.model.code import SAMPLED_KINDS
from passtime.model.columns import Column
from passtime.model.process import Process
from passtime.model.sums import summed_times
from passtime.model.tables import Times, amounts
from passtime.model.tree import Tree


class SubjectFigures:
    """Columns by node are for `tree`, the nesting of this kind alone. The others are by subject."""

    node_ns: Column
    node_counts: Column
    tree: Tree

    def __init__(
        self,
        selection: Selection,
        kind: str,
        grouping: Grouping | None = None,
        *,
        within: "SubjectFigures | None" = None,
    ) -> None:
        """`within` other figures of the kind, the grouping and `moved` are of their subjects and nodes."""
        grouping = grouping or grouping_of(selection.profile, kind)
        self.names, size = grouping.names, len(grouping.names)
        if within:
            nesting, times, counts = within.tree, within.node_ns, within.node_counts
        else:
            nesting = selection.profile.names.nesting if size else Tree()
            times, counts = selection.once(_by_node) if size else ((), ())
        # In a focus the counts are of its passes, and those are entered under subjects of any kind.
        counts_all = bool(selection.focused) or kind in SAMPLED_KINDS
        self.moved, parents, labels, self.node_ns, self.node_counts = columns.restrict(
            nesting.parents, nesting.labels, grouping.numbers, times, counts, counts_all
        )
        """For each node of the profile's subject tree, the innermost node of this one."""
        self.tree = Tree(parents, labels)
        self.flat_ns = columns.add_up(size, [labels], [self.node_ns])
        self.counts = columns.add_up(size, [labels], [self.node_counts])
        self.cumulative_ns = columns.cumulative(parents, labels, self.node_ns, size)


def _by_node(selection: Selection) -> tuple[Column, Column]:
    profile = selection.profile
    if profile.stored_sums and not selection.query.selects:
        tables = [profile.stored_sums.subjects]
    else:
        tables = [selected_times(selection, process) for process in profile.processes]
    return summed_times(tables, len(profile.names.nesting))


def selected_times(selection: Selection, process: Process) -> Times:
    """The process's selected time over the subject tree. In a focus, entries are the focused passes'."""
    times = process.subjects
    if selection.focused:
        tags, labels = process.tags, selection.profile.names.calls.labels
        kinds, subjects = selection.profile.names.subject_kinds, selection.profile.names.nesting.labels
        entries = (
            count
            if selection.labels[labels[node]] in selection.focused or kinds[subjects[at]] in SAMPLED_KINDS
            else 0
            for node, at, count in zip(tags.node, tags.subject_node, tags.count, strict=True)
        )
        times = Times(tags.subject_node, tags.flat_ns, amounts(entries))
        times = filtered(times, [selection.in_focus[node] for node in tags.node])
    if selection.in_subjects is None or selection.takes_whole(process):
        return times
    return filtered(times, [selection.in_subjects[node] for node in times.node])
