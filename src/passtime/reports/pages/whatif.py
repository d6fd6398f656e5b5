"""A price or a ranking, for people."""

from operator import attrgetter
from typing import NamedTuple

from passtime.analysis.decisions.whatif import Price, WhatIf
from passtime.model.measures import TIME
from passtime.reports.humanize import headline, percent
from passtime.reports.page import Column, Page, Table, Unit
from passtime.reports.pages.columns import Whole
from passtime.reports.top import limit, more_rows

_RANKED, _PATH_ROWS = 12, 6
_MODEL = "Wall time is from a model: a replay of the processes in their order and parallelism."
_NO_TIMELINE = "The profile has no timeline of one run, so the wall time saved is unknown."


class _Saved(NamedTuple):
    saved: str
    amount: int
    share: str
    range: str


def page(result: WhatIf, top: int | None) -> Page:
    figures = [("wall", headline(result.wall_ns, TIME)), ("work", headline(result.work_ns, result.measure))]
    tables = [_price(result.price, result) if result.price else _ranking(result, top)]
    notes = [] if result.price else ["Each row is the most that removing the pass could win. Rows overlap."]
    if result.price and len(set(result.price.work_saved_range_ns)) > 1:
        notes.append("Stated totals do not say how far they overlap, so the work saved is a range.")
    if result.critical_path:
        tables.append(_path(result, top))
    is_replayed = result.critical_path or (result.price and result.price.wall_saved_ns is not None)
    if result.measure is TIME:
        notes.append(_MODEL if is_replayed else _NO_TIMELINE)
    return Page(None, figures, tables, notes, result.warnings, result.measure)


def _price(price: Price, result: WhatIf) -> Table:
    def row(label: str, amount: int, bounds: tuple[int, int] | None, whole: str) -> _Saved:
        measure, total = (TIME, result.wall_ns) if whole == "wall" else (result.measure, result.work_ns)
        share = f"{percent(amount / total)} of {whole}" if total else ""
        texts = [measure.show(bound) for bound in bounds or ()]
        return _Saved(label, amount, share, " to ".join(texts) if len(set(texts)) > 1 else "")

    label = "work" if len(set(price.work_saved_range_ns)) == 1 else "work, at most"
    rows = [row(label, price.work_saved_ns, price.work_saved_range_ns, "work")]
    if price.wall_saved_ns is not None:
        rows.append(row("wall time, about", price.wall_saved_ns, price.wall_saved_range_ns, "wall"))
    elif price.wall_saved_at_most_ns is not None:
        rows.append(row("wall time, at most", price.wall_saved_at_most_ns, None, "wall"))
    saved, share, span = (Column(key, key, Unit.NAME) for key in ("saved", "share", "range"))
    name = result.measure.name
    return Table([saved, Column(name, name, result.measure, attrgetter("amount")), share, span], rows)


def _ranking(result: WhatIf, top: int | None) -> Table:
    work, wall = Whole("work", result.work_ns or 0, result.measure), Whole("wall", result.wall_ns or 0, TIME)
    columns = [
        Column("tool", "tool", Unit.TEXT, spare=1),
        Column("name", "if removed", Unit.NAME),
        Column("work_saved_ns", "work saved", result.measure),
        Column("work", "% work", Unit.SHARE, lambda row: work.share(row.work_saved_ns), False),
        Column("wall_saved_ns", "wall saved", TIME),
        Column("wall", "% wall", Unit.SHARE, lambda row: wall.share(row.wall_saved_ns), False),
    ]
    rows = result.ranking[: limit(top, _RANKED)]
    return Table(columns, rows, more_rows(len(result.ranking) - len(rows), "pass"))


def _path(result: WhatIf, top: int | None) -> Table:
    """The longest parts, in their order."""
    path = result.critical_path
    longest = sorted(range(len(path)), key=lambda at: -path[at].ns)[: limit(top, _PATH_ROWS)]
    rows = [path[at] for at in sorted(longest)]
    title = "critical path afterwards" if result.price else "critical path"
    columns = [
        Column("name", title, Unit.NAME, lambda row: f"{row.program} {row.file or ''}".rstrip()),
        Column("ns", "time", TIME),
        Column("bar", "", Unit.BAR, lambda row: row.ns, False),
    ]
    rest_ns = sum(row.ns for row in path) - sum(row.ns for row in rows)
    return Table(columns, rows, more_rows(len(path) - len(rows), ns=rest_ns))
