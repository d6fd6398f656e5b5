"""Collects the include graphs of a build's compiles."""

import os
from dataclasses import dataclass, field
from functools import cache

from passtime.model.includes import HEADER, SOURCE, Inclusion
from passtime.model.lineage import printable
from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.tables import indices
from passtime.readers.spool.paths import real_path
from passtime.readers.spool.records import value_of


@dataclass
class Graph:
    """That of one compile, between the labels of headers."""

    edges: dict[int, set[int]] = field(default_factory=lambda: {SOURCE: set()})
    """Every file that was read has an entry."""
    system: set[int] = field(default_factory=set)


class GraphCollector:
    """A compile that uses a precompiled header reads all that went into that, as if it included it itself."""

    def __init__(self, names: Names) -> None:
        self.names = names
        self._precompiled: dict[str, tuple[int, Graph]] = {}
        """By output, the source and the graph of each compile that made one."""
        self.path = cache(real_path)
        self._labels: dict[str, int] = {}

    def label(self, folder: str, path: str) -> int:
        found = self.path(folder, path)
        if found not in self._labels:
            self._labels[found] = self.names.subject_label(HEADER, found)
        return self._labels[found]

    def known(self, folder: str, path: str) -> int | None:
        return self._labels.get(self.path(folder, path))

    def add(self, process: Process, graph: Graph, records: list[str]) -> None:
        """It reads the records D (folder), M (source), P (a precompiled header) and O (a new one)."""
        folder, used, made = (value_of(records, letter) for letter in "DPO")
        process.precompiled = used and printable(used)
        if used and (known := self._precompiled.get(real_path(folder or "", used))):
            self._join(graph, *known)
        if made:
            source = self.label(folder or "", value_of(records, "M") or os.path.splitext(made)[0])
            self._precompiled[real_path(folder or "", made)] = source, graph
        process.includes = indices(
            self.names.inclusion_number(Inclusion(header, tuple(sorted(included)), header in graph.system))
            for header, included in graph.edges.items()
        )

    @staticmethod
    def _join(graph: Graph, source: int, precompiled: Graph) -> None:
        graph.edges[SOURCE].add(source)
        graph.system |= precompiled.system
        for header, included in precompiled.edges.items():
            graph.edges.setdefault(source if header == SOURCE else header, set()).update(included)
