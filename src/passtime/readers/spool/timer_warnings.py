"""Warnings for a run in which timers that the user expects did not fire."""

from collections.abc import Iterator, Sequence

from passtime.adapters import UNTRIED
from passtime.model.profile import Profile
from passtime.model.warnings import WarningKind
from passtime.readers.spool.calls_file import Spool
from passtime.recorder import RUNTIME_TOOL
from passtime.recorder.rules import IMPORTED, MATCHED, Rule, is_glob


def timer_warnings(
    profile: Profile, spools: Sequence[Spool], timers: Sequence[str], expects_passes: bool, was_idle: bool
) -> Iterator[str]:
    names = profile.names
    nodes = {node for process in profile.processes if process.source for node in process.calls.node}
    fired = {names.passes[names.calls.labels[node]] for node in nodes}
    yield from _silent_timers(timers, spools, {name for _, name in fired})
    tools = {tool for tool, _ in fired}
    for release in {text for spool in spools for text in spool.notes(UNTRIED)}:
        if release.partition(" ")[0] not in tools:
            yield (
                f"{release} was imported, but none of its passes was seen. passtime has not been tried with "
                "this version: if it did compile something, name its functions with --timer."
            )
    if (
        not timers
        and expects_passes
        and not {name for tool, name in fired if tool != RUNTIME_TOOL or name not in _RUNTIME_ROWS}
    ):
        warning = _ONLY_WAITED if was_idle else _NO_PASSES
        profile.warning_kinds[warning] = WarningKind("no passes")
        yield warning


def stale_timers(timers: Sequence[str], spools: Sequence[Spool]) -> Iterator[str]:
    """A project's timer is only at fault if its module was there and its function was not."""
    imported = {text for spool in spools for text in spool.notes(IMPORTED)}
    matched = {text.partition("\n")[0] for spool in spools for text in spool.notes(MATCHED)}
    for rule in map(Rule, imported.intersection(timers) - matched):
        if rule.module != "__main__" and not is_glob(rule.module):  # those may be another program's
            yield (
                f"The timer {rule.text} in [tool.passtime] never fired: {rule.module} has no function "
                f"{rule.qualname}. Was it renamed?"
            )


_RUNTIME_ROWS = ("imports", "garbage collection")
_NO_PASSES = (
    "No passes were recorded. If the build was up to date or hit a cache, clean it first. For a compiler "
    "that passtime does not know, name its functions with --timer MODULE:QUALNAME, or add passtime.timer() "
    "to it. In a run of 0.1 s or more, --sample finds its phases."
)
_ONLY_WAITED = (
    "No passes were recorded, and the command mostly waited. If a server or another machine did the work, "
    "turn that off, or start it under passtime."
)


def _silent_timers(timers: Sequence[str], spools: Sequence[Spool], fired: set[str]) -> Iterator[str]:
    imported = {text for spool in spools for text in spool.notes(IMPORTED)}
    passes: dict[str, set[str]] = {}
    for spool in spools:
        for text in spool.notes(MATCHED):
            timer, _, name = text.partition("\n")
            passes.setdefault(timer, set()).add(name)
    for text in timers:
        rule = Rule(text)
        if text not in imported:
            reason = f"no process imported {rule.module}. Give the module's full name, as in an import."
        elif text not in passes:
            reason = (
                f"{rule.module} has no function {rule.qualname}. A method is Class.method, and an object "
                "that wraps a function is not one; "
                f"--timer '{rule.module}:*' times all that there is."
            )
        elif not passes[text] & fired:
            reason = "it was never called. Calls inside a compiled module are not seen: try its caller."
        else:
            continue
        yield f"--timer {text} never fired: {reason}"
