"""A comparison for people. In Markdown it is short enough for a comment on a pull request."""

from collections.abc import Sequence

from passtime.analysis.decisions.comparison import Comparison, Difference
from passtime.reports.humanize import counted, duration, few_warnings
from passtime.reports.page import Column, Page, Table, Unit

_ROWS, _MOST_ROWS = 12, 40
_NEGLIGIBLE_SHARE = 0.001
"""Of the costliest pass. GCC leaves out passes that round to nothing, so they come and go by chance."""


def page(result: Comparison, top: int | None, notes: Sequence[str] = ()) -> Page:
    if not result.new_runs:
        return _one_side(result, top, notes)
    figures = [("runs", f"{result.base_runs} and {result.new_runs}")]
    if work := result.work:
        figures.append(("work", f"{duration(work.base_ns)} to {duration(work.new_ns or 0)}, {work.verdict}"))
    figures += [
        (word, str(sum(row.verdict == word for row in result.passes))) for word in ("slower", "faster")
    ]
    least_ns = _NEGLIGIBLE_SHARE * max((row.base_ns for row in result.passes), default=0)
    ranked = sorted(result.passes, key=lambda row: (not row.has_changed, not _is_notable(row, least_ns)))
    notable = sum(_is_notable(row, least_ns) for row in ranked)
    rows = ranked[: min(max(notable, _ROWS), _MOST_ROWS) if top is None else top or None]
    columns = [
        Column("tool", "tool", Unit.TEXT, spare=3),
        Column("name", "pass", Unit.NAME, _marked_name, fair_width=20),
        Column("base_ns", "base", Unit.TIME),
        Column("new_ns", "new", Unit.TIME, spare=1),
        Column("change", "change", Unit.NUMBER, _change),
        Column("margin", "+/-", Unit.NUMBER, _margin),
        Column("verdict", "verdict", Unit.TEXT),
        Column("count", "count", Unit.NUMBER, _counts, spare=2),
    ]
    method = "Flat times, as means. The margins hold together 95% of the time."
    table = Table(columns, rows, _rest(len(ranked) - len(rows)), empty="Neither side has any pass.")
    return Page(None, figures, [table], [method, *notes], few_warnings(result.warnings, top))


def csv_table(result: Comparison) -> Table:
    columns = [Column(key, None, Unit.NAME) for key in ("tool", "name")]
    columns += [Column(key, None, Unit.TIME) for key in ("base_ns", "new_ns")]
    columns += [
        Column("low_ns", None, Unit.TIME, lambda row: row.interval_ns and row.interval_ns[0]),
        Column("high_ns", None, Unit.TIME, lambda row: row.interval_ns and row.interval_ns[1]),
        *(Column(key, None, Unit.TEXT) for key in ("verdict", "presence")),
        *(Column(key, None, Unit.NUMBER) for key in ("base_count", "new_count")),
    ]
    return Table(columns, result.passes)


def _one_side(result: Comparison, top: int | None, notes: Sequence[str]) -> Page:
    figures = [
        ("runs", str(result.base_runs)),
        *([("work", duration(result.work.base_ns))] if result.work else []),
    ]
    rows = result.passes[: _ROWS if top is None else top or None]
    columns = [
        Column("tool", "tool", Unit.TEXT, spare=1),
        Column("name", "pass", Unit.NAME),
        Column("base_ns", "mean flat", Unit.TIME),
        Column("margin", "+/-", Unit.NUMBER, _margin),
        Column("bar", "", Unit.BAR, lambda row: row.base_ns),
    ]
    table = Table(columns, rows, _rest(len(result.passes) - len(rows)))
    return Page(None, figures, [table], notes, few_warnings(result.warnings, top))


def _rest(count: int) -> list[dict[str, str]]:
    return [{"name": f"({counted(count, 'more pass')})"}] if count else []


def _is_notable(row: Difference, least_ns: float) -> bool:
    came_or_went = row.presence != "both" and abs(row.change_ns) >= least_ns
    return row.has_changed or came_or_went or bool(_counts(row))


def _marked_name(row: Difference) -> str:
    return row.name if row.presence == "both" else f"{row.name} ({row.presence})"


def _change(row: Difference) -> str:
    return f"{row.change_ns / row.base_ns:+.1%}" if row.base_ns else f"+{duration(row.change_ns)}"


def _margin(row: Difference) -> str | None:
    if row.interval_ns is None:
        return None
    margin_ns = (row.interval_ns[1] - row.interval_ns[0]) // 2
    if not row.base_ns:
        return duration(margin_ns)
    return f"{margin_ns / row.base_ns:.1%}" if margin_ns < 10 * row.base_ns else ">999%"


def _counts(row: Difference) -> str:
    """Only where they differ."""
    if row.base_count is None or row.new_count is None or row.presence != "both":
        return ""
    before, after = round(row.base_count), round(row.new_count)
    return "" if before == after else f"{before:,} to {after:,}"
