"""Answers a query: the totals, the passes, and whichever other views it asks for."""

from collections.abc import Iterator

from msgspec import Struct

from passtime.analysis.blocks.copies import has_blocks
from passtime.analysis.budget.call_tree import CallerRow, TreeRow, caller_rows, tree_rows
from passtime.analysis.budget.commands import CommandRow, command_rows
from passtime.analysis.budget.front_and_back import FrontAndBack, front_and_back_by_process, summed
from passtime.analysis.budget.passes import PassRow, pass_rows, stated_excess, stated_warnings
from passtime.analysis.budget.processes import ProcessRow, process_rows
from passtime.analysis.budget.sampled import Sampled, sampled
from passtime.analysis.budget.subjects import SubjectRow, Subjects, subject_rows
from passtime.analysis.budget.tasks import TaskRow, task_rows
from passtime.analysis.calls import sum_calls
from passtime.analysis.query import Query
from passtime.analysis.selection import Selection
from passtime.model.code import CODE, LINE, SAMPLED_KINDS
from passtime.model.measures import Measure
from passtime.model.process import WHOLE_KINDS, Source
from passtime.model.profile import Profile
from passtime.model.sums import plus, total, total_of_known


class Budget(Struct, frozen=True, kw_only=True):
    """The passes' flat times and `unattributed_ns` add up to `selected_ns`, or without one to `work_ns`."""

    query: Query
    measure: Measure
    command_lines: list[tuple[str, ...]]
    sources: list[Source]
    warnings: list[str]

    wall_ns: int | None
    work_ns: int | None
    selected_ns: int | None
    passes_ns: int
    """The selected time in passes, hidden ones included. It is known even where work is not."""
    unattributed_ns: int | None
    cpu_ns: int | None
    waiting_ns: int | None
    queued_ns: int | None
    timer_cost_ns: int | None
    sampling_ns: int | None
    """The time between samples, if any of the subjects were sampled."""
    sampled: Sampled | None
    """What there is of stacks in the selection, if the profile has any."""
    front_and_back: FrontAndBack | None
    process_count: int
    counters: dict[str, int]
    hidden_wrappers: int
    renamed_by_project: int
    hidden_by_project: int
    has_blocks: bool

    passes: list[PassRow]
    tree: list[TreeRow] | None
    tasks: list[TaskRow] | None
    processes: list[ProcessRow] | None
    commands: list[CommandRow] | None
    subjects: Subjects | None
    lines: list[SubjectRow] | None
    """Beside a table of code, the lines of its Python functions."""
    callers: list[CallerRow] | None


def budget(profile: Profile, query: Query, most: int | None = None) -> Budget:
    """Only `most` of the subjects need have rows."""
    selection = Selection(profile, query)
    calls = sum_calls(selection)
    excess = list(stated_excess(selection))
    passes = pass_rows(selection, calls, excess)
    subjects = (
        None
        if query.by is None
        else subject_rows(selection, query.by, None if query.by in SAMPLED_KINDS else most)
    )
    passes_ns = sum(calls.flat_ns) + calls.hidden_at_root_ns
    unattributed = total(map(selection.unattributed_ns, profile.processes))
    periods = (process.sampling_ns for process in profile.processes if process.sampling_ns)
    return Budget(
        query=query,
        measure=selection.measure,
        command_lines=sorted(run.command for run in profile.runs if run.command),
        sources=profile.sources(),
        warnings=[
            *selection.warnings,
            *_query_warnings(selection, passes, subjects),
            *(() if _is_only_of_code(query) else stated_warnings(selection, excess)),
            *profile.warnings,
        ],
        wall_ns=profile.wall_ns if query.wall_ns is None else query.wall_ns,
        work_ns=profile.work_ns,
        selected_ns=passes_ns + (unattributed or 0) if query.selects else None,
        passes_ns=passes_ns,
        unattributed_ns=plus(unattributed, calls.hidden_at_root_ns),
        cpu_ns=profile.cpu_ns,
        waiting_ns=profile.waiting_ns,
        queued_ns=profile.queued_ns,
        timer_cost_ns=total_of_known(p.timer_cost_ns for p in profile.processes),
        sampling_ns=None
        if query.by in (*WHOLE_KINDS, *SAMPLED_KINDS) and not query.subjects
        else max(periods, default=None),
        sampled=sampled(selection),
        front_and_back=summed(front_and_back_by_process(selection)),
        process_count=len(profile.processes),
        counters=profile.counters,
        hidden_wrappers=len(selection.hidden_wrappers),
        renamed_by_project=len(selection.renamed_by_project),
        hidden_by_project=len(selection.hidden_by_project),
        has_blocks=has_blocks(profile),
        passes=passes,
        tree=tree_rows(selection, calls) if query.view == "tree" else None,
        tasks=task_rows(selection, calls) if query.view == "tasks" else None,
        processes=process_rows(selection) if query.view == "processes" else None,
        commands=command_rows(selection) if query.view == "commands" else None,
        subjects=subjects,
        lines=subject_rows(selection, LINE) if query.by == CODE and LINE in profile.names.by_kind() else None,
        callers=None if query.callers is None else caller_rows(selection, calls, selection.called),
    )


def _is_only_of_code(query: Query) -> bool:
    return query.by in SAMPLED_KINDS and query.view is None and query.callers is None


def _query_warnings(
    selection: Selection, passes: list[PassRow], subjects: list[SubjectRow] | None
) -> Iterator[str]:
    """Why a table is empty or not what was asked for."""
    query = selection.query
    if query.focus and passes and all(row.flat_ns is None for row in passes):
        yield (
            "The focused passes have only stated totals, so no other pass or subject is known to be inside "
            "them. --subject file=GLOB keeps the totals of some files."
        )
    elif (
        query.by in SAMPLED_KINDS
        and subjects == []
        and dict(query.subjects).keys() - {*WHOLE_KINDS, *SAMPLED_KINDS}
    ):
        yield (
            "Samples are tied to passes and to whole compiles, and to no other subject. For an import, "
            "use --subject 'code=MODULE:<module>'."
        )
    elif query.by in SAMPLED_KINDS and subjects == []:
        yield "No sample fell in this time. One is taken after about 4 ms of CPU time."
    elif (query.focus and subjects == []) or (query.subjects and not passes and not subjects):
        yield "No time is tagged with both these passes and these subjects. Headers are never tied to a pass."
    if (extra := query.sorting_extra) and all(row.extras[extra.field] is None for row in passes):
        yield f"The profile does not know {extra.name}, so the passes are not sorted by it."
    if query.view == "tree" or query.callers is not None or (query.focus and not _is_only_of_code(query)):
        sources = {process.source for process in selection.profile.processes if selection.reaches(process)}
        for name in sorted({source.name for source in sources if source and not source.nested}):
            yield f"{name} does not tell which pass ran inside which, so its passes have no callers here."
