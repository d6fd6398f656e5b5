"""Turns a change into compiles that can be run in a scratch folder."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from passtime.advising.runner import Job, Runner
from passtime.advising.texts import batch_text, header_text, suffix_of
from passtime.analysis.advice.build import Build, Unit
from passtime.analysis.advice.remedy import AddFlag, Change, Edit, Header, Precompile, Relink, Remedy, Unity
from passtime.analysis.budget.include_graph import SOURCE
from passtime.compilers import compiler_of
from passtime.model.compiles import CommandLine
from passtime.readers.spool.compile_flags import PATH_OPTIONS

_CHECK_SHARE = 0.8
"""Of a compile's time, the most that -fsyntax-only takes."""


@dataclass(eq=False)
class Case:
    """One changed compile or link, and the processes of the build whose place it takes."""

    indices: list[int]
    job: Job
    setup: Job | None = None
    units: list[Unit] = field(default_factory=list)
    check: Job | None = None
    """A cheaper job, which only tells whether it compiles."""
    repeats: list[Job] = field(default_factory=list)

    @property
    def errors(self) -> str | None:
        return next(
            (job.errors for job in (self.setup, self.job, self.check) if job and job.errors is not None), None
        )

    @property
    def is_checked(self) -> bool:
        return self.errors is not None or any(job and job.has_passed for job in (self.job, self.check))


class Cases:
    def __init__(self, build: Build, lines: Mapping[int, CommandLine], home: Path, runner: Runner) -> None:
        self._build, self._lines, self._home, self._runner = build, lines, home, runner
        self._units = {unit.index: unit for unit in build.units}

    def work_ns(self, index: int) -> int:
        unit = self._units.get(index)
        return unit.work_ns if unit else self._build.profile.processes[index].work_ns or 1

    def plain(self, index: int) -> Job:
        """The compile or link as it was."""
        if unit := self._units.get(index):
            return self._compile(unit, self._home / unit.file, unit.work_ns)
        return Job(self._lines[index], list(self._lines[index].arguments), self.work_ns(index))

    def of(self, remedy: Remedy, change: Change) -> list[Case]:
        """Without those that cannot be run again."""
        match change:
            case Precompile():
                cases = [case for header in change.headers for case in self._precompiled(header)]
            case Unity():
                cases = [self.batch(batch) for batch in change.batches if all(map(self._can_repeat, batch))]
            case Edit():
                cases = self._edited(change)
            case AddFlag():
                cases = [
                    self._single(unit, after=[change.flag]) for unit in change.units if self._can_repeat(unit)
                ]
            case Relink():
                cases = [case for index in change.links if (case := self._relinked(index, change.linker))]
        for case in cases:
            case.job.expected_ns = self.left_ns(remedy, case)
            if case.units and not isinstance(change, Unity):
                case.check = replace(case.job, arguments=[*case.job.arguments, "-fsyntax-only"])
                case.check.expected_ns *= _CHECK_SHARE
        return cases

    def left_ns(self, remedy: Remedy, case: Case) -> float:
        """What it is predicted to take."""
        work_ns = sum(map(self.work_ns, case.indices))
        return max(work_ns - sum(remedy.saved_ns.get(index, 0) for index in case.indices), work_ns / 20)

    def _can_repeat(self, unit: Unit) -> bool:
        return unit.index in self._lines and (self._home / unit.file).is_file()

    def _compile(self, unit: Unit, source: Path, expected_ns: float, language: str = "") -> Job:
        line = self._lines[unit.index]
        return Job(
            line, [*line.arguments, "-c", "-x", language or unit.compile.language, str(source)], expected_ns
        )

    def _single(self, unit: Unit, before: Sequence[str] = (), after: Sequence[str] = ()) -> Case:
        job = self.plain(unit.index)
        job.arguments = [*before, *job.arguments, *after]
        return Case([unit.index], job, units=[unit])

    def _precompiled(self, header: Header) -> list[Case]:
        if not (units := list(filter(self._can_repeat, header.units))):
            return []
        folder, costs = self._runner.folder(), compiler_of(units[0].tool).precompiling
        (path := folder / "pch.h").write_bytes(os.fsencode(header_text(header, self._home, folder)))
        setup = self._compile(units[0], path, header.build_ns, f"{units[0].compile.language}-header")
        setup.arguments += costs.flags
        setup.output = folder / f"pch.h{costs.suffix}"
        return [replace(self._single(unit, before=["-include", str(path)]), setup=setup) for unit in units]

    def batch(self, batch: list[Unit]) -> Case:
        folder = self._runner.folder()
        (path := folder / f"unity{suffix_of(batch[0])}").write_bytes(
            os.fsencode(batch_text(batch, self._home, folder))
        )
        return Case([unit.index for unit in batch], self._compile(batch[0], path, 0), units=batch)

    def _edited(self, edit: Edit) -> list[Case]:
        """A mirror of the project has the changed files, and links to the others."""
        root, cases = self._runner.folder(), []

        def mirrored(name: str) -> Path:
            return root / (self._home / name).relative_to("/")

        for unit in (unit for unit in edit.units if self._can_repeat(unit) and not unit.process.precompiled):
            for name in (
                unit.file,
                *(name for name in unit.edges if name != SOURCE and self._build.is_own(name)),
            ):
                mirrored(name).parent.mkdir(parents=True, exist_ok=True)
                if name in edit.texts:
                    mirrored(name).write_bytes(os.fsencode(edit.texts[name][1]))
                elif not mirrored(name).is_symlink():
                    mirrored(name).symlink_to(self._home / name)
            job, arguments = self._compile(unit, mirrored(unit.file), 0), list[str]()
            for before, word in zip(["", *job.arguments], job.arguments, strict=False):
                is_mirrored = (
                    before in (*PATH_OPTIONS, "-include") and word.startswith("/") and mirrored(word).exists()
                )
                arguments += [str(mirrored(word))] if is_mirrored else []
                arguments += [word] if not is_mirrored else [] if before == "-include" else [before, word]
            cases.append(Case([unit.index], replace(job, arguments=arguments), units=[unit]))
        return cases

    def _relinked(self, index: int, linker: str) -> Case | None:
        line = self._lines.get(index)
        objects = [word for word in line.arguments if word.endswith((".o", ".a"))] if line else []
        if line is None or not all(os.path.exists(os.path.join(line.folder, word)) for word in objects):
            return None
        # mold would leave its work to a child that nobody waits for.
        arguments = [*line.arguments, *(["--no-fork"] if linker == "mold" else [])]
        return Case([index], Job(line._replace(program=f"ld.{linker}"), arguments, 0))
