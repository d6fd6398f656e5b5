"""Trends and steps, for people."""

import re
from collections.abc import Sequence
from functools import partial
from statistics import median

from passtime.analysis.decisions.change_points import LEAST_JUMP, SHORTEST
from passtime.analysis.decisions.trends import History, PassChange, Trend
from passtime.model.measures import INSTRUCTIONS, Measure
from passtime.reports.distinct_names import distinct_labels
from passtime.reports.humanize import counted
from passtime.reports.page import Column, Page, Table, Unit
from passtime.reports.top import few_warnings, limit, more_rows

_ROWS, _WIDTH = 15, 24
RAMP, ASCII_RAMP = "▁▂▃▄▅▆▇█", "_.-=+*#@"


def trends_page(histories: Sequence[History], top: int | None, ramp: str) -> Page:
    tables = []
    for each in histories:
        rows = each.trends[: limit(top, _ROWS)]
        columns = [
            Column("tool", "tool", Unit.TEXT, spare=2),
            Column("name", each.series, Unit.NAME, fair_width=_WIDTH),
            Column("first", "first", each.measure, lambda row: row.known_ns[0], spare=1),
            Column(
                "trend", counted(len(each.commits), "commit"), Unit.NAME, partial(_drawn, each.measure, ramp)
            ),
            Column("latest", "latest", each.measure, lambda row: row.times_ns[-1]),
        ]
        tables.append(Table(columns, rows, more_rows(len(each.trends) - len(rows), "pass")))
    changes = [change for each in histories for change in _changes_of_trends(each)]
    if changes:
        tables.append(_step_table(histories, changes, limit(top, _ROWS)))
    costs = " and ".join(measure.plural for measure in _measures(histories))
    note = f"{counted(len(changes), 'step')}." if changes else "No steps."
    return _page(histories, tables, [f"Flat {costs}. {note}"], top)


def changes_page(histories: Sequence[History], changes: Sequence[PassChange], top: int | None) -> Page:
    notes = [
        f"A step in instructions is reported at once, if it is over {LEAST_JUMP:.1%}."
        if measure is INSTRUCTIONS
        else f"A step in {measure.name} is reported once it has held for {SHORTEST} commits."
        for measure in _measures(histories)
    ]
    return _page(histories, [_step_table(histories, changes, limit(top))], notes, top)


def _changes_of_trends(history: History) -> list[PassChange]:
    """`--pass` takes trends away."""
    keys = {(trend.tool, trend.name) for trend in history.trends}
    return [change for change in history.changes if (change.tool, change.name) in keys]


def _step_table(histories: Sequence[History], changes: Sequence[PassChange], most: int | None) -> Table:
    """It keeps the latest."""
    measures = {each.series: each.measure for each in histories}

    def cost(key: str, measure: Measure, row: PassChange) -> int | None:
        return getattr(row, key) if measures[row.series] is measure else None

    columns = [
        Column("series", "series" if len(histories) > 1 else None, Unit.TEXT),
        Column(
            "commit",
            "first commit",
            Unit.NAME,
            lambda row: short_commit(row.commit),
            in_csv=False,
            fair_width=_WIDTH,
        ),
        Column("commit", None, Unit.TEXT),
        Column("tool", "tool", Unit.TEXT, spare=1),
        Column("name", "pass", Unit.NAME),
        *(
            Column(key, key.removesuffix("_ns"), measure, partial(cost, key, measure))
            for measure in _measures(histories)
            for key in ("before_ns", "after_ns")
        ),
        Column("change", "change", Unit.NUMBER, lambda row: f"{row.ratio - 1:+.1%}", in_csv=False),
    ]
    shown = changes[-(most or 0) :]
    earlier = (
        [{"name": f"({counted(len(changes) - len(shown), 'earlier step')})"}] if changes[len(shown) :] else []
    )
    return Table(columns, shown, earlier, empty="No pass has changed beyond its noise.")


def commit_labels(commits: Sequence[str]) -> dict[str, str]:
    """Short enough for an axis, and no two alike."""
    short = {commit: short_commit(commit) for commit in commits}
    labels = distinct_labels(short.values(), _WIDTH)
    return {commit: labels[name] for commit, name in short.items()}


def short_commit(commit: str) -> str:
    return commit[:12] if re.fullmatch("[0-9a-f]{40}|[0-9a-f]{64}", commit) else commit


def least_span(measure: Measure) -> float:
    """A drawing spans at least this share of its pass's cost, so that noise does not look like a change."""
    return 0.01 if measure is INSTRUCTIONS else 0.2


def _measures(histories: Sequence[History]) -> list[Measure]:
    return list(dict.fromkeys(each.measure for each in histories))


def _figures(histories: Sequence[History]) -> list[tuple[str, str]]:
    if len(histories) > 1:
        return [("series", str(len(histories)))]
    (only,) = histories
    figures = [
        ("series", only.series),
        ("commits", f"{len(only.commits):,}"),
        ("latest", short_commit(only.commits[-1])),
    ]
    work = next((trend.times_ns[-1] for trend in only.trends if not trend.tool), None)
    return figures if work is None else [*figures, ("work", only.measure.show(work))]


def _page(histories: Sequence[History], tables: list[Table], notes: list[str], top: int | None) -> Page:
    """The page has no measure of its own, since each series has one."""
    warnings = few_warnings([warning for each in histories for warning in each.warnings], top)
    return Page(None, _figures(histories), tables, notes, warnings)


def _drawn(measure: Measure, ramp: str, trend: Trend) -> str:
    """Each character is the median of its share of the commits."""
    times, width = trend.times_ns, min(len(trend.times_ns), _WIDTH)
    shares = (times[at * len(times) // width : (at + 1) * len(times) // width] for at in range(width))
    levels = [median(known) if (known := [ns for ns in each if ns is not None]) else None for each in shares]
    drawn = [level for level in levels if level is not None]
    span = max(max(drawn) - min(drawn), least_span(measure) * min(drawn), 1)
    steps = len(ramp) - 1
    return "".join(
        " " if level is None else ramp[round(steps * (level - min(drawn)) / span)] for level in levels
    )
