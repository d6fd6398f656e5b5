"""`passtime verify`."""

import sys
from functools import partial

import click

from passtime.cli import builds, config
from passtime.cli.result import Writer, written
from passtime.launch.profiling import Settings
from passtime.launch.verifying import verify
from passtime.model.lineage import printable
from passtime.reports.pages.verification import page


@click.command("verify", context_settings=builds.TAKES_A_COMMAND)
@click.option(
    "--outputs",
    metavar="GLOB",
    multiple=True,
    required=True,
    help="The files to compare. Quote it; ** goes into folders. Repeat it for more.",
)
@builds.prepare
@click.option("--against", metavar="COMMAND", help="A shell command for the plain build, if it is another.")
@builds.timers
@config.switch
@written()
@builds.words
def command(
    outputs: tuple[str, ...],
    prepare: str | None,
    against: str | None,
    timers: tuple[str, ...],
    no_config: bool,
    words: tuple[str, ...],
    writer: Writer,
) -> None:
    """Show that profiling changes no output.

    Builds plainly and under passtime, and exits with 1 if profiling changed a file.
    """
    result = verify(words, outputs, prepare, against, builds.with_project(Settings(timers), no_config))
    fields = {
        key: list(map(printable, getattr(result, key))) for key in ("identical", "different", "unstable")
    }
    writer.write(partial(page, result), fields)
    if result.different:
        sys.exit(1)
