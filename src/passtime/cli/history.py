"""`passtime history`."""

import platform
import sys
from functools import partial
from typing import TYPE_CHECKING

import click

from passtime import history as database
from passtime.analysis.decisions.samples import sample, without_phases
from passtime.analysis.patterns import match_passes
from passtime.cli import html, options
from passtime.cli.emit import terminal_for
from passtime.cli.result import Writer, written
from passtime.errors import PasstimeError
from passtime.git.commands import GitError, git
from passtime.model.lineage import printable
from passtime.model.names import Pass
from passtime.readers.inputs import load
from passtime.reports.formats.json import record

if TYPE_CHECKING:
    from passtime.analysis.decisions.trends import History

_db = click.option("--db", metavar="FILE", default="passtime.db", show_default=True, help="The database.")
_any_series = click.option("--series", metavar="NAME", help="One series.  [default: all]")


@click.group("history")
def command() -> None:
    """Track passes over commits."""


@command.command("add")
@options.inputs
@_db
@click.option("--series", metavar="NAME", default="default", show_default=True, help="What was built.")
@click.option("--commit", metavar="REV", help="The compiler's revision.  [default: that of this checkout]")
@options.strict
def add(inputs: tuple[str, ...], db: str, series: str, commit: str | None, strict: bool) -> None:
    """Store one run. Several inputs are summed into it; add again for more runs of a commit."""
    commit = commit or _checked_out()
    profile = load(inputs, strict=strict)
    hosts = sorted({run.host.name for run in profile.runs if run.host}) or [printable(platform.node())]
    run = sample(profile)  # Another commit's run may choose other phases.
    database.add(db, series, commit, ", ".join(hosts), without_phases(run, run.phases))


def _checked_out() -> str:
    try:
        return git("rev-parse", "HEAD")
    except GitError:
        raise PasstimeError("This is not a git checkout with a commit. Give --commit.") from None


@command.command("show")
@_db
@_any_series
@click.option("--pass", "patterns", metavar="PASS", multiple=True, help="Show only these passes.")
@written("html")
def show(db: str, series: str | None, patterns: tuple[str, ...], writer: Writer) -> None:
    """Draw each pass's trend."""
    from passtime.reports.pages import history

    histories = _histories(db, series)
    if patterns:
        keys = sorted({Pass(trend.tool, trend.name) for each in histories for trend in each.trends})
        chosen = {keys[label] for pattern in patterns for label in match_passes(keys, pattern)}
        for each in histories:
            each.trends[:] = [trend for trend in each.trends if (trend.tool, trend.name) in chosen]
    if writer.form == "html":
        from passtime.reports.html.history_document import document

        if len({each.measure for each in histories}) > 1:
            raise PasstimeError("The series count unlike things, and a page has one unit. Give --series.")
        html.write(partial(document, histories), writer.top, writer.output, {"database": db})
        return
    can_draw = writer.form != "text" or terminal_for(writer.output).printable(history.RAMP) == history.RAMP
    ramp = history.RAMP if can_draw else history.ASCII_RAMP
    shown = [
        record(
            {"name": each.series, "commits": each.commits, "passes": writer.cut(each.trends)}, each.measure
        )
        for each in histories
    ]
    writer.write(partial(history.trends_page, histories, ramp=ramp), {"series": shown})


@command.command("check")
@_db
@_any_series
@click.option(
    "--last", metavar="N", type=click.IntRange(min=1), help="Report only steps in the last N commits."
)
@written("csv")
def check(db: str, series: str | None, last: int | None, writer: Writer) -> None:
    """Find the commits at which a pass changed. Exits with 1 if any became slower."""
    from passtime.reports.pages.history import changes_page

    histories = _histories(db, series)
    changes = [c for each in histories for c in each.changes if c.commit in each.commits[-(last or 0) :]]
    measures = {each.series: each.measure for each in histories}
    shown = [record(change, measures[change.series]) for change in changes[-(writer.top or 0) :]]
    writer.write(partial(changes_page, histories, changes), {"changes": shown})
    if any(change.ratio > 1 for change in changes):
        sys.exit(1)


def _histories(db: str, series: str | None) -> "list[History]":
    from passtime.analysis.decisions import trends  # scipy is slow to load, and `add` does not need it

    return [trends.history(name, *found) for name, found in database.read(db, series).items()]
