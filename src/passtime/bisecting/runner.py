"""Makes the runs that the search asks for, unless the store has them.

A machine's speed drifts, so times are comparable only if their runs are interleaved. That takes all the
commits of a verdict built at once, in up to three checkouts. Instructions do not drift, and need one.
"""

import random
import shutil
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager

from passtime.analysis.decisions.judge import Runs, UnmeasurableError
from passtime.analysis.decisions.repeatability import REPEATABILITY
from passtime.analysis.decisions.samples import Sample
from passtime.bisecting.recipe import CommandError, Recipe
from passtime.bisecting.store import Store
from passtime.git.checkout import Checkout, Origin
from passtime.git.commands import GitError
from passtime.model.measures import measure_of

_ROUNDS_A_LINE = 10


class CommitRunner:
    def __init__(
        self,
        origin: Origin,
        recipe: Recipe,
        store: Store,
        ends: Collection[str],
        tell: Callable[[str, str | None], None],
    ) -> None:
        """`tell` is given what happens, and to which commit. A failure at the `ends` is not kept."""
        self._origin, self._recipe, self._store, self._tell = origin, recipe, store, tell
        self._sound = set(ends)
        self._built: dict[str, Checkout] = {}
        self._spare: list[Checkout] = []
        self.is_repeatable = measure_of([recipe.settings.clock]) in REPEATABILITY
        self.build_count = self.run_count = 0

    def runs(self, commits: Sequence[str], rounds: int, *, afresh: bool) -> list[Runs]:
        for commit in commits:
            if commit not in self._sound and (reason := self._store.failure(commit)):
                raise UnmeasurableError(commit, reason)
        verdict = "-".join(commit[:12] for commit in commits)
        verdict = f"confirm-{verdict}" if afresh else "each" if self.is_repeatable else verdict
        found: dict[str, list[Sample]] = {commit: [] for commit in commits}
        for turn in range(1, rounds + 1):
            if turn % _ROUNDS_A_LINE == 0 and not self._store.run(f"{verdict}/{turn:02}-{commits[0]}"):
                self._tell(f"Round {turn}", None)
            for commit in self._order(commits):
                name = f"{verdict}/{turn:02}-{commit}"
                found[commit].append(self._store.run(name) or self._run(name, commit, commits))
                self._sound.add(commit)
        return list(found.values())

    def remove_checkouts(self) -> None:
        shutil.rmtree(self._store.checkouts, ignore_errors=True)

    def _order(self, commits: Sequence[str]) -> list[str]:
        if self.is_repeatable:
            return sorted(commits, key=lambda commit: commit not in self._built)
        return random.sample(commits, len(commits))

    def _run(self, name: str, commit: str, together: Sequence[str]) -> Sample:
        needed = [commit] if self.is_repeatable else together
        # No build may come between the runs of a round. The commit that may not build at all goes first.
        for each in sorted(needed, key=lambda each: each in self._sound):
            if each not in self._built:
                self._build(each, needed)
        with self._blaming(commit):
            profile = self._recipe.measure(self._built[commit].folder, self._store.log(commit))
        self.run_count += 1
        return self._store.add_run(name, profile)

    def _build(self, commit: str, needed: Collection[str]) -> None:
        self._spare += [self._built.pop(each) for each in list(self._built) if each not in needed]
        if not self._spare:
            # The names are of one length, since that of a path can change a count of instructions.
            self._spare.append(Checkout(self._origin, self._store.checkouts / str(len(self._built) + 1)))
        self._tell("Building", commit)
        self.build_count += 1
        with self._blaming(commit):
            self._spare[-1].switch(commit)
            self._recipe.build(self._spare[-1].folder, self._store.log(commit))
        self._built[commit] = self._spare.pop()

    @contextmanager
    def _blaming(self, commit: str) -> Iterator[None]:
        try:
            yield
        except (CommandError, GitError) as error:
            # What git lacks can be fetched, and a commit that has worked may work again.
            if commit not in self._sound and isinstance(error, CommandError):
                self._store.add_failure(commit, str(error))
            self._tell("Cannot measure", commit)
            raise UnmeasurableError(commit, str(error)) from error
