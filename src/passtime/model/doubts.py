"""The warnings that follow from a profile's processes. No order of merging can alter them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from passtime.model.process import Process

OVERLOAD = 1.25


def doubts(processes: Sequence[Process]) -> Iterator[str]:
    repeats = Counter(warning for process in processes for warning in set(process.warnings))
    for warning, count in sorted(repeats.items()):
        yield warning if count == 1 else f"{warning} ({count:,} processes)"
    yield from _overload(processes)


def _overload(processes: Sequence[Process]) -> Iterator[str]:
    timed = [p for p in processes if p.source and p.source.clock == "wall" and p.cpu_ns is not None]
    in_passes = sum(p.passes_ns for p in timed)
    cpu = sum(p.cpu_ns or 0 for p in timed)
    if cpu and in_passes > OVERLOAD * cpu:
        yield (
            f"Time in passes is {in_passes / cpu:.1f} times the CPU time, so it includes time spent off the "
            "processor: an overloaded machine, threads waiting for the GIL, sleep or I/O. "
            "Run fewer jobs at once for truer shares."
        )
