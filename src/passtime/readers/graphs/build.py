"""What the readers of all build tools share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.steps import Graph


class Build(ABC):
    """One run of a build tool. Its jobs are numbered from 0, in the order in which they are added."""

    def __init__(self, words: Sequence[str], epoch_ns: int) -> None:
        """`words` are the tool's arguments, and `epoch_ns` is the calendar less the run's clock."""
        self.words, self.epoch_ns = words, epoch_ns

    @abstractmethod
    def add_job(self, texts: Sequence[str], value: int) -> None:
        """With what launch/preload/jobs.c logged of it. The build is still running, so its files exist."""

    def end_job(self, number: int) -> None:  # noqa: B027
        """The job has just ended."""

    @abstractmethod
    def finish(self, jobs: Sequence[tuple[int, Process]], names: Names) -> Graph:
        """Give the processes their steps. They come with their numbers, in the order of their starts."""


def jobs_option(words: Sequence[str]) -> int | None:
    given = re.findall(r"(?m)^(?:-[a-z]*j|--jobs=?)\n?(\d{1,9})$", "\n".join(words))
    return int(given[-1]) or None if given else None


class Joins:
    """Collects `Graph.joins`."""

    def __init__(self) -> None:
        self._nodes: dict[tuple[int, ...], int] = {}

    def of(self, nodes: Iterable[int | None]) -> int | None:
        """One node that ends when all these have. None stands for nothing to wait for."""
        members = known(nodes)
        if len(members) < 2:
            return members[0] if members else None
        return self._nodes.setdefault(members, ~len(self._nodes))

    def all(self) -> tuple[tuple[int, ...], ...]:
        return tuple(self._nodes)


def known(nodes: Iterable[int | None]) -> tuple[int, ...]:
    return tuple(sorted({node for node in nodes if node is not None}))
