"""What the commands that run builds have in common."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import wraps
from typing import Any, TypeVar

import click

from passtime.cli import config, options
from passtime.launch.profiling import CLOCKS, Settings
from passtime.reports.humanize import harmless

_T = TypeVar("_T")

timers = click.option(
    "--timer",
    "timers",
    metavar="MODULE:QUALNAME[=NAME]",
    type=options.timer_rule,
    multiple=True,
    help="Time a Python function as a pass. Both parts may be globs. Repeat it for more.",
)
_clock = click.option(
    "--clock",
    type=click.Choice(CLOCKS),
    default=CLOCKS[0],
    show_default=True,
    help="Elapsed time less the wait for a core; CPU time, which leaves out sleep and I/O too; or "
    "instructions, which repeat on any machine but need Valgrind and are slow to count.",
)
_counted = click.option(
    "--count",
    "counted",
    metavar="PROGRAM",
    multiple=True,
    help="With --clock instructions, count this program too. It may be a glob. Repeat it for more.",
)
_collect = click.option(
    "--collect",
    metavar="stdout|stderr|GLOB",
    multiple=True,
    help="Also read the timing that the command itself prints or writes. Repeat it for more.",
)
_sample = click.option(
    "--sample",
    is_flag=True,
    help="Also sample the compilers' own call stacks, for `--by code`.",
)
prepare = click.option(
    "--prepare", metavar="COMMAND", help="A shell command to run before each build: a clean."
)
words = click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True, type=click.UNPROCESSED)
TAKES_A_COMMAND = {"allow_interspersed_args": False}


def asks_settings(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that say what to measure. The command gets them as `settings`."""

    @timers
    @_clock
    @_counted
    @_collect
    @_sample
    @wraps(function)
    def command(**options: Any) -> None:
        asked = {key: options.pop(key) for key in ("timers", "clock", "counted", "collect", "sample")}
        function(settings=Settings(**asked, on_progress=say_progress), **options)

    return command


def with_project(settings: Settings, no_config: bool) -> Settings:
    """With the project's timers too."""
    project = config.load(no_config)
    if note := project.timers_note():
        click.echo(harmless(note), err=True)
    return replace(settings, project_timers=project.timers)


def say_progress(sentence: str) -> None:
    with suppress(OSError):
        click.echo(f"passtime: {harmless(sentence)}", err=True)


def with_progress(builds: Sequence[_T]) -> Iterator[_T]:
    """A bar on a terminal, and elsewhere a line for each build, so that a CI log shows life."""
    if sys.stderr.isatty():
        with click.progressbar(builds, label="Building", file=sys.stderr, show_pos=True) as bar:
            yield from bar
        return
    for number, build in enumerate(builds, start=1):
        click.echo(f"Build {number} of {len(builds)}", err=True)
        yield build
