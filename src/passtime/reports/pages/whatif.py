"""A price or a ranking, for people."""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from passtime.analysis.decisions.replay import Dependencies
from passtime.analysis.decisions.whatif import PathRow, Price, WhatIf, WithJobs
from passtime.model.measures import TIME, Measure
from passtime.reports.humanize import counted, headline, percent
from passtime.reports.page import Column, Page, Table, Unit
from passtime.reports.pages.columns import Whole
from passtime.reports.top import limit, more_rows

_RANKED, _PATH_ROWS = 12, 6
_MODEL = "Wall time is from a model: a replay of the processes. "
_NOTABLE_SHARE = 0.05
_NO_TIMELINE = "The profile has no timeline of one run, so the wall time saved is unknown."


class _Saved(NamedTuple):
    saved: str
    amount: int
    share: str
    range: str


class _Wall(NamedTuple):
    build: str
    wall_ns: int
    share: str
    range: str


def page(result: WhatIf, top: int | None) -> Page:
    figures = [("wall", headline(result.wall_ns, TIME)), ("work", headline(result.work_ns, result.measure))]
    price, jobs, tables, notes = result.price, result.with_jobs, [], []
    if jobs and jobs.wall_ns is not None:
        tables.append(_walls(jobs, result))
    if price is None:
        tables.append(_ranking(result, top))
        notes.append("Each row is the most that removing the pass could win. Rows overlap.")
    elif not tables or any(price.work_saved_range_ns):
        tables.append(_price(price, result))
    if price and len(set(price.work_saved_range_ns)) > 1 and not result.is_of_headers:
        notes.append("Stated totals do not say how far they overlap, so the work saved is a range.")
    if result.critical_path:
        tables.append(_path(result, top))
    if result.dependencies:
        notes += [_model(result.dependencies), *(_cores(jobs, result) if jobs else ())]
    elif result.measure is TIME:
        notes.append(_NO_TIMELINE)
    elif jobs:
        notes.append("The profile is not of time, so the wall time with other jobs is unknown.")
    return Page(None, figures, tables, notes, result.warnings, result.measure)


def _model(dependencies: Dependencies) -> str:
    tools, reasons = " and ".join(dependencies.real_from), "; ".join(dependencies.inferred_because)
    inferred = "inferred from the timeline" + (f", because {reasons}" if reasons else "")
    return (
        _MODEL
        + {
            "real": f"Dependencies are real, from {tools}, and the critical path is their longest chain.",
            "partly real": f"Some dependencies are real, from {tools}. The others are {inferred}.",
            "inferred": f"Dependencies are {inferred}. Jobs on the path may only have shared a slot.",
        }[dependencies.kind]
    )


def _cores(jobs: WithJobs, result: WhatIf) -> Iterator[str]:
    machine = (
        f" The profile's machine has {counted(jobs.recorded_cores, 'core')}." if jobs.recorded_cores else ""
    )
    yield f"It assumes an idle core for each job, and that jobs do not slow each other down.{machine}"
    if result.queued_ns and result.queued_ns > _NOTABLE_SHARE * (result.work_ns or 0):
        yield f"The recorded processes waited {TIME.show(result.queued_ns)} for a core, which is left out."
    if jobs.recorded_jobs is None:
        yield "No build tool was seen to run jobs, so their number changes nothing."
    elif jobs.jobs > jobs.recorded_jobs and result.dependencies and result.dependencies.kind != "real":
        yield f"A profile taken with {jobs.jobs} jobs or more would show more of the dependencies."


def _walls(jobs: WithJobs, result: WhatIf) -> Table:
    def row(label: str, ns: int | None, bounds: tuple[int, int] | None) -> _Wall:
        share = f"{percent((ns or 0) / result.wall_ns)} of wall" if result.wall_ns else ""
        return _Wall(label, ns or 0, share, _span(bounds, TIME))

    label = counted(jobs.jobs, "job")
    recorded = f"as recorded, {jobs.recorded_jobs} at once" if jobs.recorded_jobs else "as recorded"
    rows = [
        _Wall(recorded, result.wall_ns or 0, "", ""),
        row(f"{label}, about", jobs.unchanged_wall_ns, jobs.unchanged_wall_range_ns),
    ]
    if jobs.wall_ns != jobs.unchanged_wall_ns or (result.price and result.price.work_saved_ns):
        rows.append(row(f"{label} and the change, about", jobs.wall_ns, jobs.wall_range_ns))
    build, share, span = (Column(key, key, Unit.NAME) for key in ("build", "share", "range"))
    return Table([build, Column("wall_ns", "wall time", TIME), share, span], rows)


def _span(bounds: tuple[int, int] | None, measure: Measure) -> str:
    texts = [measure.show(bound) for bound in bounds or ()]
    return " to ".join(texts) if len(set(texts)) > 1 else ""


def _price(price: Price, result: WhatIf) -> Table:
    def row(label: str, amount: int, bounds: tuple[int, int] | None, whole: str) -> _Saved:
        measure, total = (TIME, result.wall_ns) if whole == "wall" else (result.measure, result.work_ns)
        share = f"{percent(amount / total)} of {whole}" if total else ""
        return _Saved(label, amount, share, _span(bounds, measure))

    label = "work" if len(set(price.work_saved_range_ns)) == 1 else "work, at most"
    rows = [row(label, price.work_saved_ns, price.work_saved_range_ns, "work")]
    if price.wall_saved_ns is not None and not result.with_jobs:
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


def _label(row: PathRow) -> str:
    """A step that is named after an output says no more than the file does. A crate or a target does."""
    if row.file and row.step and not {"/", "."} & set(row.step):
        return f"{row.program} ({row.step}) {row.file}"
    return f"{row.program} {row.file or row.step or ''}".rstrip()


def _path(result: WhatIf, top: int | None) -> Table:
    """The longest parts, in their order."""
    path = result.critical_path
    longest = sorted(range(len(path)), key=lambda at: -path[at].ns)[: limit(top, _PATH_ROWS)]
    rows = [path[at] for at in sorted(longest)]
    title = "critical path afterwards" if result.price else "critical path"
    columns = [
        Column("name", title, Unit.NAME, _label),
        Column("ns", "time", TIME),
        Column("bar", "", Unit.BAR, lambda row: row.ns, False),
    ]
    rest_ns = sum(row.ns for row in path) - sum(row.ns for row in rows)
    return Table(columns, rows, more_rows(len(path) - len(rows), ns=rest_ns))
