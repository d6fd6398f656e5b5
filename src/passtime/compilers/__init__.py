"""All that passtime knows of each native compiler, as data. General code consults this, and names none."""

from passtime.compilers import clang, gcc, go, lld, rustc, tsc
from passtime.compilers.record import Compiler

COMPILERS: dict[str, Compiler] = {
    module.COMPILER.name: module.COMPILER for module in (clang, gcc, lld, rustc, go, tsc)
}

_UNKNOWN = Compiler("")


def compiler_of(tool: str | None) -> Compiler:
    """A tool without a record has one that says nothing."""
    return COMPILERS.get(tool or "", _UNKNOWN)
