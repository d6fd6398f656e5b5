"""`passtime instrument`."""

import os
import signal
import sys
from contextlib import suppress

import click

from passtime.blocks import PLACEMENTS
from passtime.blocks.clang.instrumenting import instrument
from passtime.launch import inheritance


@click.command("instrument", context_settings={"allow_interspersed_args": False})
@click.option(
    "--counters",
    type=click.Choice(PLACEMENTS),
    default=PLACEMENTS[0],
    show_default=True,
    help="Off a spanning tree; in every block; exact under threads; or in registers, which a kill loses.",
)
@click.argument("arguments", metavar="-- COMPILER ARGS...", nargs=-1, required=True, type=click.UNPROCESSED)
def command(counters: str, arguments: tuple[str, ...]) -> None:
    """Compile with clang, adding block counters.

    Use it like ccache: as CC, or as CMake's compiler launcher. Then run the program under
    `passtime run --blocks`.
    """
    try:
        status = instrument(arguments, counters, inheritance.ignored_at_start())
    except OSError as error:
        click.echo(f"passtime: error: {error.filename or arguments[0]}: {error.strerror}.", err=True)
        sys.exit(127 if isinstance(error, FileNotFoundError) else 126)
    if status < 0:
        _die_of(-status)
    sys.exit(status if status >= 0 else 128 - status)


def _die_of(number: int) -> None:
    """As the compiler did: make and ninja tell a signal from a status. Its core file must stay its own."""
    import resource  # Windows lacks it, and `passtime --help` loads this module

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(OSError):  # SIGKILL has no handler to reset
        signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
