"""`--format html`, for the commands that have it."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

import click

from passtime.cli.emit import emit

if TYPE_CHECKING:
    from passtime.reports.html.rendering import Maker


def check_target(output: str | None) -> None:
    """Call it before any long work. A page is megabytes of text that nobody wants on a terminal."""
    if output is None and sys.stdout is not None and sys.stdout.isatty():
        raise click.UsageError("--format html writes a file. Name it with -o, such as -o report.html.")


def write(make: "Maker", top: int | None, output: str | None, inputs: Mapping[str, str]) -> None:
    """The page names its `inputs`, each by its role."""
    from passtime.reports.html.rendering import render  # jinja2 is slow to load

    emit(render(make, top, inputs), output)
