"""Warnings about native processes whose passes a run did not get, or got at a price."""

from collections import Counter
from collections.abc import Iterator, Sequence

from passtime.launch.family import Member

_UNTIMED = {
    "no room": "the temporary folder had under 256 MiB free, or files are limited in size. Set TMPDIR.",
    "pipe": "the source came from a pipe, so the compile could not have been repeated if timing broke it.",
    "no twin": "passtime could not fork to time it.",
    "would show": "timing would have changed the output, given its flags.",
    "no table": "it printed no table of times.",
    "own profile": "it was given -Z self-profile already. `passtime report` reads those files.",
    "refused": "it did not accept -Z self-profile. passtime needs rustc 1.80 or later.",
    "failed": "it failed.",
    "broken": "it failed with timing on, and was repeated without.",
}
_DEAR_TIMING = 0.02


def gaps(members: Sequence[Member]) -> Iterator[str]:
    yield from _untimed(members)
    yield from _unfinished(members)
    yield from _cache_hits(members)
    yield from _dear_timing(members)
    if programs := sorted({m.process.program for m in members if not m.was_loaded and not m.process.source}):
        yield (
            f"passtime could not attach to {_some(programs)} (static, set-user-ID or for another kind of "
            "system). Their passes are missing, and their CPU time includes any children that were not seen."
        )


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def _untimed(members: Sequence[Member]) -> Iterator[str]:
    counts: Counter[tuple[str | None, str]] = Counter()
    for member in members:
        for reason in member.untimed:
            counts[
                member.tool, "broken" if reason == "failed" and member.process.status == 0 else reason
            ] += 1
    for (tool, reason), count in counts.items():
        runs = f"1 run of {tool} has" if count == 1 else f"{count:,} runs of {tool} have"
        yield f"{runs} CPU time but no passes: {_UNTIMED[reason]}"


def _unfinished(members: Sequence[Member]) -> Iterator[str]:
    compilers = [m.process for m in members if m.tool not in (None, "cache") and not m.process.source]
    if files := sorted({p.file or p.program for p in compilers if p.status is None or p.status < 0}):
        yield (
            f"The compile of {_some(files)} was killed, or was still running at the end. "
            "It has CPU time but no passes."
        )


def _cache_hits(members: Sequence[Member]) -> Iterator[str]:
    """A cache that was asked to compile, and under which no compiler was."""
    hits = {member for member in members if member.tool == "cache"}
    asked = len(hits)
    for member in members:
        ancestor = member.parent if member.tool else None
        while hits and ancestor is not None:
            if (member.process.end_ns or 0) > ancestor.named_ns:  # a shell may have become the cache since
                hits.discard(ancestor)
            ancestor = ancestor.parent
    if hits:
        caches = _some(sorted({member.process.program for member in hits}))
        yield (
            f"{len(hits):,} of {asked:,} compiles through a cache ({caches}) hit it or went to its server, "
            "and so have no passes. Turn the cache off (CCACHE_DISABLE=1) to see them."
        )


def _dear_timing(members: Sequence[Member]) -> Iterator[str]:
    timed = [m.process for m in members if m.tool == "gcc" and m.process.timer_cost_ns]
    cost, passes = sum(p.timer_cost_ns or 0 for p in timed), sum(p.passes_ns for p in timed)
    if cost > _DEAR_TIMING * passes > 0:
        yield (
            f"GCC's own timers take about {cost / passes:.0%} of its time, which distorts the shares: passes "
            "that start and stop most often, such as name lookup and parsing, look dearer than they are."
        )
