"""What a shell does with a command that is hard to start. It loads little, for use under tight limits."""

import errno
import os
import re
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from passtime import procfs
from passtime.errors import PasstimeError
from passtime.launch import inheritance

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_SHELL_SYNTAX = re.compile(r"\w+=|[^/]* ")
"""A variable's assignment, or a whole command line in one word."""


class LaunchError(PasstimeError):
    """The command could not be started. `status` is what a shell exits with for that."""

    def __init__(self, command: str, error: OSError) -> None:
        missing = isinstance(error, FileNotFoundError)
        message = f"{command}: {'command not found' if missing else error.strerror}."
        if missing and _SHELL_SYNTAX.match(command):
            message += " No shell reads the command. For shell syntax, give it as: sh -c 'COMMAND'"
        super().__init__(message)
        self.status = 127 if missing else 126
        self.lacks_room = error.errno in (errno.EAGAIN, errno.EMFILE, errno.ENOMEM)
        """Whether the command might start if passtime made way for it."""


def as_script(command: Sequence[str]) -> list[str]:
    """For a file without "#!"."""
    import shutil

    return ["/bin/sh", shutil.which(command[0]) or command[0], *command[1:]]


def run_unprofiled(command: Sequence[str], reason: str) -> "NoReturn":
    """Become the command, as `exec` does."""
    _say(f"warning: Nothing is recorded: {reason}. Raise the limit to get a profile.")
    environment, ignored = procfs.original_environment(), inheritance.ignored_at_start()
    for number in inheritance.OVERWRITTEN:
        signal.signal(number, signal.SIG_IGN if number in ignored else signal.SIG_DFL)
    try:
        try:
            os.execvpe(command[0], list(command), environment)
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
            os.execve("/bin/sh", as_script(command), environment)
    except OSError as error:
        failure = LaunchError(command[0], error)
        _say(f"error: {failure}")
        sys.exit(failure.status)


def _say(message: str) -> None:
    with suppress(OSError):
        os.write(2, f"passtime: {message}\n".encode(errors="replace"))
