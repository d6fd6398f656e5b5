"""`passtime doctor`."""

import os
import shutil
import sys
from collections.abc import Iterable
from functools import partial
from itertools import chain

import click

from passtime.adapters import ADAPTERS
from passtime.cli import config
from passtime.cli.result import Writer, written
from passtime.doctor.hosted import hosted_compilers, usual_pythons
from passtime.doctor.native import native_compilers
from passtime.doctor.parts import optional_parts, own_parts
from passtime.errors import PasstimeError
from passtime.model.diagnosis import Diagnosis
from passtime.reports.humanize import counted
from passtime.reports.pages.doctor import page


def _python(text: str) -> str:
    found = shutil.which(os.path.join(text, "bin", "python") if os.path.isdir(text) else text)
    if found is None:
        raise ValueError(f"{text!r} is neither a program nor the folder of a Python environment.")
    return os.path.abspath(found)


@click.command("doctor")
@click.option(
    "--python",
    "pythons",
    metavar="PYTHON",
    type=_python,
    multiple=True,
    help="Look in this Python, or environment.  [default: passtime's own, and the one on PATH]",
)
@written(has_top=False)
def command(pythons: tuple[str, ...], writer: Writer) -> None:
    """List the compilers here, and try to attach to each.

    Exits with 1 if anything that it finds does not work.
    """
    hosted = chain.from_iterable(map(hosted_compilers, dict.fromkeys(pythons or usual_pythons())))
    try:
        diagnoses = _collect(chain(own_parts(), hosted, native_compilers()))
    except OSError as error:
        raise PasstimeError(f"No trial can be run ({error}). Set TMPDIR to a folder with room.") from error
    notes, errors, file = optional_parts(), [], None
    if absent := sorted(set(ADAPTERS.values()) - {diagnosis.name.lower() for diagnosis in diagnoses}):
        notes.append(f"Not found: {', '.join(absent)}. For another environment, give --python.")
    try:
        project = config.load()
        if file := project.rules.file or None:
            rules = len(project.timers) + len(project.rules.hide) + len(project.rules.rename)
            notes.append(f"{file} has {counted(rules, 'rule')} in [tool.passtime].")
    except PasstimeError as error:
        errors.append(str(error))
    writer.write(partial(page, diagnoses, notes, errors), {"checks": diagnoses, "config": file})
    if errors or any(diagnosis.status == "failed" for diagnosis in diagnoses):
        sys.exit(1)


def _collect(diagnoses: Iterable[Diagnosis]) -> list[Diagnosis]:
    """Importing a large compiler takes seconds, so a terminal is shown some life."""
    with click.progressbar(
        diagnoses, label="Checking", file=sys.stderr, show_pos=True, hidden=not sys.stderr.isatty()
    ) as bar:
        return list(bar)
