"""A price or a ranking, for people."""

from collections.abc import Iterator
from operator import itemgetter

from passtime.analysis.decisions.whatif import Price, WhatIf
from passtime.reports.humanize import counted, duration, percent
from passtime.reports.page import Cell, Column, Page, Table, Unit

_RANKED, _STEPS = 12, 6
_MODEL = "Wall time is from a model: a replay of the processes in their order and parallelism."
_NO_TIMELINE = "The profile has no timeline of one run, so the wall time saved is unknown."


def page(result: WhatIf, top: int | None) -> Page:
    figures = [("wall", result.wall_ns), ("work", result.work_ns)]
    tables = [_price(result.price, result) if result.price else _ranking(result, top)]
    notes = [] if result.price else ["Each row is the most that removing the pass could win. Rows overlap."]
    if result.price and len(set(result.price.work_saved_range_ns)) > 1:
        notes.append("Stated totals do not say how far they overlap, so the work saved is a range.")
    if result.critical_path:
        tables.append(_path(result, top))
    is_replayed = result.critical_path or (result.price and result.price.wall_saved_ns is not None)
    notes.append(_MODEL if is_replayed else _NO_TIMELINE)
    known = [(label, "unknown" if ns is None else duration(ns)) for label, ns in figures]
    return Page(None, known, tables, notes, result.warnings)


def _price(price: Price, result: WhatIf) -> Table:
    def rows() -> Iterator[tuple[str, int, str, str]]:
        label = "work" if len(set(price.work_saved_range_ns)) == 1 else "work, at most"
        yield (
            label,
            price.work_saved_ns,
            _share(price.work_saved_ns, result.work_ns, "work"),
            _span(price.work_saved_range_ns),
        )
        if price.wall_saved_ns is None:
            most = price.wall_saved_at_most_ns
            yield "wall time, at most", most, _share(most, result.wall_ns, "wall"), ""
        else:
            share = _share(price.wall_saved_ns, result.wall_ns, "wall")
            yield "wall time, about", price.wall_saved_ns, share, _span(price.wall_saved_range_ns)

    kinds = [("saved", Unit.NAME), ("time", Unit.TIME), ("share", Unit.NAME), ("range", Unit.NAME)]
    return Table(
        [Column(key, key, unit, itemgetter(at)) for at, (key, unit) in enumerate(kinds)], list(rows())
    )


def _share(ns: int, whole_ns: int | None, whole: str) -> str:
    return f"{percent(ns / whole_ns)} of {whole}" if whole_ns else ""


def _span(bounds: tuple[int, int] | None) -> str:
    texts = [duration(ns) for ns in bounds or ()]
    return " to ".join(texts) if len(set(texts)) > 1 else ""


def _ranking(result: WhatIf, top: int | None) -> Table:
    work, wall = result.work_ns, result.wall_ns
    columns = [
        Column("tool", "tool", Unit.TEXT, spare=1),
        Column("name", "if removed", Unit.NAME),
        Column("work_saved_ns", "work saved", Unit.TIME),
        Column("work", "% work", Unit.SHARE, lambda row: row.work_saved_ns / work if work else None, False),
        Column("wall_saved_ns", "wall saved", Unit.TIME),
        Column("wall", "% wall", Unit.SHARE, lambda row: _ratio(row.wall_saved_ns, wall), False),
    ]
    rows = result.ranking[: _RANKED if top is None else top or None]
    more = len(result.ranking) - len(rows)
    return Table(columns, rows, [{"name": f"({counted(more, 'more pass')})"}] if more else [])


def _ratio(ns: int | None, whole_ns: int | None) -> float | None:
    return ns / whole_ns if ns is not None and whole_ns else None


def _path(result: WhatIf, top: int | None) -> Table:
    """The longest steps, in their order."""
    path = result.critical_path
    longest = sorted(range(len(path)), key=lambda at: -path[at].ns)[: _STEPS if top is None else top or None]
    rows = [path[at] for at in sorted(longest)]
    title = "critical path afterwards" if result.price else "critical path"
    columns = [
        Column("process", title, Unit.NAME, lambda row: f"{row.program} {row.file or ''}".rstrip()),
        Column("ns", "time", Unit.TIME),
        Column("bar", "", Unit.BAR, lambda row: row.ns, False),
    ]
    rest: dict[str, Cell] = {
        "process": f"({len(path) - len(rows):,} more)",
        "ns": sum(r.ns for r in path) - sum(r.ns for r in rows),
    }
    return Table(columns, rows, [rest] if len(path) > len(rows) else [])
