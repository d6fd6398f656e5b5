"""Each pass's time over the commits of a series, and the steps in it."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import median

from msgspec import Struct

from passtime.analysis.decisions.change_points import FEWEST, find_steps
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
    changes: list[PassChange] = []
    for trend in trends:
        resolution_ns = max(each.resolution_of(Pass(trend.tool, trend.name)) for each in samples)
        changes += _changes(series, commits, trend, resolution_ns, ALPHA / len(trends))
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
    if len(commits) < FEWEST:
        warnings.insert(
            0, f"Finding a step takes at least {FEWEST} commits, and {series} has {len(commits)}."
        )
    return History(series, commits, trends, changes, warnings, common_measure(samples))


def _trend(key: Pass, commits: Sequence[Sequence[Sample]]) -> Trend:
    values = [[each.times[key] for each in runs if key in each.times] for runs in commits]
    times = [round(median(each)) if each else None for each in values]
    return Trend(*key, times, [(min(each), max(each)) if each else None for each in values])


def _changes(
    series: str, commits: Sequence[str], trend: Trend, resolution_ns: int, alpha: float
) -> Iterator[PassChange]:
    present = [commit for commit, ns in zip(commits, trend.times_ns, strict=True) if ns is not None]
    for place, before, after in find_steps(trend.known_ns, resolution_ns, alpha):
        ratio = after / max(before, resolution_ns)
        yield PassChange(series, trend.tool, trend.name, present[place], ratio, round(before), round(after))
