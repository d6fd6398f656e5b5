"""The rows of a table of subjects, one kind at a time."""

from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import attrgetter

from msgspec import Struct

from passtime.analysis.budget.front_and_back import FrontAndBack, front_and_back_by_process
from passtime.analysis.budget.header_readers import Includer, Readers, readers_of
from passtime.analysis.budget.include_graph import IncludeGraphs, by_length, shortest_chain
from passtime.analysis.budget.includes import Chain, commonest_chains
from passtime.analysis.budget.subject_figures import SubjectFigures, selected_times
from passtime.analysis.kinds import FILE, HEADER
from passtime.analysis.selection import Selection
from passtime.model.code import SAMPLED_KINDS
from passtime.model.columns import Column, leading, rows_with_any
from passtime.model.process import WHOLE_KINDS, Process
from passtime.model.sums import plus
from passtime.model.tables import UNKNOWN
from passtime.model.tree import ROOT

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


class Subjects(list[SubjectRow]):
    """The first rows of a table, or all."""

    def __init__(
        self, rows: Iterable[SubjectRow], total: int | None = None, flat_ns: int | None = None
    ) -> None:
        super().__init__(rows)
        self.total = len(self) if total is None else total
        self.flat_ns = sum(row.flat_ns for row in self) if flat_ns is None else flat_ns
        """Like `total`, of the whole table."""


def subject_rows(
    selection: Selection,
    kind: str,
    most: int | None = None,
    *,
    in_full: bool = True,
    figures: SubjectFigures | None = None,
    orders: Sequence[str] = (),
) -> Subjects:
    """At least the `most` that lead in the query's order, and in each of `orders`.

    Unless `in_full`, headers have times and chains only, and files have no front and back end.
    """
    if kind == FILE and selection.chosen.keys() == {HEADER} and not selection.focused:
        return Subjects(_sorted(_reader_rows(selection), selection))
    own = figures or SubjectFigures(selection, kind)
    orders, labels = [selection.query.order, *orders], range(len(own.names))
    is_cut = most is not None and most < len(labels) and kind not in WHOLE_KINDS and "rebuild" not in orders
    kept = set[int]().union(*(_leading(own, order, most or 0) for order in orders)) if is_cut else labels
    # A subject that has time but no entries was entered inside the focus, which no table counts.
    present = [label for label in kept if own.counts[label] or own.cumulative_ns[label]]
    names = own.names if is_cut else list(own.names)
    found = {label: _figures(own, kind, label, names[label]) for label in present}
    rows: list[SubjectRow]
    if kind == HEADER:
        chains = commonest_chains(own.tree, own.node_ns, own.node_counts, own.names, found)
        rows = _header_rows(selection, {row[1]: (row, chains[n]) for n, row in found.items()}, in_full)
    elif kind in WHOLE_KINDS:
        rows = _whole_rows(selection, kind, own, found.values(), in_full)
    else:
        rows = [SubjectRow(*row) for row in found.values()]
    totals = (rows_with_any(own.counts, own.cumulative_ns), sum(own.flat_ns)) if is_cut else ()
    return Subjects(_sorted(rows, selection), *totals)


def _figures(own: SubjectFigures, kind: str, label: int, name: str) -> _Figures:
    entries = own.counts[label]
    is_known = entries != UNKNOWN and (entries or kind in SAMPLED_KINDS)
    return kind, name, own.flat_ns[label], own.cumulative_ns[label], entries if is_known else None


def _leading(own: SubjectFigures, order: str, most: int) -> Iterable[int]:
    """With all that tie with the last, since names decide among those."""
    column: Column = {"cumulative": own.cumulative_ns, "count": own.counts}.get(order, own.flat_ns)
    rows = leading(column, most)
    return rows if min(map(column.__getitem__, rows), default=0) > 0 else range(len(column))


def _whole_rows(
    selection: Selection, kind: str, own: SubjectFigures, inner: Iterable[_Figures], in_full: bool
) -> list[SubjectRow]:
    rows = {row[1]: WholeRow(*row) for row in inner}
    splits = front_and_back_by_process(selection) if in_full else repeat(None)
    for process, split in zip(selection.profile.processes, splits, strict=False):
        if (name := process.whole_subject(kind)) is not None:
            _add_process(rows.setdefault(name, WholeRow(kind, name, 0, 0, 0)), selection, process, own, split)
    return [row for row in rows.values() if row.count != 0 or row.cumulative_ns]


def _header_rows(
    selection: Selection, timed: dict[str, tuple[_Figures, list[Chain]]], in_full: bool
) -> list[SubjectRow]:
    """A header that the trace has left out can still be expensive to touch."""
    readers = readers_of(selection) if in_full else Readers(IncludeGraphs(selection.profile), [])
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
    is_chosen = graphs.mask(headers)
    for process in selection.profile.processes:
        if edges := graphs.edges(process):
            via = shortest_chain(edges, headers)
        else:
            chains = graphs.traced_chains(process, is_chosen).values()
            via = list(min(chains, key=by_length)) if chains else None
        if process.file is not None and via is not None:
            row = rows.setdefault(process.file, ReaderRow(FILE, process.file, 0, 0, 0, via=via))
            row.flat_ns = row.cumulative_ns = row.flat_ns + sum(selected_times(selection, process).flat_ns)
            row.count = plus(row.count, 1)
    return list(rows.values())


def _add_process(
    row: WholeRow, selection: Selection, process: Process, own: SubjectFigures, split: FrontAndBack | None
) -> None:
    """The row's subject is around all of the process's work, and so around any others of its kind."""
    total = selection.passes_ns(process) + (selection.unattributed_ns(process) or 0)
    if selection.query.selects and not total:
        return
    in_any = in_itself = 0
    times = selected_times(selection, process) if own.names else None
    for node, ns in zip(times.node, times.flat_ns, strict=True) if times else ():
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
