"""All that passtime knows of each native compiler, as data. General code consults this, and names none."""

from passtime.compilers import clang, dart2js, gcc, ghc, go, lld, nim, rustc, tsc
from passtime.compilers.record import Compiler

COMPILERS: dict[str, Compiler] = {
    module.COMPILER.name: module.COMPILER for module in (clang, gcc, lld, rustc, go, ghc, tsc, dart2js, nim)
}

_UNKNOWN = Compiler("")


def compiler_of(tool: str | None) -> Compiler:
    """A tool without a record has one that says nothing."""
    return COMPILERS.get(tool or "", _UNKNOWN)
