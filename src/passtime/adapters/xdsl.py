"""xDSL: every module pass under its name on the command line, and the parsing and printing around them."""

import sys
from typing import Any

from passtime.adapters import note_version
from passtime.adapters.wrapping import TimerFor, override, time_calls, time_overrides
from passtime.recorder import native
from passtime.recorder.patches import Patches

TOOL = "xdsl"
TRIED = ("0.75",)


def attach(patches: Patches) -> None:
    patches.after_import("xdsl.passes", _time_passes)
    patches.after_import("xdsl.dialects.builtin", _time_verifier)
    patches.after_import("xdsl.parser.core", _time_parser)
    patches.after_import("xdsl.tools.command_line_tool", _time_input)
    patches.after_import("xdsl.xdsl_opt_main", _time_driver)


def _time_passes(passes: Any, patches: Patches) -> None:
    note_version(TOOL, str(sys.modules["xdsl"].__version__), TRIED)
    time_overrides(patches, passes.ModulePass, "apply", _pass_timer)


def _pass_timer(module_pass: Any, *args: Any, **kwargs: Any) -> native.Timer:
    module = args[1] if len(args) > 1 else kwargs.get("op")
    symbol = getattr(module, "sym_name", None)
    name = getattr(module_pass, "name", type(module_pass).__name__)
    return native.timer(name, None if symbol is None else symbol.data, kind="module", tool=TOOL)


def _time_verifier(builtin: Any, patches: Patches) -> None:
    """Only whole modules: every operation inside inherits the same method."""
    verify = native.Hook(builtin.ModuleOp.verify, native.timer("verify", tool=TOOL), None)
    override(patches, builtin.ModuleOp, "verify", verify)


def _time_parser(core: Any, patches: Patches) -> None:
    patches.hook(core.Parser, "parse_module", native.timer("parse_module", tool=TOOL))


def _time_input(tools: Any, patches: Patches) -> None:
    time_calls(patches, tools.CommandLineTool, "parse_chunk", _on_input("parse_chunk"))


def _time_driver(main: Any, patches: Patches) -> None:
    patches.hook(main.xDSLOptMain, "__init__", native.timer("xDSLOptMain", tool=TOOL))
    for step in ("apply_passes", "output_resulting_program"):
        time_calls(patches, main.xDSLOptMain, step, _on_input(step))


def _on_input(step: str) -> TimerFor:
    return lambda driver, *_, **__: native.timer(step, driver.get_input_name(), kind="file", tool=TOOL)
