"""Takes what each job waited for from the graph of its build tool.

A child without a step, such as cargo's probe of rustc or a test that it runs, follows all that had ended, and
the steps that started after its end follow it.
"""

from collections.abc import Iterable

from passtime.analysis.decisions.schedule.jobs import BRIEF_NS, Guess, Job, Wait, moments
from passtime.model.steps import Graph

_HELD_NS = 5 * BRIEF_NS
"""A job that started this long after it could have was held back by a limit."""


class DamagedGraphError(Exception):
    """The steps cannot be those of these processes."""


def take_waits(parent: Job, graph: Graph) -> bool:
    """Set the `waits`, `delay` and `metadata` of its children. Returns whether a limit held any back."""
    ready = _ready_times(parent, graph)
    ended, running, has_other_ended, was_held = 0, 0, False, False
    before = opened = parent.children[0].start
    for time, child, starts in moments(parent.children):
        if starts:
            child.delays_all = has_other_ended and child.step is not None
            if child.delays_all:
                has_other_ended, opened = False, time
            if child.step is None or child.delays_all:
                child.waits = (Wait(ended),) * len(Guess)
            # While others run, a long gap is a wait for something else than the tool.
            child.delay = time - before if not running or time - before <= BRIEF_NS else 0
            was_held |= child in ready and time - max(ready[child], opened) > _HELD_NS
        else:
            ended, has_other_ended = ended + 1, has_other_ended or child.step is None
        running, before = running + (1 if starts else -1), time
    return was_held


def _ready_times(parent: Job, graph: Graph) -> dict[Job, int]:
    """Raises DamagedGraphError unless each step needs only earlier ones, which rules out a cycle."""
    steps = {child.step.number: (at, child) for at, child in enumerate(parent.children) if child.step}
    if len(steps) != sum(1 for child in parent.children if child.step) or min(steps, default=0) < 0:
        raise DamagedGraphError("its steps are not numbered properly")
    if min(graph.pools.values(), default=1) < 1:
        raise DamagedGraphError("one of its pools has no room")
    nodes = {number: (at, child.end) for number, (at, child) in steps.items()}
    for number, join in enumerate(graph.joins):
        nodes[~number] = _latest(nodes, join)
    ready = {}
    for at, child in steps.values():
        assert child.step
        if min(child.step.after_metadata, default=0) < 0:
            raise DamagedGraphError("a step needs the metadata of what is no step")
        if _latest(nodes, [*child.step.after, *child.step.after_metadata])[0] >= at:
            raise DamagedGraphError("a step waits for itself, or for one that started later")
        ready[child] = _latest(nodes, child.step.after)[1]
        for _, needed in map(steps.__getitem__, child.step.after_metadata):
            assert needed.step
            bounds = needed.metadata, needed.step.metadata_ns, needed.length, child.start - needed.start
            needed.metadata = max(min(ns for ns in bounds if ns is not None), 0)
            ready[child] = max(ready[child], needed.start + needed.metadata)
    return ready


def _latest(nodes: dict[int, tuple[int, int]], wanted: Iterable[int]) -> tuple[int, int]:
    """The last place in the order of starts, and the last end."""
    try:
        found = [(-1, 0), *map(nodes.__getitem__, wanted)]
    except KeyError as error:
        raise DamagedGraphError("a step waits for one that is missing") from error
    return max(at for at, _ in found), max(end for _, end in found)
