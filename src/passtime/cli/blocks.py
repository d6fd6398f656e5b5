"""`passtime blocks`."""

import shlex
from dataclasses import replace
from functools import partial
from typing import TextIO, get_args

import click

from passtime.analysis.blocks.lines import line_rows
from passtime.analysis.blocks.rankings import BlockReport, Order, block_report
from passtime.cli import html, options
from passtime.cli.emit import emit, terminal_for, warn
from passtime.cli.result import Writer, written
from passtime.model.profile import Profile
from passtime.readers.inputs import load
from passtime.reports.formats import text
from passtime.reports.formats.terminal import Terminal
from passtime.reports.html.block_document import document
from passtime.reports.pages import block_graph, block_listing, blocks
from passtime.reports.top import limit

_VIEWS = ["summary", *blocks.TABLES, *block_listing.VIEWS]
_MOST_NAMED = 10


def show_summary(profile: Profile, stream: TextIO, *, with_warnings: bool) -> None:
    """Print what `passtime blocks` prints when it is given no options."""
    page = blocks.page(block_report(profile), "summary", None)
    stream.write(text.render(page if with_warnings else replace(page, warnings=()), Terminal.of(stream)))
    stream.flush()


@click.command("blocks")
@options.inputs
@click.option(
    "--view",
    type=click.Choice(_VIEWS),
    help="What to show.  [default: summary; with --function, listing]",
)
@click.option(
    "--function",
    "patterns",
    metavar="NAME",
    multiple=True,
    help="Keep only a function: a name, FILE:NAME, or a glob of either. It can be repeated.",
)
@click.option(
    "--sort",
    "order",
    type=click.Choice(get_args(Order)),
    default="instructions",
    show_default=True,
    help="Rank by IR instructions executed, or by how often blocks ran.",
)
@options.strict
@written("dot", "html")
def command(
    inputs: tuple[str, ...],
    view: str | None,
    patterns: tuple[str, ...],
    order: Order,
    strict: bool,
    writer: Writer,
) -> None:
    """Show how often each basic block ran.

    An INPUT is a profile from `run --blocks`, or the output of `node --turbo-profiling`. Counts are summed
    over all inputs. The listing, the source and DOT show the hottest function, unless --function or --top
    chooses others.
    """
    if writer.form == "dot" and view is not None:
        raise click.UsageError("--format dot draws control-flow graphs, and takes no --view.")
    report = block_report(load(inputs, strict=strict), patterns, order)
    view = view or ("listing" if patterns else "summary")
    functions = report.functions[: limit(writer.top, _MOST_NAMED if patterns else 1)]
    if writer.form == "dot":
        warn(report.warnings)
        emit(block_graph.render(report, functions, is_whole=writer.top == 0), writer.output)
    elif writer.form == "html":
        html.write(partial(document, report, view), writer.top, writer.output, {"input": shlex.join(inputs)})
    elif writer.form == "json":
        writer.write(partial(blocks.page, report, "functions"), _fields(report, view, writer))
    elif view not in block_listing.VIEWS:
        writer.write(partial(blocks.page, report, view), {})
    else:
        is_fenced = writer.form == "markdown"
        terminal = Terminal() if is_fenced else terminal_for(writer.output)
        shown = block_listing.render(report, view, functions, writer.top, terminal)
        emit(block_listing.fenced(shown) if is_fenced else shown, writer.output, terminal.encoding)


def _fields(report: BlockReport, view: str, writer: Writer) -> dict[str, object]:
    functions = writer.cut(report.functions)
    return {
        "instructions": report.instructions,
        "block_runs": report.block_runs,
        "increments": report.increments,
        "functions": functions,
        **({"lines": line_rows(functions, report.sources)} if view == "source" else {}),
    }
