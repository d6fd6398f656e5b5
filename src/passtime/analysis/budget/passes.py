"""The flat view: one row per pass."""

from collections import Counter
from collections.abc import Iterator

from msgspec import Struct

from passtime.analysis.calls import Calls, plus
from passtime.analysis.query import Order
from passtime.analysis.selection import Selection
from passtime.model.tables import add_up, add_up_known


class PassRow(Struct, frozen=True):
    tool: str
    name: str
    flat_ns: int | None
    """None for a pass that has only stated totals."""
    cumulative_ns: int
    count: int | None
    allocated_bytes: int | None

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
    size = len(selection.labels)
    tables = [p.stated for p in selection.profile.processes if p.stated.label and selection.takes_whole(p)]
    times = add_up(size, ((table.label, table.excess_ns) for table in tables))
    counts = add_up_known(size, ((table.label, table.excess_count) for table in tables))
    for old in set().union(*(table.label for table in tables)):
        if selection.labels[old] not in selection.hidden:
            yield Excess(selection.labels[old], times[old], counts[old])


def stated_doubts(selection: Selection, excess: list[Excess]) -> Iterator[str]:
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
    flat: dict[int, int] = {}
    counts: dict[int, int | None] = {}
    allocated: dict[int, int | None] = {}
    for node, label in enumerate(calls.tree.labels):
        flat[label] = flat.get(label, 0) + calls.flat_ns[node]
        counts[label] = plus(counts.get(label, 0), calls.count[node])
        allocated[label] = plus(allocated.get(label, 0), calls.allocated_bytes[node])
    cumulative = calls.tree.cumulative(calls.flat_ns)
    for item in excess:
        if not selection.focused or item.label in selection.focused:
            cumulative[item.label] += item.ns
            counts[item.label] = plus(counts.get(item.label, 0), item.count)
    rows = [
        PassRow(*selection.names.passes[label], flat.get(label), cumulative[label], n, allocated.get(label))
        for label, n in counts.items()
    ]
    order = selection.query.order
    return sorted(rows, key=lambda row: (-_size(row, order), -row.cumulative_ns, row.tool, row.name))


def _size(row: PassRow, order: Order) -> int:
    sizes = {
        "flat": row.own_ns,
        "cumulative": row.cumulative_ns,
        "count": row.count,
        "allocation": row.allocated_bytes,
    }
    size = sizes[order]
    return -1 if size is None else size
