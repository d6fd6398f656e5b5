"""Reads what advice needs to know of the user's project: its sources, its history and its linkers."""

import os
import shutil
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from passtime.analysis.advice.remedy import Project
from passtime.git.commands import GitError, git
from passtime.model.lineage import printable

_COMMITS = 500
_SELDOM = 0.02
"""Of the commits."""
_OLD_SECONDS = 30 * 86400
"""Without a history, a file of this age is taken to change seldom."""
_LARGEST_BYTES = 16 << 20


def inspect(home: Path, repository: Path, started: float | None) -> Project:
    """`home` is where the profile's paths start from. The history is that of the folder `repository`.

    `started` is the time of day at which the build began, if that is known.
    """

    def read(name: str) -> str | None:
        with suppress(OSError, ValueError):
            if (path := home / name).is_file() and path.stat().st_size <= _LARGEST_BYTES:
                return os.fsdecode(path.read_bytes())
        return None

    def modified(name: str) -> float:
        with suppress(OSError, ValueError):
            return (home / name).stat().st_mtime
        return time.time()

    def is_generated(name: str) -> bool:
        return (started is not None and modified(name) >= started) or (bool(tracked) and name not in tracked)

    def is_stable(name: str) -> bool:
        return (
            changes[name] <= _SELDOM * len(commits)
            if name in tracked
            else modified(name) < time.time() - _OLD_SECONDS
        )

    def named(file: str) -> str:
        return printable(f"{top}/{file}").removeprefix(f"{home}/")

    top = top_folder(repository)
    commits = _changed_files(top) if top else []
    tracked = set(map(named, _tracked_files(top))) if top and commits else set()
    changes = Counter(named(file) for files in commits for file in files)
    linkers = [name for name in ("mold", "lld", "gold") if shutil.which(f"ld.{name}")]
    return Project(read, is_stable, is_generated, changes, len(commits), linkers)


def _tracked_files(top: Path) -> list[str]:
    with suppress(GitError):
        return git("ls-tree", "-r", "-z", "--name-only", "HEAD", inside=top).split("\0")
    return []


def top_folder(inside: Path) -> Path | None:
    """Of the git repository, if there is one."""
    with suppress(GitError):
        return Path(git("rev-parse", "--show-toplevel", inside=inside))
    return None


def _changed_files(top: Path) -> list[list[str]]:
    """For each of the latest commits. Files that were only added have not changed."""
    options = "--no-merges", "--no-renames", "--no-show-signature", "--name-status", "-z", "--format=%x01"
    with suppress(GitError):
        listed = git("log", f"-{_COMMITS}", *options, inside=top).split("\x01")[1:]
        fields = (each.strip("\0\n").split("\0") for each in listed)
        return [
            [name for how, name in zip(each[::2], each[1::2], strict=False) if how == "M"] for each in fields
        ]
    return []
