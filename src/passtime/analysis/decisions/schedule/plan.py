"""Turns a group of jobs into tasks, under a change, and schedules them.

Most jobs are one task. A crate that others start from is cut where its metadata is written. With another
number of jobs, a compiler that takes spare slots for its threads is cut further:

    front -+- lane - lane - lane - lane -+- tail
           +- lane - lane - lane - lane -+
           +- crates that need only the metadata
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from passtime.analysis.decisions.schedule.jobs import Guess, Job
from passtime.analysis.decisions.schedule.scheduler import Task, schedule

_GOES_ON = -1
"""The priority of a task that keeps the slot of the one before it."""
_MAX_LANES, _TASKS_PER_LANE = 16, 4


class Split(NamedTuple):
    """A job becomes `parts` jobs, each with the same dependencies, which share its work equally."""

    parts: int = 2
    repeated_ns: int = 0
    """The work that is not shared but done by every part, such as parsing the headers."""


@dataclass(frozen=True)
class Conditions:
    """What one replay assumes."""

    saved: Mapping[Job, int]
    """Work."""
    removed: frozenset[Job]
    splits: Mapping[Job, Split]
    """Their repeated time is elapsed."""
    jobs: int | None
    guess: Guess

    def elapsed(self, job: Job, work: int) -> int:
        return work if self.jobs else job.elapsed(work)

    def shortening(self, job: Job) -> int:
        """With another number of jobs each has a core, so its wait for one goes too."""
        ns = self.elapsed(job, self.saved.get(job, 0)) + (job.queued if self.jobs else 0)
        return max(ns, job.alone) if job in self.removed else ns

    def pace(self, job: Job) -> float:
        """A job's saving shortens the time when it ran alone, in the proportion that its work fell there."""
        return max(1 - self.shortening(job) / max(job.alone, job.work + job.queued, 1), 0)

    def least_length(self, job: Job) -> int:
        """Work that it did while its children ran still has to be done."""
        busy = job.work + job.queued
        return max(round(min(busy, job.length) * (1 - self.shortening(job) / max(busy, 1))), 0)


class Plan:
    """`lengths` has the new length of each of the group's jobs that is not open."""

    def __init__(self, group: Job, lengths: Mapping[Job, int], conditions: Conditions) -> None:
        self._lengths, self._conditions = lengths, conditions
        self._slots = conditions.jobs if group.is_runner and conditions.jobs else group.slots
        self._tasks: list[Task] = []
        self._owners: list[tuple[Job, int]] = []
        """Of each task, its job and the part of its length that is the delay of that job's parent."""
        self._depths: dict[Hashable, int] = {}
        self._is_real = False
        self._last = self._add_all(group)

    def length(self) -> int:
        return schedule(self._tasks, self._slots, self._depths).ends[self._last]

    def path(self) -> dict[Job, int]:
        """The time of each job on the critical path, in order. With real dependencies, slots play no part."""
        limits = (len(self._tasks), {}) if self._is_real else (self._slots, self._depths)
        path: dict[Job, int] = {}
        for index in schedule(self._tasks, *limits).chain(self._last):
            (job, delay), task = self._owners[index], self._tasks[index]
            if job.parent and delay:
                path[job.parent] = path.get(job.parent, 0) + delay
            if task.priority is not None:
                path[job] = path.get(job, 0) + task.length - delay
        return path

    def _add(self, job: Job, task: Task, delay: int = 0) -> int:
        self._tasks.append(task._replace(length=task.length + delay) if delay else task)
        self._owners.append((job, delay))
        return len(self._tasks) - 1

    def _join(self, job: Job, tasks: Sequence[int]) -> int:
        return tasks[0] if len(tasks) == 1 else self._add(job, Task(0, tasks, None))

    def _add_all(self, group: Job) -> int:
        """Returns the last task. An open job is added whole before its next sibling."""
        stack = [self._open(group, [], 0)]
        while True:
            siblings = stack[-1]
            if (child := next(siblings.remaining, None)) is None:
                end = self._close(stack.pop())
                if not stack:
                    return end
                stack[-1].add(siblings.parent, end, end)
                continue
            after, delay = self._needs(child, siblings), round(siblings.pace * child.delay)
            if child.delays_all:
                siblings.gate = self._add(siblings.parent, Task(delay, after, child.start))
                after, delay = [siblings.gate], 0
            if child.is_open:
                stack.append(self._open(child, after, delay))
            else:
                siblings.add(child, *self._add_job(child, after, delay))

    def _open(self, parent: Job, after: list[int], delay: int) -> "_Siblings":
        pace = self._conditions.pace(parent)
        head = round(pace * (parent.children[0].start - parent.start))
        if parent.is_real and parent.graph:
            self._is_real = True
            self._depths |= {(parent.index, name): depth for name, depth in parent.graph.pools.items()}
        return _Siblings(parent, pace, self._add(parent, Task(head, after, parent.start), delay))

    def _close(self, siblings: "_Siblings") -> int:
        parent = siblings.parent
        tail = round(siblings.pace * (parent.end - siblings.by_end[-1].end))
        return self._add(parent, Task(tail, list(siblings.ends.values()), _GOES_ON))

    def _needs(self, job: Job, siblings: "_Siblings") -> list[int]:
        wait, after = job.waits[self._conditions.guess], [siblings.gate]
        if wait.job:
            after.append(siblings.ends[wait.job])
        if wait.ended:
            after.append(self._first_ended(wait.ended, siblings))
        if job.step and siblings.parent.is_real:
            after += self._nodes(job.step.after, siblings)
            after += map(siblings.metadata.__getitem__, job.step.after_metadata)
        return after

    def _first_ended(self, count: int, siblings: "_Siblings") -> int:
        """Each such join builds on the one before, so that all together take linear room."""
        joins = siblings.first_ended
        if count not in joins:
            before = next(each for each in reversed(joins) if each < count)
            more = map(siblings.ends.__getitem__, siblings.by_end[before:count])
            joins[count] = self._join(siblings.parent, [joins[before], *more])
        return joins[count]

    def _nodes(self, nodes: Sequence[int], siblings: "_Siblings") -> Iterable[int]:
        assert siblings.parent.graph
        joins, tasks = siblings.parent.graph.joins, siblings.nodes
        pending = [node for node in nodes if node not in tasks]
        while pending:
            if (node := pending.pop()) in tasks:
                continue
            if missing := [each for each in joins[~node] if each not in tasks]:
                pending += [node, *missing]
            else:
                tasks[node] = self._join(siblings.parent, [tasks[each] for each in joins[~node]])
        return map(tasks.__getitem__, nodes)

    def _add_job(self, job: Job, after: list[int], delay: int) -> tuple[int, int]:
        """Returns the tasks that end with its metadata, and with itself."""
        front, lanes, threads, tail = self._phases(job)
        if (split := self._conditions.splits.get(job)) is None:
            return self._add_phases(job, after, delay, (front, lanes, threads, tail))
        repeated = min(split.repeated_ns, front)
        front = repeated + (front - repeated) // split.parts
        phases = front, lanes // split.parts, threads, tail // split.parts
        fronts, ends = zip(
            *(self._add_phases(job, after, delay, phases) for _ in range(split.parts)), strict=True
        )
        return self._join(job, fronts), self._join(job, ends)

    def _add_phases(
        self, job: Job, after: list[int], delay: int, phases: tuple[int, int, int, int]
    ) -> tuple[int, int]:
        front, lanes, threads, tail = phases
        pool = (job.parent.index, job.step.pool) if job.parent and job.step and job.step.pool else None
        first = self._add(job, Task(front, after, job.start, pool), delay)
        ends = [first] * (threads if lanes else 1)
        for lane in range(threads if lanes else 0):
            for _ in range(_TASKS_PER_LANE):
                length = lanes // (threads * _TASKS_PER_LANE)
                ends[lane] = self._add(job, Task(length, [ends[lane]], job.start if lane else _GOES_ON))
        return first, self._add(job, Task(tail, ends, _GOES_ON, pool)) if lanes or tail else first

    def _phases(self, job: Job) -> tuple[int, int, int, int]:
        """The length of its front, the work and the number of its lanes, and the length of its tail."""
        conditions, length, lanes, threads, last = self._conditions, self._lengths[job], 0, 1, 0
        saved = conditions.saved.get(job, 0)
        if conditions.jobs and job.step and job.step.threads > 1 and job.work > saved:
            work, threads = job.work - saved, min(job.step.threads, _MAX_LANES)
            lanes = max(min(job.step.parallel_ns, job.work), 0) * work // job.work
            # In one slot it has one thread at a time. Its children are the linker.
            last = min(sum(self._lengths.get(child, 0) for child in job.children), length)
            length = max(length, work + last)
        front = length - lanes - last
        if job.metadata is not None:
            cut = conditions.elapsed(job, saved)
            share = job.metadata / max(job.length, 1)
            moved = {Guess.LIKELY: share * cut, Guess.TIGHT: 0, Guess.LOOSE: cut}[conditions.guess]
            front = max(min(round(share * (length + cut) - moved), front), 0)
        return front, lanes, threads, length - front - lanes


class _Siblings:
    """The tasks of one parent's children so far."""

    def __init__(self, parent: Job, pace: float, gate: int) -> None:
        self.parent, self.pace = parent, pace
        self.gate = gate
        """What every further child waits for."""
        self.remaining = iter(parent.children)
        self.by_end = sorted(parent.children, key=lambda child: (child.end, not child.length))
        self.ends: dict[Job, int] = {}
        self.nodes: dict[int, int] = {}
        self.metadata: dict[int, int] = {}
        self.first_ended = {0: gate}

    def add(self, job: Job, metadata: int, end: int) -> None:
        self.ends[job] = end
        if job.step:
            self.metadata[job.step.number], self.nodes[job.step.number] = metadata, end
