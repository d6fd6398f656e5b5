"""Kinds of warning, and those that follow from a profile's processes, which no order of merging can alter."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from passtime.model.measures import BY_CLOCK, INSTRUCTIONS
from passtime.model.process import Process

OVERLOAD = 1.25
_NEGLIGIBLE_SHARE = 0.001


class WarningKind(NamedTuple):
    name: Literal["no passes", "not attached", "not followed"]
    about: str = ""
    """The module that could not be attached to, if it was one."""


def derived_warnings(processes: Sequence[Process]) -> Iterator[str]:
    repeats = Counter(warning for process in processes for warning in set(process.warnings))
    for warning, count in sorted(repeats.items()):
        yield warning if count == 1 else f"{warning} ({count:,} processes)"
    yield from _coarseness(processes)
    yield from unlike_clocks(processes)
    yield from _overload(processes)


def unlike_clocks(processes: Sequence[Process]) -> Iterator[str]:
    names: dict[str, set[str]] = {}
    for source in {process.source for process in processes if process.source}:
        names.setdefault(source.clock, set()).add(source.name)
    if len(names) > 1:
        clocks = "; ".join(f"{clock}: {', '.join(sorted(names[clock]))}" for clock in sorted(names))
        yield f"Times from unlike clocks are added together ({clocks}), so shares of work are only rough."


def _coarseness(processes: Sequence[Process]) -> Iterator[str]:
    traced = [process for process in processes if process.hidden_ns is not None]
    hidden_ns, work_ns = sum(p.hidden_ns or 0 for p in traced), sum(p.passes_ns for p in traced)
    if hidden_ns > _NEGLIGIBLE_SHARE * work_ns:
        amount = f"{hidden_ns / 1e9:,.2f} s" if hidden_ns >= 1e9 else f"{hidden_ns / 1e6:.3g} ms"
        if any(p.source and p.source.clock in BY_CLOCK for p in traced):
            amount = INSTRUCTIONS.show(hidden_ns)
        share = f" ({min(hidden_ns / work_ns, 1):.1%} of the traces' work)" if work_ns else ""
        yield (
            f"The granularity of the traces hides about {amount}{share} in spans too short to be written. "
            "That time is in the flat time of their callers, and cumulative times use the stated totals. "
            "For true flat times, compile with -ftime-trace-granularity=0."
        )


def _overload(processes: Sequence[Process]) -> Iterator[str]:
    timed = [p for p in processes if p.source and p.source.clock == "wall" and p.cpu_ns is not None]
    # Per process, so that one's unattributed CPU time does not make up for another's waiting.
    work = sum(max(p.passes_ns, p.cpu_ns or 0) for p in timed)
    cpu = sum(p.cpu_ns or 0 for p in timed)
    if not cpu or work <= OVERLOAD * cpu:
        return
    # The ratio is that of the report's headline, wherever that has both figures.
    whole = [p for p in processes if p.work_ns is not None and p.cpu_ns is not None]
    if len(whole) == len(processes):
        work, cpu = sum(p.work_ns or 0 for p in whole), sum(p.cpu_ns or 0 for p in whole)
    if all(p.blocked_ns is not None for p in timed):
        cause = "sleep, I/O, or threads waiting for a lock or the GIL. `run --clock cpu` leaves that out."
    else:
        cause = (
            "an overloaded machine, threads waiting for the GIL, sleep or I/O. These times are not corrected "
            "for it. Use `passtime run`, or run fewer jobs at once, for truer shares."
        )
    yield (
        f"Work is {work / cpu:.1f} times the CPU time, so the passes include time spent off the "
        f"processor: {cause}"
    )
