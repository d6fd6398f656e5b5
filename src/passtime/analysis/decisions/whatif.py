"""What a change would buy, in work and in wall time."""

from collections.abc import Sequence
from functools import cache

from msgspec import Struct

from passtime.analysis.budget.totals import budget
from passtime.analysis.decisions.replay import Guess, Replay, can_replay, elapsed_ns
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


class WhatIf(Struct, frozen=True, kw_only=True):
    wall_ns: int | None
    work_ns: int | None
    price: Price | None
    """None for a ranking."""
    ranking: list[RankedPass]
    critical_path: list[PathRow]
    """After the change, in order."""
    warnings: list[str]
    measure: Measure


def whatif(profile: Profile, change: Change, wall_ns: int | None, hide_wrappers: bool) -> WhatIf:
    """An empty change asks for the ranking of passes."""
    model = _Model(profile, profile.wall_ns if wall_ns is None else wall_ns)
    price, ranking, savings, warnings = None, [], None, profile.warnings
    if change.speedups or change.subjects:
        pricing = Pricing(profile, change)
        savings = [pricing.saving(process) for process in profile.processes]
        price, warnings = model.price(savings), [*pricing.warnings(), *warnings]
    else:
        ranking = model.ranking(hide_wrappers)
    return WhatIf(
        wall_ns=model.wall_ns,
        work_ns=profile.work_ns,
        price=price,
        ranking=ranking,
        critical_path=model.critical_path(savings),
        warnings=warnings,
        measure=profile.measure(),
    )


class _Model:
    def __init__(self, profile: Profile, wall_ns: int | None) -> None:
        self.wall_ns = wall_ns
        self._profile = profile
        self._replay = Replay(profile) if can_replay(profile) else None
        self._run_once = cache(Replay.run)

    def price(self, savings: Sequence[Saving]) -> Price:
        least, most = [saving.least_ns for saving in savings], [saving.most_ns for saving in savings]
        longest, shortest = self._elapsed(savings), self._elapsed(savings, least=True)
        walls = [self._wall_saved(saved, guess) for saved in (longest, shortest) for guess in Guess]
        known = [wall for wall in walls if wall is not None]
        at_most = sum(longest) if self.wall_ns is None else min(sum(longest), self.wall_ns)
        return Price(
            work_saved_ns=sum(most),
            work_saved_range_ns=(sum(least), sum(most)),
            wall_saved_ns=walls[0],
            wall_saved_range_ns=(min(known), max(known)) if known else None,
            wall_saved_at_most_ns=at_most if self._profile.measure() is TIME else None,
        )

    def ranking(self, hide_wrappers: bool) -> list[RankedPass]:
        names = self._profile.names
        wrappers = {names.passes[label] for label in names.wrappers if hide_wrappers}
        rows = budget(self._profile, Query(order="cumulative")).passes
        ranking: list[RankedPass] = []
        for row in (row for row in rows if (row.tool, row.name) not in wrappers):
            wall_ns = None
            if self._replay and len(ranking) < RANKED_WITH_WALL:
                pricing = Pricing(self._profile, Change(((f"{row.tool}:{row.name}", float("inf")),)))
                savings = [pricing.saving(process) for process in self._profile.processes]
                wall_ns = self._wall_saved(self._elapsed(savings), Guess.LIKELY)
            ranking.append(RankedPass(row.tool, row.name, row.cumulative_ns, wall_ns))
        return ranking

    def critical_path(self, savings: Sequence[Saving] | None) -> list[PathRow]:
        if self._replay is None:
            return []
        saved = None if savings is None else self._elapsed(savings)
        removed = {index for index, saving in enumerate(savings or ()) if saving.removes_process}
        path = self._replay.run(saved, removed=removed).path
        parts = ((self._profile.processes[index], ns) for index, ns in path.items())
        return [PathRow(process.pid, process.program, process.file, ns) for process, ns in parts]

    def _elapsed(self, savings: Sequence[Saving], least: bool = False) -> list[int]:
        """The elapsed time that each process would no longer spend."""
        alone_ns = self._replay.alone_ns if self._replay else {}
        saved = []
        for index, (process, saving) in enumerate(zip(self._profile.processes, savings, strict=True)):
            ns = elapsed_ns(process, saving.least_ns if least else saving.most_ns)
            saved.append(max(ns, alone_ns.get(index, 0)) if saving.removes_process else ns)
        return saved

    def _wall_saved(self, saved_ns: Sequence[int], guess: Guess) -> int | None:
        """Against the replay of no change, so that the model's own error mostly cancels."""
        if self._replay is None:
            return None
        unchanged_ns = self._run_once(self._replay, None, guess).wall_ns
        wall_ns = unchanged_ns - self._replay.run(saved_ns, guess).wall_ns
        return max(min(wall_ns, sum(saved_ns)), 0) if min(saved_ns) >= 0 else wall_ns
