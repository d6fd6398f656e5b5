"""`passtime merge`."""

import click

from passtime.cli import options
from passtime.cli.emit import warn
from passtime.readers.inputs import load


@click.command("merge")
@options.inputs
@click.option("-o", "--output", required=True, metavar="FILE", help="The profile file to write.")
@options.strict
def command(inputs: tuple[str, ...], output: str, strict: bool) -> None:
    """Combine inputs into one profile file.

    An INPUT is a profile file, a folder to search, or - for standard input. Nothing is lost, and the order
    does not matter.
    """
    if output == "-":
        raise click.BadParameter("name a file. /dev/stdout writes to a pipe.", param_hint="'-o'")
    profile = load(inputs, strict=strict)
    profile.save(output)
    warn(sorted(profile.notices))
