"""Runs builds for the commands that need several. Their output is shown only if they fail."""

import shlex
from collections.abc import Sequence
from tempfile import TemporaryFile
from typing import IO

from passtime import procfs
from passtime.errors import PasstimeError
from passtime.launch.command import execute
from passtime.launch.profiling import Settings, profile_command
from passtime.model.profile import Profile

_SHOWN_LINES = 15


def in_shell(line: str) -> list[str]:
    return ["/bin/sh", "-c", line]


def run_plainly(command: Sequence[str]) -> None:
    with TemporaryFile() as log:
        _check(command, execute(command, procfs.original_environment(), log).status, log)


def run_profiled(command: Sequence[str], settings: Settings) -> Profile:
    with TemporaryFile() as log:
        profile = profile_command(command, settings, log)
        _check(command, profile.runs[0].status or 0, log)
    check_counted(profile, settings)
    return profile


def check_counted(profile: Profile, settings: Settings) -> None:
    """A series of runs that count nothing would seem to show that nothing has changed."""
    if settings.counts_instructions and not profile.work_ns:
        told = {text for text, kind in profile.warning_kinds.items() if kind.name != "not followed"}
        warnings = [text for text in profile.warnings if text not in told]
        raise PasstimeError(" ".join(["No instructions were counted.", *warnings]))


def _check(command: Sequence[str], status: int, log: IO[bytes]) -> None:
    if status in (-2, 130):
        raise KeyboardInterrupt
    if status:
        log.seek(max(log.seek(0, 2) - 4096, 0))
        tail = log.read().decode(errors="replace").splitlines()[-_SHOWN_LINES:]
        line = command[2] if list(command[:2]) == in_shell("")[:2] else shlex.join(command)
        raise PasstimeError("\n".join([f"`{line}` failed with status {status}.", *tail]))
