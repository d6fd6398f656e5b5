"""A compile's time in the front end and in the back end, for the compilers that tell them apart."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from fnmatch import fnmatchcase
from functools import cache
from operator import add
from typing import NamedTuple

from passtime.analysis.selection import Selection
from passtime.compilers import compiler_of
from passtime.model.columns import sums_by_table
from passtime.model.names import Pass
from passtime.model.tables import Stated, indices

_NO_TOTALS = Stated()


class _End(Enum):
    FRONT = auto()
    BACK = auto()
    BOTH = auto()


class FrontAndBack(NamedTuple):
    frontend_ns: int
    backend_ns: int


def front_and_back_by_process(selection: Selection) -> list[FrontAndBack | None]:
    """The selected time of each process of the profile, or None where it is not known."""
    return selection.once(_by_process)


def _by_process(selection: Selection) -> list[FrontAndBack | None]:
    processes, passes = selection.profile.processes, selection.profile.names.passes
    by_label = [_end_of(key) for key in passes]
    if not any(by_label):
        return [None] * len(processes)
    by_node, calls = _ends_by_node(selection, by_label), list(map(selection.calls, processes))
    stated = [
        each.stated if selection.takes_whole(each) and not selection.focused else _NO_TOTALS
        for each in processes
    ]
    counts_totals = [compiler_of(tool).ends_have_stated_totals for tool, _ in passes]

    def sums(end: _End) -> Iterable[int]:
        is_inside = indices(each is end is not _End.BOTH for each in by_node)
        is_stated = indices(
            each is end and counts for each, counts in zip(by_label, counts_totals, strict=True)
        )
        in_spans = sums_by_table([each.node for each in calls], [each.flat_ns for each in calls], is_inside)
        if not any(is_stated):
            return in_spans
        return map(
            add, in_spans, sums_by_table([s.label for s in stated], [s.excess_ns for s in stated], is_stated)
        )

    return list(map(_split, *map(sums, _End)))


def front_and_back_nodes(selection: Selection) -> tuple[list[bool], list[bool]]:
    """For each node of the profile's call tree, whether its selected time is in each end."""
    by_node = _ends_by_node(selection, [_end_of(key) for key in selection.profile.names.passes])
    return [end is _End.FRONT for end in by_node], [end is _End.BACK for end in by_node]


def summed(parts: Iterable[FrontAndBack | None]) -> FrontAndBack | None:
    """The sum of those that are known: an assembler's time is in neither end."""
    known = [part for part in parts if part is not None]
    return FrontAndBack(*map(sum, zip(*known, strict=True))) if known else None


def _ends_by_node(selection: Selection, by_label: Sequence[_End | None]) -> list[_End | None]:
    calls = selection.profile.names.calls
    by_node = calls.along_paths(map(by_label.__getitem__, calls.labels), lambda a, b: a or b)
    return [end if chosen else None for end, chosen in zip(by_node, selection.in_focus, strict=True)]


@cache
def _end_of(key: Pass) -> _End | None:
    compiler = compiler_of(key.tool)
    for end, globs in zip(_End, (compiler.front_end, compiler.back_end, compiler.both_ends), strict=True):
        if any(fnmatchcase(key.name, glob) for glob in globs):
            return end
    return None


def _split(front: int, back: int, both: int) -> FrontAndBack | None:
    if back and not front:
        front = max(both - back, 0)
    return FrontAndBack(front, back) if front or back else None
