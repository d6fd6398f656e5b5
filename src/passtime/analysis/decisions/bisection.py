r"""Finds the commit at which a cost grew.

Commits are not sorted into good and bad, since a cost can have any value. The search follows one chain of
parents from GOOD to BAD, and each step keeps the half in which the cost grew more. A branch may have started
at quite another cost than the chain's, so it is entered only once its merge is the answer, and is then judged
against its own start:

    GOOD --- a --- b --- c --- M --- d --- BAD      first GOOD..BAD, which gives M
              \               /
               x --- y --- z                        then a..z, which gives y
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from math import log
from typing import Literal

from msgspec import Struct

from passtime.analysis.decisions.judge import Change, Judge, UnmeasurableError
from passtime.errors import PasstimeError
from passtime.model.commits import CommitGraph

Outcome = Literal["found", "range", "spread", "unconfirmed", "not slower", "not an ancestor"]

_LEAST_SHARE = 1 / 3
"""A step with less of the growth than this does not explain it."""
_NOTABLE_SHARE, _NEARLY_ALL = 0.15, 0.8


class Stretch(Struct, frozen=True):
    """The commits of `base..tip`, over which the cost surely grew."""

    base: str
    tip: str
    commit_count: int
    ratio: float | None
    share: float
    """Of the growth from GOOD to BAD."""


class Bisection(Struct, frozen=True, kw_only=True):
    outcome: Outcome
    whole: Change
    """From GOOD to BAD."""
    step: Change
    """The narrowest change that is sure, or else `whole`."""
    share: float | None = None
    """How much of the growth the step is."""
    candidates: Sequence[str] = ()
    """The commits that the step spans, the oldest first."""
    merges: Sequence[str] = ()
    """Those that brought the step in, the outermost first."""
    elsewhere: Sequence[Stretch] = ()
    """Where the rest of the growth is, the greatest first."""
    skipped: dict[str, str] = {}
    """By commit, why it could not be measured."""

    @property
    def commit(self) -> str | None:
        return self.step.tip if self.outcome == "found" else None


def bisect(graph: CommitGraph, good: str, bad: str, judge: Judge, tell: Callable[[int], None]) -> Bisection:
    """Before each step, `tell` is given the number of commits that are left on the chain."""
    base = graph.merge_base(good, bad)
    if base is None:
        raise PasstimeError("GOOD and BAD have no ancestor in common. If the clone is shallow, deepen it.")
    if base == bad:
        wrong = "the same commit" if good == bad else "in the wrong order: GOOD must be the earlier one"
        raise PasstimeError(f"GOOD and BAD are {wrong}.")
    whole = judge.change(good, bad)
    if not whole.has_grown:
        return Bisection(outcome="not slower", whole=whole, step=whole)
    search = _Search(graph, judge, whole, tell)
    start = whole if base == good else search.change_along(base, bad)
    if start is None or not start.has_grown:
        return Bisection(outcome="not an ancestor", whole=whole, step=start or whole, skipped=search.skipped)
    return search.from_change(start)


class _Search:
    def __init__(self, graph: CommitGraph, judge: Judge, whole: Change, tell: Callable[[int], None]) -> None:
        self._graph, self._judge, self._whole, self._tell = graph, judge, whole, tell
        self._left_behind: list[Change] = []
        self.skipped: dict[str, str] = {}

    def from_change(self, start: Change) -> Bisection:
        step, is_confirmed = self._step_within(start)
        merges, is_blind = [], False
        while is_confirmed and self._explains(step):
            if (branch := self._branch_behind(step)) is None:
                is_blind = any(end in self.skipped for _, *ends in self._branches(step) for end in ends)
                break
            merge, change = branch
            known = len(self._left_behind)
            inner, is_sure = self._step_within(change)
            if not is_sure or not self._explains(inner):
                del self._left_behind[known:]  # they are parts of the merge, which stays the answer
                break
            merges.append(merge)
            step = inner
        candidates = self._graph.between(step.base, step.tip)
        outcome: Outcome = "range" if is_blind or len(self._graph.path(step.base, step.tip)) > 2 else "found"
        return Bisection(
            outcome="unconfirmed" if not is_confirmed else outcome if self._explains(step) else "spread",
            whole=self._whole,
            step=step,
            share=self._share(step),
            candidates=candidates,
            merges=merges,
            elsewhere=sorted(self._elsewhere(step, set(candidates)), key=lambda each: -each.share),
            skipped=self.skipped,
        )

    def _step_within(self, start: Change) -> tuple[Change, bool]:
        """The step, and whether it is confirmed. If not, it is the last stretch that had surely grown."""
        path = self._graph.path(start.base, start.tip)
        low, high, surest = 0, len(path) - 1, start
        while (middle := self._next_to_try(path, low, high)) is not None:
            self._tell(high - low)
            try:
                first, second = self._judge.halves(path[low], path[middle], path[high])
            except UnmeasurableError as error:
                self._skip(error, path[middle])
                continue
            if first.growth_ns >= second.growth_ns:
                high, kept, left = middle, first, second
            else:
                low, kept, left = middle, second, first
            self._left_behind.append(left)
            surest = kept if kept.has_grown else surest
        self._tell(1)
        step = self._judge.confirm(path[low], path[high])
        return (step, True) if step.has_grown else (surest, False)

    def _next_to_try(self, path: Sequence[str], low: int, high: int) -> int | None:
        """The middle of the widest gap. Commits that do not build are often next to each other."""
        tried = [low, *(at for at in range(low + 1, high) if path[at] in self.skipped), high]
        start, end = max(pairwise(tried), key=lambda gap: gap[1] - gap[0])
        return (start + end) // 2 if end - start > 1 else None

    def _branches(self, step: Change) -> Iterator[tuple[str, str, str]]:
        """Each merge of the step, with the start and the tip of the branch that it brought in."""
        for before, merge in pairwise(self._graph.path(step.base, step.tip)):
            for tip in self._graph.parents[merge]:
                if tip != before and (base := self._graph.merge_base(before, tip)) and base != tip:
                    yield merge, base, tip

    def _branch_behind(self, step: Change) -> tuple[str, Change] | None:
        """A merge, and the growth on its branch, if that explains the step."""
        for merge, base, tip in self._branches(step):
            if (change := self.change_along(base, tip)) and change.has_grown and self._explains(change):
                return merge, change
        return None

    def change_along(self, base: str, tip: str) -> Change | None:
        """Between the outermost commits of the chain that can be measured, if two can."""
        path = self._graph.path(base, tip)
        while len(path := [commit for commit in path if commit not in self.skipped]) > 1:
            try:
                return self._judge.change(path[0], path[-1])
            except UnmeasurableError as error:
                self._skip(error, path[0], path[-1])
        return None

    def _skip(self, error: UnmeasurableError, *new: str) -> None:
        """A commit that worked before and fails now says nothing of itself, so the search cannot go on."""
        if error.commit not in new:
            raise error
        self.skipped[error.commit] = error.reason

    def _share(self, change: Change) -> float:
        """Of ratios where there are any, since a machine's speed differs from one verdict to the next."""
        if change.ratio and self._whole.ratio:
            return log(change.ratio) / log(self._whole.ratio)
        return change.growth_ns / self._whole.growth_ns

    def _explains(self, change: Change) -> bool:
        return self._share(change) >= _LEAST_SHARE

    def _elsewhere(self, step: Change, candidates: set[str]) -> Iterator[Stretch]:
        if self._share(step) >= _NEARLY_ALL:
            return
        for each in self._left_behind:
            if each.has_grown and self._share(each) >= _NOTABLE_SHARE and each.tip not in candidates:
                count = len(self._graph.between(each.base, each.tip))
                yield Stretch(each.base, each.tip, count, each.ratio, self._share(each))
