"""Checks that a profile from outside keeps the model's invariants, so that no later step need doubt them."""

from collections.abc import Iterable, Sequence
from operator import attrgetter, ge

from msgspec import Struct

from passtime.model.blocks import CountedFunction
from passtime.model.columns import Column, extremes
from passtime.model.frames import FormatError
from passtime.model.includes import HEADER, SOURCE
from passtime.model.measures import EXTRAS
from passtime.model.names import Names
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.tables import UNKNOWN, Tags, Times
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
    processes, calls = profile.processes, len(names.calls)
    _check_tables([each.calls for each in processes], node=calls)
    _check_tables([each.stated for each in processes], label=len(names.passes))
    spans = [each.spans for each in processes if each.spans]
    _check_tables(spans, node=calls, subject_node=len(names.nesting), optional=["node", "subject_node"])
    _within_all([each.includes for each in processes if each.includes], len(names.inclusions))
    _within([each.run for each in processes if each.run is not None], len(profile.runs))
    for name in _DURATIONS:
        _require(min(filter(None, map(attrgetter(name), processes)), default=0) >= 0, "a time is negative")
    for process in processes:
        _check_process(process)
    if profile.stored_sums is None:  # or else these are checked as they are read
        check_subjects([each.subjects for each in processes], names)
        check_subjects([each.tags for each in processes], names)


def check_subjects(tables: Sequence[Times | Tags], names: Names) -> None:
    _check_tables([each for each in tables if isinstance(each, Times)], node=len(names.nesting))
    tags = [each for each in tables if isinstance(each, Tags)]
    _check_tables(tags, node=len(names.calls), subject_node=len(names.nesting))


def _check_tree(tree: Tree, labels: int) -> None:
    _require(len(tree.parents) == len(tree.labels), "columns differ in length")
    _within(tree.labels, labels)
    _within(tree.parents, len(tree), lowest=ROOT)
    _require(not any(map(ge, tree.parents, range(len(tree)))), "a node comes before its parent")


def _check_process(process: Process) -> None:
    for function in process.blocks.functions if process.blocks else ():
        check_function(function)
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


def _check_tables(tables: Sequence[Struct], optional: Iterable[str] = (), **sizes: int) -> None:
    """They are of one class."""
    nullable = {"count", "excess_count", *(measure.field for measure in EXTRAS), *optional}
    lengths: list[int] = []
    for name in tables[0].__struct_fields__ if tables else ():
        columns = list(map(attrgetter(name), tables))
        lengths = lengths or list(map(len, columns))
        is_even = (own is None or len(own) == length for own, length in zip(columns, lengths, strict=True))
        _require(all(is_even), "columns differ in length")
        lowest, filled = UNKNOWN if name in nullable else 0, list(filter(None, columns))
        if name in sizes:
            _within_all(filled, sizes[name], lowest)
        else:
            _require((extremes(filled) or [0])[0] >= lowest, "a figure is negative")


def _within(values: Sequence[int], size: int, lowest: int = 0) -> None:
    _within_all([values], size, lowest)


def _within_all(columns: list[Column], size: int, lowest: int = 0) -> None:
    least, most = extremes(columns) or (lowest, -1)
    _require(least >= lowest and most < size, "an index points nowhere")


def _require(condition: bool, reason: str) -> None:
    if not condition:
        raise FormatError(f"the profile is damaged ({reason})")
