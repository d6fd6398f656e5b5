"""Starts recording in this process, with the hooks in Python and the adapters for compilers."""

import os

from passtime import adapters, blocks
from passtime.adapters.plugins import Plugins
from passtime.recorder import children, native, runtime, suspension
from passtime.recorder.patches import Patches
from passtime.recorder.program import program

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_counting: list[str] = []
under_run: list[Patches] = []
"""The patches that `run` has made in this process, for `doctor` to look at."""


def attach(spool: str) -> Patches:
    native.start(os.fsencode(spool), program(), suspension.check)
    patches = Patches()
    patches.attempt("Python's own functions", runtime.install, patches)
    adapters.install(patches, adapters.ADAPTERS)
    Plugins(patches)
    return patches


def count_blocks(spool: str, placement: str | None) -> Patches | None:
    """Have compilers add block counters until the patches are undone. None if they do so already."""
    if _counting:
        return None
    patches = Patches()
    _counting.append(spool)
    patches.on_undo(_counting.clear)

    def start(live: "Any", patches: Patches) -> None:
        live.placement = placement or blocks.PLACEMENTS[0]
        live.start(spool)
        patches.on_undo(live.stop)

    # Block counting imports more than the recorder may, so it waits for a compiler that can use it.
    patches.after_import("passtime.blocks.live", start)
    adapters.install(patches, adapters.BLOCK_ADAPTERS)
    return patches


def attach_under_run(spool: str) -> None:
    """Called by `sitecustomize`, before the program starts."""
    if native.is_on():
        return
    texts = os.environ.get(children.TIMERS)
    if texts:
        from passtime.recorder import rules, script

        timers = rules.Rules(texts.split("\n"))
    patches = attach(spool)
    under_run.append(patches)
    children.follow(patches)
    if os.environ.get(children.ALLOCATIONS):
        patches.attempt("Python's allocator", native.count_allocations)
    if os.environ.get(blocks.FOLDER):
        count_blocks(spool, os.environ.get(blocks.PLACEMENT))
    if texts:
        patches.after_every_import(timers.on_import)
        script.follow(timers, patches)
