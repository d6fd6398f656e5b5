"""`passtime merge`."""

import click

from passtime.cli import options
from passtime.cli.emit import warn
from passtime.model.doubts import unlike_clocks
from passtime.readers.inputs import load


@click.command("merge")
@options.inputs
@click.option("-o", "--output", required=True, metavar="FILE", help="The profile file to write.")
@options.strict
@options.unit
def command(inputs: tuple[str, ...], output: str, strict: bool, unit_ns: int) -> None:
    """Combine inputs into one profile file.

    An INPUT is a profile file, a folder to search, or - for standard input. Nothing is lost, and the order
    does not matter.
    """
    if output == "-":
        raise click.BadParameter("name a file. /dev/stdout writes to a pipe.", param_hint="'-o'")
    profile = load(inputs, strict=strict, unit_ns=unit_ns)
    profile.save(output)
    warn([*sorted(profile.notices), *unlike_clocks(profile.processes)])
