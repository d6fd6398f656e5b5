"""For many headers at once, the source files that read each, and by which chain."""

from collections import Counter
from collections.abc import Collection
from functools import cache

from passtime.analysis.budget.header_readers import Readers
from passtime.analysis.budget.include_graph import Via, chain_to, reached
from passtime.model.columns import where
from passtime.model.process import Process


def reading_files(readers: Readers, headers: Collection[str], most: int | None) -> dict[str, dict[str, Via]]:
    """By header and then by file, the shortest chain.

    A header gets the `most` files that are costliest to compile. A compile's graph is searched only as far as
    the headers that still lack files, so that a large build costs little more than a small one.
    """
    graphs = readers.graphs

    @cache
    def inclusion(number: int) -> tuple[str, list[str]]:
        includer, included = graphs.inclusions[number]
        return includer, sorted(included)

    def chains(process: Process, headers: set[str]) -> dict[str, Via]:
        if not process.includes:
            return graphs.traced_chains(process, is_lacking)
        before = reached(dict(map(inclusion, process.includes)), until=headers)
        return {header: tuple(chain_to(header, before)) for header in headers & before.keys()}

    found: dict[str, dict[str, Via]] = {header: {} for header in headers}
    lacking = +Counter(
        {name: min(readers.file_counts[name], most or len(readers.processes)) for name in found}
    )
    numbers = {name: number for number, name in enumerate(graphs.header_names)}
    is_lacking = graphs.mask(lacking)
    compiles = zip(readers.processes, readers.read, strict=True)
    for process, read in sorted(compiles, key=lambda c: (-(c[0].work_ns or c[0].passes_ns), c[0].file or "")):
        file = process.file or process.program
        names = map(graphs.header_names.__getitem__, where(read, read, is_lacking))
        wanted = {header for header in names if file not in found[header]}
        via = chains(process, wanted) if wanted else {}
        for header in wanted & via.keys():
            found[header][file] = via[header]
            lacking[header] -= 1
            is_lacking[numbers[header]] = lacking[header] > 0
    return found
