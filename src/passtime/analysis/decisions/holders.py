"""The rows that a ranking for people leaves out, because nobody could remove them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from passtime.analysis.budget.passes import PassRow
from passtime.compilers import COMPILERS, compiler_of
from passtime.model.names import OWN_TOOL, Pass
from passtime.model.profile import Profile

_WHOLE_SHARE = 0.9
"""An outermost pass with this share of its tool's passes is the whole compile."""


def holders(profile: Profile, rows: Sequence[PassRow]) -> set[Pass]:
    """Wrappers, drivers, passtime's own cost, and what only holds a compile or its front or back end."""
    names, tree = profile.names, profile.names.calls
    found = {*map(names.passes.__getitem__, names.wrappers), *_drivers(profile)}
    outermost = {names.passes[label] for up, label in zip(tree.parents, tree.labels, strict=True) if up < 0}
    by_tool = Counter[str]()
    for row in rows:
        by_tool[row.tool] += 0 if row.name == row.tool else row.flat_ns or 0
    for row in rows:
        key, compiler, flat_ns = Pass(row.tool, row.name), compiler_of(row.tool), row.flat_ns or 0
        is_whole = key in outermost and row.cumulative_ns >= _WHOLE_SHARE * by_tool[row.tool]
        is_end = row.name in (*compiler.front_end, *compiler.back_end, *compiler.both_ends)
        is_hollow = row.flat_ns is not None and 2 * flat_ns <= row.cumulative_ns
        # For a tiny file, most of a native compiler's time is in the pass that holds the others.
        holds_all = is_whole and (is_hollow or (row.tool in COMPILERS and flat_ns < row.cumulative_ns))
        if row.tool == OWN_TOOL or holds_all or (is_end and is_hollow):
            found.add(key)
    return found


def _drivers(profile: Profile) -> Iterator[Pass]:
    """The programs without timers that do most of their work in processes that start a compiler."""
    parents = {process.parent_id for process in profile.processes if process.file} - {None}
    balance = Counter[str]()
    for process in profile.processes:
        if process.source is None:
            balance[process.program] += process.passes_ns * (1 if process.id in parents else -1)
    return (Pass(program, program) for program, ns in balance.items() if ns > 0)
