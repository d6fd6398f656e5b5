"""`passtime bench`."""

import os
import random
import time
from functools import partial
from tempfile import mkdtemp

import click

from passtime.analysis.decisions.comparison import compare
from passtime.analysis.decisions.samples import Sample, check_focus
from passtime.cli import builds, config
from passtime.cli.comparing import Question, asks_question, conclude
from passtime.cli.result import Writer, written
from passtime.errors import PasstimeError
from passtime.launch.profiling import Settings
from passtime.launch.repeating import in_shell, run_plainly, run_profiled
from passtime.model.measures import BY_CLOCK

_WARM_UP = 0
_RUNS = 10


@click.command("bench")
@click.argument("base", metavar="COMMAND")
@click.argument("new", metavar="[COMMAND]", required=False)
@click.option(
    "--runs",
    metavar="N",
    type=click.IntRange(min=1),
    help=f"Of each.  [default: {_RUNS}; for instructions, 1]",
)
@builds.prepare
@builds.asks_settings
@config.switch
@asks_question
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
    runs: int | None,
    prepare: str | None,
    settings: Settings,
    no_config: bool,
    question: Question,
    keep: str,
    writer: Writer,
) -> None:
    """Repeat quoted shell commands, and compare them pass by pass.

    After one warm-up each, every round runs both in a random order, so that drift favours neither.
    """
    if new is None and question.require_verdict:
        raise click.UsageError("--require-verdict needs two commands to compare.")
    settings, is_counted = (
        builds.with_project(settings, no_config),
        settings.clock in BY_CLOCK,
    )
    runs = runs or (1 if is_counted else _RUNS)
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
        if turn == _WARM_UP:
            # It only fills caches, and counting is about ten times slower than a plain build.
            warm_up = run_plainly if is_counted else partial(run_profiled, settings=settings)
            warm_up(in_shell(commands[side]))
            continue
        profile = run_profiled(in_shell(commands[side]), settings)
        profile.save(os.path.join(folder, f"{side}-{turn:02}.passtime"))
        samples[side].append(question.sample(profile, f"`{commands[side]}`"))
        if all(len(samples[each]) == 1 for each in commands):  # Tell of a mistyped pass before the long wait.
            check_focus([*samples["base"], *samples["new"]])
    note = f"The runs are in {os.path.join(keep, os.path.basename(folder))}."
    conclude(
        compare(samples["base"], samples["new"], paired=True),
        question,
        writer,
        commands if new else {"command": base},
        [note],
    )
