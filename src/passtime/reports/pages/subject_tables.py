"""The tables of `--by`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from operator import attrgetter
from pathlib import PureWindowsPath
from typing import NamedTuple

from passtime.analysis.budget.subjects import FileRow, HeaderRow, SubjectRow
from passtime.analysis.budget.totals import Budget
from passtime.analysis.kinds import FILE, HEADER
from passtime.reports.page import Column, Table, Unit
from passtime.reports.pages.table_parts import (
    COUNT,
    CUMULATIVE,
    FLAT,
    SPARE_CUMULATIVE,
    SPARE_FLAT,
    Whole,
    accounted,
    flat_sum,
    more_rows,
)

_NAME_WIDTH = 42
_HEADERS_TRACED, _CHAINS_SHOWN = 5, 3
_AVERAGED = (HEADER, "template", "template-set")
"""The kinds whose count is of includes or instantiations. A function is entered anew by many passes."""


def subject_tables(
    budget: Budget, rows: Sequence[SubjectRow], whole: Whole, top: int | None
) -> Iterator[Table]:
    yield _subjects(budget, rows, whole, top)
    headers = [row for row in rows[:top] if isinstance(row, HeaderRow) and row.chains]
    if headers:
        yield _chains(headers, everything=top is None)


def _subjects(budget: Budget, rows: Sequence[SubjectRow], whole: Whole, top: int | None) -> Table:
    kind, shown = budget.query.by or "subject", rows[:top]
    by_cumulative = budget.query.order == "cumulative"
    first, second = (CUMULATIVE, SPARE_FLAT) if by_cumulative else (FLAT, SPARE_CUMULATIVE)
    has_ends = any(isinstance(row, FileRow) and row.frontend_ns is not None for row in shown)
    columns = [
        Column("kind", None, Unit.TEXT),
        Column("name", kind, Unit.NAME, fair_width=_NAME_WIDTH),
        first,
        *whole.columns(attrgetter(first.key)),
        replace(second, spare=5) if has_ends else second,
        COUNT if has_ends else replace(COUNT, spare=1),
    ]
    if kind == FILE:
        columns += [
            Column("frontend_ns", "front end", Unit.TIME),
            Column("backend_ns", "back end", Unit.TIME),
        ]
    if kind in _AVERAGED:
        columns.append(Column("average_ns", "average", Unit.TIME, _average, in_csv=False, spare=4))
    rest = [
        *more_rows(whole, len(rows) - len(shown), kind, flat_sum(rows[len(shown) :])),
        *whole.rest("flat_ns", f"(in no {kind})", accounted(budget) - flat_sum(rows)),
    ]
    if by_cumulative:
        rest = [{**row, "share": "", "bar": ""} for row in rest]
    return Table(columns, shown, rest, empty=f"No {kind} has any of this time.")


def _average(row: SubjectRow) -> int | None:
    return row.cumulative_ns // row.count if row.count else None


class _ChainLine(NamedTuple):
    name: str
    cumulative_ns: int
    entries: int | None


def _chains(headers: Sequence[HeaderRow], everything: bool) -> Table:
    lines, depths = [], []
    for header in headers[: None if everything else _HEADERS_TRACED]:
        lines.append(_ChainLine(header.name, header.cumulative_ns, header.count))
        depths.append(0)
        for chain in header.chains[: None if everything else _CHAINS_SHOWN]:
            # A Windows path takes either separator.
            via = " > ".join(PureWindowsPath(path).name for path in chain.via)
            lines.append(_ChainLine(via or "(directly)", chain.cumulative_ns, chain.count))
            depths.append(1)
    count = Column("entries", "count", Unit.COUNT)
    return Table([Column("name", "included via", Unit.NAME), CUMULATIVE, count], lines, depths=depths)
