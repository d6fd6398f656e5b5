"""The commands view: the tree of processes, folded by program or script."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from passtime.analysis.budget.processes import every_process
from passtime.analysis.selection import Selection
from passtime.model.process import Process
from passtime.model.tree import ROOT, Tree


class CommandRow(Struct, frozen=True):
    parent: int | None
    """The index of an earlier row."""
    program: str
    count: int
    work_ns: int | None
    """None if that of any of its processes is unknown."""
    cumulative_ns: int
    """The known work of these processes and of all that they started."""


def command_rows(selection: Selection) -> list[CommandRow]:
    """Depth first, with the costliest child first. Under a selection, rows without any of it are left out."""
    processes, tree = selection.profile.processes, Tree()
    programs = sorted({process.program for process in processes})
    labels = {program: label for label, program in enumerate(programs)}
    nodes: dict[int | None, int] = {None: ROOT}
    for index, parent in _parents_first(processes):
        above, label = nodes[parent], labels[processes[index].program]
        # A subshell, a worker or a recursive make is more of the same program.
        nodes[index] = above if above != ROOT and tree.labels[above] == label else tree.child(above, label)
    counts, known, unknown = [0] * len(tree), [0] * len(tree), set()
    for index, row in enumerate(every_process(selection)):
        counts[nodes[index]] += 1
        known[nodes[index]] += row.work_ns or 0
        if row.work_ns is None:
            unknown.add(nodes[index])
    cumulative, depths = tree.inclusive(known), tree.depths()
    order, _ = tree.depth_first(
        sorted(range(len(tree)), key=lambda node: (depths[node], -cumulative[node], tree.labels[node]))
    )
    shown = [node for node in order if cumulative[node] or not selection.query.selects]
    places = {node: place for place, node in enumerate(shown)}
    return [
        CommandRow(
            places.get(tree.parents[node]),
            programs[tree.labels[node]],
            counts[node],
            None if node in unknown else known[node],
            cumulative[node],
        )
        for node in shown
    ]


def _parents_first(processes: Sequence[Process]) -> Iterator[tuple[int, int | None]]:
    """The index of each process and of its parent. A circle of parents, in a damaged file, is cut."""
    by_id = {process.id: index for index, process in enumerate(processes) if process.id is not None}
    done: set[int] = set()
    for start in range(len(processes)):
        line: dict[int, None] = {}
        index: int | None = start
        while index is not None and index not in done and index not in line:
            line[index] = None
            index = by_id.get(processes[index].parent_id or "")
        parent = index if index in done else None
        for index in reversed(line):
            yield index, parent
            parent = index
        done.update(line)
