"""Runs git."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from passtime.errors import PasstimeError
from passtime.model.lineage import printable

LOCATING = (
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR",
    "GIT_DIR",
    "GIT_GRAFT_FILE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_PREFIX",
    "GIT_SHALLOW_FILE",
    "GIT_WORK_TREE",
)
"""The variables that point git at a repository wherever it runs. Hooks and aliases have some of them set."""


class GitError(PasstimeError):
    """git is missing, or it failed."""


def git(
    *words: str,
    inside: Path | None = None,
    lines: Iterable[str] = (),
    allowed: tuple[int, ...] = (0,),
    variables: Mapping[str, str] | None = None,
) -> str:
    """What git prints, given `lines` to read. It acts on the user's repository, or on the one `inside`."""
    environment = {name: value for name, value in os.environ.items() if not inside or name not in LOCATING}
    environment.update(variables or {})
    given = os.fsencode("".join(f"{line}\n" for line in lines))
    try:
        result = subprocess.run(
            ["git", *(["-C", str(inside)] if inside else []), *words],
            env=environment,
            input=given,
            capture_output=True,
        )
    except OSError as error:
        raise GitError(f"git cannot be run ({error.strerror}). Install it.") from error
    if result.returncode not in allowed:
        reason = printable(os.fsdecode(result.stderr)).strip() or f"status {result.returncode}"
        raise GitError(f"`git {words[0]}` failed: {reason}")
    return os.fsdecode(result.stdout).removesuffix("\n")
