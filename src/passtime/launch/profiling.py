"""Profiles one command: the whole of `passtime run` but its options and its report."""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING

from msgspec.structs import replace

from passtime import adapters, blocks, procfs
from passtime.errors import PasstimeError
from passtime.launch.command import execute
from passtime.launch.preloading import obstacle, preloaded, with_arguments
from passtime.model.compiles import CommandLine
from passtime.model.lineage import new_run, printable
from passtime.model.profile import Profile
from passtime.model.timeline import Timeline
from passtime.readers.spool import events, stack_file
from passtime.readers.spool.collected import add_collected
from passtime.readers.spool.collector import Collector
from passtime.readers.spool.manifest import SPOOL_PREFIX, Manifest
from passtime.recorder import children, native

if TYPE_CHECKING:
    from passtime.launch.collecting import Collection

CLOCKS = ("elapsed", "cpu", "instructions")
_PROGRESS_SECONDS = 15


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
    clock: str = CLOCKS[0]
    counted: Sequence[str] = ()
    """On the instruction clock, globs for the programs that are to be counted besides compilers."""
    on_progress: Callable[[str], None] | None = None
    """On the instruction clock, it is given a sentence now and then."""
    collect: Sequence[str] = ()
    """`stdout`, `stderr` or globs, for timing that the command gives by itself."""
    sample: bool = False
    """Whether to sample the call stacks of every process."""
    on_command_lines: Callable[[dict[int, CommandLine]], None] | None = None
    """It is given those of the compiles and links, by the index of their process."""

    @property
    def counts_instructions(self) -> bool:
        return self.clock == "instructions"


def profile_command(
    command: Sequence[str],
    settings: Settings,
    log: IO[bytes] | None = None,
    *,
    keep: Callable[[Profile], None] | None = None,
) -> Profile:
    """Run the command, whatever becomes of the profiling. Its status is in the profile's one run.

    `keep` is given the profile while the spool is still there to recover it from.
    """
    if not hasattr(native, "start"):
        raise PasstimeError("`run` needs passtime's native module, which did not compile on this platform.")
    environment, timeline = procfs.original_environment(), Timeline() if settings.timeline else None
    environment |= _counting_variables(command[0], settings)
    manifest = _manifest(command, settings)
    collection = None
    with ExitStack() as cleanup:
        try:
            folder = tempfile.TemporaryDirectory(prefix=SPOOL_PREFIX, ignore_cleanup_errors=True)
            spool = Path(cleanup.enter_context(folder)).absolute()
            collector, environment = _prepare(spool, manifest, command[0], environment, settings, timeline)
            collection = _collection(settings, spool)
            if not settings.counts_instructions:
                command = with_arguments(command, environment)
        except OSError as error:
            collector = Collector(None, manifest, is_owner=True)
            collector.profile.general_warnings.add(
                f"Nothing was recorded: {error.strerror or error}. Set TMPDIR to a folder with room."
            )
        with ExitStack() as running:
            running.enter_context(
                _following(collector, settings.on_progress if settings.counts_instructions else None)
            )
            streams = running.enter_context(collection.streams(log)) if collection else {}
            outcome = execute(command, environment, log, streams)
        try:
            profile = collector.finish(outcome)
            if collection:
                add_collected(profile, collection.read())
            if settings.sample:
                from passtime.readers.spool.phases import add_phases

                add_phases(profile)
        except Exception as error:  # the command's status must reach whoever ran it, come what may
            profile = Profile(general_warnings={f"passtime could not collect the profile: {error!r}"})
        profile.runs = [replace(manifest.run, status=outcome.status)]
        if status := outcome.status:
            how = f"failed with status {status}" if status > 0 else f"died of signal {-status}"
            profile.general_warnings.add(f"The command {how}, so this may be only part of its work.")
        if settings.on_command_lines:
            settings.on_command_lines(collector.command_lines)
        if keep:
            keep(profile)
    return profile


def _counting_variables(program: str, settings: Settings) -> dict[str, str]:
    """Raises PasstimeError, before the command has started, if instructions are wanted and cannot be had."""
    if not settings.counts_instructions:
        return {"PASSTIME_VALGRIND_TOOL": ""}
    from passtime.launch.valgrind.build import tool

    path = tool().path
    if settings.collect:
        raise PasstimeError("What --collect reads is in time. Leave out --collect or --clock instructions.")
    if settings.sample:
        raise PasstimeError("Samples are of CPU time. Leave out --sample or --clock instructions.")
    if settings.timeline:
        raise PasstimeError("A timeline is in elapsed time. Leave out --timeline or --clock instructions.")
    if reason := obstacle(program) if settings.preload else "--no-preload was given":
        raise PasstimeError(f"--clock instructions cannot follow the command: {printable(reason)}.")
    return {"PASSTIME_VALGRIND_TOOL": str(path), "PASSTIME_COUNT": "\n".join(settings.counted)}


def _collection(settings: Settings, spool: Path) -> "Collection | None":
    if not settings.collect:
        return None
    from passtime.launch.collecting import Collection  # it loads the readers

    (folder := spool / "collected").mkdir()
    return Collection(settings.collect, folder)


def _manifest(command: Sequence[str], settings: Settings) -> Manifest:
    home = os.sep
    with suppress(OSError):  # it may have been deleted
        home = printable(os.getcwd())
    return Manifest(
        run=replace(new_run(command), folder=home),
        home=home,
        epoch_ns=time.time_ns() - time.monotonic_ns(),
        follows_native=False,
        cpu_only=settings.clock == "cpu",
        counts_instructions=settings.counts_instructions,
        samples_stacks=settings.sample,
        counts_blocks=settings.blocks is not None,
        max_subjects=settings.max_subjects,
        timers=tuple(map(printable, settings.timers)),
        project_timers=tuple(settings.project_timers),
    )


def _prepare(
    spool: Path,
    manifest: Manifest,
    program: str,
    environment: dict[str, str],
    settings: Settings,
    timeline: Timeline | None,
) -> tuple[Collector, dict[str, str]]:
    """Returns the command's environment too."""
    # On the instruction clock, a trace's microsecond is one instruction.
    granularity = settings.granularity_us * (1000 if settings.counts_instructions else 1)
    environment = environment | {
        children.SPOOL: str(spool),
        children.TIMERS: "\n".join(dict.fromkeys([*settings.timers, *settings.project_timers])),
        children.TIMELINE: str(timeline.process_spans) if timeline else "",
        children.ALLOCATIONS: "1" if settings.allocations else "",
        blocks.FOLDER: str(spool) if settings.blocks else "",
        blocks.PLACEMENT: settings.blocks or "",
        adapters.LLVM_PASSES: "1" if settings.llvm_passes else "",
        "PASSTIME_GRANULARITY": str(min(granularity, 10**9)),
        "PASSTIME_CLOCK": settings.clock,
        "PASSTIME_SAMPLE": "1" if settings.sample else "",
    }
    if reason := obstacle(program) if settings.preload else "--no-preload was given":
        environment = children.attached(environment | {children.LIBRARY: ""}, {})
    else:
        environment = preloaded(environment, program)
        (spool / events.NAME).touch(0o600)
    if settings.sample:
        (spool / stack_file.FOLDER).mkdir()
    manifest = replace(manifest, follows_native=reason is None)
    manifest.save(spool)
    collector = Collector(spool, manifest, is_owner=True, timeline=timeline)
    if reason:
        unsampled = ", and none was sampled" if settings.sample else ""
        collector.profile.general_warnings.add(
            f"Only Python processes were followed{unsampled}: {printable(reason)}."
        )
    return collector, environment


def _poll_seconds(elapsed: float) -> float:
    """Waking costs more than the looking. This also bounds the CPU time that a killed compile can lose."""
    return min(max(elapsed / 20, 0.05), 0.25)


@contextmanager
def _following(collector: Collector, on_progress: Callable[[str], None] | None) -> Iterator[None]:
    """Meanwhile a thread takes in what the processes log. Without one, all is taken in at the end."""
    stopping = threading.Event()

    def take_events() -> bool:
        try:
            collector.take_events()
        except Exception as error:
            collector.profile.general_warnings.add(
                f"passtime lost track of the build ({error!r}), so processes are missing."
            )
            return False
        return True

    def follow() -> None:
        start = time.monotonic()
        due = start + _PROGRESS_SECONDS
        while not stopping.wait(_poll_seconds(time.monotonic() - start)) and take_events():
            if on_progress and time.monotonic() >= due:
                on_progress(collector.progress())
                due = time.monotonic() + _PROGRESS_SECONDS

    follower = threading.Thread(target=follow, daemon=True)
    with suppress(RuntimeError):
        follower.start()
    try:
        yield
    finally:
        stopping.set()
        if follower.is_alive():
            follower.join()
    take_events()
