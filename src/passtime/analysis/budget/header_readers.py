"""Which compiles read each header, and so what a change to it would rebuild."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import repeat

from msgspec import Struct

from passtime.analysis.budget.include_graph import SOURCE, IncludeGraphs
from passtime.analysis.selection import Selection
from passtime.model.columns import Column, add_up, distinct
from passtime.model.process import WHOLE_KINDS, Process
from passtime.model.tables import capped

MOST_INCLUDERS = 5


class Includer(Struct, gc=False, frozen=True):
    name: str
    """A header or a source file that has an #include of it."""
    count: int
    """Of the compiles in which it has."""


class Readers:
    """A compile without an include graph counts for the headers that its trace has."""

    def __init__(self, graphs: IncludeGraphs, processes: Iterable[Process]) -> None:
        self.graphs, self.processes = graphs, list(processes)
        self.read = list(map(graphs.headers_read, self.processes))
        """For each process."""
        names, by_file = graphs.header_names, defaultdict[str | None, list[Column]](list)
        self._includers, uses = defaultdict[str, Counter[str]](Counter), Counter[int]()
        for process, headers in zip(self.processes, self.read, strict=True):
            by_file[process.file].append(headers)
            uses.update(process.includes or ())
            for header in (graphs.edges(process) or {}).get(SOURCE, ()):
                self._includers[header][process.file or process.program] += 1
        of_files = [own[0] if len(own) == 1 else distinct(len(names), own) for own in by_file.values()]
        self.file_counts = +_by_name(names, of_files, repeat(1))
        self.rebuild_ns = _by_name(
            names, self.read, (each.work_ns or each.passes_ns for each in self.processes)
        )
        for number, count in uses.items():
            includer, included = graphs.inclusions[number]
            for header in included if includer != SOURCE else ():
                self._includers[header][includer] += count

    def includers(self, header: str) -> list[Includer]:
        """The commonest, skipped includes too."""
        counts = self._includers.get(header, Counter())
        best = heapq.nsmallest(MOST_INCLUDERS, counts, key=lambda name: (-counts[name], name))
        return [Includer(name, counts[name]) for name in best]

    def includer_count(self, header: str) -> int:
        return len(self._includers.get(header, ()))


def _by_name(names: Sequence[str], columns: list[Column], amounts: Iterable[int]) -> Counter[str]:
    """Each column of headers adds its amount to them all."""
    values: list[Column] = [
        capped([amount]) * len(column) for column, amount in zip(columns, amounts, strict=False)
    ]
    return Counter(dict(zip(names, add_up(len(names), columns, values), strict=True)))


def readers_of(selection: Selection) -> Readers:
    """Among the compiles of the chosen files, or else among all."""
    return selection.once(_readers)


def _readers(selection: Selection) -> Readers:
    processes = selection.profile.processes
    of_files = selection.chosen.keys() <= set(WHOLE_KINDS)
    return Readers(
        IncludeGraphs(selection.profile), filter(selection.takes_whole, processes) if of_files else processes
    )
