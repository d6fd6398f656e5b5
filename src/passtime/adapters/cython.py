"""Cython: the phases of its pipelines, under the names that its own timings use."""

import sys
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from passtime.adapters import note_version
from passtime.recorder import native
from passtime.recorder.patches import Patches

TOOL = "cython"
TRIED = ("3.0", "3.3")


def attach(patches: Patches) -> None:
    # Importing Cython loads little, and setuptools does it for builds that never use it.
    patches.after_import("Cython.Compiler.Pipeline", _time_phases)
    patches.after_import("Cython.Compiler.Main", _time_context)
    patches.after_import("Cython.Build.Dependencies", _time_build)


class _Phase:
    def __init__(self, phase: Callable[[object], object], module: str | None) -> None:
        self._phase = phase
        self.__name__: str = getattr(phase, "__name__", type(phase).__name__)
        self._timer = native.timer(self.__name__, module, kind="module", tool=TOOL)

    def __repr__(self) -> str:
        return repr(self._phase)

    def __call__(self, data: object) -> object:
        with self._timer:
            return self._phase(data)


def _time_phases(pipeline: Any, patches: Patches) -> None:
    note_version(TOOL, sys.modules["Cython"].__version__, TRIED)
    # The first pipeline imports the phases, which is much of a short compile.
    patches.hook(pipeline, "create_pipeline", native.timer("create_pipeline", tool=TOOL))
    run_pipeline = pipeline.run_pipeline

    @wraps(run_pipeline)
    def timed_run_pipeline(phases: Iterable[Any], source: object, *args: object, **kwargs: object) -> object:
        # The pipelines of .pxd files and utility code work for the module of their caller.
        is_module = type(source).__name__ == "CompilationSource"
        module = getattr(source, "full_module_name", None) if is_module else None
        # Cython skips None, and picks out PrintTree by its class.
        timed = [p if p is None or type(p).__name__ == "PrintTree" else _Phase(p, module) for p in phases]
        return run_pipeline(timed, source, *args, **kwargs)

    patches.replace(pipeline, "run_pipeline", timed_run_pipeline)


def _time_context(main: Any, patches: Patches) -> None:
    """The first context builds the scopes of Python's and Cython's built-ins."""
    patches.hook(main.Context, "__init__", native.timer("Context", tool=TOOL))


def _time_build(dependencies: Any, patches: Patches) -> None:
    patches.hook(dependencies, "create_extension_list", native.timer("create_extension_list", tool=TOOL))
    cythonize_one = dependencies.cythonize_one

    @wraps(cythonize_one)
    def timed_cythonize_one(*args: object, **kwargs: object) -> object:
        module = args[7] if len(args) > 7 else kwargs.get("full_module_name")
        with native.timer(
            "cythonize_one", module if isinstance(module, str) else None, kind="module", tool=TOOL
        ):
            return cythonize_one(*args, **kwargs)

    patches.replace(dependencies, "cythonize_one", timed_cythonize_one)
