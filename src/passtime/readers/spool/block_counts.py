"""The block counters in a spool. include/passtime/counters.h writes them; blocks/unit.py describes them."""

import zlib
from array import array
from collections.abc import Iterator, Mapping
from operator import add, sub

import msgspec

from passtime.blocks.graph import Block, Site
from passtime.blocks.solving import solve
from passtime.blocks.unit import FORMAT
from passtime.model import soundness
from passtime.model.blocks import BlockCounts, CountedBlock, CountedFunction, Place
from passtime.model.process import Process

SUFFIXES = (".unit", ".counts")
_HAD_THREADS = 1

_MISSING = "Some block counts are missing: their files are incomplete. Was the temporary folder full?"
_OTHER_RELEASE = "Some block counts are missing: a later passtime instrumented that code. Upgrade passtime."
_NONE = (
    "No code with block counters ran. Build C and C++ with `passtime instrument -- clang ...`; Numba's "
    "functions get counters as they are compiled."
)
_RACY = (
    "The program had threads, and its counters are not atomic, so counts in code that ran on several at once "
    "may be wrong. Build it with `passtime instrument --counters atomic`."
)


class _Block(msgspec.Struct):
    label: str
    successors: list[int]
    listing: list[str]
    places: list[int]
    may_leave: bool


class _Function(msgspec.Struct):
    name: str
    file: str | None
    line: int | None
    identity: str
    is_copy: bool
    first_counter: int
    sites: list[Site]
    blocks: list[_Block]
    places: list[Place]


class _Version(msgspec.Struct):
    format: int


class _Unit(msgspec.Struct):
    tool: str
    placement: str
    functions: list[_Function]
    sources: dict[str, dict[int, str]]


def add_counts(process: Process, files: Mapping[str, bytes], earlier: Mapping[str, bytes]) -> None:
    """Give a process all the counts in a spool, less those in an earlier copy. Files go by their names."""
    counts, inconsistent = BlockCounts([]), []
    for name, values, had_threads in _totals(files, earlier):
        try:
            text = zlib.decompress(files.get(f"{name}.unit", b""))
            if msgspec.json.decode(text, type=_Version).format != FORMAT:
                process.warnings.append(_OTHER_RELEASE)
                continue
            unit = msgspec.json.decode(text, type=_Unit)
            solved = [_solve(function, values, unit.tool or process.program) for function in unit.functions]
        except (zlib.error, ValueError, RecursionError):
            process.warnings.append(_MISSING)
            continue
        counts.functions += [function for function, _ in solved]
        inconsistent += [function.name for function, is_consistent in solved if not is_consistent]
        for file, lines in unit.sources.items():
            counts.sources.setdefault(file, {}).update(lines)
        if had_threads and unit.placement != "atomic":
            process.warnings.append(_RACY)
    if inconsistent:
        more = f" and {len(inconsistent) - 1:,} more functions" if inconsistent[1:] else ""
        process.warnings.append(
            f"In {min(inconsistent)}{more}, some counts came out negative and are left unknown. The others "
            "may be off by one for each thread that was killed or jumped out of a signal handler."
        )
    if not counts.functions and not {_MISSING, _OTHER_RELEASE} & set(process.warnings):
        process.warnings.append(_NONE)
    process.warnings = list(dict.fromkeys(process.warnings))
    process.blocks = counts if counts.functions else None


def _totals(
    files: Mapping[str, bytes], earlier: Mapping[str, bytes]
) -> Iterator[tuple[str, list[int], bool]]:
    """Solving is linear, so the counters of all processes can be summed first."""
    slots: dict[str, list[str]] = {}
    for name in sorted(files):
        if name.endswith(".counts"):
            slots.setdefault(name.rpartition("-")[0], []).append(name)
    for unit, names in slots.items():
        size = max(len(files[name]) for name in names) // 8
        totals, had_threads = [0] * size, False
        for name in names:
            now, before = (
                array("Q", copy.get(name, b"").ljust(8 * size, b"\0")[: 8 * size])
                for copy in (files, earlier)
            )
            totals = list(map(add, totals, map(sub, now, before)))
            had_threads |= bool(size and now[0] & _HAD_THREADS)
        yield unit, totals, had_threads


def _solve(function: _Function, unit_values: list[int], tool: str) -> tuple[CountedFunction, bool]:
    """Raises ValueError if the description or the counters are damaged."""
    values = unit_values[function.first_counter : function.first_counter + len(function.sites)]
    targets = (to for block in function.blocks for to in block.successors)
    if not all(0 <= to < len(function.blocks) for to in targets) or sum(map(abs, values)) >= 1 << 63:
        raise ValueError("an edge leads nowhere, or the program wrote over its counters")
    graph = [Block(block.label, block.successors, may_leave=block.may_leave) for block in function.blocks]
    counts = solve(graph, function.sites, values)
    blocks = []
    for index, block in enumerate(function.blocks):
        successors = list(dict.fromkeys(block.successors))
        edges = [counts.edges[index, to] for to in successors]
        places = block.places if function.places else []
        blocks.append(
            CountedBlock(block.label, counts.blocks[index], successors, edges, block.listing, places)
        )
    counted = CountedFunction(
        tool=tool,
        name=function.name,
        identity=function.identity,
        is_copy=function.is_copy,
        file=function.file,
        line=function.line,
        entries=counts.entries,
        increments=sum(values),
        blocks=blocks,
        places=function.places,
    )
    soundness.check_function(counted)
    return counted, counts.is_consistent
