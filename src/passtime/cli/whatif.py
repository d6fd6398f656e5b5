"""`passtime whatif`."""

from contextlib import suppress
from functools import partial
from math import inf

import click
from msgspec import structs

from passtime.analysis.decisions.savings import Change
from passtime.analysis.decisions.whatif import whatif
from passtime.cli import options
from passtime.cli.result import Writer, written
from passtime.readers.inputs import load
from passtime.reports.pages.whatif import page


def _speedup(text: str) -> tuple[str, float]:
    pattern, _, factor = text.rpartition("=")
    with suppress(ValueError):
        if pattern and 1e-6 <= (value := float(factor.removesuffix("x"))) <= inf:
            return pattern, value
    raise ValueError(f"{text!r} is not of the form PASS=FACTOR, such as regalloc=2.")


def _include(text: str) -> tuple[str, str]:
    file, _, header = text.partition("=")
    if not file or not header:
        raise ValueError(f"{text!r} is not of the form FILE=HEADER, such as main.cpp='*/regex'.")
    return file, header


@click.command("whatif")
@options.inputs
@click.option("--remove", metavar="PASS", multiple=True, help="Take out a pass and all inside it.")
@click.option(
    "--speedup",
    metavar="PASS=FACTOR",
    type=_speedup,
    multiple=True,
    help="Make a pass and all inside it so many times as fast.",
)
@click.option(
    "--remove-subject",
    metavar="KIND=GLOB",
    type=options.subject_pattern,
    multiple=True,
    help="Take out the time spent on a subject, such as header='*/boost/*'.",
)
@click.option(
    "--remove-include",
    metavar="FILE=HEADER",
    type=_include,
    multiple=True,
    help="Take an #include out of a source file or a header. Both may be globs.",
)
@click.option(
    "--jobs",
    "-j",
    metavar="N",
    type=click.IntRange(min=1),
    help="Give the wall time with N jobs at once, on N idle cores.",
)
@click.option("--wall", metavar="DURATION", type=options.duration_ns, help="The wall time, if it is unknown.")
@options.strict
@written("csv")
def command(
    inputs: tuple[str, ...],
    remove: tuple[str, ...],
    speedup: tuple[tuple[str, float], ...],
    remove_subject: tuple[tuple[str, str], ...],
    remove_include: tuple[tuple[str, str], ...],
    jobs: int | None,
    wall: int | None,
    strict: bool,
    writer: Writer,
) -> None:
    """Price a change or another number of jobs, or rank passes by what each could win.

    The options can be repeated and combined. Time that they share is counted once.
    """
    change = Change((*((pattern, inf) for pattern in remove), *speedup), remove_subject, remove_include)
    result = whatif(load(inputs, strict=strict), change, wall, writer.is_for_people, jobs)
    ranking = {"work_saved_ns": 0, "wall_saved_ns": None, "passes": writer.cut(result.ranking)}
    fields = {
        "wall_ns": result.wall_ns,
        "work_ns": result.work_ns,
        "with_jobs": result.with_jobs,
        "dependencies": result.dependencies,
        "critical_path": result.critical_path,
    }
    writer.write(partial(page, result), (structs.asdict(result.price) if result.price else ranking) | fields)
