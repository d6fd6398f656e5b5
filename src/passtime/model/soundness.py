"""Checks that a profile from outside keeps the model's invariants, so that no later step need doubt them."""

from collections.abc import Iterable, Sequence
from operator import ge

from msgspec import Struct, structs

from passtime.model.blocks import CountedFunction
from passtime.model.frames import FormatError
from passtime.model.includes import HEADER, SOURCE
from passtime.model.measures import EXTRAS
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.tables import UNKNOWN
from passtime.model.tree import ROOT, Tree

_DURATIONS = {name for name in Process.__struct_fields__ if name.endswith("_ns")} - {"start_ns", "end_ns"}


def check(profile: Profile) -> None:
    """Raise FormatError if an index points nowhere, columns differ in length, or a time is negative."""
    names = profile.names
    _require(len(set(names.passes)) == len(names.passes), "a pass is listed twice")
    _require(len(names.subject_kinds) == len(names.subject_names), "a subject has no kind")
    _within([*names.tasks, *names.tasks.values(), *names.wrappers], len(names.passes))
    _check_tree(names.calls, len(names.passes))
    _check_tree(names.nesting, len(names.subject_names))
    files = {label for header, included, _ in names.inclusions for label in (header, *included)} - {SOURCE}
    _within(list(files), len(names.subject_names))
    _require(all(names.subject_kinds[label] == HEADER for label in files), "an included file is no header")
    for process in profile.processes:
        _check_process(process, profile)


def _check_tree(tree: Tree, labels: int) -> None:
    _require(len(tree.parents) == len(tree.labels), "columns differ in length")
    _within(tree.labels, labels)
    _within(tree.parents, len(tree), lowest=ROOT)
    _require(not any(map(ge, tree.parents, range(len(tree)))), "a node comes before its parent")


def _check_process(process: Process, profile: Profile) -> None:
    calls, subjects = len(profile.names.calls), len(profile.names.nesting)
    _check_table(process.calls, node=calls)
    _check_table(process.subjects, node=subjects)
    _check_table(process.tags, node=calls, subject_node=subjects)
    _check_table(process.stated, label=len(profile.names.passes))
    _within(process.includes or (), len(profile.names.inclusions))
    if process.spans:
        _check_table(process.spans, node=calls, subject_node=subjects, optional=["node", "subject_node"])
    for function in process.blocks.functions if process.blocks else ():
        check_function(function)
    if process.run is not None:
        _within([process.run], len(profile.runs))
    times = (getattr(process, name) for name in _DURATIONS)
    _require(all(time is None or time >= 0 for time in times), "a time is negative")
    if process.start_ns is not None and process.end_ns is not None:
        _require(process.start_ns <= process.end_ns, "a process ends before it starts")


def check_function(function: CountedFunction) -> None:
    _require(bool(function.blocks), "a function has no blocks")
    for index, place in enumerate(function.places):
        _within([place.inlined_at], index, lowest=-1)
    counts = [function.entries, function.increments]
    for block in function.blocks:
        _within(block.successors, len(function.blocks))
        _within(block.places, len(function.places), lowest=-1)
        is_even = len(block.edge_counts) == len(block.successors) and len(block.places) in (
            0,
            len(block.listing),
        )
        _require(is_even, "columns differ in length")
        counts += [block.count, *block.edge_counts]
    _require(all(count is None or count >= 0 for count in counts), "a figure is negative")


def _check_table(table: Struct, optional: Iterable[str] = (), **sizes: int) -> None:
    columns = {name: column for name, column in structs.asdict(table).items() if column is not None}
    _require(len({len(column) for column in columns.values()}) == 1, "columns differ in length")
    nullable = {"count", "excess_count", *(measure.field for measure in EXTRAS), *optional}
    for name, column in columns.items():
        lowest = UNKNOWN if name in nullable else 0
        if name in sizes:
            _within(column, sizes[name], lowest)
        else:
            _require(min(column, default=0) >= lowest, "a figure is negative")


def _within(values: Sequence[int], size: int, lowest: int = 0) -> None:
    _require(not values or (min(values) >= lowest and max(values) < size), "an index points nowhere")


def _require(condition: bool, reason: str) -> None:
    if not condition:
        raise FormatError(f"the profile is damaged ({reason})")
