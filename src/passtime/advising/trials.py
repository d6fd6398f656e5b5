"""Tries remedies: measures each on a sample of its files, and checks that the others still compile."""

import posixpath
import re
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from pathlib import Path

from passtime.advising.cases import Case, Cases
from passtime.advising.estimate import Pair, ratio_of, saving, spread_sample
from passtime.advising.runner import Job, Runner
from passtime.analysis.advice import includes, pch, unity
from passtime.analysis.advice.build import Build, Unit
from passtime.analysis.advice.ranking import Advice
from passtime.analysis.advice.remedy import Edit, Precompile, Remedy, Unity, files_of
from passtime.model.compiles import CommandLine
from passtime.model.wording import some

_FEWEST_CASES, _MOST_CASES = 1, 8
_SAMPLED_SHARE = 1 / 6
_LEADERS = 2
"""So many are measured before any is checked, since the check of the best one must fit in the budget."""
_LARGE_SAVING = 0.25
"""Against a smaller one the machine's drift matters, so its plain compiles are run again beside it."""
_LEAST_GAIN, _NOTABLE_GAIN = 0.01, 0.12
_MORE_ROUNDS = 2


@dataclass
class Progress:
    doing: str
    spent_ns: int
    budget_ns: int


def try_remedies(
    advice: Advice,
    lines: Mapping[int, CommandLine],
    home: Path,
    budget_ns: int,
    on_progress: Callable[[Progress], None],
) -> None:
    """Gives the remedies their results, and ranks them again. After an interrupt, those so far are kept."""
    replay = advice.build.replay
    workers = min(replay.jobs or 1, replay.cores or 1) if replay else 1
    progress, trials = Progress("", 0, budget_ns), list[_Trial]()

    def report() -> None:
        progress.spent_ns = runner.spent_ns
        on_progress(progress)

    def carry_out(verb: str, trial: _Trial, step: Callable[[], None]) -> None:
        progress.doing = f"{verb}: {trial.remedy.title}"
        report()
        step()

    with tempfile.TemporaryDirectory(prefix="passtime-trials-", ignore_cleanup_errors=True) as scratch:
        runner = Runner(Path(scratch).resolve(), budget_ns, workers, report)
        lab = _Lab(advice.build, Cases(advice.build, lines, home, runner), runner, {})
        try:
            trials += (
                _Trial(each, lab.cases.of(each, each.change), lab) for each in advice.remedies if each.change
            )
            for group in (trials[:_LEADERS], trials[_LEADERS:]):
                for trial in group:
                    carry_out("Measuring", trial, trial.measure)
                for trial in sorted(group, key=lambda each: -each.estimate()[0]):
                    carry_out("Measuring", trial, trial.settle)
                    carry_out("Checking", trial, trial.check)
        finally:
            for trial in trials:
                trial.conclude()
            advice.rank()
            advice.trial_cpu_ns = runner.spent_ns


@dataclass
class _Lab:
    """What trials share."""

    build: Build
    cases: Cases
    runner: Runner
    plain: dict[int, Job]
    """By process, its latest compile without any change."""

    def speeds(self) -> list[Pair]:
        """Plain compiles beside their work in the profile, which has the cost of profiling too."""
        return [Pair(job.cpu_ns or 1, job.expected_ns) for job in self.plain.values() if job.has_passed]


class _Trial:
    def __init__(self, remedy: Remedy, cases: list[Case], lab: _Lab) -> None:
        self.remedy, self._cases, self._lab = remedy, cases, lab
        self._is_batched = isinstance(remedy.change, Unity)
        self._plain: dict[int, Job] = {}
        self._broken: dict[Unit | None, str] = {}
        """The files that do not compile with it, and what the compiler said."""

    def _work_ns(self, case: Case) -> int:
        return sum(map(self._lab.cases.work_ns, case.indices))

    def measure(self) -> None:
        """Each call takes other files."""
        lab, cases = self._lab, self._cases
        # A file that gains nothing is checked, but tells nothing of the gain.
        indices = [index for case in cases for index in case.indices if index in self.remedy.saved_ns]
        size = min(max(round(len(indices) * _SAMPLED_SHARE), _FEWEST_CASES), _MOST_CASES)
        indices = [index for index in indices if index not in self._plain] or indices * self._is_batched
        is_large = (self.remedy.predicted_saved_ns or 0) > _LARGE_SAVING * sum(map(self._work_ns, cases))
        unused = lab.plain.keys() - self._plain.keys()
        known = {index: lab.plain[index] for index in indices if is_large and index in unused}
        picks = spread_sample([lab.cases.work_ns(index) for index in indices], size)
        picked = list(known) if len(known) >= len(picks) else [indices[at] for at in picks]
        while picked and not self._measure({at: known.get(at) or lab.cases.plain(at) for at in picked}):
            picked.pop()

    def _measure(self, plain: dict[int, Job]) -> bool:
        """Returns whether the budget had room. Plain and changed compiles take turns."""
        runner = self._lab.runner
        sample = [case for case in self._cases if not plain.keys().isdisjoint(case.indices)]
        setups = list({case.setup: None for case in sample if case.setup and case.setup.cpu_ns is None})
        # There may be few batches, so they are measured again.
        again = {
            case: replace(case.job, cpu_ns=None)
            for case in sample
            if self._is_batched and case.job.has_passed
        }
        pairs = zip_longest((again.get(case, case.job) for case in sample), plain.values())
        jobs = [job for job in chain.from_iterable(pairs) if job and job.cpu_ns is None]
        if not runner.can_afford([*setups, *jobs]):
            return False
        self._plain |= plain
        for case, job in again.items():
            case.repeats.append(job)
        runner.run(setups)
        hopeless = {case.job for case in sample if case.errors is not None}
        runner.run(job for job in jobs if job not in hopeless)
        self._lab.plain |= {at: job for at, job in plain.items() if sample[0].units and job.has_passed}
        self._repair()
        return True

    def settle(self) -> None:
        """A saving that noise could explain is measured on more files."""
        for _ in range(_MORE_ROUNDS):
            saved_ns, (least_ns, _) = self.estimate()
            if saved_ns > 0 and least_ns < saved_ns / 2 and (self._may_shrink or not self._broken):
                self.measure()

    def check(self) -> None:
        """Only what has been measured, or has failed in part, is worth the time."""
        has_hope = self.estimate()[1][0] > 0 or (self._may_shrink and not self._sample())
        if not self._plain or not has_hope or (self._broken and not self._may_shrink):
            return
        runner = self._lab.runner
        runner.run({case.setup: None for case in self._cases if case.setup and case.setup.cpu_ns is None})
        ready = [
            case for case in self._cases if not case.is_checked and (not case.setup or case.setup.has_passed)
        ]
        runner.run(case.check or case.job for case in ready)
        self._repair()

    @property
    def _may_shrink(self) -> bool:
        """Whether it is of use without the files that do not compile."""
        change = self.remedy.change
        return isinstance(change, Precompile | Unity) or (isinstance(change, Edit) and bool(change.lines))

    def _repair(self) -> None:
        """A batch is tried again without the file of its first error."""
        while failed := [case for case in self._cases if case.errors is not None]:
            smaller = []
            for case in failed:
                self._cases.remove(case)
                if any(job.errors is not None for at, job in self._plain.items() if at in case.indices):
                    continue  # it does not compile without the change either
                culprit = _culprit(case)
                self._broken[culprit] = _first_error(case.errors or "")
                if len(rest := [unit for unit in case.units if unit is not culprit]) > 1:
                    smaller.append(self._lab.cases.batch(rest))
                    smaller[-1].job.expected_ns = case.job.expected_ns
                elif rest:
                    self._broken[rest[0]] = self._broken[culprit]
            if isinstance(self.remedy.change, Unity):
                self.remedy.saved_ns |= {
                    at: ns
                    for case in smaller
                    for at, ns in unity.saved_ns(self._lab.build, case.units).items()
                }
            self._cases += smaller
            self._lab.runner.run(case.job for case in smaller)

    def _speed(self) -> list[Pair]:
        own = [Pair(job.cpu_ns or 1, job.expected_ns) for job in self._plain.values() if job.has_passed]
        return self._lab.speeds() if self._may_shrink else own

    def _sample(self) -> dict[Case, list[float]]:
        """For each case that was measured, what is left of its work in the profile by each timing."""
        speeds, left = self._speed(), {}
        for case in (case for case in self._cases if case.job.has_passed and speeds):
            plain = None if self._is_batched else self._plain.get(case.indices[0])
            if plain is None or plain.has_passed:
                speed = (plain.cpu_ns or 1) / plain.expected_ns if plain else ratio_of(speeds).value
                left[case] = [
                    (job.cpu_ns or 1) / speed for job in (case.job, *case.repeats) if job.has_passed
                ]
        return left

    def estimate(self) -> tuple[int, tuple[int, int]]:
        if not (sample := self._sample()):
            return 0, (0, 0)
        speed, gaining = ratio_of(self._speed()), self.remedy.saved_ns.keys()
        cases = [case for case in self._cases if case in sample or not gaining.isdisjoint(case.indices)]
        setups = {case.setup for case in cases if case.setup}
        # The prediction for each file has its share of the precompiled header's own compile.
        shares = {setup: setup.expected_ns / sum(case.setup is setup for case in cases) for setup in setups}
        expected = {
            case: max(
                case.job.expected_ns - (shares[case.setup] if case.setup else 0), case.job.expected_ns / 4
            )
            for case in cases
        }
        return saving(
            sum(map(self._work_ns, cases)),
            [
                Pair(ns / len(left), expected[case] / len(left))
                for case, left in sample.items()
                for ns in left
            ],
            sum(ns for case, ns in expected.items() if case not in sample),
            sum(setup.cpu_ns / speed.value if setup.cpu_ns else setup.expected_ns for setup in setups),
            speed,
            is_paired=not self._is_batched,
        )

    def conclude(self) -> None:
        remedy = self.remedy
        if self._broken:
            names = some(
                sorted({posixpath.basename(unit.file) for unit in self._broken if unit}) or ["A link"]
            )
            error = next(iter(self._broken.values()))
            if not self._may_shrink or not self._cases:
                remedy.status = "does not compile"
                remedy.notes.append(f"{names}: {error}")
                return
            remedy.notes.append(f"Left out, because they do not compile with it: {names}. {error}")
            self._shrink()
        if not self._sample():
            cause = (
                "it does not fit in the budget, or was interrupted"
                if self._cases
                else "its commands cannot be run again"
            )
            remedy.notes.append(f"Not tried: {cause}.")
            return
        saved_ns, (least_ns, most_ns) = self.estimate()
        work_ns = sum(map(self._work_ns, self._cases))
        has_gain = least_ns > 0 and saved_ns > _LEAST_GAIN * work_ns
        if not has_gain and saved_ns > max((remedy.predicted_saved_ns or 0) / 2, _NOTABLE_GAIN * work_ns):
            remedy.notes.append("Its trial looked like a gain, but was too noisy to tell within the budget.")
            return
        remedy.status = "measured" if has_gain else "no gain"
        remedy.measured_saved_ns = saved_ns if has_gain else None
        remedy.measured_range_ns = least_ns, most_ns
        checked = {unit for case in self._cases if case.is_checked for unit in case.units}
        remedy.unchecked = files_of([unit for unit in remedy.units if unit not in checked])

    def _shrink(self) -> None:
        remedy, change = self.remedy, self.remedy.change
        if isinstance(change, Unity):
            change.batches = [batch for each in change.batches if len(batch := self._kept(each)) > 1]
            remedy.title = unity.title(change.batches)
        elif isinstance(change, Precompile):
            for header in change.headers:
                header.units = self._kept(header.units)
            change.headers = [header for header in change.headers if header.units]
            remedy.title = pch.title(change.headers)
        elif isinstance(change, Edit):
            for file in {unit.file for unit in self._broken if unit}:
                del change.texts[file], change.lines[file]
            change.units = [unit for unit in change.units if unit.file in change.texts]
            remedy.title = includes.title(change) if change.lines else remedy.title
        remedy.files = files_of(remedy.units)
        remedy.saved_ns = {unit.index: remedy.saved_ns.get(unit.index, 0) for unit in remedy.units}

    def _kept(self, units: list[Unit]) -> list[Unit]:
        return [unit for unit in units if unit not in self._broken]


def _culprit(case: Case) -> Unit | None:
    """A compiler says which line of the batch it was at, before its first error."""
    lines = re.findall(r"unity\.c(?:pp)?:(\d+)", (case.errors or "").partition("error")[0])
    at = int(lines[-1]) - 1 if lines else len(case.units)
    return case.units[min(at, len(case.units) - 1)] if case.units else None


def _first_error(errors: str) -> str:
    line = next((line for line in errors.splitlines() if "error" in line), errors.strip().partition("\n")[0])
    return re.sub(r"\S*/", "", line).strip() or "The compiler failed without a message."
