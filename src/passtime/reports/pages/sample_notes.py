"""What a budget says of the samples that it rests on."""

import shlex
from collections.abc import Iterator

from passtime.analysis.budget.totals import Budget
from passtime.model.code import NO_SYMBOL, SAMPLED_KINDS
from passtime.model.wording import counted, some
from passtime.reports.humanize import percent
from passtime.reports.page import Unbroken
from passtime.reports.pages.columns import flat_sum

_NOTABLE_SHARE = 0.05


def sample_notes(budget: Budget) -> Iterator[str]:
    query, sampled = budget.query, budget.sampled
    if sampled is None:
        return
    samples = counted(sampled.count, "sample")
    if not {query.by, *dict(query.subjects)}.isdisjoint(SAMPLED_KINDS):
        of_cpu = (
            f" ({percent(sampled.cpu_ns / budget.cpu_ns)} of all)"
            if budget.cpu_ns and not query.selects
            else ""
        )
        yield f"This rests on {samples}, for {budget.measure.show(sampled.cpu_ns)} of CPU time{of_cpu}."
        unnamed_ns = flat_sum(row for row in budget.subjects or () if row.name.endswith(NO_SYMBOL))
        if unnamed_ns > _NOTABLE_SHARE * sampled.cpu_ns:
            share = percent(unnamed_ns / sampled.cpu_ns)
            yield f"{share} is in code with no symbol. A debug file of the compiler would name it."
    elif query.by is None:
        known = {(phase.tool, phase.name): phase for phase in sampled.phases}
        phases = [known[row.tool, row.name] for row in budget.passes if (row.tool, row.name) in known]
        timers = [f"--timer {shlex.quote(phase.timer)}" for phase in phases if phase.timer]
        if phases:
            tools = some(sorted({phase.tool for phase in phases}))
            yield f"The phases of {tools} are sampled ({samples})." + " To time them exactly:" * bool(timers)
        if timers:
            yield Unbroken(" ".join(timers))
        yield f"For the functions of a pass, use {'' if query.focus else '--focus PASS '}--by code."
