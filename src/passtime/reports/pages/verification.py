"""The outcome of `verify`, for people."""

from operator import itemgetter

from passtime.model.verification import Verification
from passtime.reports.humanize import counted
from passtime.reports.page import Column, Page, Table, Unit
from passtime.reports.top import few_warnings, limit, more_rows

_ROWS = 20


def page(result: Verification, top: int | None) -> Page:
    odd = [(path, "changed by profiling") for path in result.different]
    odd += [(path, "differs between plain builds") for path in result.unstable]
    total = len(result.identical) + len(odd)
    rows = odd[: limit(top, _ROWS)]
    columns = [
        Column("name", "file", Unit.NAME, itemgetter(0)),
        Column("why", "why", Unit.NAME, itemgetter(1)),
    ]
    rest = more_rows(len(odd) - len(rows))
    notes = ["Files that differ between plain builds say nothing about profiling."] if result.unstable else []
    headline = [(f"{len(result.identical):,} of {counted(total, 'file')}", "identical")]
    return Page(
        None, headline, [Table(columns, rows, rest)] if odd else [], notes, few_warnings(result.warnings, top)
    )
