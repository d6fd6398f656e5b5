"""`passtime report`."""

import shlex
from functools import partial
from typing import Any, get_args

import click

from passtime.analysis.budget.totals import budget
from passtime.analysis.kinds import HEADER
from passtime.analysis.query import ORDERS, Query, View
from passtime.cli import config, html, options
from passtime.cli.emit import emit_data, warn
from passtime.cli.result import Writer, written
from passtime.model.measures import EXTRAS
from passtime.readers.inputs import load
from passtime.reports.formats import csv, json
from passtime.reports.humanize import harmless
from passtime.reports.pages.budget import VIEW_ROWS, page, project_note
from passtime.reports.pages.budget_tables import tables
from passtime.reports.top import limit


@click.command("report")
@options.inputs
@click.option("--view", type=click.Choice(get_args(View)), help="The table to show.  [default: flat]")
@options.by
@click.option("--callers", metavar="PASS", help="Show which passes a pass is entered from.")
@options.focus
@click.option(
    "--subject",
    "subjects",
    metavar="KIND=GLOB",
    type=options.subject_pattern,
    multiple=True,
    help="Keep only the time spent on a subject.",
)
@options.hide
@options.rename
@config.switch
@click.option("--show-wrappers", is_flag=True, help="Show the passes that only run other passes.")
@click.option(
    "--sort",
    "order",
    type=click.Choice([*ORDERS, *(measure.name for measure in EXTRAS)]),
    help="The order of passes and subjects.  [default: flat; for headers, cumulative]",
)
@click.option(
    "--wall",
    "wall_ns",
    metavar="DURATION",
    type=options.duration_ns,
    help="The wall time, for a source that lacks it: 10.1s, 1m30s.",
)
@options.strict
@options.unit
@written("csv", "html", note="JSON and CSV hold every row.")
def command(
    inputs: tuple[str, ...],
    no_config: bool,
    show_wrappers: bool,
    strict: bool,
    unit_ns: int,
    writer: Writer,
    **asked: Any,
) -> None:
    """Show where the time went.

    An INPUT is a profile file, a folder to search, or - for standard input. A PASS is a name, tool:name,
    or a glob of either. --focus, --subject, --hide and --rename can be repeated.
    """
    asked["order"] = asked["order"] or ("cumulative" if asked["by"] == HEADER else "flat")
    asked["project"] = config.load(no_config).rules
    query = Query(**asked, hide_wrappers=writer.is_for_people and not show_wrappers)
    if writer.form == "csv" and sum(table is not None for table in (query.view, query.by, query.callers)) > 1:
        raise click.UsageError("CSV holds one table. Give only one of --view, --by and --callers.")
    if query.order == "rebuild" and query.by != HEADER:
        raise click.UsageError("Only headers have a cost of rebuilding. Add --by header.")
    profile = load(inputs, strict=strict, unit_ns=unit_ns)
    if writer.form == "html":
        from passtime.reports.html.budget_document import BudgetDocument  # scipy is slow to load

        html.write(
            BudgetDocument(profile, query, top=writer.top),
            writer.top,
            writer.output,
            {"input": shlex.join(inputs)},
        )
        return
    rows = limit(writer.top)
    result = budget(profile, query, limit(writer.top, VIEW_ROWS) if writer.is_for_people else rows)
    if writer.form == "json":
        fields = json.budget_fields(result, rows)
        emit_data(json.render(fields, result.warnings, result.measure), writer.output)
    elif writer.form == "csv":
        warn(result.warnings)
        if note := project_note(result):
            click.echo(harmless(note), err=True)
        emit_data(csv.render(next(tables(result, rows))), writer.output)
    elif writer.top is None and query == Query(
        hide_wrappers=True, project=query.project, wall_ns=query.wall_ns
    ):
        from passtime.reports.pages import overview  # advice is slow to load

        writer.write(lambda _: overview.page(profile, result, shlex.join(inputs)), {})
    else:
        writer.write(partial(page, result), {})
