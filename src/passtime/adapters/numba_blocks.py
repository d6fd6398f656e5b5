"""Block counters for Numba, added to each library's optimised module just before it is turned into code."""

import gc
import os
import re
from dataclasses import replace
from typing import Any

from numba.core import base, caching, codegen, dispatcher

from passtime.adapters import numba_lines
from passtime.adapters.numba import TOOL, function_name
from passtime.blocks import live
from passtime.blocks.graph import Place, Site
from passtime.blocks.llvm.rewriting import Rewriter
from passtime.blocks.llvm.syntax import FunctionText
from passtime.blocks.unit import Function, Unit
from passtime.recorder import warn
from passtime.recorder.patches import Patches

_PLUMBING = ("_ZN7cpython", "cfunc.", "NRT_", "nrt_", "_numba", ".dtor", "numba_", ".kernel.")
"""Wrappers that unbox arguments, and the runtime's reference counting."""
_MAY_RUN_IN_THREADS = re.compile(r"__numba_parfor_gufunc|@\"?(__gufunc__|__ufunc__|PyEval_SaveThread)")
_PARALLEL_LOOP = "parallel loop"

_names: dict[str, str] = {}
"""From a mangled name to the function's own, with its argument types."""


def attach(patches: Patches) -> None:
    finalize = codegen.CPUCodeLibrary._finalize_final_module
    numba_lines.attach(patches)
    # Code with counters has this process's addresses in it, so it must not be cached. Cached code has none.
    for method in ("load_overload", "save_overload"):
        patches.replace(caching.Cache, method, lambda *_: None)
    patches.hook(base.BaseContext, "declare_function", after=_remember_name)

    def finalize_with_counters(library: Any) -> None:
        if isinstance(library, codegen.JITCodeLibrary):  # and not one that is compiled ahead of time
            patches.attempt("the code that Numba compiled", _instrument, library)
        finalize(library)

    patches.replace(codegen.CPUCodeLibrary, "_finalize_final_module", finalize_with_counters)
    _warn_of_earlier_code()


def _remember_name(function: Any, arguments: tuple[Any, ...]) -> None:
    description = arguments[-1]
    qualname = getattr(description, "qualname", "")
    if qualname.startswith(numba_lines.PARALLEL_LOOP):
        _names[function.name] = _PARALLEL_LOOP
    elif qualname:
        types = ", ".join(map(str, description.argtypes))
        _names[function.name] = f"{function_name(description.modname, qualname)}({types})"


def _name_of(symbol: str) -> str | None:
    if symbol.startswith(_PLUMBING):
        return None
    kind, _, kernel = symbol.partition(".")
    return f"{kind.strip('_')} loop over {_names[kernel]}" if kernel in _names else _names.get(symbol, symbol)


def _as_inlined_kernel(function: Function) -> Function:
    """Numba's loop around a kernel has no source. On some CPUs the kernel is inlined into it, and the loop
    must then stand for the kernel, or the loops around kernels of one shape would pass for copies."""
    places = (line for block in function.blocks for line in block.lines if isinstance(line, Place))
    place = next(places, None)
    if place is None:
        return function
    while place.inlined_at:
        place = place.inlined_at
    name = _PARALLEL_LOOP if function.name.endswith(_PARALLEL_LOOP) else function.name
    return replace(function, name=name, file=place.file, line=place.line)


class _Unit(Unit):
    def add(self, function: Function) -> dict[Site, int]:
        """Every library that calls a function has a copy of it."""
        if function.file is None:
            function = _as_inlined_kernel(function)
        home = f"{function.file}:{function.line}"
        if function.name == _PARALLEL_LOOP:
            function = replace(function, name=f"{_PARALLEL_LOOP} at {os.path.basename(home)}")
        return super().add(replace(function, is_copy=True, identity=home))


def _instrument(library: Any) -> None:
    text = str(library._final_module)
    is_threaded = bool(_MAY_RUN_IN_THREADS.search(text))
    unit = _Unit(TOOL, "atomic" if is_threaded else live.placement)
    rewriter = Rewriter(text, unit, None, _name_of)
    if unit.is_empty:
        return
    if is_threaded:
        # Or else a call could be bound to another library's copy, whose counters are not atomic.
        for function in rewriter.module.items:
            if isinstance(function, FunctionText):
                function.header = re.sub(
                    r"^define linkonce_odr (hidden )?", "define internal ", function.header
                )
    address = f"inttoptr (i64 {live.Counters(unit).address} to {rewriter.pointer})"
    module = codegen.ll.parse_assembly(rewriter.rewrite(address))
    module.name = library._final_module.name
    module.verify()
    # Callers are to inline the code without counters. Numba keeps the first answer to this.
    library._finalized = True
    try:
        library._get_module_for_linking()
    finally:
        library._finalized = False
    library._final_module = module
    library._passtime_counted = True


def _warn_of_earlier_code() -> None:
    """In a notebook, a function has often been run once before anyone thinks of counting it."""
    names = {
        each.py_func.__qualname__
        for each in gc.get_objects()
        if issubclass(type(each), dispatcher.Dispatcher)
        and not str(each.py_func.__module__).startswith("numba.")
        and not all(hasattr(result.library, "_passtime_counted") for result in each.overloads.values())
    }
    if names:
        warn(
            f"Compiled before the recording began, and so without counters: {', '.join(sorted(names)[:8])}. "
            "Call .recompile() on them inside the `with` block."
        )
