"""A compile's time in the front end and in the back end, for the compilers that tell them apart."""

from collections.abc import Iterable, Iterator, Sequence
from enum import Enum, auto
from fnmatch import fnmatchcase
from itertools import compress, repeat
from operator import is_
from typing import NamedTuple

from passtime.analysis.selection import Selection
from passtime.model.names import Pass
from passtime.model.process import Process
from passtime.model.tree import ROOT


class _End(Enum):
    FRONT = auto()
    BACK = auto()
    BOTH = auto()
    """The whole compile. What the back end leaves of it is the front end."""


_PASSES = {
    "clang": {
        _End.FRONT: ["Frontend", "Front end", "LLVM IR generation", "clang.frontend", "clang.irgen"],
        _End.BACK: [
            *("Backend", "Code Generation Time", "Optimizer", "Machine code generation"),
            *("clang.optimizer", "clang.codegen"),
        ],
        _End.BOTH: ["Clang front-end timer"],
    },
    "gcc": {
        _End.FRONT: ["phase parsing", "phase lang. deferred", "phase late parsing cleanups"],
        _End.BACK: ["phase opt and generate", "phase last asm", "phase stream in", "phase stream out"],
    },
    "go": {_End.FRONT: ["fe"], _End.BACK: ["be"]},
    "rustc": {
        # A self-profile has queries at the top, and -Z time-passes the activities inside them.
        _End.FRONT: [
            *("parse_crate", "crate_injection", "macro_expand_crate", "configure_and_expand"),
            *("resolver_for_lowering*", "resolve_crate", "AST_validation", "maybe_*", "*_feature_checking"),
            *("early_lint_checks", "hir_crate", "analysis", "misc_checking_*", "type_check_crate", "MIR_*"),
            *("layout_testing", "abi_testing", "generate_crate_metadata"),
            # With -Z threads, these begin on threads of their own.
            *("typeck", "mir_*", "check_*", "lint_mod"),
        ],
        _End.BACK: [
            *("codegen_crate", "codegen_module*", "codegen_copy_*", "compile_codegen_unit", "LLVM_*"),
            *("target_machine_factory*", "finish_ongoing_codegen"),
        ],
    },
}
"""Globs, by tool. All time inside such a pass is in its end, unless a pass further out has decided."""

_STATING_TOOLS = ("clang", "gcc")
"""Their stated totals do not overlap. rustc's, for LLVM's threads, run beside `finish_ongoing_codegen`."""


class Ends(NamedTuple):
    frontend_ns: int
    backend_ns: int


def process_ends(selection: Selection) -> list[Ends | None]:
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


def summed(parts: Iterable[Ends | None]) -> Ends | None:
    """The sum of those that are known: an assembler's time is in neither end."""
    known = [part for part in parts if part is not None]
    return Ends(*map(sum, zip(*known, strict=True))) if known else None


def _end_of(key: Pass) -> _End | None:
    for end, globs in _PASSES.get(key.tool, {}).items():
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
            if (known := by_label[label]) and selection.profile.names.passes[label].tool in _STATING_TOOLS:
                yield known, ns


def _added_up(parts: Iterable[tuple[_End, int]]) -> Ends | None:
    sums = dict.fromkeys(_End, 0)
    for end, ns in parts:
        sums[end] += ns
    front, back = sums[_End.FRONT], sums[_End.BACK]
    if back and not front:
        front = max(sums[_End.BOTH] - back, 0)
    return Ends(front, back) if front or back else None
