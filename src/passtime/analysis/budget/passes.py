"""The flat view: one row per pass."""

from collections import Counter
from collections.abc import Callable, Iterator
from operator import attrgetter

from msgspec import Struct

from passtime.analysis.calls import Calls
from passtime.analysis.query import Query
from passtime.analysis.selection import Selection
from passtime.model.columns import distinct
from passtime.model.sums import add_up, add_up_known, plus, totals_by_key


class PassRow(Struct, frozen=True):
    tool: str
    name: str
    flat_ns: int | None
    """None for a pass that has only stated totals."""
    cumulative_ns: int
    count: int | None
    extras: dict[str, int | None]
    """By `Measure.field`."""

    @property
    def own_ns(self) -> int:
        """The flat time, or the cumulative time where there is none."""
        return self.cumulative_ns if self.flat_ns is None else self.flat_ns


class Excess(Struct, frozen=True):
    """What a pass's stated totals have beyond its spans. The label is one of the selection's names."""

    label: int
    ns: int
    count: int | None


def stated_excess(selection: Selection) -> Iterator[Excess]:
    """One item for each of the profile's passes that has a stated total and is not hidden."""
    tables = [p.stated for p in selection.profile.processes if p.stated.label and selection.takes_whole(p)]
    labels = distinct(len(selection.labels), [table.label for table in tables])
    times = add_up(labels, ((table.label, table.excess_ns) for table in tables))
    counts = add_up_known(labels, ((table.label, table.excess_count) for table in tables))
    for old in labels:
        if selection.labels[old] not in selection.hidden:
            yield Excess(selection.labels[old], times[old], counts[old])


def stated_warnings(selection: Selection, excess: list[Excess]) -> Iterator[str]:
    """What a query cannot get right because a stated total has no place in the tree."""
    if selection.focused and _has_totals_left_out(selection):
        yield (
            "Stated totals do not say where they nest, so only those of the focused passes are used. "
            "The cumulative times of the other passes may be too low."
        )
    sources = Counter(selection.labels)
    joined = {selection.names.passes[e.label].name for e in excess if e.ns and sources[e.label] > 1}
    for name in sorted(joined):
        yield f"The passes renamed to {name!r} have stated totals. Time that they share is counted twice."


def _has_totals_left_out(selection: Selection) -> bool:
    """In a trace that hides nothing, what totals have beyond spans is only rounding."""
    unwanted = selection.focused | selection.hidden
    return any(
        ns and selection.labels[label] not in unwanted
        for process in selection.profile.processes
        if process.hidden_ns != 0 and selection.takes_whole(process) and selection.reaches(process)
        for label, ns in zip(process.stated.label, process.stated.excess_ns, strict=True)
    )


def pass_rows(selection: Selection, calls: Calls, excess: list[Excess]) -> list[PassRow]:
    labels = calls.tree.labels
    flat, cumulative = add_up(labels, [(labels, calls.flat_ns)]), calls.tree.cumulative(calls.flat_ns)
    counts = totals_by_key(zip(labels, calls.count, strict=True))
    extras = {m.field: totals_by_key(zip(labels, column, strict=True)) for m, column in calls.extras.items()}
    for item in excess:
        if not selection.focused or item.label in selection.focused:
            cumulative[item.label] = cumulative.get(item.label, 0) + item.ns
            counts[item.label] = plus(counts.get(item.label, 0), item.count)
    rows = []
    for label, count in counts.items():
        own = {field: sums.get(label) for field, sums in extras.items()}
        rows.append(PassRow(*selection.names.passes[label], flat.get(label), cumulative[label], count, own))
    size = _sorting_figure(selection.query)
    return sorted(rows, key=lambda r: (1 if (n := size(r)) is None else -n, -r.cumulative_ns, r.tool, r.name))


def _sorting_figure(query: Query) -> Callable[[PassRow], int | None]:
    if extra := query.sorting_extra:
        return lambda row: row.extras[extra.field]
    return attrgetter({"cumulative": "cumulative_ns", "count": "count"}.get(query.order, "own_ns"))
