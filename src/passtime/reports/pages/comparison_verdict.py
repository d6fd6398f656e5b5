"""The answer of a comparison, in a few sentences."""

from collections.abc import Iterator, Sequence

from passtime.analysis.decisions.comparison import Comparison, Difference
from passtime.analysis.decisions.gate import LEAST_SHARE, Decision
from passtime.model.measures import ALLOCATION, COUNT, TIME, Measure
from passtime.reports.humanize import counted
from passtime.reports.short_names import short_name

_MOST_NAMES = 3
_LONGEST_NAME = 60
_WORDS: dict[Measure, dict[str, str]] = {
    COUNT: {"slower": "higher", "faster": "lower"},
    ALLOCATION: {"slower": "larger", "faster": "smaller"},
}


def verdict(result: Comparison, decision: Decision | None) -> list[str]:
    if not result.new_runs:
        return ["Inconclusive: a gate needs two commands to compare."] if decision else []
    if decision is None:
        of_blocks, of_time = list(_executed(result)), [_whole(result), *_parts(result)]
        if result.is_of_blocks:
            return [*of_blocks, *(of_time if result.whole.interval_ns else ())]
        return [*of_time, *of_blocks]
    slower = f"{word('slower', result.measure)} by more than {decision.percent:g}%"
    if decision.outcome == "fail":
        causes = _parts(result) if decision.failing == [result.whole] else ()
        return [f"Failed: {slower}: {_listed(result, decision.failing)}.", _whole(result), *causes]
    if decision.outcome == "pass":
        least = f"{LEAST_SHARE:.0%} or more of {whole_name(result)}"
        return [f"Passed: nothing that is {least} is {slower}.", _whole(result), *_parts(result)]
    if not decision.undecided:
        return ["Inconclusive: neither side measured anything."]
    doubtful = _listed(result, decision.undecided, with_changes=False)
    return [
        f"Inconclusive: the runs cannot rule out a change of {decision.percent:g}% in {doubtful}.",
        _remedy(result, decision),
        _whole(result),
        *_parts(result),
    ]


def word(of_time: str, measure: Measure) -> str:
    """A row's verdict, as it is said of this measure."""
    return _WORDS.get(measure, {}).get(of_time, of_time)


def whole_name(result: Comparison) -> str:
    if result.measure in _WORDS:
        return f"the total {result.measure.name}"
    return "the focus" if result.query.focus else "the work" if result.work else "all passes' sum"


def change(result: Comparison, row: Difference) -> str:
    if not row.base_ns:
        return f"{'+' * (row.change_ns >= 0)}{result.measure.show(row.change_ns)}"
    # With the machine's drift left out, an estimate can be more than all that there was.
    return share(result, max(row.change_ns / row.base_ns, -1))


def share(result: Comparison, amount: float, sign: str = "+") -> str:
    """A measure that repeats can tell hundredths of a percent."""
    decimals = 2 if result.repeats and abs(amount) < 0.1 else 0 if abs(amount) >= 10 else 1
    return f"{amount:{sign}z,.{decimals}%}"


def _whole(result: Comparison) -> str:
    row, name = result.whole, whole_name(result).capitalize()
    amount = change(result, row)
    if row.interval_ns and row.base_ns and result.noise[row].error:
        low, high = (share(result, end / row.base_ns) for end in row.interval_ns)
        amount += f" (from {low} to {high})"
    if row.has_changed:
        return f"{name} is {word(row.verdict, result.measure)}: {amount}."
    if row.interval_ns is None:
        return f"{name} differs by {amount}, which may be noise."
    return f"{name} shows no {'sure ' if result.noise[row].error else ''}change: {amount}."


def _executed(result: Comparison) -> Iterator[str]:
    base, change = sum(row.base for row in result.functions), sum(row.change for row in result.functions)
    if not base:
        return
    if not any(row.has_changed for row in (*result.functions, *result.lines)):
        yield f"No function executed more or fewer {result.executed_unit}."
        return
    unit = result.executed_unit[0].upper() + result.executed_unit[1:]
    yield f"{unit} executed: {change / base:+z.2%} ({base:,.0f} to {base + change:,.0f})."


def _parts(result: Comparison) -> Iterator[str]:
    rows = result.passes if result.subjects is None else result.subjects
    for kind in ("slower", "faster"):
        if changed := [row for row in rows if row.verdict == kind]:
            yield f"{word(kind, result.measure).capitalize()}: {_listed(result, changed)}."


def _remedy(result: Comparison, decision: Decision) -> str:
    if decision.runs_needed:
        remedy = f"About {counted(decision.runs_needed, 'run')} a side would decide."
    elif result.repeats:
        remedy = "More runs would not decide: the threshold is finer than the figures repeat."
    else:
        remedy = "More runs would not decide: the clock is too coarse, or a change is too near the threshold."
    return f"{remedy} With `--clock instructions`, one run is enough." if result.measure is TIME else remedy


def _listed(result: Comparison, rows: Sequence[Difference], with_changes: bool = True) -> str:
    def told(row: Difference) -> str:
        name = whole_name(result) if row is result.whole else short_name(row.name, _LONGEST_NAME)
        mark = "new, " if row.presence == "new" else ""
        return f"{name} ({mark}{change(result, row)})" if with_changes else name

    more = len(rows) - _MOST_NAMES
    return ", ".join(map(told, rows[:_MOST_NAMES])) + (f" and {more:,} more" if more > 0 else "")
