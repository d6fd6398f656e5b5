"""Guesses what each job waited for, from who started whom and when.

The most jobs that a group ever ran at once is its number of slots. A job's start has one of three causes:

    a slot     All slots were busy just before and just after. It was ready when the job before it was, unless
               it is another kind of job, such as a link, or the goal of a serial build. Those are taken to
               need all that had ended.
    one job    Slots were idle, so it waited for the sibling that ended last.
    all jobs   As before, but no sibling was running either. Only the next of a chain of like jobs is taken to
               need just one, and not even that if it is the last, because the goal needs everything.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from statistics import median

from passtime.analysis.decisions.schedule.jobs import BRIEF_NS, COMPILE, Guess, Job, Wait, moments

_BRIEF_SHARE = 0.05
"""Refilling a slot may also take this share of a usual job."""
_MINOR_NS, _MINOR_SHARE = 50_000_000, 0.1
"""A job that compiles nothing and takes less than this, or this share of a usual compile, says nothing of
the order. make runs each line of a recipe on its own, so there may be an `echo` before every compile."""


class Occupancy:
    """When all of a group's slots were busy. An open job takes a slot only while it has no child running."""

    def __init__(self, group: Job, jobs: Sequence[Job]) -> None:
        levels, level, running = [], 0, Counter[Job | None]()
        for time, job, starts in moments(jobs):
            running[job.parent] += 1 if starts else -1
            if job.parent is group or running[job.parent] != starts:
                level += 1 if starts else -1
                levels.append((time, level))
        self.slots = max(1, *(level for _, level in levels))
        full = [at for at, (_, level) in enumerate(levels[:-1]) if level == self.slots]
        self._starts, self._ends = [levels[at][0] for at in full], [levels[at + 1][0] for at in full]
        self._brief = max(BRIEF_NS, _BRIEF_SHARE * median(job.length for job in jobs))
        compiles = [job.length for job in jobs if job.kind == COMPILE and not job.is_open]
        self._minor = max(_MINOR_NS, _MINOR_SHARE * median(compiles or [0]))

    def last_full(self, time: int) -> int | None:
        before = bisect_left(self._starts, time)
        return min(self._ends[before - 1], time) if before else None

    def was_refilled(self, time: int) -> bool:
        last, following = self.last_full(time), bisect_right(self._ends, time)
        if last is None or following == len(self._starts):
            return False
        return self.slots == 1 or max(self._starts[following], time) - last <= self._brief

    def is_minor(self, job: Job) -> bool:
        return job.kind != COMPILE and job.length - job.queued < self._minor


def infer_waits(parent: Job, occupancy: Occupancy) -> None:
    """Set the `waits` and the `delay` of its children."""
    major = [child for child in parent.children if not occupancy.is_minor(child)]
    last = major[-1] if major else parent.children[0]
    trigger: Job | None = None
    latest_major: Job | None = None
    waits, ended, running, is_ending = (Wait(),) * len(Guess), 0, 0, False
    for time, child, starts in moments(parent.children):
        running += 1 if starts else -1
        if not starts:
            trigger, ended = child, ended + 1
            continue
        everything, one = Wait(ended), Wait(job=trigger)
        is_minor = occupancy.is_minor(child)
        if not parent.is_runner and parent.slots == 1:
            likely = loose = everything
        elif occupancy.was_refilled(time):
            is_like = latest_major and (is_minor or (child.kind == latest_major.kind and not child.is_open))
            is_goal = child is last and occupancy.slots == 1 and child.kind != COMPILE
            is_like = (is_like and not is_ending and not is_goal) or not parent.is_runner
            likely, loose = waits[Guess.LIKELY] if is_like else everything, waits[Guess.LOOSE]
        else:
            is_in_chain = trigger and trigger.waits[Guess.LOOSE].job and trigger.kind == child.kind
            needs_all = running == 1 and (child is last or not is_in_chain)
            likely, loose = everything if needs_all else one, one
        child.waits = waits = likely, everything, loose
        free = trigger.end if trigger else parent.children[0].start
        child.delay = time - max(free, occupancy.last_full(time) or free)
        latest_major = latest_major if is_minor else child
        is_ending |= child is last
