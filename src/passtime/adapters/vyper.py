"""Vyper: the phases of a compile, and Venom's passes and analyses inside them."""

import sys
from functools import cached_property
from typing import Any

from passtime.adapters import note_version
from passtime.adapters.wrapping import TimerFor, time_calls, time_overrides
from passtime.recorder import native
from passtime.recorder.patches import Patches

TOOL = "vyper"
TRIED = ("0.4",)


def attach(patches: Patches) -> None:
    note_version(TOOL, sys.modules["vyper"].__version__, TRIED)
    patches.after_import("vyper.compiler.phases", _time_phases)
    patches.after_import("vyper.ir.optimizer", _time_optimizer)
    patches.after_import("vyper.venom", _time_venom)


def _time_phases(phases: Any, patches: Patches) -> None:
    """Each phase is a lazy property, so it runs inside the first later one that needs it."""
    for name, member in vars(phases.CompilerData).items():
        if isinstance(member, cached_property):
            time_calls(patches, member, "func", _on_contract(name))


def _on_contract(phase: str) -> TimerFor:
    return lambda data: native.timer(phase, data.file_input.path, kind="contract", tool=TOOL)


def _time_optimizer(optimizer: Any, patches: Patches) -> None:
    patches.hook(optimizer, "optimize", native.timer("optimize", tool=TOOL))


def _time_venom(venom: Any, patches: Patches) -> None:
    passes = sys.modules["vyper.venom.passes.base_pass"]
    time_overrides(patches, passes.IRPass, "run_pass", _pass_timer)
    # Analyses are lazy. Without timers, each would be charged to the first pass that asks for it.
    time_overrides(patches, sys.modules["vyper.venom.analysis.analysis"].IRAnalysis, "analyze", _pass_timer)
    time_overrides(patches, passes.IRGlobalPass, "run_pass", _pass_timer)
    patches.hook(venom, "ir_node_to_venom", native.timer("ir_node_to_venom", tool=TOOL))


def _pass_timer(step: object, *_: object, **__: object) -> native.Timer:
    function = getattr(step, "function", None)  # a global pass has none
    return native.timer(type(step).__name__, None if function is None else function.name.value, tool=TOOL)
