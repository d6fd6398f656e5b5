"""Runs the compiles of trials, several at once, within a budget of CPU time."""

import os
import re
import signal
import subprocess
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from passtime import procfs
from passtime.model.compiles import CommandLine

_WRITING_VARIABLES = ("DEPENDENCIES_OUTPUT", "SUNPRO_DEPENDENCIES", "CC_PRINT_", "CC_LOG_", "CLANG_CRASH_")
_COLOUR = re.compile(r"\x1b\[[\d;]*[mK]")
_MARGIN = 1.15
"""On what a job is expected to take, since one that has started is not stopped."""


@dataclass(eq=False)
class Job:
    line: CommandLine
    arguments: list[str]
    """All of them but the output, which is thrown away unless it is named here."""
    expected_ns: float
    output: Path | None = None
    cpu_ns: int | None = None
    """None until it has run."""
    errors: str | None = None
    """What it printed, if it failed."""

    @property
    def has_passed(self) -> bool:
        return self.cpu_ns is not None and self.errors is None


class Runner:
    def __init__(self, scratch: Path, budget_ns: int, workers: int, on_progress: Callable[[], None]) -> None:
        self.scratch, self.budget_ns, self.spent_ns = scratch, budget_ns, 0
        self._workers, self._on_progress = workers, on_progress
        self._numbers = count(1)
        self._running: dict[int, tuple[Job, subprocess.Popen[bytes], Path]] = {}
        self._environment = {
            name: value
            for name, value in procfs.original_environment().items()
            if not name.startswith(_WRITING_VARIABLES)
        } | {"TMPDIR": str(scratch), "CCACHE_DISABLE": "1", "LC_MESSAGES": "C"}

    def folder(self) -> Path:
        """A new one."""
        (folder := self.scratch / str(next(self._numbers))).mkdir()
        return folder

    def can_afford(self, jobs: Iterable[Job]) -> bool:
        under_way = (job for job, _, _ in self._running.values())
        return self.spent_ns + _MARGIN * sum(job.expected_ns for job in (*jobs, *under_way)) <= self.budget_ns

    def run(self, jobs: Iterable[Job]) -> None:
        """In order, and without those that the budget does not cover."""
        waiting = deque(jobs)
        try:
            while waiting or self._running:
                if waiting and len(self._running) < self._workers:
                    if self.can_afford([job := waiting.popleft()]):
                        self._start(job)
                else:
                    self._finish_one()
        finally:
            for pid, (_, process, _) in self._running.items():
                with suppress(ProcessLookupError):
                    os.killpg(pid, signal.SIGKILL)
                process.wait()
            self._running.clear()

    def _start(self, job: Job) -> None:
        folder = self.folder()
        words = [job.line.program, *job.arguments, "-o", str(job.output or folder / "output.o")]
        with (folder / "log").open("wb") as log:
            try:
                process = subprocess.Popen(
                    words,
                    cwd=job.line.folder,
                    env=self._environment | dict(job.line.variables),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    process_group=0,
                )
            except OSError as error:
                job.cpu_ns, job.errors = 0, f"error: {error}"
            else:
                self._running[process.pid] = job, process, folder

    def _finish_one(self) -> None:
        pid, status, usage = os.wait4(-1, 0)
        if pid not in self._running:
            return
        job, process, folder = self._running.pop(pid)
        process.returncode = os.waitstatus_to_exitcode(status)
        job.cpu_ns = max(round((usage.ru_utime + usage.ru_stime) * 1e9), 1)
        self.spent_ns += job.cpu_ns
        if process.returncode:
            job.errors = _COLOUR.sub("", (folder / "log").read_text(errors="replace"))
        (folder / "output.o").unlink(missing_ok=True)
        self._on_progress()
