"""For many headers at once, the source files that read each, and by which chain."""

from collections import Counter
from collections.abc import Collection
from functools import cache

from passtime.analysis.budget.header_readers import Readers
from passtime.analysis.budget.include_graph import Edges, chain_to, reached
from passtime.model.process import Process


def reading_files(
    readers: Readers, headers: Collection[str], most: int | None
) -> dict[str, dict[str, tuple[str, ...]]]:
    """By header and then by file, the chain that `shortest_chain` gives.

    A header gets the `most` files that are costliest to compile. A compile's graph is searched only as far as
    the headers that still lack files, so that a large build costs little more than a small one.
    """
    graphs = readers.graphs

    @cache
    def inclusion(number: int) -> tuple[str, list[str]]:
        includer, included = graphs.inclusions[number]
        return includer, sorted(included)

    def edges(process: Process) -> Edges:
        if process.includes:
            return dict(map(inclusion, process.includes))
        return {includer: sorted(included) for includer, included in graphs.first_inclusions(process).items()}

    found: dict[str, dict[str, tuple[str, ...]]] = {header: {} for header in headers}
    lacking = +Counter(
        {name: min(readers.file_counts[name], most or len(readers.processes)) for name in found}
    )
    for process in sorted(readers.processes, key=lambda p: (-(p.work_ns or p.passes_ns), p.file or "")):
        if not lacking:
            break
        file, graph = process.file or process.program, edges(process)
        wanted = {header for header in graph.keys() & lacking.keys() if file not in found[header]}
        before = reached(graph, until=wanted) if wanted else {}
        for header in wanted & before.keys():
            found[header][file] = tuple(chain_to(header, before))
            lacking[header] -= 1
            if not lacking[header]:
                del lacking[header]
    return found
