"""From a spool to the profile of its run."""

import os
import time
from collections.abc import Mapping
from pathlib import Path

from passtime import procfs
from passtime.model.compiles import CommandLine
from passtime.model.lineage import Lineage, printable
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.model.timeline import Timeline
from passtime.model.warnings import WarningKind
from passtime.readers.spool import instructions
from passtime.readers.spool.clocks import put_on_clock
from passtime.readers.spool.command_lines import CommandLines
from passtime.readers.spool.events import EventLog, Kind
from passtime.readers.spool.family import OTHERS, Family, Outcome
from passtime.readers.spool.graphs import Graphs
from passtime.readers.spool.manifest import Manifest
from passtime.readers.spool.native_warnings import compile_warnings, unfollowed_warnings
from passtime.readers.spool.paths import resolve_headers
from passtime.readers.spool.recorded import add_spools, parse_all
from passtime.readers.spool.server_warnings import cache_warnings, mostly_waited, server_warnings
from passtime.readers.spool.timer_warnings import stale_timers, timer_warnings
from passtime.readers.spool.timings import Timings
from passtime.readers.spool.whole_subjects import name_whole_subjects

_EXIT_SHARE, _EXIT_NS = 0.05, 5_000_000
"""A process uses CPU time after its last record, to exit. That explains this share, and so much for each."""


class Collector:
    """Only `run` itself owns the spool, and deletes from it what it has read."""

    def __init__(
        self, spool: Path | None, manifest: Manifest, *, is_owner: bool, timeline: Timeline | None = None
    ) -> None:
        self.profile = Profile(runs=[manifest.run])
        self._spool, self._manifest, self._timeline = spool, manifest, timeline
        self._lineage = Lineage(self.profile, procfs.is_alive)
        self._family = Family(self._lineage, manifest.home)
        self._graphs = Graphs(manifest.epoch_ns)
        self._commands = CommandLines(manifest.home)
        self.command_lines: dict[int, CommandLine] = {}
        """By process, once the profile is finished."""
        self._open_passes: dict[tuple[str | None, int], Mapping[int, int]] = {}
        self._native = None
        if spool and manifest.follows_native:
            self._native = EventLog(spool), Timings(spool, manifest, timeline, is_owner)

    def take_events(self) -> None:
        """Take in what native processes have logged since the last call."""
        if self._native is None:
            return
        log, timings = self._native
        for event in log.new_events():
            self._graphs.apply(event)
            # A job is logged by its parent, which knows nothing of the process itself.
            member = None if event.kind == Kind.JOB else self._family.apply(event)
            if member is not None and event.kind == Kind.TIMED:
                timings.add(member.process, event)
            elif member is not None and event.kind == Kind.COMMAND:
                self._commands.add(member.process, *event.texts)
        self._family.look_at_compilers()

    def finish(self, outcome: Outcome | None) -> Profile:
        """Without an outcome, the command's end is not known."""
        profile, lineage = self.profile, self._lineage
        program = os.path.basename(self._manifest.run.command[0])
        if self._native:
            self._finish_native(*self._native, program, outcome)
        elif outcome:
            root = lineage.process(outcome.pid, outcome.birth, None, outcome.start_ns)
            root.program, root.status = printable(program), outcome.status
            root.end_ns, root.cpu_ns = outcome.end_ns, outcome.own_cpu_ns
        if self._spool and self._spool.is_dir():
            self._add_recorded(self._spool, outcome)
        elif self._spool:
            profile.general_warnings.add(
                "Nothing was recorded: the command removed passtime's temporary folder."
            )
        if outcome and not self._native:
            self._add_unseen(outcome)
        for process in profile.processes:
            if not self._manifest.counts_instructions:
                put_on_clock(process, self._manifest.cpu_only)
            if outcome:
                _keep_within(process, outcome.start_ns, time.monotonic_ns())
        if self._timeline:
            profile.general_warnings.update(self._timeline.finish())
        if self._manifest.counts_instructions:
            self._finish_counting()
        else:
            lineage.finish()
        if self._manifest.samples_stacks and self._spool and self._native:
            self._add_stacks(self._spool, self._native[1])
        self.command_lines = self._commands.finish(profile.processes)
        return profile

    def progress(self) -> str:
        """On the instruction clock."""
        return instructions.progress(self._family.members)

    def _add_stacks(self, spool: Path, timings: Timings) -> None:
        from passtime.readers.spool.stack_file import TRACE_MARK
        from passtime.readers.spool.stacks import add_stacks

        marked = {(process.id, TRACE_MARK): nodes for process, nodes in timings.marked()}
        add_stacks(spool, self._lineage, self._open_passes | marked)

    def _finish_counting(self) -> None:
        members, processes = self._family.members, self.profile.processes
        costs = {id(member.process): instructions.cost_of(member) for member in members}
        self._lineage.finish(lambda process: costs.get(id(process), 0))
        has_counts = any(process.work_ns for process in processes)
        for process in processes:
            instructions.put_on_instruction_clock(process)
            if not has_counts:
                process.unattributed_ns = None
        self.profile.general_warnings.update(instructions.instruction_warnings(members, processes))

    def _finish_native(self, log: EventLog, timings: Timings, program: str, outcome: Outcome | None) -> None:
        family = self._family
        if log.is_torn:
            self.profile.general_warnings.add("Some processes are missing. Was the temporary folder full?")
        log.close()
        if outcome:
            family.add_root(program, outcome)
        family.look_at_survivors(outcome.end_ns if outcome else None)
        name_whole_subjects(family.members, family.home)
        family.share_out_cpu()
        timings.finish(self.profile)
        self._graphs.finish(self._lineage, family.members)
        compiles = [(member.process, member.folder) for member in family.members if member.folder]
        resolve_headers(self.profile.names, compiles, family.home)

    def _add_recorded(self, spool: Path, outcome: Outcome | None) -> None:
        profile, manifest, members = self.profile, self._manifest, self._family.members
        spools = parse_all((path.read_bytes() for path in spool.glob("*.calls")), profile)
        if manifest.counts_instructions:
            profile.general_warnings.update(instructions.timed_only(spools))
            spools = [each for each in spools if each.counts_instructions]
        self._open_passes |= add_spools(spools, self._lineage, self._timeline, manifest.cpu_only)
        unfollowed = [*unfollowed_warnings(members)]
        profile.warning_kinds |= dict.fromkeys(unfollowed, WarningKind("not followed"))
        elsewhere = [*cache_warnings(members), *([*server_warnings(members)] or unfollowed)]
        # Where a compiler ran without giving passes, `compile_warnings` has the reason.
        is_explained = manifest.counts_blocks or elsewhere or any(m.tool and m.process.file for m in members)
        is_explained = is_explained or (manifest.counts_instructions and not spools)  # whole programs will do
        refusals = {path.read_text(errors="replace") for path in spool.glob("*.warning")} - {""}
        profile.warning_kinds |= dict.fromkeys(refusals, WarningKind("not attached"))
        profile.general_warnings.update(
            refusals,
            elsewhere,
            timer_warnings(profile, spools, manifest.timers, not is_explained, mostly_waited(members)),
            stale_timers(manifest.project_timers, spools),
            compile_warnings(members),
        )
        if manifest.counts_blocks and outcome:
            _add_block_counts(
                spool, self._lineage.process(outcome.pid, outcome.birth, None, outcome.start_ns)
            )
        elif manifest.counts_blocks and profile.processes:
            _add_block_counts(spool, profile.processes[0])

    def _add_unseen(self, outcome: Outcome) -> None:
        root, processes = self.profile.processes[0], self.profile.processes
        unseen_ns = outcome.cpu_ns - sum(process.cpu_ns or 0 for process in processes)
        if unseen_ns > _EXIT_SHARE * outcome.cpu_ns + _EXIT_NS * len(processes):
            self._lineage.stand_in(OTHERS, root, unseen_ns)
        elif unseen_ns > 0:
            root.cpu_ns = (root.cpu_ns or 0) + unseen_ns


def _keep_within(process: Process, start_ns: int, end_ns: int) -> None:
    """The timers of a program under libfaketime tell another time of day."""
    process.start_ns = min(max(process.start_ns or 0, start_ns), end_ns)
    process.end_ns = min(process.end_ns or 0, end_ns)


def _add_block_counts(spool: Path, root: Process) -> None:
    from passtime.readers.spool.block_counts import SUFFIXES, add_counts

    add_counts(
        root, {path.name: path.read_bytes() for path in spool.iterdir() if path.suffix in SUFFIXES}, {}
    )
