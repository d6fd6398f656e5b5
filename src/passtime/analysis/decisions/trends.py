"""Each pass's time over the commits of a series, and the steps in it."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from msgspec import Struct

from passtime.analysis.decisions.change_points import FEWEST, Step, find_jumps, find_steps
from passtime.analysis.decisions.repeatability import REPEATABILITY, Repeatability
from passtime.analysis.decisions.samples import Sample, common_measure, sample_warnings
from passtime.model.commits import Position, in_order
from passtime.model.measures import Measure
from passtime.model.names import Pass

ALPHA = 0.01
"""The chance of any false step in a whole series, over all its passes."""


class PassChange(Struct, frozen=True):
    series: str
    tool: str
    name: str
    commit: str
    """The first at the new level."""
    ratio: float
    before_ns: int
    after_ns: int


class Trend(Struct, frozen=True):
    tool: str
    name: str
    times_ns: list[int | None]
    """For each commit, the median of its runs, or None if none had the pass."""
    ranges_ns: list[tuple[int, int] | None]
    """The least and the most of its runs."""

    @property
    def known_ns(self) -> list[int]:
        return [ns for ns in self.times_ns if ns is not None]


class History(Struct, frozen=True):
    series: str
    commits: list[str]
    """The oldest first."""
    trends: list[Trend]
    """The longest in the latest commit first."""
    changes: list[PassChange]
    warnings: list[str]
    measure: Measure


def history(
    series: str, runs: Sequence[tuple[str, Sample]], positions: Mapping[str, Position] | None = None
) -> History:
    """`runs` are pairs of a commit and a run of it. Commits that have no position stay in their order."""
    positions = positions or {}
    commits = in_order(list(dict.fromkeys(commit for commit, _ in runs)), positions)
    by_commit: dict[str, list[Sample]] = {commit: [] for commit in commits}
    for commit, each in runs:
        by_commit[commit].append(each)
    samples = [each for _, each in runs]
    keys = set().union(*(each.times for each in samples))
    trends = [_trend(key, list(by_commit.values())) for key in keys]
    trends.sort(key=lambda trend: (-(trend.times_ns[-1] or 0), trend.tool, trend.name))
    measure, alpha = common_measure(samples), ALPHA / max(len(trends), 1)
    within = REPEATABILITY.get(measure)
    wholes = [max(runs[-1].times.values(), default=0) for runs in by_commit.values()]
    changes: list[PassChange] = []
    for trend in trends:
        resolution_ns = max(each.resolution_of(Pass(trend.tool, trend.name)) for each in samples)
        if within:
            steps = find_jumps(trend.known_ns, _tolerances(trend, wholes, within, resolution_ns), alpha)
        else:
            steps = find_steps(trend.known_ns, resolution_ns, alpha)
        changes += _changes(series, commits, trend, steps, resolution_ns)
    order = {commit: index for index, commit in enumerate(commits)}
    changes.sort(key=lambda change: (order[change.commit], -abs(change.after_ns - change.before_ns)))
    # An old run's own warnings would never go away, so only the latest commit's are passed on.
    current = set(by_commit[commits[-1]][-1].warnings)
    stale = {warning for each in samples for warning in each.warnings} - current
    warnings = [warning for warning in sample_warnings(samples) if warning not in stale]
    if positions and (unknown := [commit for commit in commits if commit not in positions]):
        warnings.append(
            f"git does not know {len(unknown):,} of the {len(commits):,} commits of {series}, such as"
            f" {unknown[0]}. They stay in the places in which they were added."
        )
    if len(commits) < (fewest := 2 if within else FEWEST):
        warnings.insert(
            0, f"Finding a step takes at least {fewest} commits, and {series} has {len(commits)}."
        )
    return History(series, commits, trends, changes, warnings, measure)


def _trend(key: Pass, commits: Sequence[Sequence[Sample]]) -> Trend:
    values = [[each.times[key] for each in runs if key in each.times] for runs in commits]
    times = [round(median(each)) if each else None for each in values]
    return Trend(*key, times, [(min(each), max(each)) if each else None for each in values])


def _tolerances(trend: Trend, wholes: Sequence[int], within: Repeatability, resolution: int) -> list[float]:
    """For each commit that has the pass, how far a second run of it might be from the first."""
    return [
        max(within.part_of_itself * cost + within.part_of_whole * whole, ends[1] - ends[0]) + resolution
        for cost, ends, whole in zip(trend.times_ns, trend.ranges_ns, wholes, strict=True)
        if cost is not None and ends
    ]


def _changes(
    series: str, commits: Sequence[str], trend: Trend, steps: Sequence[Step], resolution_ns: int
) -> Iterator[PassChange]:
    present = [commit for commit, ns in zip(commits, trend.times_ns, strict=True) if ns is not None]
    for place, before, after in steps:
        ratio = after / max(before, resolution_ns)
        yield PassChange(series, trend.tool, trend.name, present[place], ratio, round(before), round(after))
