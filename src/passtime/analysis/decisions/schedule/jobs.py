"""The tree of a build's processes, as jobs.

A *runner* is a process that runs jobs in a number of slots, as make does. A runner inside a job of another is
taken to share that one's slots, as make's jobserver has it. So that job, and all between the two, are *open*:
their children are scheduled with the outer runner's. A *group* is a job that is not open, with all that it
schedules.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.steps import Graph, Step
from passtime.recorder import RUNTIME_TOOL

BRIEF_NS = 20_000_000
"""A slot that is empty for this long is only being refilled."""
COMPILE = frozenset(["a compile"])
"""The kind of every job in which `run` saw a file compiled, whatever its language."""

_BUILD_TOOLS = ("make", "gmake", "ninja", "ninja-build", "samu", "cargo")
_MAX_CLIENTS = 256


class Guess(IntEnum):
    """How to settle what the profile does not tell."""

    LIKELY = 0
    TIGHT = 1
    """Every job waited for all that ended before it. A crate's metadata comes as late as it can."""
    LOOSE = 2
    """No job waited for more than one. A crate's metadata comes as early as it can."""


class Wait(NamedTuple):
    """What a job waits for among its siblings, besides the nodes of its step."""

    ended: int = 0
    """So many of them, in the order of their ends."""
    job: "Job | None" = None


@dataclass(eq=False, slots=True)
class Job:
    index: int
    """Of its process, or -1 for the root that stands for the whole run."""
    start: int
    end: int
    program: str = ""
    work: int = 0
    queued: int = 0
    kind: frozenset[str] = frozenset()
    has_file: bool = False
    """Whether it or a descendant has one."""
    step: Step | None = None
    graph: Graph | None = None

    parent: "Job | None" = None
    children: list["Job"] = field(default_factory=list)
    """In the order of their starts."""
    alone: int = 0
    """How long it ran with no child running."""
    slots: int = 0
    """For a group, how many jobs it may run at once."""
    is_runner: bool = False
    holds_runner: bool = False
    is_open: bool = False
    is_real: bool = False
    """Whether its children are scheduled by their steps."""

    waits: tuple[Wait, ...] = (Wait(),) * len(Guess)
    """By guess."""
    delay: int = 0
    """The time that its parent took to start it."""
    delays_all: bool = False
    """Whether that time holds up every later sibling too."""
    metadata: int | None = None
    """How long after its start it had the metadata that a sibling waits for."""

    @property
    def length(self) -> int:
        return self.end - self.start

    def elapsed(self, work: int) -> int:
        """Each part of the work has its share of the wait for a core."""
        return work + (work * self.queued // self.work if self.work else 0)


def job_tree(profile: Profile) -> list[Job]:
    """The root, and then every job after its parent. A server that outlived its parent is absent."""
    jobs = [_root(profile)]
    for job in jobs:  # which grows
        jobs += job.children
    for job in reversed(jobs):
        if job.children:
            _sum_up(job)
        else:
            job.alone = job.length
    for job in jobs:
        parent = job.parent
        job.is_open = parent is not None and (parent.is_runner or parent.is_open) and job.holds_runner
    return jobs


def members(group: Job) -> list[Job]:
    """The jobs that a group schedules, each after its parent."""
    found = list(group.children)
    for job in found:  # which grows
        found += job.children if job.is_open else ()
    return found


def moments(jobs: Sequence[Job]) -> Iterator[tuple[int, Job, bool]]:
    """Each start (True) and end, in order. Of two jobs that start at once, the first given comes first."""
    events = [(job.start, 1, place) for place, job in enumerate(jobs)]
    # An end comes before a start at the same time, but never before its own.
    events += [(job.end, 0 if job.length else 2, ~place) for place, job in enumerate(jobs)]
    for time, rank, place in sorted(events):
        yield time, jobs[place if rank == 1 else ~place], rank == 1


def _root(profile: Profile) -> Job:
    processes = profile.processes
    jobs = [_job(index, process, profile) for index, process in enumerate(processes)]
    root = Job(-1, min(job.start for job in jobs), max(job.end for job in jobs))
    by_id = {process.id: job for process, job in zip(processes, jobs, strict=True) if process.id}
    # A parent that has come earlier in this order cannot be the job's own descendant.
    homes: dict[Job, Job] = {}
    served: list[tuple[Job, Job]] = []
    for job in sorted(jobs, key=lambda job: (job.start, -job.end)):
        process = processes[job.index]
        parent = by_id.get(process.parent_id or "")
        home = homes.get(parent, root) if parent else root
        is_adopted = home is not parent and bool(process.id and root.children)
        if process.status is None if is_adopted else job.end > home.end:
            homes[job] = home  # a server that outlives its parent
            continue
        homes[job] = job
        if not is_adopted:
            job.parent = home
            home.children.append(job)
        else:
            job.step = None
            served.append((job, home))
    _give_to_clients(served, root)
    if root.children:
        root.end = max(child.end for child in root.children)
    return root


def _give_to_clients(served: Sequence[tuple[Job, Job]], root: Job) -> None:
    """A server's child, such as a compile under sccache, works for the idle process that ends next.

    Each comes with the job that started the server, which gets it if there is no such process.
    """
    jobs = [root] if served else []
    for job in jobs:  # which grows
        jobs += job.children
    idle = [job for job in jobs if not job.children and 2 * (job.work + job.queued) < job.length]
    idle.sort(key=attrgetter("end"))
    for job, home in served:
        first = bisect_left(idle, job.end, key=attrgetter("end"))
        waiting = (each for each in idle[first : first + _MAX_CLIENTS] if _free_since(each) <= job.start)
        client = next(waiting, home)
        if job.end <= client.end:
            job.parent = client
            client.children.append(job)


def _free_since(client: Job) -> int:
    return client.children[-1].end if client.children else client.start


def _job(index: int, process: Process, profile: Profile) -> Job:
    return Job(
        index,
        process.start_ns or 0,
        process.end_ns or 0,
        process.program,
        process.passes_ns + (process.unattributed_ns or 0),
        process.queued_ns or 0,
        COMPILE if process.file and process.id else _kind(process, profile),
        process.file is not None,
        process.step,
        process.graph,
    )


def _kind(process: Process, profile: Profile) -> frozenset[str]:
    """Its program and its outermost passes, without the rows that any process may or may not have."""
    tree, passes = profile.names.calls, profile.names.passes
    outermost = (passes[tree.labels[node]] for node in process.calls.node if tree.parents[node] < 0)
    return frozenset([process.program, *(name for tool, name in outermost if tool != RUNTIME_TOOL)])


def _sum_up(job: Job) -> None:
    children = job.children
    children.sort(key=lambda child: (child.start, child.end))
    kinds = [job.kind, *(child.kind for child in children)]
    job.kind = COMPILE if COMPILE in kinds else job.kind.union(*kinds)
    job.alone, running, before = job.length, 0, job.start
    for time, _, starts in moments(children):
        job.alone -= time - before if running else 0
        running, before = running + (1 if starts else -1), time
        job.slots = max(job.slots, running)
    compiles = [child for child in children if child.has_file]
    job.has_file |= bool(compiles)
    job.is_runner = (
        job.graph is not None
        or job.program in _BUILD_TOOLS
        or any(later.start < earlier.end for earlier, later in pairwise(compiles))
        or (job.index < 0 and len(compiles) > 1)
    )
    # The parts of a pipeline take no slot each, so a runner among them keeps its own slots.
    job.holds_runner = job.is_runner or (job.slots == 1 and any(child.holds_runner for child in children))
