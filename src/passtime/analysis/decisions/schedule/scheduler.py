"""List scheduling, as build tools do it: a free slot goes to the most urgent task that is ready."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple


class Task(NamedTuple):
    length: int
    after: Sequence[int]
    """Indices of earlier tasks."""
    priority: int | None
    """The lowest goes first, and among equals the earliest in the list. With None it takes no slot."""
    pool: Hashable = None


class Schedule(NamedTuple):
    ends: list[int]
    held_by: list[int | None]
    """The task whose end let each one start: the last that it needed, or the one whose slot it took."""

    def chain(self, task: int | None) -> list[int]:
        """The tasks that held this one up, in order, and then itself."""
        chain = []
        while task is not None:
            chain.append(task)
            task = self.held_by[task]
        return chain[::-1]


def schedule(tasks: Sequence[Task], slots: int, depths: Mapping[Hashable, int]) -> Schedule:
    """`depths` has the most tasks that may run at once in each pool that has a limit. All are at least 1."""
    return _Scheduler(tasks, slots, depths).run()


class _Scheduler:
    def __init__(self, tasks: Sequence[Task], slots: int, depths: Mapping[Hashable, int]) -> None:
        self._tasks, self._free, self._depths = tasks, slots, depths
        self._now = 0
        self._result = Schedule([0] * len(tasks), [None] * len(tasks))
        self._missing = [len(task.after) for task in tasks]
        self._followers: list[list[int]] = [[] for _ in tasks]
        self._ready: dict[Hashable, list[tuple[int, int]]] = {}
        self._running: list[tuple[int, int]] = []
        self._in_pool = Counter[Hashable]()
        self._last_freed: int | None = None

    def run(self) -> Schedule:
        for index, task in enumerate(self._tasks):
            for earlier in task.after:
                self._followers[earlier].append(index)
            if not task.after:
                self._make_ready(index)
        while True:
            while self._running and self._running[0][0] == self._now:
                self._end(heappop(self._running)[1])
            if not self._start_next():
                if not self._running:
                    return self._result
                self._now = self._running[0][0]

    def _make_ready(self, index: int) -> None:
        task = self._tasks[index]
        if task.priority is None:
            self._start(index)
        else:
            heappush(self._ready.setdefault(task.pool, []), (task.priority, index))

    def _start_next(self) -> bool:
        if not self._free:
            return False
        heads = [
            (queue[0], pool)
            for pool, queue in self._ready.items()
            if pool not in self._depths or self._in_pool[pool] < self._depths[pool]
        ]
        if not heads:
            return False
        (_, index), pool = min(heads)
        heappop(self._ready[pool])
        if not self._ready[pool]:
            del self._ready[pool]
        self._free -= 1
        self._in_pool[pool] += 1
        ends, held_by = self._result
        holder = held_by[index]
        if self._now > (0 if holder is None else ends[holder]):
            held_by[index] = self._last_freed
        self._start(index)
        return True

    def _start(self, index: int) -> None:
        end = self._result.ends[index] = self._now + self._tasks[index].length
        heappush(self._running, (end, index))

    def _end(self, index: int) -> None:
        task = self._tasks[index]
        if task.priority is not None:
            self._free += 1
            self._in_pool[task.pool] -= 1
            self._last_freed = index
        for follower in self._followers[index]:
            self._missing[follower] -= 1
            if not self._missing[follower]:
                self._result.held_by[follower] = index
                self._make_ready(follower)
