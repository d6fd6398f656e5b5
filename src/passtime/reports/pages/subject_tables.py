"""The tables of `--by`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PureWindowsPath

from passtime.analysis.budget.subjects import HeaderRow, ReaderRow, SubjectRow, Subjects
from passtime.analysis.budget.totals import Budget
from passtime.analysis.kinds import HEADER, noun_of
from passtime.model.code import CODE, LINE, SAMPLED_KINDS
from passtime.model.measures import Measure
from passtime.reports.page import Column, Table, Unit
from passtime.reports.pages.columns import (
    Whole,
    accounted,
    cumulative_column,
    flat_sum,
    reader_columns,
    subject_columns,
)
from passtime.reports.top import more_rows

_NAME_WIDTH, _PATH_WIDTH, _CODE_WIDTH = 42, 34, 38
_HEADERS_TRACED, _CHAINS_SHOWN, _LINES = 5, 3, 8
_AVERAGED = (HEADER, "template", "template-set")
"""The kinds whose count is of includes or instantiations. A function is entered anew by many passes."""


def subject_tables(budget: Budget, rows: Subjects, whole: Whole, top: int | None) -> Iterator[Table]:
    if budget.query.by in SAMPLED_KINDS:
        yield from _sampled_tables(budget, rows, top)
        return
    yield _subjects(budget, rows, whole, top)
    headers = [row for row in rows[:top] if isinstance(row, HeaderRow) and row.chains]
    if headers:
        yield _chains(headers, whole.measure, everything=top is None)


def _sampled_tables(budget: Budget, rows: Sequence[SubjectRow], top: int | None) -> Iterator[Table]:
    """Samples need not add up to the passes' time, so the shares are of the samples."""
    whole = Whole.of_samples(budget)
    for kind, own, most in (
        (budget.query.by or CODE, rows, top),
        (LINE, budget.lines, top and min(top, _LINES)),
    ):
        if own or own is rows:
            shown, by_cumulative = own[:most], budget.query.order == "cumulative" and kind == CODE
            columns = [
                Column("kind", None, Unit.TEXT),
                Column("name", kind, Unit.NAME, fair_width=_CODE_WIDTH),
                # A figure that rests on one sample must not pass for a sure one, so none of these is spared.
                *(
                    c if c.key == "bar" else replace(c, spare=0)
                    for c in subject_columns(whole, shown, kind, by_cumulative)
                ),
            ]
            left_out = whole.cells("flat_ns", flat_sum(own[len(shown) :]), not by_cumulative)
            rest = more_rows(len(own) - len(shown), noun_of(kind), **left_out)
            yield Table(columns, shown, rest, empty="No sample has any of this time.")


def _subjects(budget: Budget, rows: Subjects, whole: Whole, top: int | None) -> Table:
    kind, shown = budget.query.by or "subject", rows[:top]
    by_cumulative = budget.query.order in ("cumulative", "rebuild")
    columns = [
        Column("kind", None, Unit.TEXT),
        Column("name", kind, Unit.NAME, fair_width=_PATH_WIDTH if kind == HEADER else _NAME_WIDTH),
        *subject_columns(whole, shown, kind, by_cumulative),
    ]
    if kind == HEADER:
        columns = _with_readers(columns, whole, by_rebuild=budget.query.order == "rebuild")
    if any(isinstance(row, ReaderRow) for row in shown):
        columns = [column for column in columns if column.key != "cumulative_ns" or by_cumulative]
        columns.append(Column("via", "included via", Unit.NAME, lambda row: _via(row.via)))
    if kind in _AVERAGED:
        columns.append(Column("average_ns", "average", whole.measure, _average, in_csv=False, spare=4))
    left_out = whole.cells("flat_ns", rows.flat_ns - flat_sum(shown), not by_cumulative)
    rest = [
        *more_rows(rows.total - len(shown), kind, **left_out),
        *whole.rest("flat_ns", f"(in no {kind})", accounted(budget) - rows.flat_ns, not by_cumulative),
    ]
    return Table(columns, shown, rest, empty=f"No {kind} has any of this time.")


def _with_readers(columns: list[Column], whole: Whole, by_rebuild: bool) -> list[Column]:
    files, rebuild = reader_columns(whole.measure)
    # `files` says much the same as the count, and for people the chains below have that.
    kept = [replace(column, spare={"count": 6, "bar": 5}.get(column.key, column.spare)) for column in columns]
    if not by_rebuild:
        return [*kept, files, rebuild]
    return [
        *(column for column in kept if column.key not in ("share", "bar")),
        files,
        *whole.columns(replace(rebuild, spare=0)),
    ]


def _via(chain: Sequence[str]) -> str:
    # A Windows path takes either separator.
    return " > ".join(PureWindowsPath(path).name for path in chain) or "(directly)"


def _average(row: SubjectRow) -> int | None:
    return row.cumulative_ns // row.count if row.count else None


def _chains(headers: Sequence[HeaderRow], measure: Measure, everything: bool) -> Table:
    lines, depths = list[SubjectRow](), []
    for header in headers[: None if everything else _HEADERS_TRACED]:
        lines.append(header)
        depths.append(0)
        for chain in header.chains[: None if everything else _CHAINS_SHOWN]:
            lines.append(SubjectRow(HEADER, _via(chain.via), 0, chain.cumulative_ns, chain.count))
            depths.append(1)
    name, count = Column("name", "included via", Unit.NAME), Column("count", "count", Unit.COUNT)
    return Table([name, cumulative_column(measure), count], lines, depths=depths)
