"""What `compare` and `bench` have in common: their options, their output and their exit statuses."""

import re
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial, wraps
from math import inf
from typing import Any

import click

from passtime.analysis.decisions.comparison import Comparison
from passtime.analysis.decisions.gate import decide
from passtime.analysis.decisions.samples import Sample, sample
from passtime.analysis.query import Query
from passtime.cli import html, options
from passtime.cli.result import Writer
from passtime.errors import PasstimeError
from passtime.model.measures import COUNT, EXTRAS, TIME, Measure
from passtime.model.profile import Profile
from passtime.reports.html.comparison_document import document
from passtime.reports.humanize import harmless
from passtime.reports.pages.comparison import page
from passtime.reports.pages.comparison_data import csv_table, json_fields
from passtime.reports.pages.comparison_verdict import verdict

FAILED, INCONCLUSIVE = 1, 3
"""Exit statuses."""

_MEASURES = {measure.name: measure for measure in (COUNT, *EXTRAS)}


@dataclass(frozen=True)
class Question:
    query: Query
    measure: Measure | None
    """None for that of the clock."""
    fail_above: float | None
    require_verdict: bool

    def sample(self, profile: Profile, origin: str) -> Sample:
        """An error names `origin`, since it may be true of one side only."""
        try:
            return sample(profile, self.query, self.measure)
        except PasstimeError as error:
            raise PasstimeError(f"{origin}: {error}") from error


def percentage(text: str) -> float:
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)%?", text) or (value := float(text.removesuffix("%"))) == inf:
        raise ValueError(f"{text!r} is not a percentage, such as 5.")
    return value


def asks_question(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that say what to compare and how to judge it. The command gets them as `question`."""

    @click.option(
        "--fail-above",
        metavar="PERCENT",
        type=percentage,
        help="Exit with 1 if the whole, or a pass that is 1% of it, is surely slower and by more than this.",
    )
    @click.option("--require-verdict", is_flag=True, help="Exit with 3 if the runs cannot decide the gate.")
    @options.by
    @options.focus
    @options.hide
    @options.rename
    @click.option(
        "--measure",
        type=click.Choice([TIME.name, *_MEASURES]),
        default=TIME.name,
        show_default=True,
        help="Compare the clock's figures, how often passes are entered, or the memory that they allocate.",
    )
    @wraps(function)
    def command(fail_above: float | None, require_verdict: bool, measure: str, **others: Any) -> None:
        if require_verdict and fail_above is None:
            raise click.UsageError("--require-verdict needs a gate. Set one with --fail-above PERCENT.")
        query = Query(**{key: others.pop(key) for key in ("by", "focus", "hide", "rename")})
        function(question=Question(query, _MEASURES.get(measure), fail_above, require_verdict), **others)

    return command


def conclude(
    result: Comparison,
    question: Question,
    writer: Writer,
    sides: Mapping[str, str],
    notes: Sequence[str] = (),
) -> None:
    """Write a comparison, and exit with the status of its gate."""
    decision = None if question.fail_above is None else decide(result, question.fail_above)
    if writer.form == "html":
        html.write(
            partial(document, result, decision=decision, notes=notes), writer.top, writer.output, sides
        )
    else:
        fields = json_fields(result, decision, writer.top) if writer.form == "json" else {}
        table = csv_table(result, decision, writer.top) if writer.form == "csv" else None
        writer.write(partial(page, result, decision=decision, notes=notes), fields, table)
    if decision is None:
        return
    # A CI log should say why the job failed, wherever the report went.
    if not writer.is_for_people or writer.form == "html" or writer.output not in (None, "-"):
        click.echo(harmless(" ".join(verdict(result, decision))), err=True)
    if decision.outcome == "fail":
        sys.exit(FAILED)
    if decision.outcome == "inconclusive" and question.require_verdict:
        sys.exit(INCONCLUSIVE)
