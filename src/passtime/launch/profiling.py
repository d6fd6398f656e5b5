"""Profiles one command: the whole of `passtime run` but its options and its report."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from passtime.errors import PasstimeError
from passtime.launch import procfs
from passtime.launch.advice import advise
from passtime.launch.command import Outcome, execute
from passtime.model.lineage import Lineage, new_run, printable
from passtime.model.process import Process
from passtime.model.profile import Profile
from passtime.readers.recorded import add_spools, parse_all
from passtime.recorder import children, native

OTHERS = "other processes"
"""The row for CPU time that the command's descendants used without our seeing them."""

_EXIT_SHARE, _EXIT_NS = 0.05, 5_000_000
"""A process uses CPU time after its last record, to exit. That explains this share, and so much for each."""


def profile_command(command: Sequence[str], timers: Sequence[str] = ()) -> Profile:
    """Run the command, whatever becomes of the profiling. Its status is in the profile's one run."""
    if not hasattr(native, "start"):
        raise PasstimeError("`run` needs passtime's native module, which did not compile on this platform.")
    profile, environment = Profile(), procfs.original_environment()
    with ExitStack() as cleanup:
        spool = None
        try:
            folder = tempfile.TemporaryDirectory(prefix="passtime-", ignore_cleanup_errors=True)
            spool = Path(cleanup.enter_context(folder)).absolute()
            environment |= {children.SPOOL: str(spool), children.TIMERS: "\n".join(timers)}
            environment = children.attached(environment, {})
        except OSError as error:
            profile.notices.add(f"Nothing was recorded: {error.strerror}. Set TMPDIR to a folder with room.")
        outcome = execute(command, environment)
        profile.runs.append(new_run(command, outcome.status))
        lineage = Lineage(profile, procfs.is_alive)
        root = _add_root(lineage, command, outcome)
        if spool:
            _collect(spool, lineage, timers)
    _add_unseen(lineage, root, outcome)
    lineage.finish()
    if outcome.status:
        how = (
            f"failed with status {outcome.status}"
            if outcome.status > 0
            else f"died of signal {-outcome.status}"
        )
        profile.notices.add(f"The command {how}, so this may be only part of its work.")
    return profile


def _add_root(lineage: Lineage, command: Sequence[str], outcome: Outcome) -> Process:
    root = lineage.process(outcome.pid, outcome.birth, None, outcome.start_ns)
    root.program = printable(os.path.basename(command[0]))
    root.end_ns, root.status, root.cpu_ns = outcome.end_ns, outcome.status, outcome.own_cpu_ns
    return root


def _collect(folder: Path, lineage: Lineage, timers: Sequence[str]) -> None:
    profile = lineage.profile
    if not folder.is_dir():
        profile.notices.add("Nothing was recorded: the command removed passtime's temporary folder.")
        return
    spools = parse_all((path.read_bytes() for path in folder.glob("*.calls")), profile)
    add_spools(spools, lineage)
    profile.notices.update(
        filter(None, (path.read_text(errors="replace") for path in folder.glob("*.warning")))
    )
    profile.notices.update(advise(profile, spools, timers))


def _add_unseen(lineage: Lineage, root: Process, outcome: Outcome) -> None:
    processes = lineage.profile.processes
    unseen_ns = outcome.cpu_ns - sum(process.cpu_ns or 0 for process in processes)
    if unseen_ns > _EXIT_SHARE * outcome.cpu_ns + _EXIT_NS * len(processes):
        others = lineage.process(0, 0, root.pid, outcome.start_ns)
        others.program, others.pid, others.cpu_ns, others.end_ns = OTHERS, None, unseen_ns, outcome.end_ns
    elif unseen_ns > 0:
        root.cpu_ns = (root.cpu_ns or 0) + unseen_ns
