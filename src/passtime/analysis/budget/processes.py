"""The processes view."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import astuple

from passtime.analysis.selection import Selection
from passtime.model.sums import plus


class ProcessRow(Struct, frozen=True):
    """The start and the end count from the earliest start in the process's run."""

    pid: int | None
    parent: int | None
    program: str
    file: str | None
    start_ns: int | None
    end_ns: int | None
    work_ns: int | None
    cpu_ns: int | None
    peak_bytes: int | None
    status: int | None
    crate: str | None


def process_rows(selection: Selection) -> list[ProcessRow]:
    """The costliest first. Under a selection, `work_ns` is the selected time, and never zero."""
    rows = [row for row in every_process(selection) if row.work_ns != 0 or not selection.query.selects]
    return sorted(rows, key=_costliest_first)


def every_process(selection: Selection) -> Iterator[ProcessRow]:
    """In the profile's order."""
    processes = selection.profile.processes
    origins: dict[int | None, int] = {}
    for p in processes:
        for moment in (p.start_ns, p.end_ns):
            if moment is not None:
                origins[p.run] = min(moment, origins.get(p.run, moment))
    for p in processes:
        work = plus(selection.passes_ns(p), selection.unattributed_ns(p))
        if p.was_not_counted and not selection.query.selects:
            work = None
        start, end = (plus(moment, -origins.get(p.run, 0)) for moment in (p.start_ns, p.end_ns))
        yield ProcessRow(
            p.pid, p.parent, p.program, p.file, start, end, work, p.cpu_ns, p.peak_bytes, p.status, p.crate
        )


def _costliest_first(row: ProcessRow) -> tuple[object, ...]:
    # Every field takes part, so that the order in which profiles were merged never shows.
    ties = ((value is None, value) for value in astuple(row))
    return (-(row.work_ns or 0), -(row.cpu_ns or 0), *ties)
