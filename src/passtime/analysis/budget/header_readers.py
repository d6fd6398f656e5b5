"""Which compiles read each header, and so what a change to it would rebuild."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable

from msgspec import Struct

from passtime.analysis.budget.include_graph import SOURCE, IncludeGraphs
from passtime.analysis.selection import Selection
from passtime.model.process import WHOLE_KINDS, Process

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
        self.file_counts = Counter[str]()
        self.rebuild_ns = Counter[str]()
        self._includers = defaultdict[str, Counter[str]](Counter)
        by_file = defaultdict[str | None, set[str]](set)
        uses, compiles = Counter[int](), Counter(process.file for process in self.processes)
        for process in self.processes:
            headers, work_ns = graphs.headers_read(process), process.work_ns or process.passes_ns
            for header in headers:
                self.rebuild_ns[header] += work_ns
            self.file_counts.update(headers - by_file[process.file])
            if compiles[process.file] > 1:
                by_file[process.file] |= headers
            uses.update(process.includes or ())
            for header in (graphs.edges(process) or {}).get(SOURCE, ()):
                self._includers[header][process.file or process.program] += 1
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


def readers_of(selection: Selection) -> Readers:
    """Among the compiles of the chosen files, or else among all."""
    return selection.once(_readers)


def _readers(selection: Selection) -> Readers:
    processes = selection.profile.processes
    of_files = selection.chosen.keys() <= set(WHOLE_KINDS)
    return Readers(
        IncludeGraphs(selection.profile), filter(selection.takes_whole, processes) if of_files else processes
    )
