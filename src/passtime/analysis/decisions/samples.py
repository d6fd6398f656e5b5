"""A run reduced to one figure for each pass, which is what comparisons, histories and fits work on."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec import Struct

from passtime.analysis.budget.totals import budget
from passtime.analysis.query import Query
from passtime.model.measures import Measure, measure_of
from passtime.model.names import Pass
from passtime.model.profile import Profile

WORK = Pass("", "(work)")
"""Stands for the whole, beside the passes."""

_FIGURE = re.compile(r"(?<= )\d[\d.,]*(?=[ %])")


class Sample(Struct, frozen=True, kw_only=True):
    times: dict[Pass, int]
    """Flat time, or cumulative time for a pass that has none. It has WORK if that is known."""
    counts: dict[Pass, int]
    stated: frozenset[Pass] = frozenset()
    """The passes that have no flat time."""
    resolutions: dict[str, int]
    """By tool, the step of its clock."""
    clocks: frozenset[str]
    hosts: frozenset[str] = frozenset()
    """Kinds of machine, and not names, which CI changes for every job."""
    warnings: tuple[str, ...] = ()

    def resolution_of(self, key: Pass) -> int:
        return max(self.resolutions.values(), default=1) if key == WORK else self.resolutions.get(key.tool, 1)


def sample(profile: Profile) -> Sample:
    rows = {Pass(row.tool, row.name): row for row in budget(profile, Query()).passes}
    work = {} if profile.work_ns is None else {WORK: profile.work_ns}
    return Sample(
        times=work | {key: row.own_ns for key, row in rows.items()},
        counts={key: row.count for key, row in rows.items() if row.count is not None},
        stated=frozenset(key for key, row in rows.items() if row.flat_ns is None),
        resolutions=_resolutions(profile),
        clocks=frozenset(source.clock for source in profile.sources()),
        hosts=frozenset(f"{run.host.system}, {run.host.cpus} CPUs" for run in profile.runs if run.host),
        warnings=tuple(profile.warnings),
    )


def _resolutions(profile: Profile) -> dict[str, int]:
    names, resolutions = profile.names, {}
    for step in sorted({source.resolution_ns for source in profile.sources()}):
        own = [p for p in profile.processes if p.source and p.source.resolution_ns == step]
        labels = {names.calls.labels[node] for node in set().union(*(p.calls.node for p in own))}
        for label in labels.union(*(p.stated.label for p in own)):
            resolutions[names.passes[label].tool] = step
    return resolutions


def common_measure(samples: Sequence[Sample]) -> Measure:
    return measure_of(clock for each in samples for clock in each.clocks or ["cpu"])


def sample_warnings(samples: Sequence[Sample]) -> Iterator[str]:
    """What makes these runs unfit to be set side by side, and then their own warnings."""
    if len({each.clocks for each in samples}) > 1:
        clocks = sorted(set().union(*(each.clocks for each in samples)))
        yield f"The runs were timed by unlike clocks ({', '.join(clocks)}), which can differ for that alone."
    if len(hosts := sorted(set().union(*(each.hosts for each in samples)))) > 1:
        yield f"The runs are from unlike machines ({'; '.join(hosts)}), which can differ for that alone."
    if stated := set().union(*(each.stated for each in samples)):
        yield f"Cumulative time is used for the {len(stated):,} passes that have only stated totals."
    # Each run gives the same warnings with figures of its own. Those of the latest run that has one are kept.
    by_wording: dict[str, list[str]] = {}
    for each in samples:
        own: dict[str, list[str]] = {}
        for warning in each.warnings:
            own.setdefault(_FIGURE.sub("", warning), []).append(warning)
        by_wording |= own
    yield from chain.from_iterable(by_wording.values())
