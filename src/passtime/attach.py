"""Starts recording in this process, with the hooks in Python and the adapters for compilers."""

import os

from passtime import adapters
from passtime.recorder import children, native, runtime, suspension
from passtime.recorder.patches import Patches
from passtime.recorder.program import program


def attach(spool: str) -> Patches:
    native.start(os.fsencode(spool), program(), suspension.check)
    patches = Patches()
    patches.attempt("Python's own functions", runtime.install, patches)
    adapters.install(patches)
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
    children.follow(patches)
    if texts:
        patches.after_every_import(timers.on_import)
        script.follow(timers, patches)
