"""`passtime scale`."""

import shlex
from functools import partial

import click

from passtime.analysis.decisions.growth import scaling
from passtime.analysis.decisions.samples import sample
from passtime.cli import builds, config, html
from passtime.cli.result import Writer, written
from passtime.launch.profiling import Settings
from passtime.launch.repeating import in_shell, run_plainly, run_profiled
from passtime.model.measures import BY_CLOCK
from passtime.reports.html.scaling_document import document
from passtime.reports.pages.scaling import page

_SIZE = "{n}"
_RUNS = 3


def _sizes(text: str) -> list[int]:
    parts = [part.strip() for part in text.split(",")]
    if not all(part.isdecimal() and int(part) for part in parts) or len(set(map(int, parts))) < 2:
        raise ValueError(f"{text!r} is not two or more different positive numbers, such as 100,400,1600.")
    return sorted(set(map(int, parts)))


@click.command("scale", context_settings=builds.TAKES_A_COMMAND)
@click.option("--sizes", metavar="N,N,...", type=_sizes, required=True, help="The values for {n}.")
@click.option(
    "--runs",
    metavar="N",
    type=click.IntRange(min=1),
    help=f"At each size.  [default: {_RUNS}; for instructions, 1]",
)
@builds.prepare
@builds.asks_settings
@config.switch
@written("csv", "html")
@builds.words
def command(
    sizes: list[int],
    runs: int | None,
    prepare: str | None,
    settings: Settings,
    no_config: bool,
    words: tuple[str, ...],
    writer: Writer,
) -> None:
    """Find the passes that grow too fast with the input.

    {n} in the command, and in --prepare, stands for each size.
    """
    if not any(_SIZE in word for word in (*words, prepare or "")):
        raise click.UsageError(
            f"Neither the command nor --prepare has {_SIZE}, so every size would be the same."
        )
    settings, samples = builds.with_project(settings, no_config), []
    is_counted = settings.clock in BY_CLOCK
    order = [sizes[0], *sizes * (runs or (1 if is_counted else _RUNS))]  # The first is to warm up.
    for turn, size in enumerate(builds.with_progress(order)):
        if prepare:
            run_plainly(in_shell(prepare.replace(_SIZE, str(size))))
        build = [word.replace(_SIZE, str(size)) for word in words]
        if turn:
            samples.append((size, sample(run_profiled(build, settings))))
        elif is_counted:
            run_plainly(build)
        else:
            run_profiled(build, settings)
    result = scaling(samples)
    if writer.form == "html":
        html.write(
            partial(document, result),
            writer.top,
            writer.output,
            {"command": shlex.join(words), "prepare": prepare or ""},
        )
    else:
        writer.write(partial(page, result), {"sizes": result.sizes, "passes": writer.cut(result.passes)})
