"""Applies `--timer` rules to the main script, which defines its functions and calls them in one go.

There is no "after its import", so its top-level lines are traced until the last definition that a rule
names has run. From then on nothing is traced.
"""

import sys

from passtime.recorder import native
from passtime.recorder.cost import TRACED_CALL_CALLS, charged
from passtime.recorder.globs import matches
from passtime.recorder.program import main_module
from passtime.recorder.rules import IMPORTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType, FrameType
    from typing import Any

    from passtime.recorder.patches import Patches
    from passtime.recorder.rules import Rule, Rules


def follow(rules: "Rules", patches: "Patches") -> None:
    name = main_module() or "__main__"
    _trace(rules.for_module("__main__", name, f"{name}.__main__"), rules, patches)

    def follow_into_workers(spawn: "Any", patches: "Patches") -> None:
        """A spawned worker runs the main script again, under the name `__mp_main__`."""
        prepare = spawn.prepare

        def traced_prepare(data: dict[str, str]) -> None:
            path = data.get("init_main_from_path", "").rpartition("/")[2].removesuffix(".py")
            again = rules.for_module("__main__", data.get("init_main_from_name", path))
            tracing = _trace(again, rules, patches)
            try:
                prepare(data)
            finally:
                if tracing:
                    sys.settrace(None)

        patches.replace(spawn, "prepare", traced_prepare)

    patches.after_import("multiprocessing.spawn", follow_into_workers)


def _trace(named: "list[Rule]", rules: "Rules", patches: "Patches") -> bool:
    def on_call(frame: "FrameType", _event: str, _argument: object) -> "Any":
        code = frame.f_code
        if code.co_name != "<module>" or frame.f_globals.get("__name__") not in ("__main__", "__mp_main__"):
            return None
        last = max(_matching_lines(code, named), default=0)

        def on_line(frame: "FrameType", event: str, _argument: object) -> "Any":
            patches.attempt("the main script", charged, rules.apply, named, frame.f_globals, None)
            if event == "return" or frame.f_lineno > last:
                sys.settrace(None)
                frame.f_trace = None
                return None
            return on_line

        sys.settrace(lambda *_: native.add_calls(TRACED_CALL_CALLS))
        return on_line

    if named and sys.gettrace() is None:
        for rule in named:
            native.note(IMPORTED, rule.text)
        sys.settrace(on_call)
        return True
    return False


def _matching_lines(module: "CodeType", named: "list[Rule]") -> "Iterator[int]":
    """The last line of each top-level definition that holds a match."""
    for top in _nested(module):
        inside, pending = [], [top]
        while pending:
            inside.append(pending.pop())
            pending += _nested(inside[-1])
        if any(matches(code.co_qualname, rule.qualname) for code in inside for rule in named):
            yield max(line or 0 for code in inside for _, _, line in code.co_lines())


def _nested(code: "CodeType") -> "list[CodeType]":
    return [constant for constant in code.co_consts if isinstance(constant, type(code))]
