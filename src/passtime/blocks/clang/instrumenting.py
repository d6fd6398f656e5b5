"""Runs a clang command as it is, and then replaces the code that it made by code with counters.

The plain command alone gives the status, the diagnostics and the side files. They cannot come from the steps
that add counters: a back end that starts from IR has no source to point at, and counters change its frames.
"""

import os
import shutil
import stat
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from passtime.blocks.clang import driver, inputs
from passtime.blocks.clang.counting import compile_with_counters, without_side_files
from passtime.blocks.clang.processes import NotCountableError, Runner, Signalled, run_quietly
from passtime.errors import PasstimeError
from passtime.output import replacing


def instrument(command: Sequence[str], placement: str, ignored_signals: Sequence[int] = ()) -> int:
    """Returns the command's status, or -N after signal N. What cannot be counted is left plain, and warns."""
    runner = Runner(ignored_signals)
    try:
        with runner.in_charge(), ExitStack() as stack:
            try:
                scratch = stack.enter_context(TemporaryDirectory(prefix="passtime-"))
            except OSError:
                plan = driver.Plan(obstacle="there is no temporary folder to work in. Set TMPDIR")
                return _Build(plan, placement, Path()).run(command, runner)
            plan = driver.ask(command, scratch)
            return _Build(plan, placement, Path(os.path.abspath(scratch))).run(command, runner)
    except Signalled as signalled:
        return -signalled.number


def _warn(obstacle: str) -> None:
    """A closed or full stream must not change the status, so nothing is left in a buffer."""
    if sys.stderr is not None:
        with suppress(OSError):
            if stat.S_ISREG(os.fstat(2).st_mode):
                os.lseek(2, 0, os.SEEK_END)  # clang may leave a file that both streams share short of its end
            os.write(2, os.fsencode(f"passtime: warning: no block counters were added: {obstacle}.\n"))


@dataclass
class _Build:
    plan: driver.Plan
    placement: str
    scratch: Path
    stdin: bytes | None = None
    """The source, if it comes from standard input."""

    def run(self, command: Sequence[str], runner: Runner) -> int:
        outputs = self._outputs()
        is_wanted = any(os.path.realpath(output) != os.devnull for output in outputs)
        if is_wanted:
            self._take_stdin()
        obstacle = self.plan.obstacle or (is_wanted and next(self._obstacles(), None))
        status = runner.run_plainly(command, self.stdin)
        if obstacle and status == 0:
            _warn(obstacle)  # not earlier: where both streams share a file, it would move what clang writes
        # After an error in one source the driver still compiles the others, but does not link.
        if obstacle or not is_wanted or not (status == 0 or (status == 1 and len(outputs) > 1)):
            return status
        try:
            self._add_counters()
        except Signalled:
            for output in filter(os.path.isfile, outputs):
                os.unlink(output)  # or the next build would take it for one with counters
            raise
        return status

    @property
    def _links(self) -> bool:
        return any(driver.makes_object(job) and self._is_temporary(job) for job in self.plan.jobs)

    def _is_temporary(self, job: Sequence[str]) -> bool:
        return Path(driver.output_of(job)).is_relative_to(self.scratch)

    def _outputs(self) -> list[str]:
        jobs = self.plan.jobs[-1:] if self._links else filter(driver.makes_object, self.plan.jobs)
        return list(map(driver.output_of, jobs))

    def _take_stdin(self) -> None:
        if sys.stdin is not None and [job[-1] for job in self.plan.jobs].count("-") == 1:
            with suppress(OSError):
                self.stdin = sys.stdin.buffer.read()

    def _obstacles(self) -> Iterator[str]:
        for output in self._outputs():
            if (self._links or not _is_empty_file(1)) if output == "-" else inputs.is_stream(output):
                yield "its output is a stream, which can be written only once"
        for job in self.plan.jobs:
            if job[-1] == "-" and self.stdin is None:
                yield driver.read_once("standard input")
            stream = inputs.stream_among(without_side_files(job, self.scratch))
            if job[1:2] == ["-cc1"]:
                stream = stream or inputs.stream_included_by(job, self.stdin)
            if stream:
                yield driver.read_once(stream)

    def _add_counters(self) -> None:
        """Each output is either replaced or left as it is."""
        for output in self._outputs():
            if output != "-" and not os.path.isfile(output):
                continue
            try:
                if self._links:
                    self._link_again(output)
                else:
                    jobs = [job for job in self.plan.jobs if driver.output_of(job) == output]
                    _deliver(self._compile(jobs[-1]))
            except (NotCountableError, PasstimeError, OSError) as error:
                _warn(str(error).rstrip("."))

    def _compile(self, job: Sequence[str]) -> dict[str, Path]:
        folder = Path(mkdtemp(dir=self.scratch))
        return compile_with_counters(job, self.plan.arguments, self.placement, folder, self.stdin)

    def _link_again(self, output: str) -> None:
        """In place, because a map names the output, and must show the program that has the counters."""
        *jobs, link = self.plan.jobs
        beside: dict[str, Path] = {}
        for job in filter(self._is_temporary, jobs):
            if driver.makes_object(job):
                beside |= self._compile(job)
                beside.pop(driver.output_of(job)).replace(driver.output_of(job))
            else:
                stdin = self.stdin if job[-1] == "-" else None
                run_quietly(without_side_files(job, self.scratch), self.scratch, stdin)
        saved = shutil.copy(output, self.scratch / "plain-output")
        link = [word for word in link if not word.startswith("--error-handling-script=")]
        try:
            run_quietly(without_side_files(link, self.scratch), self.scratch)
        except NotCountableError:
            shutil.copy(saved, output)
            raise
        _deliver(beside)


def _is_empty_file(descriptor: int) -> bool:
    """And one that diagnostics do not go to."""
    with suppress(OSError):
        facts = os.fstat(descriptor)
        return stat.S_ISREG(facts.st_mode) and not facts.st_size and not os.path.sameopenfile(descriptor, 2)
    return False


def _deliver(made: Mapping[str, Path]) -> None:
    for output, path in made.items():
        if output == "-":
            with open(1, "wb", closefd=False) as stdout:
                stdout.seek(0)
                stdout.truncate()
                stdout.write(path.read_bytes())
        else:
            with replacing(output) as target:  # not written over: it may be a hard link into a cache
                target.write(path.read_bytes())
