"""`passtime compare`."""

import glob
import os
import re
from collections.abc import Sequence

import click

from passtime.analysis.decisions.comparison import compare
from passtime.cli import options
from passtime.cli.comparing import Question, asks_question, conclude
from passtime.cli.result import Writer, written
from passtime.errors import InputError
from passtime.readers.inputs import load

_KEPT_BY_BENCH = re.compile(r"(?:base|new)-(\d+)\.passtime")


@click.command("compare")
@click.argument("base")
@click.argument("new")
@asks_question
@options.strict
@written("csv", "html")
def command(base: str, new: str, question: Question, strict: bool, writer: Writer) -> None:
    """Find what changed between two sets of runs.

    BASE and NEW are each one input, or a quoted glob of which every match is one run.
    """
    sides = _paths(base), _paths(new)
    before, after = ([question.sample(load([path], strict=strict), path) for path in side] for side in sides)
    base_rounds, new_rounds = map(_rounds, sides)
    paired = base_rounds == new_rounds and None not in base_rounds
    conclude(compare(before, after, paired=paired), question, writer, {"base": base, "new": new})


def _paths(side: str) -> list[str]:
    is_glob = not os.path.exists(side) and glob.escape(side) != side
    paths = sorted(glob.glob(side, recursive=True)) if is_glob else [side]
    if not paths:
        raise InputError(f"{side}: no file matches.")
    return paths


def _rounds(paths: Sequence[str]) -> list[tuple[str, str] | None]:
    """For each file that `bench` kept, its folder and its round."""
    parts = (os.path.split(os.path.abspath(path)) for path in paths)
    return [(folder, kept[1]) if (kept := _KEPT_BY_BENCH.fullmatch(name)) else None for folder, name in parts]
