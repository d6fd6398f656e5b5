"""A compile's time in the front end and in the back end, for the compilers that tell them apart."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from fnmatch import fnmatchcase
from itertools import compress, repeat
from operator import is_
from typing import NamedTuple

from passtime.analysis.selection import Selection
from passtime.compilers import compiler_of
from passtime.model.names import Pass
from passtime.model.process import Process


class _End(Enum):
    FRONT = auto()
    BACK = auto()
    BOTH = auto()


class FrontAndBack(NamedTuple):
    frontend_ns: int
    backend_ns: int


def front_and_back_by_process(selection: Selection) -> list[FrontAndBack | None]:
    """The selected time of each process of the profile, or None where it is not known."""
    processes = selection.profile.processes
    by_label = [_end_of(key) for key in selection.profile.names.passes]
    if not any(by_label):
        return [None] * len(processes)
    by_node = _ends_by_node(selection, by_label)
    return [_of_process(selection, process, by_node, by_label) for process in processes]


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


def _end_of(key: Pass) -> _End | None:
    compiler = compiler_of(key.tool)
    for end, globs in zip(_End, (compiler.front_end, compiler.back_end, compiler.both_ends), strict=True):
        if any(fnmatchcase(key.name, glob) for glob in globs):
            return end
    return None


def _of_process(
    selection: Selection, process: Process, by_node: Sequence[_End | None], by_label: Sequence[_End | None]
) -> FrontAndBack | None:
    calls, stated = selection.calls(process), process.stated
    rows = list(map(by_node.__getitem__, calls.node))
    sums = {_End.BOTH: 0}
    for end in (_End.FRONT, _End.BACK):
        sums[end] = sum(compress(calls.flat_ns, map(is_, rows, repeat(end))))
    if selection.takes_whole(process) and not selection.focused:
        for label, ns in zip(stated.label, stated.excess_ns, strict=True):
            tool = selection.profile.names.passes[label].tool
            if (known := by_label[label]) and compiler_of(tool).ends_have_stated_totals:
                sums[known] += ns
    front, back = sums[_End.FRONT], sums[_End.BACK]
    if back and not front:
        front = max(sums[_End.BOTH] - back, 0)
    return FrontAndBack(front, back) if front or back else None
