"""Commits, and how they descend from one another. A commit is named by its full hash."""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple


class Commit(NamedTuple):
    hash: str
    author: str
    date: str
    subject: str


class Position(NamedTuple):
    """Enough to put a commit in order without the repository."""

    hash: str
    committed_s: int
    generation: int | None
    """The number of commits in the longest chain that ends at it. A shallow clone does not know it."""
    parents: tuple[str, ...]


class CommitGraph:
    def __init__(self, parents: Mapping[str, tuple[str, ...]]) -> None:
        """Each commit must come after its parents."""
        self.parents = parents
        self.generations: dict[str, int] = {}
        for commit, own in parents.items():
            self.generations[commit] = 1 + max(map(self.generations.__getitem__, own), default=0)

    def ancestors(self, commit: str) -> set[str]:
        """With the commit itself."""
        found, pending = {commit}, [commit]
        while pending:
            new = [parent for parent in self.parents[pending.pop()] if parent not in found]
            found.update(new)
            pending += new
        return found

    def merge_base(self, one: str, other: str) -> str | None:
        """The latest commit that both descend from, which may be one of them."""
        common = self.ancestors(one) & self.ancestors(other)
        return max(common, key=lambda commit: (self.generations[commit], commit), default=None)

    def between(self, base: str, tip: str) -> list[str]:
        """As `git rev-list base..tip`, the oldest first."""
        added = self.ancestors(tip) - self.ancestors(base)
        return [commit for commit in self.parents if commit in added]

    def path(self, base: str, tip: str) -> list[str]:
        """From `base` to its descendant `tip`, each a parent of the next. First parents are preferred."""
        descendants = {base}
        for commit, parents in self.parents.items():
            if not descendants.isdisjoint(parents):
                descendants.add(commit)
        path = [tip]
        while path[-1] != base:
            path.append(next(parent for parent in self.parents[path[-1]] if parent in descendants))
        return path[::-1]


def in_order(names: Sequence[str], positions: Mapping[str, Position]) -> list[str]:
    """The oldest first. Names without a position keep their places, and so do ties."""
    known = [name for name in names if name in positions]
    ordered = iter([known[at] for at in _order([positions[name] for name in known])])
    return [next(ordered) if name in positions else name for name in names]


def _order(positions: Sequence[Position]) -> list[int]:
    """As `git log --date-order --reverse`: by date, but no commit before one that it descends from.

    Dates can be equal or wrong, and the commits in between may be unknown. So generations, too, must rise.
    """
    later: defaultdict[int, set[int]] = defaultdict(set)
    by_hash: defaultdict[str, list[int]] = defaultdict(list)
    by_generation: defaultdict[int, list[int]] = defaultdict(list)
    for at, each in enumerate(positions):
        by_hash[each.hash].append(at)
        if each.generation is not None:
            by_generation[each.generation].append(at)
    for at, each in enumerate(positions):
        for earlier in (earlier for parent in each.parents for earlier in by_hash[parent]):
            later[earlier].add(at)
    levels = [by_generation[generation] for generation in sorted(by_generation)]
    for lower, higher in pairwise(levels):
        for earlier in lower:
            later[earlier].update(higher)
    waits = [0] * len(positions)
    for at in (at for each in later.values() for at in each):
        waits[at] += 1
    ready = sorted((each.committed_s, at) for at, each in enumerate(positions) if not waits[at])
    order = []
    while ready:
        order.append(heapq.heappop(ready)[1])
        for at in later[order[-1]]:
            waits[at] -= 1
            if not waits[at]:
                heapq.heappush(ready, (positions[at].committed_s, at))
    # Only history that was rewritten, as by `git replace`, can make a cycle.
    return order + [at for at, count in enumerate(waits) if count]
