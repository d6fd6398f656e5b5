"""A call tree whose flat times are all of the work, which is what other viewers take."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct

from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.stack_text import UNATTRIBUTED
from passtime.model.tables import UNKNOWN
from passtime.model.tree import ROOT


class Frame(Struct, frozen=True):
    """A node of the tree. Stated totals have no place in it, so they are in no frame."""

    depth: int
    tool: str
    name: str
    flat_ns: int
    count: int | None
    allocated_bytes: int | None
    is_pass: bool = True
    """False for the unattributed time of the program `tool`."""


def frames_of(names: Names, processes: Sequence[Process]) -> list[Frame]:
    """Depth first, with the costliest child first, and then the unattributed time."""
    tree = names.calls
    flat: Counter[int] = Counter()
    counts: dict[int, int | None] = {}
    allocated: dict[int, int | None] = {}
    rests: Counter[str] = Counter()
    for process in processes:
        calls = process.calls
        rests[process.program] += process.unattributed_ns or 0
        for row, node in enumerate(calls.node):
            flat[node] += calls.flat_ns[row]
            _add(counts, node, calls.count[row])
            _add(allocated, node, calls.allocated_bytes[row] if calls.allocated_bytes else UNKNOWN)
    frames = [
        Frame(depth, *names.passes[tree.labels[node]], flat[node], counts.get(node), allocated.get(node))
        for node, depth in _depth_first(names, flat)
    ]
    return frames + [
        Frame(0, program, UNATTRIBUTED, ns, None, None, is_pass=False)
        for program, ns in sorted(rests.items())
        if ns
    ]


def stacks(frames: Sequence[Frame]) -> Iterator[list[Frame]]:
    """The path to each frame, outermost first. It is one list, which changes at every step."""
    path: list[Frame] = []
    for frame in frames:
        path[frame.depth :] = [frame]
        yield path


def only_stated(names: Names, processes: Sequence[Process]) -> list[str]:
    """The names of the passes that have a stated total and no frame."""
    stated = set[int]().union(*(process.stated.label for process in processes))
    reached = set[int]().union(*(process.calls.node for process in processes))
    placed = {names.calls.labels[node] for node in _with_ancestors(names, reached)}
    return sorted(names.passes[label].name for label in stated - placed)


def _add(totals: dict[int, int | None], node: int, amount: int) -> None:
    total = totals.get(node, 0)
    totals[node] = None if total is None or amount == UNKNOWN else total + amount


def _with_ancestors(names: Names, nodes: set[int]) -> set[int]:
    found: set[int] = set()
    for node in nodes:
        while node != ROOT and node not in found:
            found.add(node)
            node = names.calls.parents[node]
    return found


def _depth_first(names: Names, flat: Counter[int]) -> Iterator[tuple[int, int]]:
    """Nodes and their depths. It visits only those in use, since one process has few of a build's."""
    tree, inclusive = names.calls, flat.copy()
    nodes = _with_ancestors(names, set(flat))
    for node in sorted(nodes, reverse=True):
        inclusive[tree.parents[node]] += inclusive[node]
    children: defaultdict[int, list[int]] = defaultdict(list)
    for node in sorted(nodes, key=lambda n: (-inclusive[n], names.passes[tree.labels[n]]), reverse=True):
        children[tree.parents[node]].append(node)
    pending = [(node, 0) for node in children[ROOT]]
    while pending:
        node, depth = pending.pop()
        yield node, depth
        pending += [(child, depth + 1) for child in children[node]]
