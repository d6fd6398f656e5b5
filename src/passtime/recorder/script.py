"""Applies `--timer` rules to code that defines its functions and calls them in one go: the main script, and a
module while it is being imported.

Its top-level lines are traced until the last definition that a rule names has run. From then on nothing is.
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
    tracer = _Tracer(rules, patches)
    tracer.expect("__main__", rules.for_module("__main__", name, f"{name}.__main__"), None)

    def follow_into_workers(spawn: "Any", patches: "Patches") -> None:
        """A spawned worker runs the main script again, under the name `__mp_main__`."""
        prepare = spawn.prepare

        def traced_prepare(data: dict[str, str]) -> None:
            path = data.get("init_main_from_path", "").rpartition("/")[2].removesuffix(".py")
            again = rules.for_module("__main__", data.get("init_main_from_name", path))
            tracer.expect("__mp_main__", again, None)
            try:
                prepare(data)
            finally:
                tracer.forget("__main__", "__mp_main__")

        patches.replace(spawn, "prepare", traced_prepare)

    def follow_into_module(module: "Any", arguments: "tuple[Any, ...]") -> None:
        spec = arguments[0]
        if (spec.origin or "").endswith((".py", ".pyc")):
            tracer.expect(spec.name, rules.for_import(spec.name), spec.name.partition(".")[0])

    patches.after_import("multiprocessing.spawn", follow_into_workers)
    patches.hook(
        sys.modules["_frozen_importlib"],
        "module_from_spec",
        after=lambda *given: patches.attempt("an import", follow_into_module, *given),
    )


class _Tracer:
    def __init__(self, rules: "Rules", patches: "Patches") -> None:
        self._rules, self._patches = rules, patches
        self._expected: dict[str, tuple[list[Rule], str | None]] = {}
        """By module, its rules and their tool, until it has nothing more to define."""
        self._function = self._on_call

    def expect(self, name: str, named: "list[Rule]", tool: str | None) -> None:
        """Not under a debugger or a coverage tool."""
        if named and sys.gettrace() in (None, self._function):
            for rule in named:
                native.note(IMPORTED, rule.text)
            self._expected[name] = named, tool
            sys.settrace(self._function)

    def forget(self, *names: str) -> None:
        for name in names:
            self._expected.pop(name, None)
        if not self._expected and sys.gettrace() is self._function:
            sys.settrace(None)

    def _on_call(self, frame: "FrameType", _event: str, _argument: object) -> "Any":
        code = frame.f_code
        if code.co_name != "<module>" or (name := frame.f_globals.get("__name__")) not in self._expected:
            native.add_calls(TRACED_CALL_CALLS)
            self.forget()  # another thread may have finished the last module
            return None
        named, tool = self._expected[name]
        last, known = max(_matching_lines(code, named), default=0), 0

        def on_line(frame: "FrameType", event: str, _argument: object) -> "Any":
            nonlocal known
            is_last = event == "return" or frame.f_lineno > last
            # A definition that replaces another adds no name, and so waits for the end.
            self._patches.attempt(
                name, charged, self._rules.apply, named, frame.f_globals, tool, known * (not is_last)
            )
            known = len(frame.f_globals)
            if is_last:
                self.forget(name)
                frame.f_trace = None
                return None
            return on_line

        return on_line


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
