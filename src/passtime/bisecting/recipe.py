"""The user's commands, and the running of them in a checkout."""

import os
import shlex
import signal
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO

from passtime import procfs
from passtime.errors import PasstimeError
from passtime.git.commands import LOCATING
from passtime.launch.command import execute
from passtime.launch.profiling import CLOCKS, Settings, profile_command
from passtime.launch.repeating import check_counted, in_shell
from passtime.launch.shell import LaunchError
from passtime.model.profile import Profile

_STOPPING = ("SIGHUP", "SIGQUIT", "SIGTERM", "SIGKILL")
"""They come from outside, as when memory runs out. A crash, which is the commit's fault, is none of them."""


class CommandError(Exception):
    """One of the commands failed, by the fault of the commit as far as can be told."""


@dataclass(frozen=True)
class Recipe:
    words: Sequence[str]
    settings: Settings
    build_line: str | None = None
    prepare_line: str | None = None
    subfolder: str = ""
    """Where the user is in their tree. The commands run at the same place in a checkout."""

    @property
    def identity(self) -> str:
        """The same in every process, for the same commands and settings."""
        return ascii(replace(self, settings=replace(self.settings, on_progress=None)))

    def build(self, checkout: Path, log: Path) -> None:
        """It ends with a run that is not measured, to fill caches such as Python's bytecode."""
        self._run_line(self.build_line, checkout, log)
        if self.settings.counts_instructions:  # which is slow, and no better at warming up
            replace(self, settings=replace(self.settings, clock=CLOCKS[0])).measure(checkout, log)
        else:
            self.measure(checkout, log)

    def measure(self, checkout: Path, log: Path) -> Profile:
        self._run_line(self.prepare_line, checkout, log)
        with self._inside(checkout, log) as output:
            profile = profile_command(self.words, self.settings, output)
            _check(shlex.join(self.words), profile.runs[0].status or 0)
        check_counted(profile, self.settings)
        return profile

    def _run_line(self, line: str | None, checkout: Path, log: Path) -> None:
        if line:
            with self._inside(checkout, log) as output:
                _check(line, execute(in_shell(line), procfs.original_environment(), output).status)

    @contextmanager
    def _inside(self, checkout: Path, log: Path) -> Iterator[IO[bytes]]:
        """Yields the stream for a command's output, which is kept only if the command fails."""
        folder, home, given = checkout / self.subfolder, os.getcwd(), dict(os.environ)
        folder.mkdir(parents=True, exist_ok=True)
        try:
            os.chdir(folder)
            os.environ["PWD"] = str(folder)
            for name in LOCATING:
                os.environ.pop(name, None)
            with log.open("wb") as output:
                yield output
            log.unlink()
        except LaunchError as error:
            if error.lacks_room:
                raise
            raise CommandError(str(error)) from error
        finally:
            os.chdir(home)
            del os.environ["PWD"]
            os.environ.update(given)


def _check(line: str, status: int) -> None:
    number = -status if status < 0 else status - 128  # as a shell reports a signal
    if number == signal.SIGINT:
        raise KeyboardInterrupt
    if name := next((name for name in _STOPPING if getattr(signal, name) == number), None):
        raise PasstimeError(f"`{line}` was stopped by {name}. The same command resumes the search.")
    if status:
        raise CommandError(
            f"`{line}` {f'died of signal {number}' if status < 0 else f'failed with status {status}'}."
        )
