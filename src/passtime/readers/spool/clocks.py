"""Brings the passes of all processes onto the run's one clock."""

from collections.abc import Callable

from msgspec.structs import replace

from passtime.model.process import Process
from passtime.model.tables import amounts

_NEGLIGIBLE_SHARE = 0.02


def scale(process: Process, scaled: Callable[[int], int]) -> None:
    for table in (process.calls, process.subjects, process.tags):
        table.flat_ns = amounts(map(scaled, table.flat_ns))
    process.stated.total_ns = amounts(map(scaled, process.stated.total_ns))
    process.stated.excess_ns = amounts(map(scaled, process.stated.excess_ns))


def slow_down(process: Process, speedup: int) -> None:
    """For a trace whose clock ran so many times too fast."""
    scale(process, lambda ns: ns // speedup)
    process.hidden_ns = process.hidden_ns and process.hidden_ns // speedup
    if source := process.source:
        process.source = replace(source, resolution_ns=max(source.resolution_ns // speedup, 1))


def fit_to_cpu(process: Process, warning: str | None) -> None:
    """For passes in CPU time. They have no pauses, so they are on either clock of `run`, as is the one row
    of a process without timers."""
    assert process.source
    process.source, process.blocked_ns = replace(process.source, clock="wall"), 0
    cpu_ns, passes_ns = process.cpu_ns or 0, process.passes_ns
    if passes_ns > cpu_ns:
        scale(process, lambda ns: ns * cpu_ns // passes_ns)
        process.warnings += [warning] if warning else []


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
    scale(process, lambda ns: int(ns * factor))
    process.warnings.append(
        f"The timers of {process.program} do not tell when it was off the processor, so its passes were all "
        "scaled alike to leave that time out. That happens with the first release of passtime.h, and with "
        "your own -ftime-report."
    )
