"""The steps of a run of ninja. A job is the edge of the manifest that has its command."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from passtime.errors import InputError
from passtime.model.lineage import printable
from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.steps import Graph, Step
from passtime.readers.graphs import ninja_file
from passtime.readers.graphs.build import Build, Joins, jobs_option, known
from passtime.readers.graphs.ninja_file import Manifest

TOOL = "ninja"

_MOST = 0.9
"""A manifest that has fewer of the jobs than this is not the one that ninja read."""


class NinjaBuild(Build):
    def __init__(self, words: Sequence[str], epoch_ns: int) -> None:
        super().__init__(words, epoch_ns)
        given = re.findall(r"(?m)^-[nv]*f\n?(.+)$", "\n".join(words))
        self._name = ninja_file.from_system(given[-1] if given else "build.ninja")
        self._folder = ""
        self._digests: list[int] = []
        self._manifest = Manifest()
        self._version: tuple[int, int] | None = None
        self._fault: str | None = None

    def add_job(self, texts: Sequence[str], value: int) -> None:
        """A single job needs no graph. ninja may write its manifest anew between two jobs."""
        self._folder = texts[0]
        self._digests.append(value)
        if len(self._digests) == 1:
            return
        version = (0, 0)
        with suppress(OSError):
            status = os.stat(os.path.join(self._folder, ninja_file.to_system(self._name)))
            version = status.st_mtime_ns, status.st_size
        if version != self._version:
            self._version = version
            try:
                self._manifest = ninja_file.read_manifest(self._folder, self._name)
            except InputError as error:
                self._fault = printable(str(error))

    def finish(self, jobs: Sequence[tuple[int, Process]], names: Names) -> Graph:
        manifest, limit = self._manifest, jobs_option(self.words)
        if len(self._digests) == 1:
            for number, process in jobs:
                process.step = Step("", number)
            return Graph(TOOL, limit)
        edges = dict(self._edges(jobs))
        if len(edges) < _MOST * len(jobs):
            name = printable(ninja_file.to_system(self._name))
            return Graph(TOOL, limit, fault=self._fault or f"{name} no longer had the commands that were run")
        for name in {manifest.edges[index].dyndep for index in edges.values()} - {""}:
            try:
                ninja_file.add_dyndeps(manifest, self._folder, name)
            except InputError as error:
                return Graph(TOOL, limit, fault=printable(str(error)))
        return Graph(TOOL, limit, *self._give_steps(jobs, edges))

    def _edges(self, jobs: Sequence[tuple[int, Process]]) -> Iterator[tuple[int, int]]:
        """Pairs of a job and its edge. Edges that have the same command are taken in their order."""
        taken: dict[int, int] = {}
        for number, _ in jobs:
            digest = self._digests[number]
            if candidates := self._manifest.by_command.get(digest):
                taken[digest] = taken.get(digest, -1) + 1
                yield number, candidates[taken[digest] % len(candidates)]

    def _give_steps(
        self, jobs: Sequence[tuple[int, Process]], edges: dict[int, int]
    ) -> tuple[tuple[tuple[int, ...], ...], dict[str, int]]:
        manifest, nodes, pools = self._manifest, _Nodes(self._manifest), {}
        # ninja brings its manifest up to date before all else.
        own = manifest.producers.get(ninja_file.canonical(self._name))
        first = set() if own is None else nodes.ancestors(own)
        for number, process in jobs:
            if (index := edges.get(number)) is None:
                continue
            edge = manifest.edges[index]
            needed = [*nodes.producers(index), *([] if own is None or index in first else [own])]
            pool = _shown(edge.pool) if manifest.pools.get(edge.pool) else None
            if pool:
                pools[pool] = manifest.pools[edge.pool]
            process.step = Step(_shown(edge.outputs[0]), number, known(map(nodes.of, needed)), pool=pool)
            nodes.was_run(index, number)
        return nodes.joins.all(), pools


def _shown(name: str) -> str:
    return printable(ninja_file.to_system(name))


class _Nodes:
    """To wait for an edge that is phony or up to date is to wait for what its inputs wait for."""

    def __init__(self, manifest: Manifest) -> None:
        self.joins = Joins()
        self._manifest = manifest
        self._steps: dict[int, int] = {}
        self._nodes: dict[int, int | None] = {}

    def producers(self, edge: int) -> list[int]:
        found = map(self._manifest.producers.get, self._manifest.edges[edge].inputs)
        return [producer for producer in found if producer is not None]

    def ancestors(self, edge: int) -> set[int]:
        """With the edge itself."""
        found, pending = {edge}, [edge]
        while pending:
            new = set(self.producers(pending.pop())) - found
            found |= new
            pending += new
        return found

    def was_run(self, edge: int, step: int) -> None:
        self._steps[edge] = step
        if edge in self._nodes:  # it was taken for up to date, as it was until the manifest changed
            self._nodes = dict(self._steps)
        self._nodes[edge] = step

    def of(self, edge: int) -> int | None:
        pending = [(edge, False)]
        while pending:
            current, has_inputs = pending.pop()
            if has_inputs:
                self._nodes[current] = self.joins.of(self._nodes[each] for each in self.producers(current))
            elif current not in self._nodes:
                self._nodes[current] = None  # ninja allows a phony target that is its own input
                pending += [(current, True), *((each, False) for each in self.producers(current))]
        return self._nodes[edge]
