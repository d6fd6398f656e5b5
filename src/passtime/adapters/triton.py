"""Triton: the stages of its backends, by kernel.

Its own listener is left to the user. It has one slot, hears nothing of a compile that fails, and counts the
wait for ptxas, which is a process of the profile itself.
"""

import sys
import threading
from typing import Any

from passtime.adapters import note_version
from passtime.adapters.wrapping import TimerFor, guarded, timed
from passtime.recorder import native
from passtime.recorder.patches import Patches

TOOL = "triton"
TRIED = ("3.9",)

_thread = threading.local()
"""`has_stages` says whether this thread's latest compile got past the cache."""


def attach(patches: Patches) -> None:
    note_version(TOOL, sys.modules["triton"].__version__, TRIED)
    patches.after_import("triton.compiler.compiler", _time_compiler)


def _time_compiler(compiler: Any, patches: Patches) -> None:
    backends: set[type] = set()

    def follow_backend(backend: object, _arguments: object) -> None:
        owner = next(cls for cls in type(backend).__mro__ if "add_stages" in vars(cls))
        if owner not in backends:
            backends.add(owner)
            patches.hook(owner, "add_stages", after=guarded(_time_stages, "Triton's stages"))

    patches.hook(compiler, "make_backend", after=guarded(follow_backend, "Triton's backend"))
    patches.hook(compiler, "get_cache_key", native.timer("get_cache_key", tool=TOOL))
    patches.hook(compiler.ASTSource, "make_ir", native.timer("make_ir", tool=TOOL))
    timed_compile = native.Hook(timed(compiler.compile, _compile_timer), None, _count_cache_hit)
    for module in (compiler, sys.modules["triton.compiler"], sys.modules["triton"]):
        patches.replace(module, "compile", timed_compile)


def _compile_timer(src: object, *_: object, **__: object) -> native.Timer:
    _thread.has_stages = False
    return native.timer("compile", getattr(src, "name", src), tool=TOOL)  # a source, or the path of some IR


def _count_cache_hit(_kernel: object, _arguments: object) -> None:
    if not _thread.has_stages:
        native.count("triton cache hits")


def _time_stages(_result: object, arguments: tuple[Any, ...]) -> None:
    _thread.has_stages = True
    stages = arguments[1]
    for name, stage in stages.items():
        stages[name] = timed(stage, _stage_timer(name))


def _stage_timer(name: str) -> TimerFor:
    return lambda *_: native.timer(name, tool=TOOL)
