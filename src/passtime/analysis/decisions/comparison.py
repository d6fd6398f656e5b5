"""What differs between two sets of runs: the whole, the passes, the subjects and what was counted.

The whole is tested on its own, so hundreds of passes do not blunt its test. It and the table of passes
together raise a false alarm at most 5% of the time.
"""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from passtime.analysis.decisions.aliases import aliases, renamed
from passtime.analysis.decisions.counts import Count, compare_counts
from passtime.analysis.decisions.differences import Difference, Noise, Rows, differences
from passtime.analysis.decisions.executed import compare_executed
from passtime.analysis.decisions.repeatability import REPEATABILITY
from passtime.analysis.decisions.samples import (
    WORK,
    Sample,
    check_focus,
    common_measure,
    sample_warnings,
    with_common_phases,
)
from passtime.analysis.query import Query
from passtime.model.code import CODE, NO_SYMBOL
from passtime.model.measures import Measure
from passtime.model.names import Pass

__all__ = ["Comparison", "Difference", "compare"]

_WHOLE_ALPHA, _TABLE_ALPHA = 0.015, 0.025
"""They leave 1% of the 5% for choosing the sharpest way to estimate."""
_UNLIKE_SYMBOLS = 0.25
_ALL_PASSES = Pass("", "(all passes)")


class Comparison(Struct, frozen=True, kw_only=True):
    base_runs: int
    new_runs: int
    measure: Measure
    query: Query
    whole: Difference
    """The work, or where that is unknown the sum of the passes."""
    passes: list[Difference]
    """By the size of the change, as are the subjects."""
    subjects: list[Difference] | None
    noise: dict[Difference, Noise]
    """For each row that has an interval."""
    counters: list[Count]
    entries: list[Count]
    """How often each pass that both sides have was entered."""
    functions: list[Count]
    """What each function with block counts executed, by the size of the change."""
    lines: list[Count]
    """Likewise each source line, as `file:line`."""
    line_texts: dict[str, str]
    executed_unit: str
    is_of_blocks: bool
    """Whether the block counts are the answer, since no program has passes."""
    aliases: dict[str, str]
    """From a tool of the base side to the name that it has on the new side, and in the rows."""
    warnings: list[str]

    @property
    def work(self) -> Difference | None:
        return self.whole if self.whole.name == WORK.name else None

    @property
    def repeats(self) -> bool:
        """Whether one run a side is enough."""
        return self.measure in REPEATABILITY


def compare(base: Sequence[Sample], new: Sequence[Sample], *, paired: bool = False) -> Comparison:
    """`new` may be empty, for the means of `base` alone.

    `paired` says that the runs were made in rounds, so that `base[i]` and `new[i]` are close in time.
    Raises PasstimeError for runs in unlike units.
    """
    measure, query = common_measure([*base, *new]), base[0].query
    check_focus([*base, *new])
    tools = aliases(base, new)
    base = [renamed(each, tools) for each in base] if tools else base
    samples, paired = with_common_phases([*base, *new]), paired and len(base) == len(new)
    repeatability, noise = REPEATABILITY.get(measure), {}

    has_work = all(WORK in each.times for each in samples)
    wholes = _rows([_only_whole(each, has_work) for each in samples], len(base))

    def table(rows: Rows) -> list[Difference]:
        if rows is wholes:
            alpha, within = _WHOLE_ALPHA, repeatability.whole * rows.sizes if repeatability else None
        else:
            alpha = _TABLE_ALPHA
            within = repeatability.of_parts(rows.sizes, wholes.sizes[0]) if repeatability else None
        found = dict(differences(rows, alpha, paired, within))
        noise.update({row: its_noise for row, its_noise in found.items() if its_noise})
        return sorted(found, key=lambda row: (-abs(row.change_ns), -row.base_ns, row.tool, row.name))

    warnings = list(sample_warnings(samples))
    if query.by == CODE and new and abs(_unnamed_share(base) - _unnamed_share(new)) > _UNLIKE_SYMBOLS:
        warnings.append(
            "One side has symbols that the other lacks, so the same code is in other rows. A row that is new "
            "or gone may be no change: compare builds that are stripped alike."
        )
    executed = compare_executed([each.executed for each in base], [each.executed for each in new])
    is_of_blocks = bool(new and executed.functions) and all(
        key.name == key.tool for each in samples for key in each.times.keys() - {WORK}
    )
    if not repeatability and not is_of_blocks and 1 in (len(base), len(new)):
        warnings.insert(0, "One run says nothing of noise. Give each side about 10, or use `passtime bench`.")
    return Comparison(
        base_runs=len(base),
        new_runs=len(new),
        measure=measure,
        query=query,
        whole=table(wholes)[0],
        passes=table(_rows(list(map(_only_passes, samples)), len(base))),
        subjects=None if query.by is None else table(_rows(list(map(_only_subjects, samples)), len(base))),
        noise=noise,
        counters=compare_counts([each.counters for each in base], [each.counters for each in new]),
        entries=_entries(base, new),
        functions=executed.functions,
        lines=executed.lines,
        line_texts=executed.texts,
        executed_unit=executed.unit,
        is_of_blocks=is_of_blocks,
        aliases=tools,
        warnings=[*executed.warnings, *warnings],
    )


def _unnamed_share(runs: Sequence[Sample]) -> float:
    times = [(name.endswith(NO_SYMBOL), ns) for run in runs for name, ns in run.subjects.items()]
    return sum(ns for is_unnamed, ns in times if is_unnamed) / (sum(ns for _, ns in times) or 1)


def _rows(samples: Sequence[Sample], base_runs: int) -> Rows:
    keys = sorted(set[Pass]().union(*(each.times for each in samples)))
    return Rows(keys, samples[:base_runs], samples[base_runs:])


def _only_whole(run: Sample, has_work: bool) -> Sample:
    times = {WORK: run.times[WORK]} if has_work else {_ALL_PASSES: sum(_only_passes(run).times.values())}
    return replace(run, times=times)


def _only_passes(run: Sample) -> Sample:
    return replace(run, times={key: cost for key, cost in run.times.items() if key != WORK})


def _only_subjects(run: Sample) -> Sample:
    times, counts = (
        {Pass("", name): n for name, n in each.items()} for each in (run.subjects, run.subject_counts)
    )
    return replace(run, times=times, counts=counts)


def _entries(base: Sequence[Sample], new: Sequence[Sample]) -> list[Count]:
    keys = set(base[0].counts).intersection(*(each.counts for each in (*base, *new)))
    uses = Counter(key.name for key in keys)
    names = {key: key.name if uses[key.name] == 1 else f"{key.tool}:{key.name}" for key in keys}
    before, after = ([{names[key]: run.counts[key] for key in keys} for run in side] for side in (base, new))
    return compare_counts(before, after)
