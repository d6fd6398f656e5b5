"""Replays a build's processes under a change, to estimate its new wall time and its critical path.

    replay = Replay(profile)
    replay.wall_saved(Scenario(saved_ns={index: ns}))
    replay.wall_saved(Scenario(splits={index: Split(2, repeated_ns)}))
    replay.wall_saved(Scenario(jobs=16))
    replay.run().path

An index is that of a process in the profile. Savings are work, and results are elapsed time.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from msgspec import Struct

from passtime.analysis.decisions.schedule.inferred import Occupancy, infer_waits
from passtime.analysis.decisions.schedule.jobs import Guess, Job, job_tree, members
from passtime.analysis.decisions.schedule.plan import Conditions, Plan, Split
from passtime.analysis.decisions.schedule.real import DamagedGraphError, take_waits
from passtime.model.measures import TIME
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.steps import Graph

__all__ = ["Dependencies", "Estimate", "Guess", "Replay", "Scenario", "Split", "can_replay", "elapsed_ns"]

_NEARLY_ALL = 0.95
"""Dependencies are called real if steps have this share of the time of all jobs."""


@dataclass(frozen=True)
class Scenario:
    saved_ns: Mapping[int, int] = field(default_factory=dict)
    """By process, the work that it no longer does. Added work is negative."""
    removed: Collection[int] = ()
    """The processes that would not run at all, so that their sleeps and waits go too."""
    splits: Mapping[int, Split] = field(default_factory=dict)
    """By process, how the job that it belongs to is split. Without a build tool the parts run in turn."""
    jobs: int | None = None
    """The number of jobs of every build tool, each on an idle core. None is the machine as it was."""


class Estimate(NamedTuple):
    ns: int
    range_ns: tuple[int, int]
    """Over all guesses."""


class Dependencies(Struct, frozen=True):
    kind: Literal["real", "partly real", "inferred"]
    real_from: list[str]
    """The tools whose graphs were used."""
    inferred_because: list[str]
    """For each tool whose graph was not, a clause that says why."""


@dataclass
class Replayed:
    wall_ns: int
    path: dict[int, int]
    """The critical path in order: by process, the time on it that is not its children's.

    With real dependencies it is their longest chain, and so less than the wall time if slots were short.
    """


def can_replay(profile: Profile) -> bool:
    """It takes a timeline, and work that is time."""
    return profile.wall_ns is not None and profile.measure() is TIME


def elapsed_ns(process: Process, work_ns: int) -> int:
    """How long some of a process's work took. Each part of the work has its share of the wait for a core."""
    whole_ns = process.passes_ns + (process.unattributed_ns or 0)
    return Job(0, 0, 0, work=whole_ns, queued=process.queued_ns or 0).elapsed(work_ns)


class Replay:
    """Only for a profile that `can_replay`."""

    def __init__(self, profile: Profile) -> None:
        self._jobs = job_tree(profile)
        self._by_index = {job.index: job for job in self._jobs}
        self._unchanged: dict[Guess, int] = {}
        self._wall_ns = profile.wall_ns or 0
        self.warnings: list[str] = []
        run = profile.processes[0].run
        host = None if run is None else profile.runs[run].host
        self.cores = host.cpus if host else None
        """Of the machine that the profile was taken on."""
        groups = [job for job in self._jobs if job.children and not job.is_open]
        self.jobs = max((self._prepare(group) for group in groups), default=0) or None
        """The most jobs that a build tool ran at once. None if there was no such tool."""
        self.dependencies = self._dependencies()

    def wall_saved(self, scenario: Scenario) -> Estimate:
        """It is negative if the build gets slower."""
        likely, *others = (self.likely_wall_saved(scenario, guess) for guess in Guess)
        return Estimate(likely, (min(likely, *others), max(likely, *others)))

    def likely_wall_saved(self, scenario: Scenario, guess: Guess = Guess.LIKELY) -> int:
        """The same without the range, in a third of the time."""
        conditions = self._conditions(scenario, guess)
        wall_ns = self._lengths(conditions)[self._jobs[0]]
        if scenario.jobs:
            return self._wall_ns - wall_ns
        # Against the replay of no change, so that the model's own error mostly cancels.
        if guess not in self._unchanged:
            self._unchanged[guess] = self._lengths(self._conditions(Scenario(), guess))[self._jobs[0]]
        saved_ns = self._unchanged[guess] - wall_ns
        if scenario.splits or min(scenario.saved_ns.values(), default=0) < 0:
            return saved_ns
        # Shorter jobs can fall into a luckier or an unluckier order, which another run would not repeat.
        return max(
            min(saved_ns, sum(map(conditions.shortening, {*conditions.saved, *conditions.removed}))), 0
        )

    def run(self, scenario: Scenario | None = None) -> Replayed:
        """Removed processes are left off the path."""
        conditions = self._conditions(scenario or Scenario(), Guess.LIKELY)
        lengths, root = self._lengths(conditions), self._jobs[0]
        path: dict[int, int] = {}
        pending = [(root, lengths[root])]
        while pending:
            job, ns = pending.pop()
            parts = {} if job.is_open else _parts(job, ns, lengths, conditions)
            if job.index >= 0 and job not in conditions.removed:
                path[job.index] = parts.get(job, ns)
            pending += reversed([part for part in parts.items() if part[0] is not job])
        return Replayed(lengths[root], path)

    def alone_ns(self, index: int) -> int:
        """How long a process ran with no child running."""
        return self._by_index[index].alone if index in self._by_index else 0

    def step_name(self, index: int) -> str | None:
        """Of the step that a process is part of."""
        job = self._by_index.get(index)
        while job and not job.step:
            job = job.parent
        return job.step.name or None if job and job.step else None

    def _prepare(self, group: Job) -> int:
        """Find what its jobs waited for. Returns the most that it ran at once, if it is a runner."""
        if _is_sequence(group):
            return 0
        jobs = members(group)
        occupancy = Occupancy(group, jobs)
        group.slots = occupancy.slots
        for parent in (group, *(job for job in jobs if job.is_open)):
            if parent.graph and not parent.graph.fault:
                self._use_graph(parent, parent.graph)
            if not parent.is_real:
                infer_waits(parent, occupancy)
        return occupancy.slots if group.is_runner else 0

    def _use_graph(self, runner: Job, graph: Graph) -> None:
        try:
            was_held = take_waits(runner, graph)
        except DamagedGraphError as error:
            self.warnings.append(f"The graph of {graph.tool} is damaged, and not used: {error}.")
            runner.graph = Graph(graph.tool, fault="it is damaged")
            for child in runner.children:
                child.step = child.metadata = None
            return
        runner.is_real = True
        if not was_held:  # it never came up against its limit, so it may have had more slots than it showed
            runner.slots = max(runner.slots, graph.jobs or self.cores or 0)

    def _dependencies(self) -> Dependencies:
        time, tools, reasons = Counter[bool](), set[str](), set[str]()
        for runner in (job for job in self._jobs if job.is_runner):
            for job in (job for job in runner.children if not job.is_open):
                # Beside steps, what has none is run in turn.
                time[runner.is_real] += job.length if job.step or not runner.is_real else 0
            graph = runner.graph
            if graph and runner.is_real:
                tools.add(graph.tool)
            elif graph:
                reasons.add(f"{graph.tool}'s graph could not be had: {graph.fault}")
            else:
                reasons.add(f"the profile has no graph{runner.program and ' from '}{runner.program}")
        if tools and time[True] >= _NEARLY_ALL * time.total():
            return Dependencies("real", sorted(tools), [])
        return Dependencies("partly real" if tools else "inferred", sorted(tools), sorted(reasons))

    def _conditions(self, scenario: Scenario, guess: Guess) -> Conditions:
        known = self._by_index
        saved = {known[index]: ns for index, ns in scenario.saved_ns.items() if ns and index in known}
        splits = {}
        for index, split in scenario.splits.items():
            process = job = known.get(index)
            while job and job.parent and not job.parent.is_runner:
                job = job.parent
            if process and job and job.parent and not job.is_open:
                repeated_ns = split.repeated_ns if scenario.jobs else process.elapsed(split.repeated_ns)
                splits[job] = Split(split.parts, repeated_ns)
            elif process:
                saved[process] = saved.get(process, 0) - (split.parts - 1) * split.repeated_ns
        removed = frozenset(known[index] for index in scenario.removed if index in known)
        return Conditions(saved, removed, splits, scenario.jobs, guess)

    def _lengths(self, conditions: Conditions) -> dict[Job, int]:
        lengths: dict[Job, int] = {}
        for job in reversed(self._jobs):
            if job.is_open:
                continue
            if _is_sequence(job):
                length = round(conditions.pace(job) * job.alone) + sum(map(lengths.__getitem__, job.children))
            else:
                length = Plan(job, lengths, conditions).length()
            lengths[job] = max(length, conditions.least_length(job)) if job.children else length
        return lengths


def _is_sequence(job: Job) -> bool:
    """Most jobs run their children in turn, if they have any, and so need no scheduler."""
    return job.slots <= 1 and not job.is_runner


def _parts(group: Job, ns: int, lengths: Mapping[Job, int], conditions: Conditions) -> dict[Job, int]:
    """The critical path through a group that has `ns` on the outer path. It is itself among the parts."""
    if _is_sequence(group):
        parts = {child: lengths[child] for child in group.children}
        length = sum(parts.values()) + round(conditions.pace(group) * group.alone)
        parts[group] = length - sum(parts.values())
    else:
        plan = Plan(group, lengths, conditions)
        parts, length = plan.path(), plan.length()
    if length < lengths[group]:  # its own work outlasts its children
        return {group: ns}
    if parts[group] + ns >= length:  # what was cut off or added was its own
        return parts | {group: parts[group] + ns - length}
    return {job: part * ns // length for job, part in parts.items()}
