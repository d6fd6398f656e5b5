"""A run reduced to one figure for each pass, which is what comparisons, histories and fits work on."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from passtime.analysis.budget.passes import PassRow
from passtime.analysis.budget.subjects import SubjectRow, Subjects
from passtime.analysis.budget.totals import Budget, budget
from passtime.analysis.decisions.executed import Executed, executed
from passtime.analysis.kinds import HEADER
from passtime.analysis.patterns import NoMatchError
from passtime.analysis.query import Query
from passtime.analysis.selection import Selection
from passtime.errors import PasstimeError
from passtime.model.measures import COUNT, Measure, measure_of
from passtime.model.names import Pass
from passtime.model.profile import Profile
from passtime.model.wording import some

WORK = Pass("", "(work)")
"""Stands for the whole, beside the passes."""

_EVERYTHING = Query()
_FIGURE = re.compile(r"(?<= )\d[\d.,]*(?=[ %])")


class Sample(Struct, frozen=True, kw_only=True):
    times: dict[Pass, int]
    """Flat cost, or cumulative cost for a pass that has none. It has WORK if that is known."""
    counts: dict[Pass, int]
    stated: frozenset[Pass] = frozenset()
    """The passes that have no flat time."""
    phases: frozenset[Pass] = frozenset()
    """The passes that were chosen from this run's stacks."""
    resolutions: dict[str, int]
    """By tool, the step of its clock."""
    clocks: frozenset[str]
    hosts: frozenset[str] = frozenset()
    """Kinds of machine, and not names, which CI changes for every job."""
    warnings: tuple[str, ...] = ()

    measure: Measure | None = None
    """What `times` and `subjects` are in, if not in the measure of the clocks."""
    query: Query = _EVERYTHING
    unmatched: dict[str, str] = {}
    """The patterns of the query's focus that this run lacks, each with the message that says so."""
    subjects: dict[str, int] = {}
    """Those of the query's kind. The cost is cumulative for headers and otherwise flat, as in a report."""
    subject_counts: dict[str, int] = {}
    counters: dict[str, int] = {}
    executed: Executed = Executed()

    def resolution_of(self, key: Pass) -> int:
        """What belongs to no tool, such as the whole, has the coarsest step."""
        if self.measure:
            return 0
        return self.resolutions.get(key.tool, 1) if key.tool else max(self.resolutions.values(), default=1)


def sample(profile: Profile, query: Query = _EVERYTHING, measure: Measure | None = None) -> Sample:
    """`measure` is COUNT or an extra measure, to take in place of the profile's main cost."""
    unmatched = _unmatched(profile, query)
    focus = tuple(pattern for pattern in query.focus if pattern not in unmatched)
    result = budget(profile, replace(query, focus=focus))
    if unmatched and not focus:
        result = replace(result, passes=[], subjects=Subjects([]), selected_ns=0)
    rows, subjects = {Pass(row.tool, row.name): row for row in result.passes}, list(result.subjects or ())
    whole = result.selected_ns if query.selects else result.work_ns
    # A focus on stated totals selects no work, although its passes have a cost.
    is_known = measure is None and (whole or not any(row.own_ns for row in result.passes))
    costs = {key: cost for key, row in rows.items() if (cost := _pass_cost(row, measure)) is not None}
    subject_costs = {row.name: cost for row in subjects if (cost := _subject_cost(row, measure)) is not None}
    if measure and ((rows and not costs) or (subjects and not subject_costs)):
        raise PasstimeError(f"The profile does not know the {measure.name} of any {_lacking(result, costs)}.")
    return Sample(
        times=({WORK: whole} if is_known and whole is not None else {}) | costs,
        counts={key: row.count for key, row in rows.items() if row.count is not None},
        stated=frozenset(key for key, row in rows.items() if row.flat_ns is None and measure is None),
        phases=frozenset(Pass(each.tool, each.name) for each in result.sampled.phases)
        if result.sampled
        else frozenset(),
        resolutions=_resolutions(profile),
        clocks=frozenset(source.clock for source in profile.sources()),
        hosts=frozenset(f"{run.host.system}, {run.host.cpus} CPUs" for run in profile.runs if run.host),
        warnings=tuple(result.warnings),
        measure=measure,
        query=query,
        unmatched=unmatched,
        subjects=subject_costs,
        subject_counts={row.name: row.count for row in subjects if row.count is not None},
        counters=result.counters,
        executed=executed(profile),
    )


def _unmatched(profile: Profile, query: Query) -> dict[str, str]:
    """A pass may be new or gone, so one run that lacks it is no error."""
    messages = {}
    for pattern in query.focus:
        try:
            Selection(profile, Query(rename=query.rename, focus=(pattern,)))
        except NoMatchError as error:
            messages[pattern] = str(error)
    return messages


def _pass_cost(row: PassRow, measure: Measure | None) -> int | None:
    return row.own_ns if measure is None else row.count if measure is COUNT else row.extras[measure.field]


def _subject_cost(row: SubjectRow, measure: Measure | None) -> int | None:
    if measure:
        return row.count if measure is COUNT else None
    return row.cumulative_ns if row.kind == HEADER else row.flat_ns


def _lacking(result: Budget, costs: dict[Pass, int]) -> str:
    return result.query.by if costs and result.query.by else "pass"


def _resolutions(profile: Profile) -> dict[str, int]:
    names, resolutions = profile.names, {}
    for step in sorted({source.resolution_ns for source in profile.sources()}):
        own = [p for p in profile.processes if p.source and p.source.resolution_ns == step]
        labels = {names.calls.labels[node] for node in set().union(*(p.calls.node for p in own))}
        for label in labels.union(*(p.stated.label for p in own)):
            resolutions[names.passes[label].tool] = step
    return resolutions


def with_common_phases(samples: Sequence[Sample]) -> list[Sample]:
    """A phase that only some runs have chosen has not come or gone. The row of the rest differs too."""
    unlike = frozenset[Pass]().union(*(each.phases for each in samples)) - frozenset.intersection(
        *(each.phases for each in samples)
    )
    return [without_phases(each, unlike) for each in samples] if unlike else list(samples)


def without_phases(run: Sample, phases: frozenset[Pass]) -> Sample:
    if not phases:
        return run
    gone = phases | {Pass(tool, tool) for tool, _ in phases}
    names = some(sorted(name for _, name in phases))
    return replace(
        run,
        times={key: cost for key, cost in run.times.items() if key not in gone},
        counts={key: count for key, count in run.counts.items() if key not in gone},
        warnings=(
            *run.warnings,
            f"Sampled phases that not every run has are left out: {names}. See --by code.",
        ),
    )


def common_measure(samples: Sequence[Sample]) -> Measure:
    """Raises PasstimeError for runs in unlike units."""
    if samples and samples[0].measure:
        return samples[0].measure
    return measure_of(clock for each in samples for clock in each.clocks or ["cpu"])


def check_focus(samples: Sequence[Sample]) -> None:
    """Raises PasstimeError for a pattern that matches in no run."""
    for pattern, message in samples[-1].unmatched.items():
        if all(pattern in each.unmatched for each in samples):
            raise PasstimeError(message)


def sample_warnings(samples: Sequence[Sample]) -> Iterator[str]:
    """What makes these runs unfit to be set side by side, and then their own warnings."""
    if len({each.clocks for each in samples if each.measure is None}) > 1:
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
