"""Questions about the repository that the working folder is in."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress

from passtime.git.commands import GitError, git
from passtime.model.commits import Commit, CommitGraph, Position
from passtime.model.lineage import printable

_HEX = re.compile(r"[0-9a-fA-F]+")
_SHORTEST_HASH = 7
"""As git prints them. A shorter name is more likely a build's number, which may begin a hash by chance."""


def resolve(names: Iterable[str]) -> dict[str, str]:
    """The full hash for each name that git knows as a commit."""
    asked = [name for name in names if name and name.isprintable()]
    check = "--batch-check=%(objectname)"
    # git dies of some names, such as `@{upstream}` where there is none, and answers those before it.
    answers = git("cat-file", check, lines=(f"{name}^{{commit}}" for name in asked), allowed=(0, 128))
    return {
        name: line for name, line in zip(asked, answers.split("\n"), strict=False) if _HEX.fullmatch(line)
    }


def graph(tips: Collection[str]) -> CommitGraph:
    """These commits and all their ancestors."""
    listed = git("rev-list", "--parents", "--topo-order", "--reverse", "--stdin", lines=tips)
    return CommitGraph({commit: tuple(parents) for commit, *parents in map(str.split, listed.splitlines())})


def describe(commit: str) -> Commit:
    fields = "--format=%an%x00%cd%x00%s"
    listed = git("rev-list", "-1", "--encoding=UTF-8", "--date=short", fields, commit, "--")
    return Commit(commit, *printable(listed).partition("\n")[2].split("\0", 2))


def is_shallow() -> bool:
    return git("rev-parse", "--is-shallow-repository") == "true"


def positions(names: Collection[str], *, just_named: str | None = None) -> dict[str, Position]:
    """Where git has the commits of these names. It is empty without git or a repository.

    A branch, or `HEAD~2`, may mean another commit than when it was stored, so it counts only if `just_named`.
    """
    with suppress(GitError):
        if not names:
            return {}
        tags = set(git("for-each-ref", "--format=%(refname:lstrip=2)", "refs/tags").split("\n"))
        hashes = resolve(
            name
            for name in names
            if name in tags or (len(name) >= _SHORTEST_HASH if _HEX.fullmatch(name) else name == just_named)
        )
        if not hashes:
            return {}
        listed = git("rev-list", "--no-walk", "--timestamp", "--parents", "--stdin", lines=hashes.values())
        rows = {commit: (int(date), parents) for date, commit, *parents in map(str.split, listed.split("\n"))}
        generations = {} if is_shallow() else graph(rows).generations
        found = {
            commit: Position(commit, date, generations.get(commit), tuple(parents or _stated_parents(commit)))
            for commit, (date, parents) in rows.items()
        }
        return {name: found[commit] for name, commit in hashes.items()}
    return {}


def _stated_parents(commit: str) -> list[str]:
    """A shallow clone hides the parents of its oldest commits, but their own text still names them."""
    heading = git("cat-file", "commit", commit).partition("\n\n")[0]
    return re.findall(r"^parent (\w+)$", heading, re.MULTILINE)
