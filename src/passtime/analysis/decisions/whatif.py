"""What a change would buy, in work and in wall time."""

from collections.abc import Sequence

from msgspec import Struct

from passtime.analysis.budget.totals import budget
from passtime.analysis.decisions.holders import holders
from passtime.analysis.decisions.replay import Dependencies, Replay, Scenario, can_replay, elapsed_ns
from passtime.analysis.decisions.savings import Change, Pricing, Saving
from passtime.analysis.query import Query
from passtime.model.measures import TIME, Measure
from passtime.model.profile import Profile

RANKED_WITH_WALL = 20
"""A ranking replays the build for this many passes."""


class PathRow(Struct, frozen=True):
    pid: int | None
    program: str
    file: str | None
    ns: int
    step: str | None
    """Its name in the graph of the build tool."""


class Price(Struct, frozen=True, kw_only=True):
    work_saved_ns: int
    """Exact, unless stated totals make it the top of a range."""
    work_saved_range_ns: tuple[int, int]
    wall_saved_ns: int | None
    """From a model. None without a timeline."""
    wall_saved_range_ns: tuple[int, int] | None
    wall_saved_at_most_ns: int | None
    """None where work is not time."""


class RankedPass(Struct, frozen=True):
    tool: str
    name: str
    work_saved_ns: int
    wall_saved_ns: int | None


class WithJobs(Struct, frozen=True, kw_only=True):
    """Another number of jobs, each on an idle core. Times are None without a timeline."""

    jobs: int
    recorded_jobs: int | None
    """The most that ran at once. None if no build tool was seen."""
    recorded_cores: int | None
    wall_ns: int | None
    """With the change, if there is one."""
    wall_range_ns: tuple[int, int] | None
    unchanged_wall_ns: int | None
    unchanged_wall_range_ns: tuple[int, int] | None


class WhatIf(Struct, frozen=True, kw_only=True):
    wall_ns: int | None
    work_ns: int | None
    price: Price | None
    """None for a ranking. With another number of jobs, its wall figures include what that saves."""
    is_of_headers: bool
    with_jobs: WithJobs | None
    dependencies: Dependencies | None
    """None without a timeline."""
    queued_ns: int | None
    ranking: list[RankedPass]
    critical_path: list[PathRow]
    """After the change, in order."""
    warnings: list[str]
    measure: Measure


def whatif(
    profile: Profile, change: Change, wall_ns: int | None, hide_wrappers: bool, jobs: int | None = None
) -> WhatIf:
    """An empty change without `jobs` asks for the ranking of passes."""
    model = _Model(profile, profile.wall_ns if wall_ns is None else wall_ns, jobs)
    price, ranking, savings, warnings = None, [], [], profile.warnings
    if change != Change():
        pricing = Pricing(profile, change)
        savings = [pricing.saving(process) for process in profile.processes]
        warnings = [*pricing.warnings(), *warnings]
    if savings or jobs:
        price = model.price(savings)
    else:
        ranking = model.ranking(hide_wrappers)
    replay = model.replay
    return WhatIf(
        wall_ns=model.wall_ns,
        work_ns=profile.work_ns,
        queued_ns=profile.queued_ns,
        price=price,
        is_of_headers=change.is_of_headers,
        with_jobs=model.with_jobs(jobs, price, is_changed=bool(savings)) if jobs and price else None,
        dependencies=replay.dependencies if replay else None,
        ranking=ranking,
        critical_path=model.critical_path(savings),
        warnings=[*dict.fromkeys(replay.warnings if replay else ()), *warnings],
        measure=profile.measure(),
    )


class _Model:
    """A list of savings has one for each process, or is empty for no change."""

    def __init__(self, profile: Profile, wall_ns: int | None, jobs: int | None) -> None:
        self.wall_ns = wall_ns
        self.replay = Replay(profile) if can_replay(profile) else None
        self._profile, self._jobs = profile, jobs

    def price(self, savings: Sequence[Saving]) -> Price:
        least, most = [saving.least_ns for saving in savings], [saving.most_ns for saving in savings]
        wall_ns = bounds = None
        if self.replay:
            wall_ns, bounds = self.replay.wall_saved(self._scenario(savings))
            if least != most:
                both = [*bounds, *self.replay.wall_saved(self._scenario(savings, least=True)).range_ns]
                bounds = min(both), max(both)
        return Price(
            work_saved_ns=sum(most),
            work_saved_range_ns=(sum(least), sum(most)),
            wall_saved_ns=wall_ns,
            wall_saved_range_ns=bounds,
            wall_saved_at_most_ns=self._at_most(savings),
        )

    def with_jobs(self, jobs: int, price: Price, is_changed: bool) -> WithJobs:
        replay, wall_ns = self.replay, self._profile.wall_ns or 0

        def left(
            saved_ns: int | None, bounds: tuple[int, int] | None
        ) -> tuple[int | None, tuple[int, int] | None]:
            if saved_ns is None or bounds is None:
                return None, None
            return wall_ns - saved_ns, (wall_ns - bounds[1], wall_ns - bounds[0])

        changed = left(price.wall_saved_ns, price.wall_saved_range_ns)
        unchanged = left(*replay.wall_saved(Scenario(jobs=jobs))) if replay and is_changed else changed
        return WithJobs(
            jobs=jobs,
            recorded_jobs=replay.jobs if replay else None,
            recorded_cores=replay.cores if replay else None,
            wall_ns=changed[0],
            wall_range_ns=changed[1],
            unchanged_wall_ns=unchanged[0],
            unchanged_wall_range_ns=unchanged[1],
        )

    def ranking(self, hide_wrappers: bool) -> list[RankedPass]:
        rows = budget(self._profile, Query(order="cumulative")).passes
        hidden = holders(self._profile, rows) if hide_wrappers else set()
        ranking: list[RankedPass] = []
        for row in (row for row in rows if (row.tool, row.name) not in hidden):
            wall_ns = None
            if self.replay and len(ranking) < RANKED_WITH_WALL:
                pricing = Pricing(self._profile, Change(((f"{row.tool}:{row.name}", float("inf")),)))
                savings = [pricing.saving(process) for process in self._profile.processes]
                wall_ns = self.replay.likely_wall_saved(self._scenario(savings))
            ranking.append(RankedPass(row.tool, row.name, row.cumulative_ns, wall_ns))
        return ranking

    def critical_path(self, savings: Sequence[Saving]) -> list[PathRow]:
        if self.replay is None:
            return []
        rows = []
        for index, ns in self.replay.run(self._scenario(savings)).path.items():
            process = self._profile.processes[index]
            rows.append(PathRow(process.pid, process.program, process.file, ns, self.replay.step_name(index)))
        return rows

    def _scenario(self, savings: Sequence[Saving], least: bool = False) -> Scenario:
        return Scenario(
            saved_ns={at: saving.least_ns if least else saving.most_ns for at, saving in enumerate(savings)},
            removed=[at for at, saving in enumerate(savings) if saving.removes_process],
            jobs=self._jobs,
        )

    def _at_most(self, savings: Sequence[Saving]) -> int | None:
        """The elapsed time that all processes together would no longer spend. More jobs can save more."""
        if self._profile.measure() is not TIME or self._jobs:
            return None
        total_ns = 0
        for index, (process, saving) in enumerate(zip(self._profile.processes, savings, strict=True)):
            ns = elapsed_ns(process, saving.most_ns)
            total_ns += max(ns, self.replay.alone_ns(index)) if self.replay and saving.removes_process else ns
        return total_ns if self.wall_ns is None else min(total_ns, self.wall_ns)
