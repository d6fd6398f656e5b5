"""Verdicts on commits, each from as many runs as it takes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from passtime.analysis.decisions.comparison import Comparison, Difference, compare
from passtime.analysis.decisions.samples import WORK, Sample
from passtime.analysis.patterns import NoMatchError, match_passes
from passtime.errors import PasstimeError
from passtime.model.names import Pass

_FIRST_ROUNDS, _CONFIRMING_ROUNDS = 5, 10
"""The runs that confirm also give the table of passes, which needs more of them than one verdict does."""
_SOUGHT = Pass("bisect", "the passes that match")

Runs = Sequence[Sample]


class UnmeasurableError(PasstimeError):
    """A commit that cannot be checked out, built or run."""

    def __init__(self, commit: str, reason: str) -> None:
        super().__init__(f"At {commit[:12]}, {reason}")
        self.commit, self.reason = commit, reason


class Runner(Protocol):
    @property
    def is_repeatable(self) -> bool:
        """Whether one run of a commit is enough."""

    def runs(self, commits: Sequence[str], rounds: int, *, afresh: bool) -> list[Runs]:
        """For each commit, a run from each round. Asking for more rounds adds to those made so far.

        Those made `afresh` are apart from the others. Raises UnmeasurableError.
        """


class Change(Struct, frozen=True):
    base: str
    tip: str
    cost: Difference
    """Of what is searched for: some passes together, or the whole."""
    base_runs: Runs
    tip_runs: Runs

    @property
    def has_grown(self) -> bool:
        return self.cost.verdict == "slower"

    @property
    def growth_ns(self) -> int:
        return self.cost.change_ns

    @property
    def ratio(self) -> float | None:
        """None for a pass that is new."""
        return (self.cost.new_ns or 0) / self.cost.base_ns if self.cost.base_ns else None

    def by_pass(self) -> Comparison:
        return compare(self.base_runs, self.tip_runs, paired=True)


class Judge:
    def __init__(self, runner: Runner, pattern: str | None, most_rounds: int) -> None:
        """`pattern` names passes, or is None for the whole. The first verdict must be on GOOD and BAD."""
        self._runner, self._pattern, self._most_rounds = runner, pattern, most_rounds
        self._is_at_both_ends: bool | None = None

    def change(self, base: str, tip: str) -> Change:
        runs = self._until_sure([base, tip], self._differ, _FIRST_ROUNDS)
        return self._change(base, tip, *runs)

    def confirm(self, base: str, tip: str) -> Change:
        """From new runs. The search chose these two for their difference, so its own runs overstate it."""
        runs = self._until_sure([base, tip], self._differ, _CONFIRMING_ROUNDS, afresh=True)
        return self._change(base, tip, *runs)

    def halves(self, low: str, middle: str, high: str) -> tuple[Change, Change]:
        """With enough runs to tell which of the two grew more, or that both did."""
        lows, middles, highs = self._until_sure([low, middle, high], self._show_a_half, _FIRST_ROUNDS)
        return self._change(low, middle, lows, middles), self._change(middle, high, middles, highs)

    def passes_in(self, runs: Runs) -> set[Pass]:
        """Those that the pattern matches. Raises NoMatchError."""
        if self._pattern is None:
            return {WORK}
        keys = sorted({key for run in runs for key in run.times if key != WORK or self._pattern == WORK.name})
        return {keys[label] for label in match_passes(keys, self._pattern)}

    def _until_sure(
        self, commits: Sequence[str], is_sure: Callable[..., bool], first: int, *, afresh: bool = False
    ) -> list[Runs]:
        for rounds in self._rounds(first):
            runs = self._runner.runs(commits, rounds, afresh=afresh)
            self._check_passes(commits, runs)
            if is_sure(*runs):
                break
        return runs

    def _rounds(self, first: int) -> Iterator[int]:
        """They double, since every look at the runs is one more chance of a false verdict."""
        most = 1 if self._runner.is_repeatable else self._most_rounds
        while first < most:
            yield first
            first *= 2
        yield most

    def _check_passes(self, commits: Sequence[str], runs: Sequence[Runs]) -> None:
        """A pass that GOOD and BAD have cannot have cost nothing in between. It had another name, say."""
        has_it = [any(map(self._matches, own)) for own in runs]
        if self._is_at_both_ends is None:
            self.passes_in([run for own in runs for run in own])  # for its error
            self._is_at_both_ends = all(has_it)
        if self._is_at_both_ends and not all(has_it):
            raise UnmeasurableError(commits[has_it.index(False)], f"no pass matches {self._pattern!r}.")

    def _matches(self, run: Sample) -> set[Pass]:
        with suppress(NoMatchError):
            return self.passes_in([run])
        return set()

    def _change(self, base: str, tip: str, base_runs: Runs, tip_runs: Runs) -> Change:
        return Change(base, tip, self._difference(base_runs, tip_runs), base_runs, tip_runs)

    def _difference(self, base: Runs, new: Runs) -> Difference:
        return self._compared([[run] for run in base], [[run] for run in new])

    def _differ(self, base: Runs, new: Runs) -> bool:
        return self._difference(base, new).has_changed

    def _show_a_half(self, lows: Runs, middles: Runs, highs: Runs) -> bool:
        """Whether the middle is surely nearer to one end. If it is surely apart from both, either will do."""
        off_centre = self._compared(list(zip(lows, highs, strict=True)), [[run] for run in middles])
        halves = self._difference(lows, middles), self._difference(middles, highs)
        return off_centre.has_changed or all(half.verdict == "slower" for half in halves)

    def _compared(self, base: Sequence[Runs], new: Sequence[Runs]) -> Difference:
        """Each side has some runs for each round, whose mean is its cost there."""
        found = compare(list(map(self._reduced, base)), list(map(self._reduced, new)), paired=True)
        return found.passes[0] if found.passes else found.whole

    def _reduced(self, runs: Runs) -> Sample:
        """A run with one pass at most, since every other pass would make the verdict stricter."""
        times = {WORK: sum(run.times.get(WORK, 0) for run in runs) // len(runs)}
        found = [(run, key) for run in runs for key in self._matches(run)]
        if self._pattern is not None:
            times[_SOUGHT] = sum(run.times[key] for run, key in found) // len(runs)
        step_ns = max((run.resolution_of(key) for run, key in found), default=1)
        return replace(runs[0], times=times, counts={}, resolutions={_SOUGHT.tool: step_ns})
