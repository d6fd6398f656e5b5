"""The headers of a GCC compile, from the records of launch/preload/gcc_headers.c.

    < " N   an #include with angle brackets or quotes, or an #include_next, with the name as written
    E S     a header or a system header is entered, with its path
    L       it is left
    H       the time of each entry, in their order

An #include that no entry follows was skipped.
"""

import os

from passtime.model.includes import SOURCE
from passtime.model.tree import ROOT
from passtime.readers.building.tally import Tally
from passtime.readers.spool.include_graphs import Graph, GraphCollector
from passtime.readers.spool.records import value_of

_QUOTED, _ANGLED, _NEXT = '"<N'


def read_headers(records: list[str], graphs: GraphCollector, tally: Tally) -> Graph:
    """Adds the headers' times to the tally."""
    folder, names = value_of(records, "D") or "", graphs.names
    times = map(int, (value_of(records, "H") or "").split())
    graph, search = Graph(), _Search(graphs, folder)
    stack = [(SOURCE, ROOT, value_of(records, "M") or "")]
    directive = ""
    for record in records:
        includer, above, includers_path = stack[-1]
        if record[0] in "ES":
            label = graphs.label(folder, record[1:])
            node = names.nesting.child(above, label)
            tally.add_subject(node, next(times, 0), 1)
            graph.edges[includer].add(label)
            graph.edges.setdefault(label, set())
            if record[0] == "S":
                graph.system.add(label)
            search.note(directive, includers_path, record[1:], label)
            stack.append((label, node, record[1:]))
        elif directive and (skipped := search.skipped(directive, includers_path, includer)) is not None:
            graph.edges[includer].add(skipped)
        if record == "L" and len(stack) > 1:
            stack.pop()
        directive = record if record[0] in (_QUOTED, _ANGLED, _NEXT) else ""
    return graph


class _Search:
    """GCC does not tell which file a skipped #include meant, but it is one that has been entered before."""

    def __init__(self, graphs: GraphCollector, folder: str) -> None:
        self._graphs, self._folder = graphs, folder
        self._entered: dict[int, str] = {}
        self._found: dict[tuple[str, str], int] = {}
        """What each directive has led to along the search path. An #include_next depends on its file."""

    def note(self, directive: str, includer: str, path: str, label: int) -> None:
        self._entered[label] = path
        if directive and self._beside(directive, includer) != label:
            self._found[directive, includer if directive[0] == _NEXT else ""] = label

    def skipped(self, directive: str, includer: str, includers_label: int) -> int | None:
        if (beside := self._beside(directive, includer)) in self._entered:
            return beside
        if (key := (directive, includer if directive[0] == _NEXT else "")) in self._found:
            return self._found[key]
        # It was entered under another spelling. Of files that end alike, a wrapper is the first.
        ending = "/" + os.path.normpath(directive[1:]).lstrip("./")
        alike = [label for label, path in self._entered.items() if f"/{path}".endswith(ending)]
        alike = [label for label in alike if label != includers_label]
        if alike:
            self._found[key] = alike[-1 if directive[0] == _NEXT else 0]
        return self._found.get(key)

    def _beside(self, directive: str, includer: str) -> int | None:
        if directive[0] != _QUOTED:
            return None
        return self._graphs.known(self._folder, os.path.join(os.path.dirname(includer), directive[1:]))
