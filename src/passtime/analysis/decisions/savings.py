"""The work that a change would save in each process."""

from collections.abc import Iterator
from itertools import chain, compress
from math import inf
from posixpath import splitext
from typing import NamedTuple

from msgspec import Struct

from passtime.analysis.budget.include_graph import SOURCE, IncludeGraphs, reached
from passtime.analysis.kinds import FILE, HEADER
from passtime.analysis.patterns import match_passes
from passtime.analysis.query import Query
from passtime.analysis.selection import Selection
from passtime.errors import PasstimeError
from passtime.model.cxx import SOURCE_LANGUAGES
from passtime.model.measures import TIME
from passtime.model.process import Process
from passtime.model.profile import Profile

_COARSE_NS = 1_000_000


class Change(Struct, frozen=True):
    speedups: tuple[tuple[str, float], ...] = ()
    """Pairs of a pattern of passes and how many times as fast they become. Removal is infinite."""
    subjects: tuple[tuple[str, str], ...] = ()
    """Pairs of a kind and a pattern, whose time goes altogether."""
    includes: tuple[tuple[str, str], ...] = ()
    """Pairs of patterns, for a file and for a header that it no longer includes."""

    @property
    def is_of_headers(self) -> bool:
        return bool(self.includes) or any(kind == HEADER for kind, _ in self.subjects)


class Saving(NamedTuple):
    """The two differ where stated totals may or may not overlap, or a compile has no include graph."""

    least_ns: int
    most_ns: int
    removes_process: bool = False
    """The process would not run at all, so the time in which it only waited goes too."""


class Pricing:
    """Time inside several of the changed passes and subjects is saved once, at the greatest speed-up."""

    def __init__(self, profile: Profile, change: Change) -> None:
        kinds = {kind for kind, _ in change.subjects} - {HEADER}
        if change.is_of_headers and (change.speedups or kinds):
            raise PasstimeError(
                "Headers cannot be priced together with passes or other subjects: a trace does not tell how "
                "much time they share. Price them one after the other."
            )
        self._profile = profile
        self._headers = HeaderRemoval(profile, change) if change.is_of_headers else None
        self._selection = Selection(profile, Query(subjects=change.subjects)) if kinds else None
        self._shares: dict[int, float] = {}
        """By label, the share of a pass's cumulative time that goes."""
        for pattern, factor in change.speedups:
            for label in match_passes(profile.names.passes, pattern):
                self._shares[label] = max(1 - 1 / factor, self._shares.get(label, -inf))
        tree = profile.names.calls
        along = tree.along_paths((self._shares.get(label, -inf) for label in tree.labels), max)
        self._by_node = [0.0 if share == -inf else share for share in along]

    def saving(self, process: Process) -> Saving:
        selection = self._selection
        if selection and selection.takes_whole(process):
            whole_ns = process.passes_ns + (process.unattributed_ns or 0)
            return Saving(whole_ns, whole_ns, removes_process=True)
        if self._headers:
            return self._headers.saving(process)
        calls, shares = process.calls, self._by_node
        changed = compress(zip(calls.node, calls.flat_ns, strict=True), map(shares.__getitem__, calls.node))
        sure_ns = sum(_part(ns, shares[node]) for node, ns in changed) + self._on_subjects(process)
        least_ns = most_ns = sure_ns
        stated = process.stated
        for label, total_ns, excess_ns in zip(stated.label, stated.total_ns, stated.excess_ns, strict=True):
            if excess_ns and (share := self._shares.get(label)):
                least_ns = max(least_ns, _part(total_ns, share)) if share > 0 else least_ns
                most_ns += _part(excess_ns, share)
        if process.work_ns is not None:
            most_ns = min(most_ns, process.work_ns)
        # A process without timers is one row, so to remove that row is to remove the program.
        is_all = process.source is None and bool(calls.node) and all(shares[node] == 1 for node in calls.node)
        return Saving(min(least_ns, most_ns), most_ns, removes_process=is_all)

    def _on_subjects(self, process: Process) -> int:
        """Beyond what the passes save of the same time."""
        chosen = self._selection and self._selection.in_subjects
        if not chosen:
            return 0
        tags = process.tags
        rows = compress(zip(tags.node, tags.flat_ns, strict=True), map(chosen.__getitem__, tags.subject_node))
        return sum(ns - _part(ns, self._by_node[node]) for node, ns in rows)

    def _lacks_graph(self, process: Process) -> bool:
        return not process.includes and self.saving(process).most_ns > 0

    def warnings(self) -> Iterator[str]:
        if self._headers and (count := sum(map(self._lacks_graph, self._profile.processes))):
            where = "1 compile has" if count == 1 else f"{count:,} compiles have"
            yield (
                f"The saving is an upper bound: {where} no include graph, so what the header includes may be "
                "needed anyway. `passtime run` records the graph."
            )
        if self._headers and (source := min(self._headers.sources(), default=None)):
            yield (
                f"The saving may be far larger: {source} is a source file, and compiling the functions that "
                "it defines is not counted as its time."
            )
        names = self._profile.names
        tools = {names.passes[label].tool for label in self._shares}
        coarse = [
            p.source.resolution_ns
            for p in self._profile.processes
            if p.source and p.source.resolution_ns >= _COARSE_NS
            for labels in [chain(p.stated.label, map(names.calls.labels.__getitem__, p.calls.node))]
            if any(names.passes[label].tool in tools for label in labels)
        ]
        if coarse and self._profile.measure() is TIME:
            step = "whole milliseconds" if max(coarse) == _COARSE_NS else f"steps of {max(coarse) / 1e6:g} ms"
            where = "1 process" if len(coarse) == 1 else f"{len(coarse):,} processes"
            yield (
                f"These times are in {step}, in {where}. Rounding may hide more: up to "
                f"{sum(coarse) * len(self._shares) / 1e6:,.0f} ms, or more if the compiler rounds each entry."
            )


class HeaderRemoval:
    """What goes with a header, or with one #include of it, is what nothing else brings in."""

    def __init__(self, profile: Profile, change: Change) -> None:
        self._graphs = graphs = IncludeGraphs(profile)
        self._removed = {name for _, pattern in change.subjects for name in graphs.matching(pattern)}
        self._cuts = [
            (graphs.matching(file, FILE), graphs.matching(header)) for file, header in change.includes
        ]

    def sources(self) -> set[str]:
        """Those of the chosen headers that are source files, as in a unity build."""
        chosen = self._removed.union(*(headers for _, headers in self._cuts))
        return {name for name in chosen if splitext(name)[1] in SOURCE_LANGUAGES}

    def saving(self, process: Process) -> Saving:
        graphs = self._graphs
        flat_ns, edges = graphs.flat_ns(process), graphs.edges(process)
        is_known = edges is not None
        edges = edges or graphs.first_inclusions(process)
        kept = dict(edges)
        for includers, headers in self._cuts:
            for file in kept.keys() & {*includers, *([SOURCE] if process.file in includers else [])}:
                kept[file] = [header for header in kept[file] if header not in headers]
        gone = reached(edges).keys() - reached(kept, without=self._removed).keys()
        most_ns = sum(flat_ns.get(header, 0) for header in gone)
        return Saving(
            most_ns if is_known else sum(flat_ns.get(header, 0) for header in self._removed), most_ns
        )


def _part(ns: int, share: float) -> int:
    return ns if share == 1 else round(ns * share)
