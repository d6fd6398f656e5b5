"""A comparison for people. In Markdown it is short enough for a comment on a pull request."""

from collections.abc import Iterator, Sequence
from functools import partial

from passtime.analysis.decisions.comparison import Comparison, Difference
from passtime.analysis.decisions.counts import Count
from passtime.analysis.decisions.executed import INSTRUCTIONS
from passtime.analysis.decisions.gate import Decision
from passtime.analysis.decisions.repeatability import REPEATABILITY
from passtime.analysis.kinds import HEADER, noun_of
from passtime.model.code import CODE, SAMPLED_KINDS
from passtime.model.measures import COUNT
from passtime.reports.page import Column, Page, Table, Unit
from passtime.reports.pages.comparison_verdict import change, share, verdict, word
from passtime.reports.top import few_warnings, limit, more_rows

_ROWS, _MOST_ROWS, _COUNT_ROWS, _EXECUTED_ROWS = 12, 40, 5, 6
_SUBJECT_WIDTH, _WIDTHS = 36, {None: 20, CODE: 46}
_NEGLIGIBLE_SHARE = 0.001
"""Of the costliest row. GCC leaves out passes that round to nothing, so they come and go by chance."""


def page(
    result: Comparison, top: int | None, notes: Sequence[str] = (), decision: Decision | None = None
) -> Page:
    noun, rows = ("pass", result.passes) if result.subjects is None else (kind_of(result), result.subjects)
    whole, measure = result.whole, result.measure
    label = "focus" if result.query.focus else "work" if result.work else "all passes"
    if result.new_runs:
        figures = [
            ("runs", f"{result.base_runs} and {result.new_runs}"),
            (label, f"{measure.show(whole.base_ns)} to {measure.show(whole.new_ns or 0)}"),
            *(
                (word(kind, measure), str(sum(r.verdict == kind for r in rows)))
                for kind in ("slower", "faster")
            ),
        ]
        tables = [_changes(result, ranked(rows, decision), noun, top), *_count_tables(result, top)]
        given, notes = notes, [*_method(result, rows), *notes]
        if result.is_of_blocks and result.subjects is None:
            figures, tables, notes = figures[:1], tables[1:], list(given)
        if result.functions and result.executed_unit == INSTRUCTIONS:
            notes.append("IR instructions are not the machine's, which can move the other way.")
    else:
        figures = [("runs", str(result.base_runs)), (label, measure.show(whole.base_ns))]
        tables = [_means(result, rows, noun, top)]
    warnings = few_warnings(result.warnings, top)
    return Page(None, figures, tables, notes, warnings, measure, verdict=verdict(result, decision))


def kind_of(result: Comparison) -> str:
    return noun_of(result.query.by or "subject")


def cost_name(result: Comparison, noun: str) -> str:
    """What the figures of a table of passes, or of a kind of subject, are."""
    if result.measure is COUNT:
        return result.measure.name
    return f"{'cumulative' if noun == HEADER else 'flat'} {result.measure.name}"


def ranked(rows: Sequence[Difference], decision: Decision | None) -> list[Difference]:
    """What fails the gate, then what changed, then what came or went, each by the size of the change."""
    failing, least_ns = set(decision.failing if decision else ()), _least_ns(rows)
    return sorted(
        rows, key=lambda row: (row not in failing, not row.has_changed, not _is_notable(row, least_ns))
    )


def _changes(result: Comparison, rows: Sequence[Difference], noun: str, top: int | None) -> Table:
    least_ns, measure = _least_ns(rows), result.measure
    if result.query.by in SAMPLED_KINDS:  # A function with few samples comes and goes by chance.
        rows = sorted(rows, key=lambda row: (not row.has_changed, -abs(row.change_ns)))
        least_ns = max((abs(row.change_ns) for row in rows), default=0)
    notable = sum(_is_notable(row, least_ns) for row in rows)
    shown = rows[: limit(top, min(max(notable, _ROWS), _MOST_ROWS))]
    columns = [
        Column("tool", "tool", Unit.TEXT, spare=4),
        Column(
            "name", noun, Unit.NAME, _marked_name, fair_width=_WIDTHS.get(result.query.by, _SUBJECT_WIDTH)
        ),
        Column("base_ns", "base", measure, spare=1 if result.query.by == CODE else 0),
        Column("new_ns", "new", measure, spare=2),
        Column("change", "change", Unit.NUMBER, partial(change, result)),
        Column("margin", "+/-", Unit.NUMBER, partial(_margin, result), spare=1),
        Column("verdict", "verdict", Unit.TEXT, lambda row: word(row.verdict, measure)),
        *([] if measure is COUNT else [Column("count", "count", Unit.NUMBER, _counts, spare=3)]),
    ]
    return Table(
        columns, shown, more_rows(len(rows) - len(shown), noun), empty=f"Neither side has any {noun}."
    )


def _count_tables(result: Comparison, top: int | None) -> Iterator[Table]:
    """Only what changed. A count needs no statistics to stand out."""
    has_entries = result.measure is not COUNT and result.subjects is None
    for title, noun, counts in (
        ("counter", "counter", result.counters),
        ("entries of pass", "pass", result.entries if has_entries else []),
    ):
        if changed := [row for row in counts if row.has_changed]:
            columns = [
                Column("name", title, Unit.NAME),
                Column("base", "base", Unit.COUNT, lambda row: round(row.base)),
                Column("new", "new", Unit.COUNT, lambda row: round(row.new)),
                Column("change", "change", Unit.NUMBER, partial(_count_change, result)),
            ]
            shown = changed[: limit(top, _COUNT_ROWS)]
            yield Table(columns, shown, more_rows(len(changed) - len(shown), noun))
    yield from _executed_tables(result, top)


def _executed_tables(result: Comparison, top: int | None) -> Iterator[Table]:
    for noun, counts in (("function", result.functions), ("line", result.lines)):
        if changed := [row for row in counts if row.has_changed]:
            columns = [
                Column("name", noun, Unit.NAME),
                Column("base", result.executed_unit, Unit.COUNT, lambda row: round(row.base), spare=1),
                Column("difference", "change", Unit.NUMBER, lambda row: f"{row.change:+,.0f}"),
                Column("change", "%", Unit.NUMBER, partial(_count_change, result)),
                Column(
                    "text",
                    "source",
                    Unit.NAME,
                    lambda row: result.line_texts.get(row.name),
                    fair_width=20,
                ),
            ]
            shown = changed[: limit(top, _EXECUTED_ROWS)]
            rest = f"{sum(row.change for row in changed[len(shown) :]):+,.0f}"
            yield Table(columns, shown, more_rows(len(changed) - len(shown), noun, difference=rest))


def _means(result: Comparison, rows: Sequence[Difference], noun: str, top: int | None) -> Table:
    shown = rows[: limit(top, _ROWS)]
    columns = [
        Column("tool", "tool", Unit.TEXT, spare=1),
        Column("name", noun, Unit.NAME),
        Column("base_ns", f"mean {cost_name(result, noun).split()[0]}", result.measure),
        Column("margin", "+/-", Unit.NUMBER, partial(_margin, result)),
        Column("bar", "", Unit.BAR, lambda row: row.base_ns),
    ]
    return Table(columns, shown, more_rows(len(rows) - len(shown), noun))


def _method(result: Comparison, rows: Sequence[Difference]) -> Iterator[str]:
    figures = f"Mean {cost_name(result, result.query.by or 'pass')}."
    if result.measure is COUNT:
        yield f"{figures} A count is taken as exact, unless the runs of one side differ."
    elif within := REPEATABILITY.get(result.measure):
        yield (
            f"{figures} A row is taken to repeat within {100 * within.part_of_itself:g}% of itself plus "
            f"{100 * within.part_of_whole:g}% of the whole, unless the runs of one side differ by more."
        )
    else:
        yield f"{figures} The margins hold together at least 95% of the time." if result.noise else figures
    if result.query.by in SAMPLED_KINDS:
        samples = sum((row.base_count or 0) + (row.new_count or 0) for row in rows) / (
            2 if result.new_runs else 1
        )
        yield f"The times are sampled, about {samples:,.0f} times in each run."
    if drift_ns := sum(row.drift_ns for row in rows):
        drift = share(result, drift_ns / sum(row.base_ns for row in rows))
        yield f"The changes leave out {drift} that all rows share, which is within the machine's noise."
    for old, fresh in result.aliases.items():
        yield f"{old} and {fresh} are compared as one tool."


def _least_ns(rows: Sequence[Difference]) -> float:
    return _NEGLIGIBLE_SHARE * max((row.base_ns for row in rows), default=0)


def _is_notable(row: Difference, least_ns: float) -> bool:
    return row.has_changed or (row.presence != "both" and abs(row.change_ns) >= least_ns)


def _marked_name(row: Difference) -> str:
    return row.name if row.presence == "both" else f"{row.name} ({row.presence})"


def _margin(result: Comparison, row: Difference) -> str | None:
    if row.interval_ns is None:
        return None
    margin_ns = (row.interval_ns[1] - row.interval_ns[0]) // 2
    if not row.base_ns:
        return result.measure.show(margin_ns)
    return share(result, margin_ns / row.base_ns, sign="") if margin_ns < 10 * row.base_ns else ">999%"


def _counts(row: Difference) -> str:
    """Only where they differ."""
    if row.base_count is None or row.new_count is None or row.presence != "both":
        return ""
    before, after = round(row.base_count), round(row.new_count)
    return "" if before == after else f"{before:,} to {after:,}"


def _count_change(result: Comparison, row: Count) -> str:
    return share(result, row.change / abs(row.base)) if row.base else "new"
