"""How many samples of stacks a report rests on, and which of its passes come from them."""

from msgspec import Struct

from passtime.analysis.budget.subjects import selected_times
from passtime.analysis.selection import Selection
from passtime.model.code import CODE, SAMPLED_KINDS, Phase


class Sampled(Struct, frozen=True):
    count: int
    cpu_ns: int
    """The time that those samples stand for."""
    phases: list[Phase]


def sampled(selection: Selection) -> Sampled | None:
    names, processes = selection.profile.names, selection.profile.processes
    if CODE not in names.subject_kinds:
        return None
    count = cpu_ns = 0
    for times in (selected_times(selection, process) for process in processes):
        for node, ns, samples in zip(times.node, times.flat_ns, times.count, strict=True):
            if names.subject_kinds[names.nesting.labels[node]] in SAMPLED_KINDS:
                count, cpu_ns = count + samples, cpu_ns + ns
    return Sampled(count, cpu_ns, sorted({phase for process in processes for phase in process.phases}))
