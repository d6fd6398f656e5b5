"""`passtime run`."""

import os
import shlex
import signal
import sys
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TextIO

import click

from passtime.analysis.blocks.copies import has_blocks
from passtime.analysis.budget.totals import budget
from passtime.analysis.query import ProjectRules, Query
from passtime.blocks import PLACEMENTS
from passtime.cli import builds, config, options
from passtime.cli.saving import Saving
from passtime.launch import signals
from passtime.launch.profiling import Settings, profile_command
from passtime.launch.shell import LaunchError, run_unprofiled
from passtime.model.profile import Profile
from passtime.reports.formats import text
from passtime.reports.formats.terminal import Terminal
from passtime.reports.humanize import harmless
from passtime.reports.pages.overview import page


def _check_output(_context: click.Context, _option: click.Parameter, path: str) -> str:
    """A long build should not end in finding that its profile has nowhere to go."""
    try:
        folder = os.path.dirname(os.path.realpath(path))
    except OSError:  # The working folder is gone. The command may not mind, so the profile goes elsewhere.
        return path
    if not os.path.exists(path) and not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        raise click.BadParameter(f"{path} cannot be written: its folder is missing or read-only.")
    return path


def show_default(
    profile: Profile, stream: TextIO, project: ProjectRules | None = None, path: str = "PROFILE"
) -> None:
    """Print what `passtime report` prints when it is given no options."""
    query = Query(hide_wrappers=True, project=project or ProjectRules())
    stream.write(text.render(page(profile, budget(profile, query), shlex.quote(path)), Terminal.of(stream)))
    stream.flush()


def _show(profile: Profile, stream: TextIO, project: ProjectRules, path: str) -> None:
    """A program that only has block counters has no passes to report."""
    if not has_blocks(profile):
        show_default(profile, stream, project, path)
        return
    from passtime.cli.blocks import show_summary  # loading it would slow the start of every run

    if not any(process.source for process in profile.processes):
        show_summary(profile, stream, with_warnings=True)
    else:
        show_default(profile, stream, project, path)
        stream.write("\n")
        show_summary(profile, stream, with_warnings=False)


def _say(*lines: str | None) -> None:
    with suppress(OSError):  # a closed or full stderr must not change the status
        for line in filter(None, lines):
            click.echo(harmless(line), err=True)
        return
    # Python would flush it again as it exits, and end with a status of its own.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)


@click.command("run", context_settings=builds.TAKES_A_COMMAND)
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(dir_okay=False, readable=False, writable=True),
    default="profile.passtime",
    show_default=True,
    callback=_check_output,
    help="Where to save the profile.",
)
@builds.asks_settings
@config.switch
@click.option("--blocks", is_flag=True, help="Count basic blocks too: Numba's, and those of `instrument`.")
@click.option(
    "--counters",
    type=click.Choice(PLACEMENTS),
    default=PLACEMENTS[0],
    show_default=True,
    help="With --blocks, how to place counters in code that is compiled during the run.",
)
@click.option(
    "--granularity",
    metavar="MICROSECONDS",
    type=click.IntRange(0, 10**9),
    default=0,
    show_default=True,
    help="Have clang and lld drop shorter spans. That is cheaper, but only 0 gives true flat times.",
)
@click.option("--timeline", is_flag=True, help="Keep the longest single spans too, for `passtime export`.")
@click.option("--allocations", is_flag=True, help="Count the bytes that each pass allocates in Python.")
@click.option("--llvm-passes", is_flag=True, help="Time LLVM's passes under Numba and rustc. It is slower.")
@options.max_subjects
@click.option("--no-preload", is_flag=True, help="Leave native processes alone, and follow only Python.")
@builds.words
def command(
    output: str,
    settings: Settings,
    no_config: bool,
    blocks: bool,
    counters: str,
    granularity: int,
    timeline: bool,
    llvm_passes: bool,
    allocations: bool,
    max_subjects: int | None,
    no_preload: bool,
    words: tuple[str, ...],
) -> None:
    """Profile a command and all its children.

    Saves the profile, prints the report on stderr, and exits with the command's status.
    """
    try:
        project, warnings = config.load(no_config), []
    except config.NotTomlError as error:  # The build may not need the file, or may be about to fix it.
        project, warnings = config.Config(), [f"{error} The run went on without its rules."]
    settings = replace(
        settings,
        granularity_us=granularity,
        preload=not no_preload,
        blocks=counters if blocks else None,
        timeline=timeline,
        llvm_passes=llvm_passes,
        allocations=allocations,
        max_subjects=max_subjects,
        project_timers=project.timers,
    )
    saving = Saving(output, warnings)
    signals.hold_until_exit()
    try:
        profile = profile_command(words, settings, keep=saving.keep)
    except LaunchError as error:
        if error.lacks_room:
            run_unprofiled(words, "a limit on processes, files or memory leaves no room for passtime")
        _say(f"passtime: error: {error}")
        sys.exit(error.status)
    if sys.stderr is not None:
        with suppress(OSError, MemoryError):  # a report that cannot be shown must not change the status
            signals.until_signal(partial(_show, profile, sys.stderr, project.rules, output))
    _say(project.timers_note(), *saving.messages)
    status = profile.runs[0].status or 0
    if status == -signal.SIGINT:
        signals.end_as_interrupted()
    sys.exit(status if status >= 0 else 128 - status)
