"""`passtime merge`."""

from typing import Any

import click

from passtime.cli import options
from passtime.cli.emit import warn
from passtime.readers import cluster
from passtime.readers.inputs import load
from passtime.readers.reading import Options
from passtime.reports.top import few_warnings


@click.command("merge")
@options.inputs
@click.option("-o", "--output", required=True, metavar="FILE", help="The profile file to write.")
@options.strict
@options.unit
@options.max_subjects
@click.option("--scheduler", metavar="ADDRESS", help="Read and merge on this Dask cluster's workers.")
def command(inputs: tuple[str, ...], output: str, scheduler: str | None, **asked: Any) -> None:
    """Combine inputs into one profile file.

    An INPUT is a profile file, a folder to search, or - for standard input. Nothing is lost, and the order
    does not matter.
    """
    if output == "-":
        raise click.BadParameter("name a file. /dev/stdout writes to a pipe.", param_hint="'-o'")
    profile = cluster.load(scheduler, inputs, Options(**asked)) if scheduler else load(inputs, **asked)
    profile.save(output)
    warn(few_warnings(profile.warnings, None))
