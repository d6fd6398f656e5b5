"""A checkout that is passtime's own.

It is a repository of its own that borrows the user's objects, as `git clone --shared` does. `git worktree`
would be listed in the user's repository, run its hooks, and let a build change its refs.
"""

import os
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from passtime.git.commands import GitError, git

_BORROWED_SETTINGS = (
    r"^(core\.(autocrlf|eol|symlinks|sparsecheckout|sparsecheckoutcone)"
    r"|filter\..*|lfs\.url|remote\..*\.(url|promisor|partialclonefilter))$"
)
"""What decides the files of a checkout, and where a partial clone gets those that it lacks."""
_OWN_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "gc.auto": "0",
    "submodule.recurse": "false",
}
_SUBMODULE_MODE = "160000 "


@dataclass(frozen=True)
class Origin:
    """The user's repository, or one of its submodules."""

    git_folder: Path
    tree: Path | None
    """None if it is bare."""

    @classmethod
    def here(cls) -> Self:
        tree = git("rev-parse", "--show-toplevel", allowed=(0, 128))
        return cls(Path(git("rev-parse", "--absolute-git-dir")), Path(tree) if tree else None)

    def ask(self, *words: str, allowed: tuple[int, ...] = (0,)) -> str:
        """Only for what needs no tree. One is named, since that of a removed submodule would be an error."""
        return git(
            *words, inside=self.git_folder, allowed=allowed, variables={"GIT_DIR": ".", "GIT_WORK_TREE": "."}
        )

    def file(self, name: str) -> Path:
        """One of git's own. A linked worktree shares most of them with the main one."""
        return self.git_folder / self.ask("rev-parse", "--git-path", name)

    def submodule(self, name: str, path: str) -> "Origin | None":
        """None if the user has never initialised it."""
        if self.tree and (self.tree / path / ".git").exists():
            tree = self.tree / path
            return Origin(Path(git("rev-parse", "--absolute-git-dir", inside=tree)), tree)
        kept = self.file(f"modules/{name}")
        return Origin(kept, None) if (kept / "HEAD").is_file() else None


class Checkout:
    """Only one process may use the folder. It can be what an earlier one left, however that ended."""

    def __init__(self, origin: Origin, folder: Path) -> None:
        self.folder = folder
        self._origin = origin
        self._submodules: dict[str, Checkout] = {}
        self._switched_s = 0
        self._set_up()

    def switch(self, commit: str) -> None:
        """Files that git does not track stay, so that builds are incremental. Raises GitError."""
        wanted = self._submodules_of(commit)
        for path in _submodules_in(self._git("ls-files", "--stage", "-z"), 1).keys() - wanted.keys():
            self._submodules.pop(path, None)
            shutil.rmtree(self.folder / path, ignore_errors=True)
        # Python takes a source file as unchanged if it has the same size, and a time in the same second.
        time.sleep(min(max(self._switched_s + 1.02 - time.time(), 0), 1.02))
        self._git("checkout", "--quiet", "--force", "--detach", commit)
        # git 2.39 exits with 0 after it could not read a file's object.
        if lacking := self._git("ls-files", "--deleted", "-z").partition("\0")[0]:
            raise GitError(f"git could not check out {lacking}. Is the repository whole?")
        self._switched_s = int(time.time())
        names = self._submodule_names() if wanted else {}
        for path, pinned in wanted.items():
            self._switch_submodule(names.get(path, path), path, pinned)

    def _switch_submodule(self, name: str, path: str, commit: str) -> None:
        if (origin := self._origin.submodule(name, path)) is None:
            return
        if path not in self._submodules:
            self._submodules[path] = Checkout(origin, self.folder / path)
        try:
            self._submodules[path].switch(commit)
        except GitError as error:
            raise GitError(f"In the submodule {path}, where `git fetch` may help: {error}") from error

    def _submodules_of(self, commit: str) -> dict[str, str]:
        return _submodules_in(self._git("ls-tree", "-r", "-z", commit), 2)

    def _submodule_names(self) -> dict[str, str]:
        """By path."""
        listed = self._git("config", "-f", ".gitmodules", "-z", "--get-regexp", r"\.path$", allowed=(0, 1))
        return {path: key.removeprefix("submodule.").removesuffix(".path") for key, path in _settings(listed)}

    def _set_up(self) -> None:
        own, origin = self.folder / ".git", self._origin
        for lock in own.glob("**/*.lock"):
            lock.unlink()
        self.folder.mkdir(parents=True, exist_ok=True)
        self._git(
            "init", "-q", "--template=", f"--object-format={origin.ask('rev-parse', '--show-object-format')}"
        )
        (own / "objects/info/alternates").write_bytes(os.fsencode(origin.file("objects")) + b"\n")
        (own / "info").mkdir(exist_ok=True)
        for name in ("shallow", "info/sparse-checkout", "info/attributes"):
            (own / name).unlink(missing_ok=True)
            if (source := origin.file(name)).exists():
                shutil.copyfile(source, own / name)
        borrowed = origin.ask("config", "-z", "--get-regexp", _BORROWED_SETTINGS, allowed=(0, 1))
        for key, value in (dict(_settings(borrowed)) | _OWN_SETTINGS).items():
            self._git("config", "--local", "--replace-all", "--", key, value)
        # Builds often take their version from `git describe`.
        tags = origin.ask("for-each-ref", "--format=update %(refname) %(objectname)", "refs/tags")
        self._git("update-ref", "--stdin", lines=filter(None, tags.split("\n")))

    def _git(self, *words: str, allowed: tuple[int, ...] = (0,), lines: Iterable[str] = ()) -> str:
        # If a build removed `.git`, git must not go on to find a repository above: that may be the user's.
        own = {"GIT_DIR": str(self.folder / ".git"), "GIT_WORK_TREE": str(self.folder)}
        return git(*words, inside=self.folder, allowed=allowed, lines=lines, variables=own)


def _submodules_in(listing: str, column: int) -> dict[str, str]:
    """By path, the commit that each is at. `column` is the one with the hash."""
    entries = (entry.partition("\t") for entry in listing.split("\0") if entry.startswith(_SUBMODULE_MODE))
    return {path: figures.split()[column] for figures, _, path in entries}


def _settings(listing: str) -> list[tuple[str, str]]:
    """From `git config -z`, where a key without a value is true."""
    entries = (entry.partition("\n") for entry in listing.split("\0") if entry)
    return [(key, value if has_value else "true") for key, has_value, value in entries]
