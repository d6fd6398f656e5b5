"""`passtime bench`."""

import os
import random
import time
from tempfile import mkdtemp

import click

from passtime.analysis.decisions.comparison import compare
from passtime.analysis.decisions.samples import Sample, sample
from passtime.cli import builds, config
from passtime.cli.compare import conclude, fail_above
from passtime.cli.result import Writer, written
from passtime.errors import PasstimeError
from passtime.launch.repeating import in_shell, run_plainly, run_profiled

_WARM_UP = 0


@click.command("bench")
@click.argument("base", metavar="COMMAND")
@click.argument("new", metavar="[COMMAND]", required=False)
@click.option(
    "--runs", metavar="N", type=click.IntRange(min=1), default=10, show_default=True, help="Of each."
)
@builds.prepare
@builds.timers
@builds.clock
@config.switch
@fail_above
@click.option(
    "--keep",
    metavar="FOLDER",
    default="passtime-bench",
    show_default=True,
    help="Where to make a folder for the profiles.",
)
@written("csv", "html")
def command(
    base: str,
    new: str | None,
    runs: int,
    prepare: str | None,
    timers: tuple[str, ...],
    clock: str,
    no_config: bool,
    fail_above: float | None,
    keep: str,
    writer: Writer,
) -> None:
    """Repeat quoted shell commands, and compare them pass by pass.

    After one warm-up each, every round runs both in a random order, so that drift favours neither.
    """
    settings = builds.settings(timers, no_config, clock)
    commands = {"base": base} if new is None else {"base": base, "new": new}
    try:
        os.makedirs(keep, exist_ok=True)
        folder = os.path.abspath(mkdtemp(prefix=time.strftime("%Y%m%d-%H%M%S-"), dir=keep))
    except OSError as error:
        raise PasstimeError(f"{keep}: cannot be written ({error.strerror}).") from error
    order = [
        (turn, side) for turn in range(runs + 1) for side in random.sample(list(commands), len(commands))
    ]
    samples: dict[str, list[Sample]] = {"base": [], "new": []}
    for turn, side in builds.with_progress(order):
        if prepare:
            run_plainly(in_shell(prepare))
        profile = run_profiled(in_shell(commands[side]), settings)
        if turn != _WARM_UP:
            profile.save(os.path.join(folder, f"{side}-{turn:02}.passtime"))
            samples[side].append(sample(profile))
    note = f"The runs are in {os.path.join(keep, os.path.basename(folder))}."
    conclude(compare(samples["base"], samples["new"]), fail_above, writer, [note])
