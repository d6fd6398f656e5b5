"""How many samples of stacks a report rests on, and which of its passes come from them."""

from itertools import compress

from msgspec import Struct

from passtime.analysis.budget.subject_figures import selected_times
from passtime.analysis.selection import Selection
from passtime.model.code import CODE, SAMPLED_KINDS, Phase


class Sampled(Struct, frozen=True):
    count: int
    cpu_ns: int
    """The time that those samples stand for."""
    phases: list[Phase]


def sampled(selection: Selection) -> Sampled | None:
    names, processes = selection.profile.names, selection.profile.processes
    if CODE not in names.by_kind():
        return None
    is_sampled = [names.subject_kinds[label] in SAMPLED_KINDS for label in names.nesting.labels]
    count = cpu_ns = 0
    for times in (selected_times(selection, process) for process in processes):
        kept = list(map(is_sampled.__getitem__, times.node))
        count, cpu_ns = count + sum(compress(times.count, kept)), cpu_ns + sum(compress(times.flat_ns, kept))
    return Sampled(count, cpu_ns, sorted({phase for process in processes for phase in process.phases}))
