"""`passtime bisect`."""

import os
import sys
from functools import partial
from math import ceil, log2
from pathlib import Path

import click

from passtime import __version__
from passtime.analysis.decisions.bisection import Bisection, bisect
from passtime.analysis.decisions.judge import Judge, UnmeasurableError
from passtime.bisecting.recipe import Recipe
from passtime.bisecting.runner import CommitRunner
from passtime.bisecting.store import Store, default_home
from passtime.cli import builds, config
from passtime.cli.result import Writer, written
from passtime.errors import PasstimeError
from passtime.git import repository
from passtime.git.checkout import Origin
from passtime.git.commands import git
from passtime.launch.profiling import Settings
from passtime.reports.humanize import counted, harmless, shortened
from passtime.reports.pages.bisect import Answer, page
from passtime.reports.pages.comparison_data import csv_table, json_fields
from passtime.reports.pages.history import short_commit

_SHOWN_LINES = 15


@click.command("bisect")
@click.argument("good")
@click.argument("bad")
@click.option("--pass", "pattern", metavar="PASS", help="What got slower.  [default: the whole]")
@click.option("--build", metavar="COMMAND", help="A shell command that builds the compiler, once a commit.")
@builds.prepare
@click.option(
    "--runs",
    metavar="N",
    type=click.IntRange(min=2),
    default=40,
    show_default=True,
    help="The most runs of a commit for one verdict on time.",
)
@builds.asks_settings
@config.switch
@click.option(
    "--keep",
    metavar="FOLDER",
    help="Where to make a folder for checkouts and profiles.  [default: ~/.cache/passtime/bisect]",
)
@click.option("--restart", is_flag=True, help="Discard what the same commands have measured before.")
@written("csv")
@builds.words
def command(
    good: str,
    bad: str,
    pattern: str | None,
    build: str | None,
    prepare: str | None,
    runs: int,
    settings: Settings,
    no_config: bool,
    keep: str | None,
    restart: bool,
    words: tuple[str, ...],
    writer: Writer,
) -> None:
    """Find the commit that made a pass, or the whole, slower.

    The commands run in a separate checkout of each commit, so name the compiler by a relative path. After an
    interruption, the same command resumes. Exits with 1 if no one commit is the answer.
    """
    origin = Origin.here()
    ends = good, bad = _commit(good), _commit(bad)
    subfolder = git("rev-parse", "--show-prefix")
    recipe = Recipe(
        words,
        builds.with_project(settings, no_config),
        build,
        prepare,
        subfolder,
    )
    store = Store(
        Path(keep) if keep else default_home(), (__version__, str(origin.git_folder), recipe.identity)
    )
    runner = CommitRunner(origin, recipe, store, ends, _tell)
    judge = Judge(runner, pattern, runs)
    with store.locked():
        if restart:
            store.clear()
        try:
            result = bisect(repository.graph(ends), good, bad, judge, _tell_remaining)
        except UnmeasurableError as error:
            raise _explained(error, store, is_end=error.commit in ends) from error
        except KeyboardInterrupt:
            _say(f"Interrupted. The same command resumes from {store.folder}.")
            raise
        runner.remove_checkouts()
    _write(result, judge, pattern, _effort(runner, store), writer)
    if result.commit is None:
        sys.exit(1)


def _commit(name: str) -> str:
    if found := repository.resolve([name]).get(name):
        return found
    remedy = " The clone is shallow: `git fetch --unshallow`." if repository.is_shallow() else ""
    raise PasstimeError(f"{name}: git knows no such commit.{remedy}")


def _say(line: str) -> None:
    click.echo(harmless(line), err=True)


def _tell(event: str, commit: str | None) -> None:
    named = f" {short_commit(commit)} {shortened(repository.describe(commit).subject, 50)}" if commit else ""
    _say(f"  {event}{named}")


def _tell_remaining(count: int) -> None:
    steps = counted(ceil(log2(count)), "step")
    _say(f"{count:,} commits left, about {steps}" if count > 1 else "Confirming")


def _explained(error: UnmeasurableError, store: Store, *, is_end: bool) -> PasstimeError:
    log, tail = store.log(error.commit), []
    if log.exists():
        with log.open("rb") as stream:
            stream.seek(max(stream.seek(0, os.SEEK_END) - 4096, 0))
            tail = stream.read().decode(errors="replace").splitlines()[-_SHOWN_LINES:]
    remedy = (
        "GOOD and BAD must both work, in a checkout that has only what git tracks. Name other files by"
        " absolute paths."
        if is_end
        else "That commit had worked before. The same command resumes the search."
    )
    return PasstimeError("\n".join([str(error), *tail, remedy]))


def _effort(runner: CommitRunner, store: Store) -> list[str]:
    made = f"{counted(runner.build_count, 'build')} and {counted(runner.run_count, 'run')}."
    if store.reused:
        made += f" {counted(store.reused, 'earlier run')} served too; --restart discards them."
    return [made, f"Profiles and logs are in {store.folder}."]


def _write(result: Bisection, judge: Judge, pattern: str | None, notes: list[str], writer: Writer) -> None:
    step, by_pass = result.step, result.step.by_pass()
    matched = judge.passes_in([*result.whole.base_runs, *result.whole.tip_runs])
    answer = Answer(result, by_pass, pattern, matched, repository.describe)
    compared = json_fields(by_pass, None, writer.top)
    fields = {
        "outcome": result.outcome,
        "commit": result.commit,
        "subject": result.commit and repository.describe(result.commit).subject,
        "ratio": step.ratio if result.commit else None,
        "total_ratio": result.whole.ratio,
        "step": {"base": step.base, "tip": step.tip, "ratio": step.ratio, "share": result.share},
        "candidates": result.candidates,
        "elsewhere": result.elsewhere,
        "skipped": [{"commit": commit, "reason": reason} for commit, reason in result.skipped.items()],
        **{key: compared[key] for key in ("base_runs", "new_runs", "work", "passes", "counters")},
    }
    writer.write(partial(page, answer, notes=notes), fields, csv_table(by_pass, None, writer.top))
