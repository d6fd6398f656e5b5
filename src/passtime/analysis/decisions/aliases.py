"""Finds one compiler under two names. Timers belong to the executable, such as `cc-old` or `cc-new`."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from itertools import product

from msgspec.structs import replace

from passtime.analysis.decisions.samples import Sample
from passtime.model.names import Pass

_ALIKE = 0.5


def aliases(base: Sequence[Sample], new: Sequence[Sample]) -> dict[str, str]:
    """From each tool that only `base` has to the one that only `new` has and that is most like it, if any."""
    before, after = _passes_by_tool(base), _passes_by_tool(new)
    pairs = sorted(
        (-_likeness(old, before[old], fresh, after[fresh]), -_spelling(old, fresh), old, fresh)
        for old, fresh in product(before.keys() - after.keys(), after.keys() - before.keys())
    )
    found: dict[str, str] = {}
    for unlikeness, _, old, fresh in pairs:
        if -unlikeness >= _ALIKE and old not in found and fresh not in found.values():
            found[old] = fresh
    return found


def renamed(run: Sample, tools: Mapping[str, str]) -> Sample:
    def moved(key: Pass) -> Pass:
        tool = tools.get(key.tool, key.tool)
        # A program without timers is one row, which has the program's name.
        return Pass(tool, tool if key.name == key.tool else key.name)

    return replace(
        run,
        times={moved(key): cost for key, cost in run.times.items()},
        counts={moved(key): count for key, count in run.counts.items()},
        stated=frozenset(map(moved, run.stated)),
        phases=frozenset(map(moved, run.phases)),
        resolutions={tools.get(tool, tool): step for tool, step in run.resolutions.items()},
    )


def _passes_by_tool(runs: Sequence[Sample]) -> dict[str, set[str]]:
    names: dict[str, set[str]] = {}
    for tool, name in set().union(*(each.times for each in runs)):
        if tool:
            names.setdefault(tool, set()).add(name)
    return names


def _likeness(old: str, old_passes: set[str], fresh: str, fresh_passes: set[str]) -> float:
    """The share of passes that both have. Programs without timers have only their names to go by."""
    if (old_passes, fresh_passes) == ({old}, {fresh}):
        return _spelling(old, fresh)
    return len(old_passes & fresh_passes) / max(len(old_passes), len(fresh_passes))


def _spelling(old: str, fresh: str) -> float:
    return SequenceMatcher(None, old, fresh).ratio()
