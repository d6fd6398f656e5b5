"""Time by subject, one kind at a time.

A subject's flat time is the time during which it is the innermost subject of its kind, so the function
below has 10 and the template 4, although one is inside the other.

    function f   ==========
    template T      ====
"""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

from msgspec import Struct

from passtime.analysis.budget.front_and_back import FrontAndBack, front_and_back_by_process
from passtime.analysis.budget.header_readers import Includer, Readers, readers_of
from passtime.analysis.budget.include_graph import IncludeGraphs, shortest_chain
from passtime.analysis.budget.includes import Chain, commonest_chains
from passtime.analysis.kinds import FILE, HEADER, shown_names
from passtime.analysis.selection import Selection, filtered
from passtime.model.code import SAMPLED_KINDS
from passtime.model.process import WHOLE_KINDS, Process
from passtime.model.sums import add_up, add_up_known, plus
from passtime.model.tables import UNKNOWN, Times, amounts
from passtime.model.tree import ROOT, Tree

_UNKNOWN_BYTES = amounts([UNKNOWN]).tobytes()
"""No run of counts that are known holds these bytes, and bytes are searched far faster than numbers."""


_Figures = tuple[str, str, int, int, int | None]


class SubjectRow(Struct, gc=False):
    kind: str
    name: str
    flat_ns: int
    cumulative_ns: int
    count: int | None


class WholeRow(SubjectRow, gc=False):
    """Of a kind that can be around whole processes, such as a file or a crate."""

    frontend_ns: int | None = None
    backend_ns: int | None = None


class HeaderRow(SubjectRow, gc=False):
    chains: list[Chain]
    file_count: int
    rebuild_ns: int
    included_by: list[Includer]
    is_system: bool | None
    """None without an include graph."""


class ReaderRow(WholeRow, gc=False):
    """A file that reads a chosen header, with the time that it spends there."""

    via: list[str] | None = None
    """The shortest chain of headers that leads to it, outermost first."""


class _Kind:
    """The nesting of one kind, with a label for each name shown. Two nodes may have the same path."""

    def __init__(self, nesting: Tree, shown: dict[int, str]) -> None:
        numbers: dict[str, int] = {}
        labels = {old: numbers.setdefault(name, len(numbers)) for old, name in shown.items()}
        self.names = list(numbers)
        self.tree = Tree()
        self.moved: list[int] = []
        """For each node of the profile's subject tree, the innermost node of this one."""
        self.origins: list[int] = []
        """For each node of this tree, the node of the profile's that it stands for."""
        moved, origins = self.moved, self.origins
        for node, (parent, old) in enumerate(zip(nesting.parents, nesting.labels, strict=True)):
            above = ROOT if parent == ROOT else moved[parent]
            if old in labels:
                self.tree.parents.append(above)
                self.tree.labels.append(labels[old])
                above = len(origins)
                origins.append(node)
            moved.append(above)

    def gathered(self, values: Sequence[int]) -> list[int]:
        """From values by node of the profile's tree to their sums by node of this one."""
        sums = [0] * (len(self.tree) + 1)  # The last takes what falls to ROOT.
        for node, value in zip(self.moved, values, strict=True):
            sums[node] += value
        return sums[:-1]


def subject_rows(
    selection: Selection, kind: str, *, with_readers: bool = True, shown: dict[int, str] | None = None
) -> list[SubjectRow]:
    """Without readers, headers have times and chains only. `shown` is the kind's `shown_names`."""
    if kind == FILE and selection.chosen.keys() == {HEADER} and not selection.focused:
        return _sorted(_reader_rows(selection), selection)
    shown = shown or shown_names(selection.profile, kind)
    own = _Kind(selection.profile.names.nesting if shown else Tree(), shown)
    tables, sums = (
        _all_times(selection)
        if shown
        else ([Times()] * len(selection.profile.processes), _Sums([], [], set()))
    )
    flat, counts = _node_sums(own, sums, count_all=bool(selection.focused) or kind in SAMPLED_KINDS)

    labels, every = own.tree.labels, range(len(own.names))
    label_flat = add_up(every, [(labels, flat)])
    # A header can be in an include graph and in no trace.
    cumulative = dict.fromkeys(every, 0) | own.tree.cumulative(flat)
    # A subject that has time but no entries was entered inside the focus, which no table counts.
    figures = {
        label: (
            kind,
            own.names[label],
            label_flat[label],
            cumulative[label],
            count if kind in SAMPLED_KINDS else count or None,
        )
        for label, count in add_up_known(every, [(labels, counts)]).items()
        if count != 0 or cumulative[label]
    }
    rows: list[SubjectRow]
    if kind == HEADER:
        chains = commonest_chains(own.tree, flat, counts, own.names)
        rows = _header_rows(
            selection, {row[1]: (row, chains[label]) for label, row in figures.items()}, with_readers
        )
    elif kind in WHOLE_KINDS:
        wholes = {own.names[label]: WholeRow(*row) for label, row in figures.items()}
        splits = front_and_back_by_process(selection)
        for process, table, split in zip(selection.profile.processes, tables, splits, strict=True):
            if (name := process.whole_subject(kind)) is not None:
                row = wholes.setdefault(name, WholeRow(kind, name, 0, 0, 0))
                _add_process(row, selection, process, table, own, split)
        rows = [row for row in wholes.values() if row.count != 0 or row.cumulative_ns]
    else:
        rows = [SubjectRow(*row) for row in figures.values()]
    return _sorted(rows, selection)


def _header_rows(
    selection: Selection, timed: dict[str, tuple[_Figures, list[Chain]]], with_readers: bool
) -> list[SubjectRow]:
    """A header that the trace has left out can still be expensive to touch."""
    readers = readers_of(selection) if with_readers else Readers(IncludeGraphs(selection.profile), [])
    graphs = readers.graphs
    if selection.query.order == "rebuild" and not selection.query.selects:
        timed = {name: ((HEADER, name, 0, 0, None), []) for name in readers.file_counts} | timed
    system = graphs.system_headers if graphs.inclusions else None
    return [
        HeaderRow(
            *figures,
            chains,
            readers.file_counts[name],
            readers.rebuild_ns[name],
            readers.includers(name),
            None if system is None else name in system,
        )
        for name, (figures, chains) in timed.items()
    ]


def _reader_rows(selection: Selection) -> list[SubjectRow]:
    graphs, headers = IncludeGraphs(selection.profile), selection.chosen[HEADER]
    rows: dict[str, ReaderRow] = {}
    for process in selection.profile.processes:
        via = shortest_chain(graphs.edges(process) or graphs.first_inclusions(process), headers)
        if process.file is not None and via is not None:
            row = rows.setdefault(process.file, ReaderRow(FILE, process.file, 0, 0, 0, via=via))
            row.flat_ns = row.cumulative_ns = row.flat_ns + sum(selected_times(selection, process).flat_ns)
            row.count = plus(row.count, 1)
    return list(rows.values())


class _Sums(NamedTuple):
    """By node of the profile's subject tree."""

    flat_ns: list[int]
    counts: list[int]
    unknown: set[int]


_known_times: WeakKeyDictionary[Selection, tuple[list[Times], _Sums]] = WeakKeyDictionary()


def _all_times(selection: Selection) -> tuple[list[Times], _Sums]:
    """A large build has a million rows, so they are gone through once for all kinds."""
    if selection not in _known_times:
        tables = [selected_times(selection, process) for process in selection.profile.processes]
        size = len(selection.profile.names.nesting)
        flat, counts, unknown = sums = _Sums([0] * size, [0] * size, set())
        for table in tables:
            for node, ns, count in zip(table.node, table.flat_ns, table.count, strict=True):
                flat[node] += ns
                counts[node] += count
            if _UNKNOWN_BYTES in table.count.tobytes():
                unknown.update(node for node, n in zip(table.node, table.count, strict=True) if n == UNKNOWN)
        _known_times[selection] = tables, sums
    return _known_times[selection]


def _node_sums(own: _Kind, sums: _Sums, count_all: bool) -> tuple[list[int], list[int]]:
    """Flat times and counts by node. Entries of other kinds' subjects count only if `count_all` is set."""
    flat, counts, unknown = sums
    own_counts = own.gathered(counts) if count_all else [counts[node] for node in own.origins]
    for node in unknown:
        if (target := own.moved[node]) != ROOT and (count_all or own.origins[target] == node):
            own_counts[target] = UNKNOWN
    return own.gathered(flat), own_counts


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


def _add_process(
    row: WholeRow,
    selection: Selection,
    process: Process,
    times: Times,
    own: _Kind,
    split: FrontAndBack | None,
) -> None:
    """The row's subject is around all of the process's work, and so around any others of its kind."""
    total = selection.passes_ns(process) + (selection.unattributed_ns(process) or 0)
    if selection.query.selects and not total:
        return
    in_any = in_itself = 0
    for node, ns in zip(times.node, times.flat_ns, strict=True):
        if own.moved[node] != ROOT:
            in_any += ns
            if any(own.names[label] == row.name for label in own.tree.path(own.moved[node])):
                in_itself += ns
    row.flat_ns += max(total - in_any, 0)
    row.cumulative_ns += max(total - in_itself, 0)
    if not in_itself:
        row.count = plus(row.count, 1)
    if split:
        row.frontend_ns = (row.frontend_ns or 0) + split.frontend_ns
        row.backend_ns = (row.backend_ns or 0) + split.backend_ns


def _sorted(rows: list[SubjectRow], selection: Selection) -> list[SubjectRow]:
    """Stable sorts, the least telling key first, take half the time of one sort by tuples."""
    order = selection.query.order
    rows.sort(key=attrgetter("name"))
    keys = (
        ("flat_ns", "cumulative_ns")
        if order in ("cumulative", "count", "rebuild")
        else ("cumulative_ns", "flat_ns")
    )
    for key in keys:
        rows.sort(key=attrgetter(key), reverse=True)
    if order == "count":
        rows.sort(key=lambda row: row.count or 0, reverse=True)
    elif order == "rebuild":
        rows.sort(key=lambda row: row.rebuild_ns if isinstance(row, HeaderRow) else 0, reverse=True)
    return rows
