"""Brings the passes of all processes onto the run's one clock."""

from msgspec.structs import replace

from passtime.model.process import Process
from passtime.model.tables import amounts

_NEGLIGIBLE_SHARE = 0.02


def put_on_clock(process: Process, cpu_only: bool) -> None:
    """Most timers have noted their pauses, and are right already. The others can only be scaled."""
    if process.source is None:
        return
    if cpu_only:
        process.source = replace(process.source, clock="cpu")
    if process.blocked_ns is not None or not (passes_ns := process.passes_ns):
        return
    cpu_ns, queued_ns = process.cpu_ns or 0, process.queued_ns or 0
    factor = 1 - queued_ns / max(passes_ns, cpu_ns + queued_ns)
    if cpu_only:
        factor = min(factor, cpu_ns / passes_ns)
    if factor > 1 - _NEGLIGIBLE_SHARE:
        return
    for table in (process.calls, process.subjects, process.tags):
        table.flat_ns = amounts(int(ns * factor) for ns in table.flat_ns)
    stated = process.stated
    stated.total_ns = amounts(int(ns * factor) for ns in stated.total_ns)
    stated.excess_ns = amounts(int(ns * factor) for ns in stated.excess_ns)
    process.warnings.append(
        f"The timers of {process.program} do not tell when it was off the processor, so its passes were all "
        "scaled alike to leave that time out. That happens with the first release of passtime.h, and with "
        "your own -ftime-report."
    )
