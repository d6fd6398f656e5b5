"""A compile's time in the front end and in the back end, for the compilers that tell them apart."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from fnmatch import fnmatchcase
from itertools import compress, repeat
from operator import is_
from typing import NamedTuple

from passtime.analysis.selection import Selection
from passtime.compilers import compiler_of
from passtime.model.names import Pass
from passtime.model.process import Process
from passtime.model.tree import ROOT


class _End(Enum):
    FRONT = auto()
    BACK = auto()
    BOTH = auto()


class FrontAndBack(NamedTuple):
    frontend_ns: int
    backend_ns: int


def front_and_back_by_process(selection: Selection) -> list[FrontAndBack | None]:
    """The selected time of each process of the profile, or None where it is not known."""
    names, processes = selection.profile.names, selection.profile.processes
    by_label = [_end_of(key) for key in names.passes]
    if not any(by_label):
        return [None] * len(processes)
    by_node: list[_End | None] = []
    for parent, label in zip(names.calls.parents, names.calls.labels, strict=True):
        by_node.append((None if parent == ROOT else by_node[parent]) or by_label[label])
    by_node = [end if chosen else None for end, chosen in zip(by_node, selection.in_focus, strict=True)]
    return [_added_up(_parts(selection, process, by_node, by_label)) for process in processes]


def summed(parts: Iterable[FrontAndBack | None]) -> FrontAndBack | None:
    """The sum of those that are known: an assembler's time is in neither end."""
    known = [part for part in parts if part is not None]
    return FrontAndBack(*map(sum, zip(*known, strict=True))) if known else None


def _end_of(key: Pass) -> _End | None:
    compiler = compiler_of(key.tool)
    for end, globs in zip(_End, (compiler.front_end, compiler.back_end, compiler.both_ends), strict=True):
        if any(fnmatchcase(key.name, glob) for glob in globs):
            return end
    return None


def _parts(
    selection: Selection, process: Process, by_node: Sequence[_End | None], by_label: Sequence[_End | None]
) -> Iterator[tuple[_End, int]]:
    calls, stated = selection.calls(process), process.stated
    rows = list(map(by_node.__getitem__, calls.node))
    for end in (_End.FRONT, _End.BACK):
        yield end, sum(compress(calls.flat_ns, map(is_, rows, repeat(end))))
    if selection.takes_whole(process) and not selection.focused:
        for label, ns in zip(stated.label, stated.excess_ns, strict=True):
            tool = selection.profile.names.passes[label].tool
            if (known := by_label[label]) and compiler_of(tool).ends_have_stated_totals:
                yield known, ns


def _added_up(parts: Iterable[tuple[_End, int]]) -> FrontAndBack | None:
    sums = dict.fromkeys(_End, 0)
    for end, ns in parts:
        sums[end] += ns
    front, back = sums[_End.FRONT], sums[_End.BACK]
    if back and not front:
        front = max(sums[_End.BOTH] - back, 0)
    return FrontAndBack(front, back) if front or back else None
