"""The `passtime` command: finds a subcommand, and turns what goes wrong in it into a message and a status."""

import os
import sys
from importlib import import_module
from typing import Any

import click

import passtime
from passtime.errors import PasstimeError
from passtime.launch.signals import INTERRUPTED, hold_until_exit
from passtime.reports.humanize import harmless

COMMANDS = {
    "run": "passtime.cli.run",
    "report": "passtime.cli.report",
    "advise": "passtime.cli.advise",
    "merge": "passtime.cli.merge",
    "export": "passtime.cli.export",
    "instrument": "passtime.cli.instrument",
    "blocks": "passtime.cli.blocks",
    "whatif": "passtime.cli.whatif",
    "compare": "passtime.cli.compare",
    "bench": "passtime.cli.bench",
    "history": "passtime.cli.history",
    "bisect": "passtime.cli.bisect",
    "verify": "passtime.cli.verify",
    "scale": "passtime.cli.scale",
    "doctor": "passtime.cli.doctor",
}
"""Each module has a `command`, and is imported only when it is needed."""

BAD_USAGE = 2
PIPE_CLOSED = 141


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(COMMANDS[cmd_name]).command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except PasstimeError as error:
            message = "\n".join(map(harmless, str(error).split("\n")))
            click.echo(f"passtime: error: {message}", err=True)
            ctx.exit(BAD_USAGE)
        except BrokenPipeError:
            # Python flushes stdout as it exits, and would complain of the same pipe again.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(PIPE_CLOSED)
        except KeyboardInterrupt:
            hold_until_exit()  # Ctrl-C may be held down
            ctx.exit(INTERRUPTED)


def _print_include_dir(context: click.Context, _option: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        click.echo(os.path.join(os.path.dirname(passtime.__file__), "include"))
        context.exit()


@click.group("passtime", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(passtime.__version__, message="passtime %(version)s")
@click.option(
    "--include-dir",
    is_flag=True,
    expose_value=False,
    callback=_print_include_dir,
    help="Print the folder of passtime.h and exit.",
)
def main() -> None:
    """A profiler for compilers: where compile time goes, pass by pass."""
