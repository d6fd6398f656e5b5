"""Merging. A merged profile is the union of its inputs' processes, so the order cannot matter."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from passtime.model.names import Names
from passtime.model.process import Process, Run
from passtime.model.profile import Profile
from passtime.model.tables import IntArray, indices
from passtime.model.tree import ROOT

COUNTED_ONCE = "The same recorded process was given more than once. It is counted once."


def merge(profiles: Iterable[Profile], *, into: Profile | None = None) -> Profile:
    """Combine profiles, which are left as they are. They are taken one at a time, to save memory.

    `into` is one more, which becomes the result. That saves copying a large one.
    """
    merged = Profile() if into is None else into
    seen = {process.id for process in merged.processes if process.id is not None}
    run_ids = {run.id: index for index, run in enumerate(merged.runs) if run.id is not None}
    for profile in profiles:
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
        self._passes = [new.pass_label(*key) for key in old.passes]
        for label, task in old.tasks.items():
            new.set_task(self._passes[label], self._passes[task])
        new.wrappers.update(self._passes[label] for label in old.wrappers)
        # The last entries serve the index ROOT, which a span without a pass or a subject has.
        self._calls = [*new.calls.graft(old.calls, self._passes), ROOT]
        subjects = list(map(new.subject_label, old.subject_kinds, old.subject_names))
        self._nesting = [*new.nesting.graft(old.nesting, subjects), ROOT]

    def apply(self, process: Process) -> Process:
        calls, subjects, tags, spans = process.calls, process.subjects, process.tags, process.spans
        return replace(
            process,
            calls=replace(calls, node=_mapped(calls.node, self._calls)),
            subjects=replace(subjects, node=_mapped(subjects.node, self._nesting)),
            tags=replace(
                tags,
                node=_mapped(tags.node, self._calls),
                subject_node=_mapped(tags.subject_node, self._nesting),
            ),
            stated=replace(process.stated, label=_mapped(process.stated.label, self._passes)),
            spans=spans
            and replace(
                spans,
                node=_mapped(spans.node, self._calls),
                subject_node=_mapped(spans.subject_node, self._nesting),
            ),
        )


def _mapped(column: IntArray, targets: Sequence[int]) -> IntArray:
    return indices([targets[index] for index in column])
