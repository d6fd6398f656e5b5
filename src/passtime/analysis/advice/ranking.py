"""Gathers the remedies of every kind, and ranks them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from passtime.analysis.advice import bottlenecks, cargo, flags, includes, pch, templates, unity
from passtime.analysis.advice.build import Build
from passtime.analysis.advice.remedy import Project, Remedy
from passtime.analysis.advice.sources import Sources

Adviser = Callable[[Build, Project, Sources], Iterator[Remedy]]
QUICK: tuple[Adviser, ...] = (
    pch.remedies,
    unity.remedies,
    flags.remedies,
    bottlenecks.remedies,
    cargo.remedies,
)
"""Those that can do without the sources."""
ALL = (*QUICK, includes.remedies, templates.remedies)

LEAST_SHARE = 0.03
"""Of the work. Wall time is less certain, and needs thrice that."""


@dataclass
class Advice:
    build: Build
    remedies: list[Remedy]
    warnings: list[str] = field(default_factory=list)
    trial_cpu_ns: int | None = None

    def share(self, remedy: Remedy) -> float:
        """Of the work, or of the wall time for a remedy that saves only that."""
        if remedy.saved_ns:
            return (remedy.best_saved_ns or 0) / (self.build.work_ns or 1)
        return (remedy.wall_saved_ns or 0) / (self.build.profile.wall_ns or 1)

    def rank(self) -> None:
        """A saving that was measured comes before any that was only predicted."""
        for remedy in self.remedies:
            if remedy.saved_ns:
                remedy.wall_saved_ns = self._wall_saved_ns(remedy) if remedy.is_worthwhile else None
        self.remedies.sort(key=self._rank)

    def _rank(self, remedy: Remedy) -> tuple[bool, bool, float]:
        """Less work means less wall time too, so it counts twice."""
        worth = self.share(remedy) * (2 if remedy.saved_ns else 1)
        return not remedy.is_worthwhile, remedy.status != "measured", -worth

    def _wall_saved_ns(self, remedy: Remedy) -> int | None:
        """What a trial has found beyond the prediction is shared out by work."""
        saved_ns, work = dict(remedy.saved_ns), self.build.profile.processes
        left = {
            at: (work[at].work_ns or 0) - ns for at, ns in saved_ns.items() if ns < (work[at].work_ns or 0)
        }
        more_ns = (remedy.best_saved_ns or 0) - sum(saved_ns.values())
        left_ns = sum(left.values())
        for at, ns in left.items():
            saved_ns[at] += more_ns * ns // left_ns if more_ns else 0
        return self.build.wall_saved_ns(saved_ns)


def advise(build: Build, project: Project, advisers: Sequence[Adviser] = ALL) -> Advice:
    sources = Sources(build, project)
    advice = Advice(build, [])
    for remedy in (remedy for adviser in advisers for remedy in adviser(build, project, sources)):
        is_priced = bool(remedy.saved_ns) or remedy.wall_saved_ns is not None
        if not is_priced or advice.share(remedy) >= LEAST_SHARE * (1 if remedy.saved_ns else 3):
            advice.remedies.append(remedy)
    advice.rank()
    if any(not unit.compile.digest for unit in build.units):
        advice.warnings.append(
            "The profile does not know the compiles' flags, so they are taken to be the same. "
            "`passtime advise -- COMMAND` finds them."
        )
    if not all(map(sources.can_read, build.units)):
        advice.warnings.append(
            "Some sources could not be read, so they were not searched for clashing names or macros."
        )
    return advice
