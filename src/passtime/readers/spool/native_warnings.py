"""Warnings about native processes whose passes a run did not get, or got at a price."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from passtime.compilers import COMPILERS, compiler_of
from passtime.model.wording import some
from passtime.readers.spool.family import CACHE, Member

_UNTIMED = {
    "no room": "the temporary folder had under 256 MiB free, or files are limited in size. Set TMPDIR.",
    "disk full": "the temporary folder had no room for its trace. Set TMPDIR, or a --granularity.",
    "would show": "timing would have changed the output, given its flags.",
    "own timing": "its flags ask for timing of its own, which must stay in seconds.",
    "too old": "it is too old to time its passes.",
    "failed": "it failed.",
    "silent": "it gave no timing.",
    "broken": "it failed with timing on, and was repeated without.",
    "repeated": "it crashed, with timing on and without.",
    "crashed": "it crashed, and could not safely be repeated. Does it crash without passtime too?",
}
_NOTABLE_SHARE = 0.02
_PROBE_NS = 50_000_000
"""A program that has used less CPU time may only have been asked for its version."""

_AS_USER = "it ran as another user. Run passtime as that user"
_IN_SANDBOX = "it ran in a sandbox that hides passtime's files. Run passtime inside it"
_CAUSES = {
    **dict.fromkeys(("setpriv", "su", "runuser", "gosu", "chpst", "setuidgid"), _AS_USER),
    **dict.fromkeys(("unshare", "bwrap", "chroot", "firejail", "nsjail", "linux-sandbox"), _IN_SANDBOX),
    **{name: each.unfollowed for name, each in COMPILERS.items() if each.unfollowed},
    "inner run": "it ran under another `passtime run`, whose profile has them",
}
_ANY_CAUSE = (
    "it ran as another user, in a sandbox or with another temporary folder, or was started without the C "
    "library. Run passtime where the compiler runs"
)


def compile_warnings(members: Sequence[Member]) -> Iterator[str]:
    yield from _untimed(members)
    yield from _unfinished(members)
    yield from _expensive_timers(members)
    unloaded = {m.process.program for m in members if not m.was_loaded and not m.process.source}
    known = "|".join(each.by_hand.programs for each in COMPILERS.values() if each.by_hand)
    if programs := sorted(name for name in unloaded if not re.fullmatch(known, name)):  # those get a remedy
        yield (
            f"passtime could not attach to {some(programs)} (static, set-user-ID or for another kind of "
            "system). Their passes are missing, and their CPU time includes any children that were not seen."
        )


def unfollowed_warnings(members: Sequence[Member]) -> Iterator[str]:
    hints = dict(_by_hand(members))
    yield from hints.values()
    yield from _lost(members, {COMPILERS[tool].unfollowed for tool in hints})


def _by_hand(members: Sequence[Member]) -> Iterator[tuple[str, str]]:
    """For a known compiler that did notable work, and none of whose runs was attached to."""
    attached = {member.tool for member in members}
    untimed_ns: Counter[tuple[str, ...]] = Counter()
    for member in members:
        if not member.process.source and not member.excuse:
            names = (*member.programs, member.process.program)
            untimed_ns[names] += (member.process.cpu_ns or 0) + member.unseen_ns
    least_ns = max(_NOTABLE_SHARE * sum(member.process.cpu_ns or 0 for member in members), _PROBE_NS)
    for tool, compiler in COMPILERS.items():
        if (way := compiler.by_hand) and tool not in attached:
            is_named = re.compile(way.programs).fullmatch
            if sum(ns for names, ns in untimed_ns.items() if any(map(is_named, names))) > least_ns:
                yield (
                    tool,
                    (
                        f"No passes of {tool} were seen: {way.reason}. To get them, {way.step}, and use "
                        f"`passtime run --collect {way.collect}`."
                    ),
                )


def _lost(members: Sequence[Member], explained: set[str | None]) -> Iterator[str]:
    """CPU time that the kernel has counted, and of which no process has told."""
    lost_ns: Counter[str] = Counter()
    programs: dict[str, set[str]] = {}
    for member in members:
        if ns := (member.process.cpu_ns or 0) if member.went_silent else member.unseen_ns:
            names = (name for each in (member, *member.ancestors()) for name in _clues(each))
            cause = next(filter(None, map(_CAUSES.get, names)), _ANY_CAUSE)
            lost_ns[cause] += ns
            programs.setdefault(cause, set()).add(member.process.program)
    cpu_ns = sum((member.process.cpu_ns or 0) + member.unseen_ns for member in members)
    for cause, ns in lost_ns.items():
        if ns > _NOTABLE_SHARE * cpu_ns and cause not in explained:
            yield (
                f"passtime could not follow what {some(sorted(programs[cause]))} started, which took "
                f"{ns / cpu_ns:.0%} of the CPU time and has no passes: {cause}."
            )


def _clues(member: Member) -> list[str]:
    return [member.excuse or "", *reversed(member.programs)]


def _untimed(members: Sequence[Member]) -> Iterator[str]:
    counts: Counter[tuple[str | None, str]] = Counter()
    for member in members:
        status, reason = member.process.status, next(reversed(member.untimed), None)
        if reason == "repeated" and status == 0:
            reason = "broken"
        elif reason is None and _gave_nothing(member) and status is not None and status >= 0:
            reason = "failed" if status else "silent"
        if reason:
            counts[member.tool, reason] += 1
    for (tool, reason), count in counts.items():
        runs = f"1 run of {tool} has" if count == 1 else f"{count:,} runs of {tool} have"
        meanings = {**_UNTIMED, **compiler_of(tool).untimed}
        yield f"{runs} CPU time but no passes: {meanings.get(reason, reason)}"


def _gave_nothing(member: Member) -> bool:
    """Whether it is a compiler without passes, and with no warning that says why."""
    process = member.process
    return member.tool not in (None, CACHE) and not (process.source or process.warnings or member.untimed)


def _unfinished(members: Sequence[Member]) -> Iterator[str]:
    compilers = [member.process for member in members if _gave_nothing(member)]
    if files := sorted({p.file or p.program for p in compilers if p.status is None or p.status < 0}):
        yield (
            f"The compile of {some(files)} was killed, or was still running at the end. "
            "It has CPU time but no passes."
        )


def _expensive_timers(members: Sequence[Member]) -> Iterator[str]:
    for tool, compiler in COMPILERS.items():
        timed = [m.process for m in members if m.tool == tool and m.process.timer_cost_ns]
        cost, passes = sum(p.timer_cost_ns or 0 for p in timed), sum(p.passes_ns for p in timed)
        if compiler.timer_cost_warning and cost > _NOTABLE_SHARE * passes > 0:
            yield compiler.timer_cost_warning.format(share=cost / passes)
