"""Qiskit: the passes of every pass manager, by circuit."""

import sys
from typing import Any

from passtime.adapters import note_version
from passtime.adapters.wrapping import time_calls
from passtime.recorder import native
from passtime.recorder.patches import Patches

TOOL = "qiskit"
TRIED = ("2.6",)


def attach(patches: Patches) -> None:
    note_version(TOOL, sys.modules["qiskit"].__version__, TRIED)
    patches.after_import("qiskit.passmanager", _time_passes)
    patches.after_import("qiskit.transpiler.passmanager", _time_conversions)
    patches.after_import("qiskit.compiler.transpiler", _time_presets)


def _time_passes(package: Any, patches: Patches) -> None:
    time_calls(patches, package.GenericPass, "execute", _pass_timer)
    time_calls(patches, sys.modules[package.BasePassManager.__module__], "_run_workflow", _workflow_timer)


def _pass_timer(
    task: Any, passmanager_ir: object, state: Any, *_: object, **__: object
) -> native.Timer | None:
    is_skipped = task in state.workflow_status.completed_passes
    return None if is_skipped else native.timer(task.name(), tool=TOOL)


def _workflow_timer(program: object, *_: object, **__: object) -> native.Timer:
    return native.timer("_run_workflow", getattr(program, "name", None), kind="circuit", tool=TOOL)


def _time_conversions(passmanager: Any, patches: Patches) -> None:
    for name in ("circuit_to_dag", "dag_to_circuit"):
        patches.hook(passmanager, name, native.timer(name, tool=TOOL))


def _time_presets(transpiler: Any, patches: Patches) -> None:
    """`transpile` builds a new pass manager at every call."""
    name = "generate_preset_pass_manager"
    patches.hook(transpiler, name, native.timer(name, tool=TOOL))
