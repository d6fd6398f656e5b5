"""Time by subject, one kind at a time.

A subject's flat time is the time during which it is the innermost subject of its kind, so the function
below has 10 and the template 4, although one is inside the other.

    function f   ==========
    template T      ====
"""

from msgspec import Struct

from passtime.analysis.calls import plus
from passtime.analysis.selection import FILE, Selection, filtered, subject_names
from passtime.model.process import Process
from passtime.model.tables import Times, add_up, add_up_known, amounts
from passtime.model.tree import ROOT, Tree


class SubjectRow(Struct, gc=False, frozen=True):
    kind: str
    name: str
    flat_ns: int
    cumulative_ns: int
    count: int | None


class _Sums(Struct, gc=False):
    flat_ns: int = 0
    cumulative_ns: int = 0
    count: int | None = 0


def subject_rows(selection: Selection, kind: str) -> list[SubjectRow]:
    profile, names = selection.profile, selection.profile.names
    subject_names(profile, kind)
    tree = Tree()
    kept = [label if other == kind else None for label, other in enumerate(names.subject_kinds)]
    moved = tree.graft(names.nesting, kept)

    tables = [_times(selection, process) for process in profile.processes]
    flat = add_up(len(moved), ((table.node, table.flat_ns) for table in tables))
    counts = add_up_known(len(moved), ((table.node, table.count) for table in tables))
    sums: dict[str, _Sums] = {}
    own_flat = [0] * len(tree)
    for node in set().union(*(table.node for table in tables)):
        if moved[node] != ROOT:
            own_flat[moved[node]] += flat[node]
            label = tree.labels[moved[node]]
            subject = sums.setdefault(names.subject_names[label], _Sums())
            subject.flat_ns += flat[node]
            # Entries of other kinds' subjects are left out, but a focus counts entries of passes.
            if selection.focused or names.nesting.labels[node] == label:
                subject.count = plus(subject.count, counts[node])
    for label, ns in tree.cumulative(own_flat).items():
        if ns:
            sums.setdefault(names.subject_names[label], _Sums()).cumulative_ns = ns
    if kind == FILE:
        for process, table in zip(profile.processes, tables, strict=True):
            _add_compiled_file(sums, selection, process, table, tree, moved)

    # A subject that has time but no entries was entered inside the focus, which no table counts.
    rows = [SubjectRow(kind, name, s.flat_ns, s.cumulative_ns, s.count or None) for name, s in sums.items()]
    return _sorted(rows, selection)


def _times(selection: Selection, process: Process) -> Times:
    """The process's selected time over the subject tree. In a focus, the counts are the focused passes'."""
    times = process.subjects
    if selection.focused:
        tags, labels = process.tags, selection.profile.names.calls.labels
        entries = (
            count if selection.labels[labels[node]] in selection.focused else 0
            for node, count in zip(tags.node, tags.count, strict=True)
        )
        times = Times(tags.subject_node, tags.flat_ns, amounts(entries))
        times = filtered(times, [selection.in_focus[node] for node in tags.node])
    if selection.in_subjects is None or selection.takes_whole(process):
        return times
    return filtered(times, [selection.in_subjects[node] for node in times.node])


def _add_compiled_file(
    sums: dict[str, _Sums], selection: Selection, process: Process, times: Times, tree: Tree, moved: list[int]
) -> None:
    """The file that a process compiled is one more subject, around all of its work."""
    total = selection.passes_ns(process) + (selection.unattributed_ns(process) or 0)
    if process.file is None or (selection.query.selects and not total):
        return
    names = selection.profile.names.subject_names
    in_any_file = in_itself = 0
    for node, ns in zip(times.node, times.flat_ns, strict=True):
        if moved[node] != ROOT:
            in_any_file += ns
            if any(names[label] == process.file for label in tree.path(moved[node])):
                in_itself += ns
    subject = sums.setdefault(process.file, _Sums())
    subject.flat_ns += max(total - in_any_file, 0)
    subject.cumulative_ns += max(total - in_itself, 0)
    if not in_itself:
        subject.count = plus(subject.count, 1)


def _sorted(rows: list[SubjectRow], selection: Selection) -> list[SubjectRow]:
    match selection.query.order:
        case "count":
            return sorted(rows, key=lambda row: (-(row.count or 0), -row.cumulative_ns, row.name))
        case "cumulative":
            return sorted(rows, key=lambda row: (-row.cumulative_ns, -row.flat_ns, row.name))
        case _:
            return sorted(rows, key=lambda row: (-row.flat_ns, -row.cumulative_ns, row.name))
