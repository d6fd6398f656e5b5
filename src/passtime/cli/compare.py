"""`passtime compare`."""

import glob
import os
import re
import sys
from collections.abc import Sequence
from functools import partial

import click
from msgspec.structs import replace

from passtime.analysis.decisions.comparison import Comparison, compare
from passtime.analysis.decisions.gate import decide
from passtime.analysis.decisions.samples import Sample, sample
from passtime.cli import html, options
from passtime.cli.result import Writer, written
from passtime.errors import InputError
from passtime.readers.inputs import load
from passtime.reports.html import comparison_document
from passtime.reports.pages import comparison


def _percentage(text: str) -> float:
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)%?", text):
        raise ValueError(f"{text!r} is not a percentage, such as 5.")
    return float(text.removesuffix("%"))


fail_above = click.option(
    "--fail-above",
    metavar="PERCENT",
    type=_percentage,
    help="Exit with 1 if a pass, or the whole, is surely slower and by more than this.",
)


@click.command("compare")
@click.argument("base")
@click.argument("new")
@fail_above
@options.strict
@written("csv", "html")
def command(base: str, new: str, fail_above: float | None, strict: bool, writer: Writer) -> None:
    """Find the passes that changed between two sets of runs.

    BASE and NEW are each one input, or a quoted glob of which every match is one run.
    """
    conclude(compare(_runs(base, strict), _runs(new, strict)), fail_above, writer)


def _runs(side: str, strict: bool) -> list[Sample]:
    is_glob = not os.path.exists(side) and glob.escape(side) != side
    paths = sorted(glob.glob(side, recursive=True)) if is_glob else [side]
    if not paths:
        raise InputError(f"{side}: no file matches.")
    return [sample(load([path], strict=strict)) for path in paths]


def conclude(result: Comparison, limit: float | None, writer: Writer, notes: Sequence[str] = ()) -> None:
    """Write a comparison, and exit with 1 if it fails the gate."""
    failing = [] if limit is None else decide(result, limit).failing
    if failing:
        names = ", ".join(row.name for row in failing[:5]) + (" and more" if failing[5:] else "")
        notes = [*notes, f"Failed: slower by more than {limit:g}%: {names}."]
    elif limit is not None and min(result.base_runs, result.new_runs) < 2:
        result = replace(
            result, warnings=["--fail-above cannot fail without two runs a side.", *result.warnings]
        )
    fields = {
        "base_runs": result.base_runs,
        "new_runs": result.new_runs,
        "work": result.work,
        "passes": writer.cut(result.passes),
    }
    if writer.form == "html":
        html.write(partial(comparison_document.document, result, notes=notes), writer.top, writer.output)
    else:
        writer.write(partial(comparison.page, result, notes=notes), fields, comparison.csv_table(result))
    if failing:
        sys.exit(1)
