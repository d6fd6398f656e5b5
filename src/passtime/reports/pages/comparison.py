"""A comparison for people. In Markdown it is short enough for a comment on a pull request."""

from collections.abc import Sequence
from functools import partial

from passtime.analysis.decisions.comparison import Comparison, Difference
from passtime.model.measures import Measure
from passtime.reports.page import Column, Page, Table, Unit
from passtime.reports.top import few_warnings, limit, more_rows

_ROWS, _MOST_ROWS = 12, 40
_NEGLIGIBLE_SHARE = 0.001
"""Of the costliest pass. GCC leaves out passes that round to nothing, so they come and go by chance."""


def page(result: Comparison, top: int | None, notes: Sequence[str] = ()) -> Page:
    if not result.new_runs:
        return _one_side(result, top, notes)
    measure = result.measure
    figures = [("runs", f"{result.base_runs} and {result.new_runs}")]
    if work := result.work:
        base, new = measure.show(work.base_ns), measure.show(work.new_ns or 0)
        figures.append(("work", f"{base} to {new}, {work.verdict}"))
    figures += [
        (word, str(sum(row.verdict == word for row in result.passes))) for word in ("slower", "faster")
    ]
    least_ns = _NEGLIGIBLE_SHARE * max((row.base_ns for row in result.passes), default=0)
    ranked = sorted(result.passes, key=lambda row: (not row.has_changed, not _is_notable(row, least_ns)))
    notable = sum(_is_notable(row, least_ns) for row in ranked)
    rows = ranked[: limit(top, min(max(notable, _ROWS), _MOST_ROWS))]
    columns = [
        Column("tool", "tool", Unit.TEXT, spare=3),
        Column("name", "pass", Unit.NAME, _marked_name, fair_width=20),
        Column("base_ns", "base", result.measure),
        Column("new_ns", "new", result.measure, spare=1),
        Column("change", "change", Unit.NUMBER, partial(_change, measure)),
        Column("margin", "+/-", Unit.NUMBER, partial(_margin, result.measure)),
        Column("verdict", "verdict", Unit.TEXT),
        Column("count", "count", Unit.NUMBER, _counts, spare=2),
    ]
    method = f"Flat {measure.plural}, as means. The margins hold together 95% of the time."
    table = Table(
        columns, rows, more_rows(len(ranked) - len(rows), "pass"), empty="Neither side has any pass."
    )
    return Page(None, figures, [table], [method, *notes], few_warnings(result.warnings, top), result.measure)


def csv_table(result: Comparison) -> Table:
    columns = [Column(key, None, Unit.NAME) for key in ("tool", "name")]
    columns += [Column(key, None, result.measure) for key in ("base_ns", "new_ns")]
    columns += [
        Column("low_ns", None, result.measure, lambda row: row.interval_ns and row.interval_ns[0]),
        Column("high_ns", None, result.measure, lambda row: row.interval_ns and row.interval_ns[1]),
        *(Column(key, None, Unit.TEXT) for key in ("verdict", "presence")),
        *(Column(key, None, Unit.NUMBER) for key in ("base_count", "new_count")),
    ]
    return Table(columns, result.passes)


def _one_side(result: Comparison, top: int | None, notes: Sequence[str]) -> Page:
    figures = [
        ("runs", str(result.base_runs)),
        *([("work", result.measure.show(result.work.base_ns))] if result.work else []),
    ]
    rows = result.passes[: limit(top, _ROWS)]
    columns = [
        Column("tool", "tool", Unit.TEXT, spare=1),
        Column("name", "pass", Unit.NAME),
        Column("base_ns", "mean flat", result.measure),
        Column("margin", "+/-", Unit.NUMBER, partial(_margin, result.measure)),
        Column("bar", "", Unit.BAR, lambda row: row.base_ns),
    ]
    table = Table(columns, rows, more_rows(len(result.passes) - len(rows), "pass"))
    return Page(None, figures, [table], notes, few_warnings(result.warnings, top), result.measure)


def _is_notable(row: Difference, least_ns: float) -> bool:
    came_or_went = row.presence != "both" and abs(row.change_ns) >= least_ns
    return row.has_changed or came_or_went or bool(_counts(row))


def _marked_name(row: Difference) -> str:
    return row.name if row.presence == "both" else f"{row.name} ({row.presence})"


def _change(measure: Measure, row: Difference) -> str:
    return f"{row.change_ns / row.base_ns:+.1%}" if row.base_ns else f"+{measure.show(row.change_ns)}"


def _margin(measure: Measure, row: Difference) -> str | None:
    if row.interval_ns is None:
        return None
    margin_ns = (row.interval_ns[1] - row.interval_ns[0]) // 2
    if not row.base_ns:
        return measure.show(margin_ns)
    return f"{margin_ns / row.base_ns:.1%}" if margin_ns < 10 * row.base_ns else ">999%"


def _counts(row: Difference) -> str:
    """Only where they differ."""
    if row.base_count is None or row.new_count is None or row.presence != "both":
        return ""
    before, after = round(row.base_count), round(row.new_count)
    return "" if before == after else f"{before:,} to {after:,}"
