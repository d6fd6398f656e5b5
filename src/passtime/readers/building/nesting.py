"""From rows that include the time of the rows inside them to flat times."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from passtime.model.process import Process, Source
from passtime.model.tables import IntArray, indices
from passtime.model.tree import ROOT, Tree
from passtime.readers.building.profile import ProfileBuilder
from passtime.readers.building.proportion import divide
from passtime.readers.building.tally import from_columns

Rows = dict[str, int]
"""Nanoseconds by name."""


def flat_times(
    parents: Sequence[int], times: Sequence[int], whole_ns: int, resolution_ns: int
) -> tuple[list[int], bool]:
    """The rows' flat times, and whether no children exceeded their parent by more than rounding explains.

    A parent is the index of an earlier row, or ROOT. Children that exceed it are scaled down to fit.
    """
    own = _less_children(parents, times, whole_ns)
    if min(own) >= 0:
        return own[:-1], True
    kept, fits = [*times, whole_ns], True
    for parent, rows in sorted(Tree(parents).children().items()):
        if own[parent] < 0 or (parent != ROOT and kept[parent] < times[parent] - own[parent]):
            fits &= -2 * own[parent] <= (len(rows) + 1) * resolution_ns
            for row, ns in zip(rows, divide(kept[parent], [times[row] for row in rows]), strict=True):
                kept[row] = ns
    return _less_children(parents, kept[:-1], whole_ns)[:-1], fits


def _less_children(parents: Sequence[int], times: Sequence[int], whole_ns: int) -> list[int]:
    own = [*times, whole_ns]  # The last serves ROOT.
    for parent, ns in zip(parents, times, strict=True):
        own[parent] -= ns
    return own


Ancestry = Callable[[str], Sequence[str] | None]
"""For a row, the rows that it lies in, outermost first, and then itself. None makes it a stated total."""


class _Layout(NamedTuple):
    placed: list[str]
    parents: list[int]
    nodes: IntArray
    stated: list[str]
    labels: IntArray


class KnownNesting:
    """Makes processes for a compiler whose rows do not show their nesting, which is known by their names."""

    def __init__(self, builder: ProfileBuilder, tool: str, ancestry: Ancestry) -> None:
        self._builder, self._tool, self._ancestry = builder, tool, lru_cache(maxsize=4096)(ancestry)
        self._layout = lru_cache(maxsize=256)(self._lay_out)

    def least_total_ns(self, rows: Mapping[str, int]) -> int:
        layout = self._layout(tuple(rows))
        return sum(rows[name] for name, at in zip(layout.placed, layout.parents, strict=True) if at == ROOT)

    def add(self, rows: Mapping[str, int], total_ns: int, source: Source) -> tuple[Process, bool]:
        """The process, and whether its rows fitted their parents."""
        placed, parents, nodes, stated, labels = self._layout(tuple(rows))
        flat, fits = flat_times(parents, [rows[name] for name in placed], total_ns, source.resolution_ns)
        process = from_columns(self._tool, source, nodes, flat, labels, [rows[name] for name in stated])
        process.unattributed_ns = total_ns - sum(flat)
        self._builder.add(process)
        return process, fits

    def _lay_out(self, names: tuple[str, ...]) -> _Layout:
        """A row whose parent was not printed goes under its nearest ancestor that was."""
        paths = {name: path for name in names if (path := self._ancestry(name))}
        places: dict[str, int] = {}
        parents: list[int] = []
        nodes = indices()
        for name in sorted(paths, key=lambda name: len(paths[name])):
            *above, shown = paths[name]
            parent = next((places[outer] for outer in reversed(above) if outer in places), ROOT)
            places[name] = len(nodes)
            parents.append(parent)
            nodes.append(self._builder.node(self._tool, shown, ROOT if parent == ROOT else nodes[parent]))
        stated = [name for name in names if name not in paths]
        labels = indices(self._builder.names.pass_label(self._tool, name) for name in stated)
        return _Layout(list(places), parents, nodes, stated, labels)
