"""The answer of `bisect`, for people."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from msgspec.structs import replace

from passtime.analysis.decisions.bisection import Bisection
from passtime.analysis.decisions.comparison import Comparison
from passtime.analysis.decisions.judge import Change
from passtime.model.commits import Commit
from passtime.model.measures import TIME
from passtime.model.names import Pass
from passtime.reports.humanize import counted
from passtime.reports.page import Column, Page, Table, Unit
from passtime.reports.pages import comparison
from passtime.reports.pages.history import short_commit
from passtime.reports.top import few_warnings, limit

_COMMITS, _PASSES = 10, 10


@dataclass(frozen=True)
class Answer:
    result: Bisection
    by_pass: Comparison
    """Over the result's step."""
    pattern: str | None
    matched: Collection[Pass]
    describe: Callable[[str], Commit]


def page(answer: Answer, top: int | None, notes: Collection[str] = ()) -> Page:
    result, passes = answer.result, _passes(answer, top)
    tables = list(passes.tables)
    if result.outcome in ("found", "range", "spread"):
        tables.insert(0, _commits(answer, top))
    if result.elsewhere:
        tables.append(_elsewhere(result))
    figures = [*_place(result), ("flat" if answer.pattern else "work", _change(answer, result.step))]
    if (result.step.base, result.step.tip) != (result.whole.base, result.whole.tip):
        figures.append(("GOOD to BAD", _percent(result.whole.ratio)))
    warnings = few_warnings([*_skipped(result), *answer.by_pass.warnings], top)
    verdict = [_verdict(answer), *_explanation(answer)]
    return Page(None, figures, tables, [*passes.notes, *notes], warnings, passes.measure, verdict=verdict)


def _verdict(answer: Answer) -> str:
    result, cost = answer.result, answer.pattern or "the whole"
    if result.outcome == "not slower":
        word = "faster" if result.whole.cost.verdict == "faster" else "not surely slower"
        return f"Nothing to find: {cost} is {word} in BAD than in GOOD."
    others = ", and others did too" if result.elsewhere else ""
    return {
        "found": f"Commit {short_commit(result.step.tip)} made {cost} slower{others}.",
        "range": f"One of {len(result.candidates):,} commits made {cost} slower.",
        "spread": f"The growth of {cost} is spread over several commits. This is the largest step found.",
        "unconfirmed": f"No one commit surely made {cost} slower.",
        "not an ancestor": "Nothing to find: the difference comes from GOOD's own branch.",
    }[result.outcome]


def _place(result: Bisection) -> list[tuple[str, str]]:
    if result.commit or len(result.candidates) == 1:  # the table names it
        return []
    return [("commits", _span(result.step.base, result.step.tip))]


def _span(base: str, tip: str) -> str:
    return f"{short_commit(base)}..{short_commit(tip)}"


def _percent(ratio: float | None) -> str:
    return "new" if ratio is None else f"{ratio - 1:+.{2 if abs(ratio - 1) < 0.01 else 1}%}"


def _change(answer: Answer, change: Change) -> str:
    before, after = map(answer.by_pass.measure.show, (change.cost.base_ns, change.cost.new_ns or 0))
    return f"{before} to {after}" + (f", {_percent(change.ratio)}" if change.ratio else "")


def _commits(answer: Answer, top: int | None) -> Table:
    """The latest first, as git lists them."""
    hashes = [answer.result.commit] if answer.result.commit else answer.result.candidates[::-1]
    rows = list(map(answer.describe, hashes[: limit(top, _COMMITS)]))
    columns = [
        Column("hash", "commit", Unit.TEXT, lambda row: short_commit(row.hash)),
        Column("date", "date", Unit.TEXT, spare=1),
        Column("author", "author", Unit.TEXT, spare=2),
        Column("subject", "subject", Unit.NAME, fair_width=min(max(len(row.subject) for row in rows), 70)),
    ]
    more = len(hashes) - len(rows)
    return Table(columns, rows, [{"subject": f"({counted(more, 'more commit')})"}] if more else [])


def _passes(answer: Answer, top: int | None) -> Page:
    """Those that changed or were asked about. Failing those, the ones that moved most."""
    every = answer.by_pass.passes
    rows = [row for row in every if row.has_changed or (row.tool, row.name) in answer.matched]
    shown = every if top == 0 or not rows else rows
    return comparison.page(replace(answer.by_pass, passes=shown), _PASSES if top is None else top)


def _elsewhere(result: Bisection) -> Table:
    columns = [
        Column("commits", "also slower", Unit.NAME, lambda row: _span(row.base, row.tip)),
        Column("commit_count", "commits", Unit.COUNT),
        Column("ratio", "change", Unit.NUMBER, lambda row: _percent(row.ratio)),
        Column("share", "% growth", Unit.SHARE),
    ]
    return Table(columns, result.elsewhere)


def _explanation(answer: Answer) -> Iterator[str]:
    result, step = answer.result, answer.result.step
    runs = f"{counted(len(step.tip_runs), 'run')} of each"
    if result.outcome in ("found", "range", "spread"):
        is_single = result.commit or len(result.candidates) == 1
        against = f"{'its parent ' if is_single else ''}{short_commit(step.base)}"
        yield f"Confirmed against {against}, by {runs}."
        yield f"It is {'all' if (result.share or 0) > 0.95 else f'about {result.share:.0%}'} of the growth."
    if result.outcome == "range":
        yield "The commits that could tell them apart cannot be measured."
    if result.commit and len(result.candidates) > 1:
        yield (
            f"It is a merge of {counted(len(result.candidates) - 1, 'commit')}, none of which surely explains"
            " the growth alone."
        )
    if result.merges:
        yield f"It came in with the merge {short_commit(result.merges[0])}."
    if result.elsewhere:
        yield "For the rest, bisect between the ends of a row of `also slower`."
    if result.outcome == "unconfirmed":
        yield (
            f"The growth is within these {counted(len(result.candidates), 'commit')}, but it is spread over"
            " several of them, or noise misled the search."
        )
    if result.outcome == "not an ancestor":
        yield "BAD does not descend from GOOD, and is not surely slower than the commit where they part."
    if result.outcome == "not slower" and not result.whole.cost.has_changed:
        yield (
            f"That is by {runs}. If you expected a change, check that the command uses the compiler in its"
            " own checkout, by a relative path, and that --build writes nowhere else."
        )
    if result.outcome in ("unconfirmed", "not slower") and answer.by_pass.measure is TIME:
        yield "More --runs, or --clock instructions, can tell smaller changes."


def _skipped(result: Bisection) -> Iterator[str]:
    if result.skipped:
        commit, reason = next(iter(result.skipped.items()))
        count = counted(len(result.skipped), "commit")
        yield f"{count} could not be measured. At {short_commit(commit)}, {reason}"
