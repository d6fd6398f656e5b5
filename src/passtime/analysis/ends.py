"""A compile's time in the front end and in the back end, for the compilers that tell them apart."""

from collections.abc import Iterable, Iterator
from itertools import compress
from typing import NamedTuple

from passtime.analysis.selection import Selection, inside
from passtime.model.names import Pass
from passtime.model.process import Process

_FRONT = {
    Pass("clang", "Frontend"),
    *(Pass("gcc", f"phase {name}") for name in ("parsing", "lang. deferred", "late parsing cleanups")),
}
_BACK = {
    Pass("clang", "Backend"),
    *(Pass("gcc", f"phase {name}") for name in ("opt and generate", "last asm", "stream in", "stream out")),
}


class Ends(NamedTuple):
    frontend_ns: int
    backend_ns: int


def process_ends(selection: Selection) -> list[Ends | None]:
    """The selected time of each process of the profile, or None where it is not known."""
    fronts, backs = _cumulative(selection, _FRONT), _cumulative(selection, _BACK)
    return [Ends(*pair) if any(pair) else None for pair in zip(fronts, backs, strict=True)]


def summed(parts: Iterable[Ends | None]) -> Ends | None:
    """The sum of those that are known: an assembler's time is in neither end."""
    known = [part for part in parts if part is not None]
    return Ends(*map(sum, zip(*known, strict=True))) if known else None


def _cumulative(selection: Selection, passes: set[Pass]) -> Iterator[int]:
    names = selection.profile.names
    labels = {label for label, key in enumerate(names.passes) if key in passes}
    counted = list(map(min, inside(names.calls, labels), selection.in_focus))

    def of(process: Process) -> int:
        calls, stated = selection.calls(process), process.stated
        ns = sum(compress(calls.flat_ns, map(counted.__getitem__, calls.node)))
        if selection.takes_whole(process) and not selection.focused:
            ns += sum(compress(stated.excess_ns, map(labels.__contains__, stated.label)))
        return ns

    return (of(process) if labels else 0 for process in selection.profile.processes)
