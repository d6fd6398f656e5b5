"""From rows that include their children's time, and totals that have no place, to a process's tables."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

from passtime.model.process import Process, Source
from passtime.model.tables import UNKNOWN, IntArray, Stated, Times, amounts, indices
from passtime.model.tree import ROOT
from passtime.readers.building.ledger import Ledger, column
from passtime.readers.building.memory import NO_STATED, NO_TAGS, NO_TIMES

Rows = dict[str, int]
"""Nanoseconds by name."""


class Flat(NamedTuple):
    ns: list[int]
    rest_ns: int
    """What the outermost rows leave of the whole."""
    fits: bool
    """Whether no children exceeded their parent by more than rounding explains."""


def flat_times(parents: Sequence[int], times: Sequence[int], whole_ns: int, resolution_ns: int) -> Flat:
    """A parent is the index of an earlier row, or ROOT. Children that exceed it are scaled down to fit."""
    own = _less_children(parents, times, whole_ns)
    fits = True
    if min(own) < 0:
        kept, slack = [*times, whole_ns], [resolution_ns] * len(own)
        children = [ns - rest for ns, rest in zip(kept, own, strict=True)]
        before = [0] * len(own)
        for row, parent in enumerate(parents):
            slack[parent] += resolution_ns
            if (claimed := children[parent]) > (room := kept[parent]):
                start, end = before[parent], before[parent] + kept[row]
                kept[row], before[parent] = end * room // claimed - start * room // claimed, end
        fits = all(-2 * rest <= allowed for rest, allowed in zip(own, slack, strict=True))
        own = _less_children(parents, kept[:-1], whole_ns)
    rest_ns = own.pop()
    return Flat(own, rest_ns, fits)


def _less_children(parents: Sequence[int], times: Sequence[int], whole_ns: int) -> list[int]:
    own = [*times, whole_ns]  # The last serves ROOT.
    for parent, ns in zip(parents, times, strict=True):
        own[parent] -= ns
    return own


def add_rows(sums: Rows, rows: Rows) -> None:
    for name, ns in rows.items():
        sums[name] = sums.get(name, 0) + ns


def shares(rows: Rows, weights: Sequence[int]) -> list[Rows]:
    """The rows divided in proportion to `weights`, for reports that were printed through each other."""
    if len(weights) == 1:
        return [rows]
    edges = list(accumulate(weights if any(weights) else [1] * len(weights), initial=0))
    whole = edges[-1]
    return [
        {name: ns * end // whole - ns * start // whole for name, ns in rows.items()}
        for start, end in pairwise(edges)
    ]


def new_process(tool: str, source: Source, calls: Times, stated: Stated, rest_ns: int | None) -> Process:
    return Process(
        program=tool,
        source=source,
        calls=calls,
        subjects=NO_TIMES,
        tags=NO_TAGS,
        stated=stated,
        unattributed_ns=rest_ns,
    )


@lru_cache(maxsize=1024)
def unknown_counts(size: int) -> IntArray:
    return amounts([UNKNOWN]) * size


def stated_table(labels: IntArray, totals_ns: Iterable[int]) -> Stated:
    """For passes that are not in the process's tree."""
    if not labels:
        return NO_STATED
    totals, counts = column(totals_ns), unknown_counts(len(labels))
    return Stated(labels, totals, counts, totals, counts)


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

    def __init__(self, ledger: Ledger, tool: str, ancestry: Ancestry) -> None:
        self._ledger, self._tool, self._ancestry = ledger, tool, lru_cache(maxsize=4096)(ancestry)
        self._layout = lru_cache(maxsize=256)(self._lay_out)

    def least_total_ns(self, rows: Mapping[str, int]) -> int:
        layout = self._layout(tuple(rows))
        return sum(rows[name] for name, at in zip(layout.placed, layout.parents, strict=True) if at == ROOT)

    def add(self, rows: Mapping[str, int], total_ns: int, source: Source) -> tuple[Process, bool]:
        """The process, and whether its rows fitted their parents."""
        placed, parents, nodes, stated, labels = self._layout(tuple(rows))
        flat = flat_times(parents, [rows[name] for name in placed], total_ns, source.resolution_ns)
        calls = Times(nodes, column(flat.ns), unknown_counts(len(nodes)))
        totals = stated_table(labels, map(rows.__getitem__, stated))
        process = new_process(self._tool, source, calls, totals, flat.rest_ns)
        self._ledger.add(process)
        return process, flat.fits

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
            nodes.append(self._ledger.node(self._tool, shown, ROOT if parent == ROOT else nodes[parent]))
        stated = [name for name in names if name not in paths]
        labels = indices(self._ledger.names.pass_label(self._tool, name) for name in stated)
        return _Layout(list(places), parents, nodes, stated, labels)
