"""A budget for people: the headline, the tables, and the notes that say how to read them."""

import shlex
from collections.abc import Iterator, Sequence

from passtime.analysis.budget.totals import Budget
from passtime.analysis.kinds import HEADER, SETS
from passtime.compilers import compiler_of
from passtime.model.code import SAMPLED_KINDS
from passtime.model.measures import INSTRUCTIONS, TIME
from passtime.model.process import WHOLE_KINDS
from passtime.reports.humanize import counted, headline, percent, shortened
from passtime.reports.page import Page
from passtime.reports.pages.budget_tables import STATED_MARK, tables
from passtime.reports.pages.columns import Whole
from passtime.reports.pages.sample_notes import sample_notes
from passtime.reports.top import few_warnings, limit

SCREEN_ROWS = 12
"""With the headline, the rest and every note, this many passes fill 24 lines."""
VIEW_ROWS = 30

_LINE = 80
_HEADER_SAMPLES = 20
"""To each sample of templates and functions."""
_NOTABLE_SHARE = 0.01
_CLOCKS = {"wall": "elapsed time", "cpu": "CPU time", "sampled": "samples"}


def page(budget: Budget, top: int | None) -> Page:
    query = budget.query
    plain = query.view in (None, "flat") and query.by is None and query.callers is None
    shown = list(tables(budget, limit(top, SCREEN_ROWS if plain or budget.lines else VIEW_ROWS)))
    notes = list(_notes(budget, everything=top == 0))
    if any(getattr(row, "flat_ns", 0) is None for table in shown for row in table.rows):
        ranked = f"ranked by its cumulative {budget.measure.name}"
        notes.insert(0, f"{STATED_MARK} A stated total, {ranked}. It may overlap other rows.")
    warnings = few_warnings(budget.warnings, top)
    return Page(_title(budget.command_lines), list(_figures(budget)), shown, notes, warnings, budget.measure)


def _title(commands: Sequence[Sequence[str]]) -> str | None:
    distinct = {shlex.join(command) for command in commands}
    if len(distinct) != 1:
        return f"{len(commands):,} runs" if commands else None
    return distinct.pop() + (f" ({len(commands):,} runs)" if len(commands) > 1 else "")


def _figures(budget: Budget) -> Iterator[tuple[str, str]]:
    yield "wall", headline(budget.wall_ns, TIME)
    yield "work", headline(budget.work_ns, budget.measure)
    yield "CPU", headline(budget.cpu_ns, TIME)
    if budget.waiting_ns:
        yield "waiting", TIME.show(budget.waiting_ns)
    busy_ns = budget.work_ns if budget.measure is TIME else budget.cpu_ns
    if (budget.queued_ns or 0) > _NOTABLE_SHARE * (busy_ns or 0):
        yield "queued", TIME.show(budget.queued_ns or 0)
    yield "processes", f"{budget.process_count:,}"


def _notes(budget: Budget, everything: bool) -> Iterator[str]:
    query, whole, show = budget.query, Whole.of(budget), budget.measure.show
    if budget.selected_ns is not None:
        parts = [f"inside {' or '.join(query.focus)}"] if query.focus else []
        parts += [f"on {' or '.join(map(' '.join, query.subjects))}"] if query.subjects else []
        # Headers select no pass's time, but have their own.
        selected_ns = budget.selected_ns or (budget.subjects.flat_ns if budget.subjects else 0)
        # A stated total selects no flat time, nor does a header in a table of passes. Neither took 0 ns.
        amount = _with_share(selected_ns, budget) if selected_ns else f"the {whole.measure.name}"
        yield f"Selected: {amount} {', '.join(parts)}."
    elif whole.name == "passes":
        yield f"Work is unknown, so percentages are of the {show(whole.amount)} in passes."
    if budget.front_and_back and query.by in (None, *WHOLE_KINDS) and not query.focus:
        front, back = (_with_share(ns, budget) for ns in budget.front_and_back)
        yield f"Front end {front}, back end {back}."
    if budget.subjects and query.by:
        compilers = map(compiler_of, sorted({row.tool for row in budget.passes}))
        yield from filter(None, (each.subject_notes.get(SETS.get(query.by, query.by)) for each in compilers))
    yield from sample_notes(budget)
    if budget.sampling_ns and {query.by, *dict(query.subjects)} - {None, *WHOLE_KINDS, *SAMPLED_KINDS}:
        yield _sampling_note(budget.sampling_ns, budget)
    if budget.subjects and query.by == HEADER and not query.selects:
        yield "For the files that read one, use --subject 'header=GLOB' --by file."
    if budget.subjects and query.by != HEADER and not query.selects:
        yield f"For the passes of one, use --subject '{query.by}=GLOB' in place of --by."
    if budget.hidden_wrappers and (query.by is None or query.view or query.callers):
        yield f"{counted(budget.hidden_wrappers, 'wrapper')} hidden; see --show-wrappers."
    if note := project_note(budget):
        yield note
    if budget.has_blocks:
        yield "The profile has block counts: see `passtime blocks`."
    if budget.counters:
        items = [f"{name} {count:,}" for name, count in budget.counters.items()]
        yield from (f"Counter: {item}" for item in items) if everything else [_listed("Counters", items)]
    names = _CLOCKS if budget.queued_ns is None else _CLOCKS | {"wall": "elapsed less queued"}
    clocks = [
        f"{names.get(source.clock, source.clock)} to {show(source.resolution_ns)} ({source.name})"
        for source in budget.sources
    ]
    if budget.measure is INSTRUCTIONS:
        yield "Counted with fixed addresses and Python hash seed. Valgrind slows wall and CPU."
    elif clocks:
        yield f"Clock: {', '.join(clocks)}." if everything else _listed("Clock", clocks)
    if budget.timer_cost_ns:
        yield f"The timers themselves cost about {_with_share(budget.timer_cost_ns, budget)}."


def _sampling_note(period_ns: int, budget: Budget) -> str:
    if HEADER in (budget.query.by, *dict(budget.query.subjects)):
        return f"GCC's headers are sampled, every {budget.measure.show(period_ns // _HEADER_SAMPLES)}."
    return f"GCC's templates and functions are sampled, every {budget.measure.show(period_ns)}."


def project_note(budget: Budget) -> str | None:
    """What the project's rules changed, if anything."""
    counts = {"renamed": budget.renamed_by_project, "hid": budget.hidden_by_project}
    done = " and ".join(f"{verb} {counted(count, 'pass')}" for verb, count in counts.items() if count)
    return f"{budget.query.project.file} {done}; see --no-config." if done else None


def _with_share(ns: int, budget: Budget) -> str:
    return budget.measure.show(ns) + (f" ({percent(ns / budget.work_ns)} of work)" if budget.work_ns else "")


def _listed(label: str, items: Sequence[str]) -> str:
    """As many of the items as fit on a line, and the number of the others."""
    line = ""
    for count in range(1, len(items) + 1):
        more = f", and {len(items) - count:,} more (--top 0)" if count < len(items) else ""
        start, end = f"{label}: {', '.join(items[:count])}", f"{more}."
        if count > 1 and len(start + end) > _LINE:
            break
        line = shortened(start, _LINE - len(end)) + end
    return line
