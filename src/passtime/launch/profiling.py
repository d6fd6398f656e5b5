"""Profiles one command: the whole of `passtime run` but its options and its report."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from msgspec.structs import replace

from passtime import adapters, blocks
from passtime.errors import PasstimeError
from passtime.launch import procfs
from passtime.launch.advice import advise, stale_timers
from passtime.launch.command import Outcome, execute
from passtime.launch.gaps import gaps
from passtime.launch.preloading import Preloading, obstacle
from passtime.model.lineage import Lineage, new_run, printable
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.timeline import Timeline
from passtime.readers.recorded import add_spools, parse_all
from passtime.recorder import children, native

OTHERS = "other processes"
"""Without the preload library, the row for the CPU time of descendants that are not Python."""

_EXIT_SHARE, _EXIT_NS = 0.05, 5_000_000
"""A process uses CPU time after its last record, to exit. That explains this share, and so much for each."""


@dataclass(frozen=True)
class Settings:
    timers: Sequence[str] = ()
    granularity_us: int = 0
    preload: bool = True
    blocks: str | None = None
    """How to place block counters, if blocks are to be counted."""
    timeline: bool = False
    llvm_passes: bool = False
    allocations: bool = False
    max_subjects: int | None = None
    project_timers: Sequence[str] = ()
    """Timers from a file. They are meant for many commands, so one that is not reached is no fault."""


def profile_command(command: Sequence[str], settings: Settings, log: IO[bytes] | None = None) -> Profile:
    """Run the command, whatever becomes of the profiling. Its status is in the profile's one run."""
    if not hasattr(native, "start"):
        raise PasstimeError("`run` needs passtime's native module, which did not compile on this platform.")
    profile, environment = Profile(runs=[new_run(command)]), procfs.original_environment()
    lineage = Lineage(profile, procfs.is_alive)
    spool, preloading, timeline = None, None, Timeline() if settings.timeline else None
    with ExitStack() as cleanup:
        try:
            folder = tempfile.TemporaryDirectory(prefix="passtime-", ignore_cleanup_errors=True)
            spool = Path(cleanup.enter_context(folder)).absolute()
            timers = dict.fromkeys([*settings.timers, *settings.project_timers])
            environment |= {children.SPOOL: str(spool), children.TIMERS: "\n".join(timers)}
            environment |= {blocks.FOLDER: str(spool) if settings.blocks else ""}
            environment |= {blocks.PLACEMENT: settings.blocks or ""}
            environment |= {children.TIMELINE: str(timeline.process_spans) if timeline else ""}
            environment |= {children.ALLOCATIONS: "1" if settings.allocations else ""}
            environment |= {adapters.LLVM_PASSES: "1" if settings.llvm_passes else ""}
            environment = children.attached(environment, {})
            if reason := obstacle(command[0]) if settings.preload else "--no-preload was given":
                profile.notices.add(f"Only Python processes were followed: {reason}.")
            else:
                preloading = Preloading(spool, lineage, timeline, settings.max_subjects)
                environment = preloading.attached(environment, settings.granularity_us)
        except OSError as error:
            profile.notices.add(f"Nothing was recorded: {error.strerror}. Set TMPDIR to a folder with room.")
        with ExitStack() as following:
            if preloading:
                preloading.start()
                following.callback(preloading.stop)
            outcome = execute(command, environment, log)
        try:
            _collect(spool, preloading, lineage, outcome, settings, timeline)
        except Exception as error:  # the command's status must reach whoever ran it, come what may
            profile = Profile(
                runs=profile.runs, notices={f"passtime could not collect the profile: {error!r}"}
            )
    profile.runs[0] = replace(profile.runs[0], status=outcome.status)
    if status := outcome.status:
        how = f"failed with status {status}" if status > 0 else f"died of signal {-status}"
        profile.notices.add(f"The command {how}, so this may be only part of its work.")
    return profile


def _collect(
    spool: Path | None,
    preloading: Preloading | None,
    lineage: Lineage,
    outcome: Outcome,
    settings: Settings,
    timeline: Timeline | None,
) -> None:
    profile = lineage.profile
    program = os.path.basename(profile.runs[0].command[0])
    if preloading:
        preloading.finish(program, outcome)
    else:
        root = lineage.process(outcome.pid, outcome.birth, None, outcome.start_ns)
        root.program, root.status = printable(program), outcome.status
        root.end_ns, root.cpu_ns = outcome.end_ns, outcome.own_cpu_ns
    if spool and spool.is_dir():
        spools = parse_all((path.read_bytes() for path in spool.glob("*.calls")), profile)
        add_spools(spools, lineage, timeline)
        members = preloading.family.members if preloading else []
        # Where a compiler ran without giving passes, `gaps` has the reason.
        expects_passes = not settings.blocks and not any(m.tool and m.process.file for m in members)
        notes = (path.read_text(errors="replace") for path in spool.glob("*.warning"))
        profile.notices.update(filter(None, notes), advise(profile, spools, settings.timers, expects_passes))
        profile.notices.update(stale_timers(settings.project_timers, spools))
        if settings.blocks:
            _add_block_counts(spool, lineage.process(outcome.pid, outcome.birth, None, outcome.start_ns))
        profile.notices.update(gaps(members))
    elif spool:
        profile.notices.add("Nothing was recorded: the command removed passtime's temporary folder.")
    if not preloading:
        _add_unseen(lineage, outcome)
    if timeline:
        profile.notices.update(timeline.finish())
    lineage.finish()


def _add_block_counts(spool: Path, root: Process) -> None:
    from passtime.readers.counts import SUFFIXES, add_counts

    add_counts(
        root, {path.name: path.read_bytes() for path in spool.iterdir() if path.suffix in SUFFIXES}, {}
    )


def _add_unseen(lineage: Lineage, outcome: Outcome) -> None:
    root, processes = lineage.profile.processes[0], lineage.profile.processes
    unseen_ns = outcome.cpu_ns - sum(process.cpu_ns or 0 for process in processes)
    if unseen_ns > _EXIT_SHARE * outcome.cpu_ns + _EXIT_NS * len(processes):
        others = lineage.process(0, 0, root.pid, outcome.start_ns)
        others.program, others.pid, others.cpu_ns, others.end_ns = OTHERS, None, unseen_ns, outcome.end_ns
    elif unseen_ns > 0:
        root.cpu_ns = (root.cpu_ns or 0) + unseen_ns
