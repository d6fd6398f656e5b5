"""`passtime advise`."""

import shlex
import signal
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import click

from passtime.advising.project import inspect
from passtime.advising.trials import Progress, try_remedies
from passtime.advising.writing import make_folder, write_remedies
from passtime.analysis.advice.build import Build
from passtime.analysis.advice.ranking import Advice, advise
from passtime.analysis.query import Query
from passtime.cli import builds, html, options
from passtime.cli.result import Writer, written
from passtime.cli.saving import Saving
from passtime.launch import signals
from passtime.launch.profiling import Settings, profile_command
from passtime.launch.shell import LaunchError
from passtime.model.compiles import CommandLine
from passtime.model.measures import TIME
from passtime.model.profile import Profile
from passtime.readers.inputs import load
from passtime.reports.humanize import harmless, shortened
from passtime.reports.pages.advice import fields, page

_WORDS = "passtime.advise.words"


class _InputsOrCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        at = args.index("--") if "--" in args else len(args)
        ctx.meta[_WORDS] = tuple(args[at + 1 :])
        return super().parse_args(ctx, args[:at])


@click.command("advise", cls=_InputsOrCommand)
@click.argument("inputs", nargs=-1, metavar="INPUT... | -- COMMAND...")
@click.option(
    "--try", "wants_trials", is_flag=True, help="Measure and check each remedy, in a scratch folder."
)
@click.option(
    "--budget",
    metavar="DURATION",
    type=options.duration_ns,
    help="The CPU time that --try may take.  [default: that of the build]",
)
@click.option("--write", "folder", metavar="FOLDER", help="Save the files that apply each remedy.")
@written("html")
def command(
    inputs: tuple[str, ...], wants_trials: bool, budget: int | None, folder: str | None, writer: Writer
) -> None:
    """Rank the changes that would speed up a C, C++ or Rust build.

    With a COMMAND it runs and profiles the build first, so clean before. Its output goes to stderr.
    If -o names a .passtime file, the profile is saved there. With an INPUT it only predicts.
    """
    words = click.get_current_context().meta[_WORDS]
    if bool(inputs) == bool(words):
        raise click.UsageError("Give either a profile, or -- and the command of a build.")
    if inputs and wants_trials:
        raise click.UsageError("--try needs the build's command, after --. Nothing in a profile is ever run.")
    if folder:
        make_folder(folder)
    lines: dict[int, CommandLine] = {}
    home = repository = Path.cwd()
    started = time.time() if words else None
    if words and (writer.output or "").endswith(".passtime"):
        profile, writer = _build(words, lines, writer.output), replace(writer, output=None)
    else:
        profile = _build(words, lines, None) if words else load(inputs)
    build = Build(profile)
    if words and build.units:
        repository = (home / max(build.units, key=lambda unit: unit.work_ns).file).parent
    elif len(folders := {run.folder for run in profile.runs if run.folder}) == 1:
        home = found if (found := Path(folders.pop())).is_dir() else home
    advice = advise(build, inspect(home, repository, started))
    status = (profile.runs[0].status or 0) if words else 0
    if wants_trials and not status:
        status = _try(advice, lines, home, budget or profile.cpu_ns or 0)
    if folder:
        write_remedies(advice, folder, home, repository, lines)
        if not any(remedy.written for remedy in advice.remedies):
            advice.warnings.append(f"No remedy has files that apply it, so nothing was written to {folder}.")
    _show(advice, writer, inputs)
    sys.exit(status if status >= 0 else 128 - status)


def _build(words: tuple[str, ...], lines: dict[int, CommandLine], output: str | None) -> Profile:
    saving = Saving(output, ()) if output else None
    try:
        log = sys.stderr.buffer if sys.stderr else None
        profile = profile_command(
            words, Settings(on_command_lines=lines.update), log, keep=saving.keep if saving else None
        )
    except LaunchError as error:
        builds.say_progress(f"error: {error}")
        sys.exit(error.status)
    for message in saving.messages if saving else ():
        click.echo(harmless(message), err=True)
    return profile


def _try(advice: Advice, lines: dict[int, CommandLine], home: Path, budget_ns: int) -> int:
    """Returns the exit status."""
    signals.interrupt_once()
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    try:
        with _progress() as show:
            try_remedies(advice, lines, home, budget_ns, show)
    except KeyboardInterrupt:
        advice.warnings.append("The trials were interrupted.")
        return signals.INTERRUPTED
    except OSError as error:
        advice.warnings.append(f"The trials stopped: {error.strerror}. Set TMPDIR to a folder with room.")
    return 0


@contextmanager
def _progress() -> Iterator[Callable[[Progress], None]]:
    """One line that changes on a terminal, and elsewhere a line for each step."""
    is_terminal, said = sys.stderr is not None and sys.stderr.isatty(), set[str]()

    def show(progress: Progress) -> None:
        spent = f"{TIME.show(progress.spent_ns)} of {TIME.show(progress.budget_ns)}"
        if is_terminal:
            click.echo(f"\r\x1b[K{shortened(harmless(progress.doing), 56)} ({spent})", nl=False, err=True)
        elif progress.doing not in said:
            said.add(progress.doing)
            builds.say_progress(f"{progress.doing} ({spent})")

    try:
        yield show
    finally:
        with suppress(OSError):
            click.echo("\r\x1b[K" if is_terminal else "", nl=False, err=True)


def _show(advice: Advice, writer: Writer, inputs: tuple[str, ...]) -> None:
    if writer.form == "html":
        from passtime.reports.html.budget_document import BudgetDocument  # scipy is slow to load

        html.write(
            BudgetDocument(advice.build.profile, Query(hide_wrappers=True), advice, writer.top),
            writer.top,
            writer.output,
            {"input": shlex.join(inputs)},
        )
    else:
        writer.write(partial(page, advice), fields(advice, writer.top))
