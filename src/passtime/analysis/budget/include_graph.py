"""Which files of a compile include which. A header is known by its name, and the source file is SOURCE.

A trace shows only the first inclusion of a header. So it blames a.h for <map> even where the source file
includes <map> as well, and the graph is needed to tell what a change to the includes would save.
"""

from collections import deque
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from functools import cached_property

from passtime.analysis.kinds import HEADER, Grouping, grouped, matching_subjects, shown_names
from passtime.model.columns import NO_GROUP, Column, looked_up, sums_by_group, where
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.stored import glanced_at
from passtime.model.tables import IntArray, indices
from passtime.model.tree import ROOT

SOURCE = ""
Edges = Mapping[str, Collection[str]]
"""From each file that a compile has read to those that it includes."""
Via = tuple[str, ...]
"""The headers between the source file and another header, outermost first."""


class IncludeGraphs:
    def __init__(self, profile: Profile) -> None:
        self._profile, self._names = profile, profile.names
        self._shown = shown_names(profile, HEADER)
        self._chains: dict[int, Via] = {}

    def matching(self, pattern: str, kind: str = HEADER) -> set[str]:
        """With the kind FILE, compiled files match as well as headers."""
        return matching_subjects(self._profile, kind, self._shown, pattern)

    @cached_property
    def inclusions(self) -> list[tuple[str, list[str]]]:
        shown = self._shown
        return [
            (shown.get(header, SOURCE), [shown.get(label, SOURCE) for label in included])
            for header, included, _ in self._names.inclusions
        ]

    @cached_property
    def _headers(self) -> Grouping:
        """Its numbers are by node of the subject tree."""
        names, numbers = grouped(len(self._names.subject_names), self._shown)
        return Grouping(names, looked_up(self._names.nesting.labels, numbers))

    @cached_property
    def _is_header(self) -> Column:
        return looked_up(self._headers.numbers, indices([1] * len(self._headers.names) + [0]))

    @cached_property
    def system_headers(self) -> set[str]:
        """Those that the compiler took for system headers in every compile."""
        named = [(self._shown.get(each.header, SOURCE), each.is_system) for each in self._names.inclusions]
        return {name for name, is_system in named if is_system} - {
            n for n, is_system in named if not is_system
        }

    def edges(self, process: Process) -> Edges | None:
        """None if the compile has no graph."""
        return dict(map(self.inclusions.__getitem__, process.includes)) if process.includes else None

    def first_inclusions(self, process: Process) -> Edges:
        """All that a trace tells of the graph."""
        edges: dict[str, set[str]] = {SOURCE: set()}
        nesting, nodes, (names, numbers) = self._names.nesting, process.subjects.node, self._headers
        for node in nesting.with_ancestors(where(nodes, nodes, self._is_header)):
            if numbers[node] != NO_GROUP:
                above = NO_GROUP if nesting.parents[node] == ROOT else numbers[nesting.parents[node]]
                edges.setdefault(SOURCE if above == NO_GROUP else names[above], set()).add(
                    names[numbers[node]]
                )
                edges.setdefault(names[numbers[node]], set())
        return edges

    def traced_chains(self, process: Process, is_chosen: Column) -> dict[str, Via]:
        """For a compile without a graph: the shortest chain that it took to each header of a `mask`."""
        nodes, (names, numbers) = glanced_at(process.subjects).node, self._headers
        chosen = where(nodes, looked_up(looked_up(nodes, numbers), is_chosen), indices([False, True]))
        longest_first = sorted(set(chosen), key=lambda node: by_length(self._chain(node)), reverse=True)
        return {names[numbers[node]]: self._chain(node) for node in longest_first}

    def mask(self, headers: Container[str]) -> IntArray:
        """A flag for each of `header_names`, and a last one for subjects of other kinds."""
        return indices([*map(headers.__contains__, self.header_names), False])

    def _chain(self, node: int) -> Via:
        if node not in self._chains:
            parents, (names, numbers) = self._names.nesting.parents, self._headers
            inner_first, above = [], parents[node]
            while above != ROOT and numbers[above] != NO_GROUP:
                inner_first.append(names[numbers[above]])
                above = parents[above]
            self._chains[node] = tuple(reversed(inner_first))
        return self._chains[node]

    def flat_ns(self, process: Process) -> dict[str, int]:
        """For each header that has time or entries in the compile."""
        numbers, times = sums_by_group(process.subjects.node, process.subjects.flat_ns, self._headers.numbers)
        return dict(zip(map(self._headers.names.__getitem__, numbers), times, strict=True))

    def headers_read(self, process: Process) -> Column:
        """As indices into `header_names`."""
        if process.includes:
            ones = indices([1]) * len(process.includes)
            return sums_by_group(process.includes, ones, self._inclusion_headers)[0]
        subjects = glanced_at(process.subjects)
        return sums_by_group(subjects.node, subjects.flat_ns, self._headers.numbers)[0]

    @property
    def header_names(self) -> Sequence[str]:
        return self._headers.names

    @cached_property
    def _inclusion_headers(self) -> Column:
        numbers = {name: number for number, name in enumerate(self.header_names)}
        return indices(numbers.get(name, NO_GROUP) for name, _ in self.inclusions)


def reached(
    edges: Edges, without: Container[str] = (), starts: Iterable[str] = (SOURCE,), until: Collection[str] = ()
) -> dict[str, str]:
    """Each file that is read if those in `without` are not, with the one before it on a shortest chain.

    The search ends early once it has all the files of `until`, if there are any.
    """
    before = dict.fromkeys(starts, SOURCE)
    queue, sought = deque(before), set(until)
    while queue and (sought or not until):
        includer = queue.popleft()
        sought.discard(includer)
        for header in edges.get(includer, ()):
            if header not in before and header not in without:
                before[header] = includer
                queue.append(header)
    return before


def by_length(chain: Via) -> tuple[int, Via]:
    return len(chain), chain


def shortest_chain(edges: Edges, headers: Container[str]) -> list[str] | None:
    """The headers through which the source file reaches one of these, outermost first."""
    before = reached({includer: sorted(included) for includer, included in edges.items()})
    file = next((header for header in before if header in headers), None)
    return None if file is None else chain_to(file, before)


def chain_to(file: str, before: Mapping[str, str]) -> list[str]:
    """The headers between the source file and one that was `reached`, outermost first."""
    chain = []
    while (file := before[file]) != SOURCE:
        chain.append(file)
    return chain[::-1]
