"""Replays a build's processes with some of their work taken out, to estimate its new wall time.

A profile has no dependencies, only who started whom and when. So under each parent, the most children that
ever ran at once is taken as its number of slots, and each child's start is put down to one of three causes:

    a slot     All slots were busy just before and just after. It starts, in order, when any is free.
    one job    Slots were idle, so it waited for the child that ended last.
    all jobs   As before, but nothing else was running and it is another kind of job: a link, say.

Other guesses at the causes give the range. All times here are elapsed, and include waiting for a core.
"""

from bisect import bisect_right, insort
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from statistics import median

from passtime.model.measures import TIME
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.recorder import RUNTIME_TOOL

_BRIEF_NS, _BRIEF_SHARE = 20_000_000, 0.05
"""A slot that is empty for this long, or for this share of a usual job, is only being refilled."""


class Guess(Enum):
    LIKELY = auto()
    TIGHT = auto()
    """Every job waited for all that ended before it."""
    LOOSE = auto()
    """No job waited for more than one."""


class _Cause(Enum):
    SLOT = auto()
    ONE_JOB = auto()
    ALL_JOBS = auto()


@dataclass(eq=False)
class _Job:
    index: int
    """Of its process, or -1 for the root that stands for the whole run."""
    start: int
    end: int
    busy: int = 0
    """Its work, and the time for which that was queued."""
    kind: frozenset[str] = frozenset()
    children: list["_Job"] = field(default_factory=list)
    slots: int = 0
    alone: int = 0
    """How long it ran with no child running."""
    cause: _Cause = _Cause.ONE_JOB
    trigger: "_Job | None" = None
    """The sibling that ended last before it started."""


@dataclass
class Replayed:
    wall_ns: int
    path: dict[int, int]
    """The critical path in order: by a process's index, the time on it that is not its children's."""


def can_replay(profile: Profile) -> bool:
    """It takes a timeline, and work that is time."""
    return profile.wall_ns is not None and profile.measure() is TIME


def elapsed_ns(process: Process, work_ns: int) -> int:
    """How long some of a process's work took. Each part of the work has its share of the wait for a core."""
    whole_ns = _work_ns(process)
    return work_ns + (work_ns * (process.queued_ns or 0) // whole_ns if whole_ns else 0)


def _work_ns(process: Process) -> int:
    return process.passes_ns + (process.unattributed_ns or 0)


class Replay:
    """Only for a profile that `can_replay`."""

    def __init__(self, profile: Profile) -> None:
        self._jobs = [_root(profile)]
        for job in self._jobs:  # which grows, so that parents come before their children
            self._jobs += job.children
        for job in reversed(self._jobs):
            job.children.sort(key=lambda child: (child.start, child.end))
            job.kind = job.kind.union(*(child.kind for child in job.children))
            _find_causes(job)
        self.alone_ns = {job.index: job.alone for job in self._jobs}
        """By process, how long it ran with no child running. A server that outlived its parent is absent."""

    def run(
        self, saved_ns: Sequence[int] | None = None, guess: Guess = Guess.LIKELY, removed: Container[int] = ()
    ) -> Replayed:
        """`saved_ns` has an elapsed time for each process. Those in `removed` are left off the path."""
        lengths: dict[_Job, int] = {}
        chains: dict[_Job, list[_Job]] = {}
        for job in reversed(self._jobs):
            saved = saved_ns[job.index] if saved_ns and job.index >= 0 else 0
            lengths[job], chains[job] = _schedule(job, saved, lengths, guess)
        path, pending = {}, [self._jobs[0]]
        while pending:
            job = pending.pop()
            if job.index >= 0 and job.index not in removed:
                path[job.index] = max(lengths[job] - sum(map(lengths.__getitem__, chains[job])), 0)
            pending += chains[job]
        return Replayed(lengths[self._jobs[0]], path)


def _root(profile: Profile) -> _Job:
    processes = profile.processes
    jobs = [
        _Job(index, p.start_ns or 0, p.end_ns or 0, elapsed_ns(p, _work_ns(p)), _kind(p, profile))
        for index, p in enumerate(processes)
    ]
    root = _Job(-1, min(job.start for job in jobs), max(job.end for job in jobs))
    by_id = {process.id: job for process, job in zip(processes, jobs, strict=True) if process.id}
    # A parent that has come earlier in this order cannot be the job's own descendant.
    homes: dict[_Job, _Job] = {}
    for job in sorted(jobs, key=lambda job: (job.start, -job.end)):
        parent = by_id.get(processes[job.index].parent_id or "")
        home = homes.get(parent, root) if parent else root
        if job.end > home.end:
            homes[job] = home  # a server that outlives its parent. Its children work for that parent.
        else:
            homes[job] = job
            home.children.append(job)
    if root.children:
        root.end = max(child.end for child in root.children)
    return root


def _kind(process: Process, profile: Profile) -> frozenset[str]:
    """Its program and its outermost passes, without the rows that any process may or may not have."""
    tree, passes = profile.names.calls, profile.names.passes
    outermost = (passes[tree.labels[node]] for node in process.calls.node if tree.parents[node] < 0)
    return frozenset([process.program, *(name for tool, name in outermost if tool != RUNTIME_TOOL)])


def _find_causes(parent: _Job) -> None:
    children = parent.children
    parent.alone = parent.end - parent.start
    if not children:
        return
    levels = list(_levels(children))
    parent.slots = max(running for *_, running in levels)
    brief = max(_BRIEF_NS, _BRIEF_SHARE * median(child.end - child.start for child in children))
    trigger, full_until, starting, before = None, None, [], parent.start
    for time, child, starts, running in levels:
        if running - (1 if starts else -1):
            parent.alone -= time - before
        before = time
        if not starts:
            trigger = child
            full_until = time if running + 1 == parent.slots else full_until
            continue
        child.trigger = trigger
        if trigger and running == 1 and child.kind != trigger.kind:
            child.cause = _Cause.ALL_JOBS
        starting.append(child)
        if running == parent.slots:
            for each in starting if full_until is not None and time - full_until <= brief else ():
                each.cause = _Cause.SLOT
            starting = []


def _levels(children: Sequence[_Job]) -> Iterator[tuple[int, _Job, bool, int]]:
    """Each start and end in order, with the number of children that are running after it."""
    events = [(child.start, 1, place) for place, child in enumerate(children)]
    # An end comes before a start at the same time, but never before its own.
    events += [(c.end, 0 if c.end > c.start else 2, place) for place, c in enumerate(children)]
    running = 0
    for time, rank, place in sorted(events):
        running += 1 if rank == 1 else -1
        yield time, children[place], rank == 1, running


def _schedule(parent: _Job, saved: int, lengths: dict[_Job, int], guess: Guess) -> tuple[int, list[_Job]]:
    """The parent's new length, and the children on its critical path, last first.

    Its own saving shortens the time when it ran alone, in the proportion that its work fell there.
    """
    pace = 1 - saved / max(parent.alone, parent.busy, 1)
    ends: dict[_Job | None, int] = {None: 0}
    held_by: dict[_Job, _Job | None] = {}
    by_end = sorted(parent.children, key=lambda child: child.end)
    slots: list[_Job | None] = [None] * parent.slots  # the latest job of each, by its end
    ended, last_ended, last_start = 0, None, 0
    for child in parent.children:
        while by_end[ended].end <= child.start and by_end[ended] in ends:
            last_ended = max(last_ended, by_end[ended], key=ends.__getitem__)
            ended += 1
        cause = _Cause.ALL_JOBS if guess is Guess.TIGHT else child.cause
        cause = _Cause.ONE_JOB if guess is Guess.LOOSE and cause is _Cause.ALL_JOBS else cause
        holder = {_Cause.SLOT: None, _Cause.ONE_JOB: child.trigger, _Cause.ALL_JOBS: last_ended}[cause]
        slot = slots.pop(max(bisect_right(slots, ends[holder], key=ends.__getitem__) - 1, 0))
        held_by[child] = max(holder, slot, key=ends.__getitem__)
        delay = child.start - (child.trigger.end if child.trigger else parent.start)
        start = ends[held_by[child]] + round(pace * delay)
        if cause is _Cause.SLOT:
            start = last_start = max(start, last_start)
        ends[child] = start + lengths[child]
        insort(slots, child, key=ends.__getitem__)

    chain, job = [], slots[-1] if slots else None
    length = ends[job] + round(pace * (parent.end - (by_end[-1].end if by_end else parent.start)))
    while job is not None:
        chain.append(job)
        job = held_by[job]
    # Work that it did while its children ran still has to be done.
    rest = min(parent.busy, parent.end - parent.start) * (1 - saved / max(parent.busy, 1))
    return (length, chain) if length >= rest else (round(rest), [])
