"""Has Numba mark its code with source lines. Its own `debug=True` would change the optimised code."""

import warnings
from typing import Any

from numba.core import cpu, debuginfo, errors, lowering

from passtime.recorder.patches import Patches

PARALLEL_LOOP = "__numba_parfor_gufunc"
"""How the name starts of the function that Numba makes of a parallel loop's body."""


def attach(patches: Patches) -> None:
    finalize, initialise = cpu.CPUTargetOptions.finalize, debuginfo.DIBuilder.__init__
    locate = lowering.BaseLower._compute_def_location

    def finalize_flags(options: object, flags: Any, given: object) -> None:
        finalize(options, flags, given)
        if not flags.debuginfo:
            flags.debuginfo = flags.dbg_directives_only = True

    def initialise_builder(builder: object, *args: object, **kwargs: object) -> None:
        initialise(builder, *args, **kwargs | {"directives_only": False})  # or LLVM aborts

    def locate_definition(lowerer: Any) -> object:
        if lowerer.fndesc.qualname.startswith(PARALLEL_LOOP) and _move_to_source(lowerer.func_ir):
            return lowerer.func_ir.loc
        # Numba warns of a function that has no source, as one that is typed in does not.
        with warnings.catch_warnings():
            if lowerer.flags.dbg_directives_only:
                warnings.simplefilter("ignore", errors.NumbaDebugInfoWarning)
            return locate(lowerer)

    patches.replace(cpu.CPUTargetOptions, "finalize", finalize_flags)
    patches.replace(debuginfo.DIBuilder, "__init__", initialise_builder)
    patches.replace(lowering.BaseLower, "_compute_def_location", locate_definition)


def _move_to_source(kernel: Any) -> bool:
    """The body keeps its lines, but inside generated code whose file it would be given. So the generated
    code takes the body's first line instead."""
    statements = [statement for block in kernel.blocks.values() for statement in block.body]
    generated = kernel.loc.filename
    written = [each.loc for each in statements if each.loc.filename != generated and each.loc.line]
    if written:
        kernel.loc = written[0]
        for statement in statements:
            if statement.loc.filename != kernel.loc.filename:
                statement.loc = kernel.loc
    return bool(written)
