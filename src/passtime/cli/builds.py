"""What the commands that run builds have in common."""

import sys
from collections.abc import Iterator, Sequence
from typing import TypeVar

import click

from passtime.recorder.rules import Rule

_T = TypeVar("_T")


def _rule(text: str) -> str:
    try:
        return Rule(text).text
    except ValueError:
        raise ValueError(f"{text!r} is not of the form MODULE:QUALNAME[=NAME].") from None


timers = click.option(
    "--timer",
    "timers",
    metavar="MODULE:QUALNAME[=NAME]",
    type=_rule,
    multiple=True,
    help="Time a Python function as a pass. Both parts may be globs. Repeat it for more.",
)
prepare = click.option(
    "--prepare", metavar="COMMAND", help="A shell command to run before each build: a clean."
)
words = click.argument("words", metavar="-- COMMAND...", nargs=-1, required=True, type=click.UNPROCESSED)
TAKES_A_COMMAND = {"allow_interspersed_args": False}


def with_progress(builds: Sequence[_T]) -> Iterator[_T]:
    """A bar on a terminal, and elsewhere a line for each build, so that a CI log shows life."""
    if sys.stderr.isatty():
        with click.progressbar(builds, label="Building", file=sys.stderr, show_pos=True) as bar:
            yield from bar
        return
    for number, build in enumerate(builds, start=1):
        click.echo(f"Build {number} of {len(builds)}", err=True)
        yield build
