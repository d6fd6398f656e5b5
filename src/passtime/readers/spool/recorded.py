"""From spool files to the processes of a profile."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from passtime.adapters import VERSION
from passtime.model.lineage import Lineage, new_run, printable
from passtime.model.names import Names
from passtime.model.process import Process, Source
from passtime.model.profile import Profile
from passtime.model.tables import Spans
from passtime.model.timeline import Timeline
from passtime.model.tree import ROOT
from passtime.model.warnings import WarningKind
from passtime.readers.building.tally import Tally
from passtime.readers.spool.calls_file import Spool, SpoolError, Thread, parse
from passtime.readers.spool.instructions import put_on_instruction_clock
from passtime.readers.spool.reported_times import ReportedPasses
from passtime.readers.spool.timer_cost import timer_cost_ns
from passtime.recorder import COUNTER, NOT_ATTACHED, NOTE, PASS, RUNTIME_TOOL, SUBJECT, SUBTASK, TASK, WAIT
from passtime.recorder.program import WORKER

SOURCE = Source("passtime timers", "wall", resolution_ns=1, nested=True)

_WARNINGS = {
    "warning": "{}",
    "out of order": (
        "The pass {!r} ended before one that began inside it, so the times of both are doubtful. "
        "Does a `with` block span a yield, an await or a switch of greenlets?"
    ),
    "left open": (
        "The pass {!r} was still open at the end of the scope around it, and is charged up to there. "
        "Is a passtime_end() missing, or skipped by a longjmp?"
    ),
    "extra end": "passtime_end() was called more often than passtime_begin(), so some passes ended early.",
    "unnamed subject": "A subject of the pass {!r} is left out, because str() failed on it.",
}
"""By the scope of the note that stands for each."""


def parse_all(files: Iterable[bytes], profile: Profile) -> list[Spool]:
    """In the order in which they began. A file that cannot be used becomes a warning."""
    spools = []
    warnings: Counter[str] = Counter()
    for data in files:
        try:
            spools.append(parse(data))
        except SpoolError as error:
            warnings[str(error)] += 1
    for warning, count in warnings.items():
        more = f" ({count:,} processes)" if count > 1 else ""
        profile.general_warnings.add(f"The passes of a process are missing: {warning}{more}")
    return sorted(spools, key=lambda spool: spool.start_ns)


def read_interval(own: str, before: Mapping[str, bytes], after: Mapping[str, bytes], blocks: bool) -> Profile:
    """What this process and its new descendants recorded between two copies of a spool folder."""
    profile = Profile(runs=[new_run(sys.argv)])
    start = parse(before[own])
    first = parse(after[own]).since(start)
    first.ended = True
    # The thread that took the copy is charged up to the end, so what it still has open is no matter.
    first.threads = [thread for thread in first.threads if thread.last_ns < first.end_ns]
    if first.counts_instructions:
        first.threads = []
    spools, family = [first], {first.pid}
    for spool in parse_all(
        (data for path, data in after.items() if path != own and path.endswith(".calls")), profile
    ):
        is_alike = spool.counts_instructions == first.counts_instructions
        if spool.parent in family and spool.start_ns >= start.end_ns and is_alike:
            spools.append(spool)
            family.add(spool.pid)
    lineage = Lineage(profile)
    add_spools(spools, lineage)
    if blocks:
        from passtime.readers.spool.block_counts import add_counts

        named = ({os.path.basename(path): data for path, data in copy.items()} for copy in (after, before))
        add_counts(profile.processes[0], *named)
    if first.counts_instructions:  # inside `run --clock instructions`
        lineage.finish(lambda process: process.passes_ns)
        for process in profile.processes:
            put_on_instruction_clock(process)
    else:
        lineage.finish()
    return profile


def add_spools(
    spools: Sequence[Spool], lineage: Lineage, timeline: Timeline | None = None, cpu_only: bool = False
) -> dict[tuple[str | None, int], Mapping[int, int]]:
    """Give each process its figures. One that went through exec, or has two recorders, has several files.

    Returns where the nodes of each went, by the id of its process and its start.
    """
    places: dict[tuple[str | None, int], Mapping[int, int]] = {}
    by_process: dict[tuple[int, int], list[Spool]] = {}
    for spool in spools:
        by_process.setdefault((spool.pid, spool.birth), []).append(spool)
    for (pid, birth), own in by_process.items():
        process = lineage.process(pid, birth, own[0].parent, own[0].start_ns)
        tally = Tally(lineage.profile.names)
        process.source, process.waiting_ns, process.timer_cost_ns = SOURCE, 0, 0
        process.blocked_ns = 0 if all(spool.knows_pauses for spool in own) else None
        spans, threads = Spans(), list[Thread]()
        for spool in own:
            # A recorder that starts while another runs is a library's, and not a new program's.
            if spool is own[0] or spool.start_ns >= own[0].end_ns:
                process.program = _program(spool, lineage.parent_of(process))
            lineage.profile.versions.update(_versions(spool))
            _add_usage(spool, process)
            moved = _add_cells(spool.without_blocked() if cpu_only else spool, tally, process)
            places[process.id, spool.start_ns] = {
                old: new for old, new in moved.items() if spool.is_in_tree(old, of_subjects=False)
            }
            if timeline:
                spool.add_spans(spans, _without_waits(spool, moved), process.start_ns or 0, len(threads))
                threads += spool.threads
            process.warnings += _warnings(spool, process.program, lineage.is_running(process))
            for target, _, warning in (text.partition("\n") for text in spool.notes(NOT_ATTACHED)):
                process.warnings.append(warning)
                lineage.profile.warning_kinds[warning] = WarningKind("not attached", target)
        tally.fill(process)
        if _overlap(own):
            process.warnings.append(
                f"{process.program} has timers in two modules that do not share a recorder, such as Python "
                "and an extension with passtime.h. Time in which both had a pass open counts twice."
            )
        if timeline and spans.node:
            timeline.add(process, spans, sum(thread.spans_left_out for thread in threads))
    return places


def _overlap(spools: Sequence[Spool]) -> bool:
    """Whether two recorders with passes of their own ran at the same time."""
    timed = [
        spool
        for spool in spools
        if any(name.role in (PASS, TASK) and name.scope != RUNTIME_TOOL for name in spool.names)
    ]
    return any(later.start_ns < earlier.end_ns for earlier, later in pairwise(timed))


def _program(spool: Spool, parent: Process | None) -> str:
    program = printable(next(spool.notes("program"), "python"))
    return parent.program if program == WORKER and parent else program


def _versions(spool: Spool) -> Iterator[tuple[str, str]]:
    for text in spool.notes(VERSION):
        tool, _, version = text.partition(" ")
        yield tool, version


def _add_usage(spool: Spool, process: Process) -> None:
    process.end_ns = max(process.end_ns or 0, spool.end_ns)
    process.cpu_ns = max(process.cpu_ns or 0, spool.cpu_ns)
    process.queued_ns = max(process.queued_ns or 0, sum(cell.queued_ns for cell in spool.cells))
    if spool.ended and spool.peak_bytes:
        process.peak_bytes = max(process.peak_bytes or 0, spool.peak_bytes)
    for name in spool.names:
        if name.role == COUNTER:
            process.counters[name.text] = process.counters.get(name.text, 0) + name.value


def _add_cells(spool: Spool, tally: Tally, process: Process) -> dict[int, int]:
    """Returns where the nodes went."""
    reported = ReportedPasses(spool)
    cells = [
        cell for cell in reported.remaining_cells() if cell.node != ROOT and (cell.flat_ns or cell.entries)
    ]
    used = {node for cell in cells for node in cell[:2]} | reported.nodes()
    moved = _graft(spool, used, tally.names, process.program)
    has_allocations = any(cell.allocated_bytes for cell in spool.cells)
    waiting = blocked = entries = 0
    for cell in cells:
        if moved[cell.node] == ROOT:
            continue
        entries += cell.entries
        if spool.names[spool.nodes[cell.node].name].role == WAIT:
            waiting += cell.flat_ns
            continue
        blocked += cell.blocked_ns
        allocated = cell.allocated_bytes if has_allocations else None
        node, subject_node = moved[cell.node], moved[cell.subject_node]
        tally.add(node, cell.flat_ns, cell.entries, subject_node=subject_node, allocated_bytes=allocated)
        if cell.subject_entries:
            tally.add_subject(moved[cell.subject_node], 0, cell.subject_entries)
    reported.add_passes(tally, moved)
    process.warnings += reported.warnings()
    process.waiting_ns = (process.waiting_ns or 0) + waiting
    if process.blocked_ns is not None:
        process.blocked_ns += blocked
    process.timer_cost_ns = (process.timer_cost_ns or 0) + timer_cost_ns(spool, entries)
    return moved


def _without_waits(spool: Spool, moved: dict[int, int]) -> dict[int, int]:
    return {
        old: new
        for old, new in moved.items()
        if old == ROOT or spool.names[spool.nodes[old].name].role != WAIT
    }


def _graft(spool: Spool, used: set[int], names: Names, program: str) -> dict[int, int]:
    """Where each used node goes in the profile's trees. A wait goes where its parent does."""
    for node in range(len(spool.nodes) - 1, -1, -1):
        if node in used:
            used.add(spool.nodes[node].parent)
    moved = {ROOT: ROOT}
    for node in sorted(used - {ROOT}):
        parent, name = moved[spool.nodes[node].parent], spool.names[spool.nodes[node].name]
        if name.role == WAIT:
            moved[node] = parent
        elif name.role == SUBJECT:
            moved[node] = names.nesting.child(parent, names.subject_label(name.scope, name.text))
        else:
            label = names.pass_label(name.scope or program, name.text)
            if name.role in (TASK, SUBTASK):
                task = spool.names[name.task] if name.role == SUBTASK else name
                names.set_task(label, names.pass_label(task.scope or program, task.text))
            moved[node] = names.calls.child(parent, label)
    return moved


def _warnings(spool: Spool, program: str, is_running: bool) -> Iterator[str]:
    for name in spool.names:
        if name.role == NOTE and name.value and name.scope in _WARNINGS:
            yield _WARNINGS[name.scope].format(name.text)
    if spool.error:
        yield (
            f"{program} stopped recording ({os.strerror(spool.error)}), so the rest of its time is "
            "unattributed. Set TMPDIR to a folder with more room."
        )
        return
    for thread in spool.threads:
        opened = _open_passes(spool, thread.node)
        if not opened:
            continue
        fate = "exited" if spool.ended else "was still running" if is_running else "died"
        outer = f" (in {' > '.join(reversed(opened[1:]))})" if opened[1:] else ""
        yield f"{program} {fate} in the pass {opened[0]!r}{outer}, which is charged up to its last event."


def _open_passes(spool: Spool, node: int) -> list[str]:
    """Innermost first, and without Python's own rows: a worker that is ended while idle loses nothing."""
    opened = []
    while node != ROOT:
        name = spool.names[spool.nodes[node].name]
        if name.scope != RUNTIME_TOOL:
            opened.append(name.text)
        node = spool.nodes[node].parent
    return opened
