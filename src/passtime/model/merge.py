"""Merging. A merged profile is the union of its inputs' processes, so the order cannot matter."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from passtime.model.columns import looked_up
from passtime.model.includes import SOURCE, Inclusion
from passtime.model.names import Names
from passtime.model.process import Process, Run
from passtime.model.profile import Profile
from passtime.model.tables import IntArray, indices
from passtime.model.tree import ROOT

COUNTED_ONCE = "The same recorded process was given more than once. It is counted once."

_Table = TypeVar("_Table", bound=Struct)


def merge(profiles: Iterable[Profile], *, into: Profile | None = None) -> Profile:
    """Combine profiles, which are left as they are. They are taken one at a time, to save memory.

    `into` is one more, which becomes the result. That saves copying a large one.
    """
    merged = Profile() if into is None else into
    seen = {process.id for process in merged.processes if process.id is not None}
    run_ids = {run.id: index for index, run in enumerate(merged.runs) if run.id is not None}
    for profile in profiles:
        merged.stored_sums = None if profile.processes else merged.stored_sums
        merged.versions |= profile.versions
        merged.general_warnings |= profile.general_warnings
        relabelling = Relabelling(profile.names, merged.names)
        runs = [_add_run(merged.runs, run_ids, run) for run in profile.runs]
        for process in profile.processes:
            if process.id in seen:
                merged.general_warnings.add(COUNTED_ONCE)
                continue
            if process.id is not None:
                seen.add(process.id)
            moved = relabelling.apply(process)
            moved.run = None if process.run is None else runs[process.run]
            merged.processes.append(moved)
    return merged


def _add_run(runs: list[Run], ids: dict[str, int], run: Run) -> int:
    index = len(runs) if run.id is None else ids.setdefault(run.id, len(runs))
    if index == len(runs):
        runs.append(run)
    return index


class Relabelling:
    """Adds one profile's names to another's, and moves processes from the first to the second."""

    def __init__(self, old: Names, new: Names) -> None:
        self._passes = indices(new.pass_label(*key) for key in old.passes)
        for label, task in old.tasks.items():
            new.set_task(self._passes[label], self._passes[task])
        new.wrappers.update(self._passes[label] for label in old.wrappers)
        # The last entries serve the index ROOT, which a span without a pass or a subject has.
        self._calls = indices([*new.calls.graft(old.calls, self._passes), ROOT])
        subjects = list(map(new.subject_label, old.subject_kinds, old.subject_names))
        self._nesting = indices([*new.nesting.graft(old.nesting, subjects), ROOT])
        files = [*subjects, SOURCE]
        self._inclusions = [
            new.inclusion_number(
                Inclusion(files[header], tuple(sorted({files[n] for n in included})), is_system)
            )
            for header, included, is_system in old.inclusions
        ]

    def inclusions(self, numbers: IntArray) -> IntArray:
        return indices(map(self._inclusions.__getitem__, numbers))

    def apply(self, process: Process) -> Process:
        return replace(
            process,
            calls=_moved(process.calls, node=self._calls),
            subjects=_moved(process.subjects, node=self._nesting),
            tags=_moved(process.tags, node=self._calls, subject_node=self._nesting),
            stated=_moved(process.stated, label=self._passes),
            includes=process.includes and self.inclusions(process.includes),
            spans=process.spans and _moved(process.spans, node=self._calls, subject_node=self._nesting),
        )


def _moved(table: _Table, **targets: Sequence[int]) -> _Table:
    """`targets` has, for a column of indices, where each index goes."""
    columns = {name: indices(looked_up(getattr(table, name), to)) for name, to in targets.items()}
    return replace(table, **columns)
