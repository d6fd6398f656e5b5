"""A process's figures, stored by column so that a large build takes a few bytes a row."""

from array import array
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec import Struct, field

if TYPE_CHECKING:
    IntArray = array[int]
else:
    IntArray = array

UNKNOWN = -1
"""Stands for null in a column of counts or of an extra measure."""


def indices(values: Iterable[int] = ()) -> IntArray:
    return array("i", values)


def amounts(values: Iterable[int] = ()) -> IntArray:
    return array("q", values)


def capped(values: Iterable[int]) -> IntArray:
    """As `amounts`. Only damaged input has figures too large to store."""
    figures = values if isinstance(values, array) else list(values)
    try:
        return amounts(figures)
    except OverflowError:
        return amounts(min(figure, (1 << 63) - 1) for figure in figures)


class Times(Struct):
    """Flat time and entries for each node of a tree that the process reached."""

    node: IntArray = field(default_factory=indices)
    flat_ns: IntArray = field(default_factory=amounts)
    count: IntArray = field(default_factory=amounts)
    allocated_bytes: IntArray | None = None


class Tags(Struct):
    """The share of a call node's flat time and entries that fell under a node of the subject tree.

    A pair of nodes can have several rows, which add up.
    """

    node: IntArray = field(default_factory=indices)
    subject_node: IntArray = field(default_factory=indices)
    flat_ns: IntArray = field(default_factory=amounts)
    count: IntArray = field(default_factory=amounts)
    allocated_bytes: IntArray | None = None


class SubjectSums(Struct):
    """The subjects and the tags of all processes, with one row for each node or pair of nodes."""

    subjects: Times
    tags: Tags


class Stated(Struct):
    """Totals that the compiler gave without their place in the tree.

    The `excess` columns hold what each total has beyond the pass's spans in the same process, so the
    larger of the two, summed over processes, is the tree's cumulative figure plus the sum of the excess.
    """

    label: IntArray = field(default_factory=indices)
    total_ns: IntArray = field(default_factory=amounts)
    count: IntArray = field(default_factory=amounts)
    excess_ns: IntArray = field(default_factory=amounts)
    excess_count: IntArray = field(default_factory=amounts)


class Spans(Struct):
    """Single regions, for a timeline. Times count from the start of the process. A header's node is ROOT."""

    thread: IntArray = field(default_factory=indices)
    node: IntArray = field(default_factory=indices)
    subject_node: IntArray = field(default_factory=indices)
    start_ns: IntArray = field(default_factory=amounts)
    duration_ns: IntArray = field(default_factory=amounts)

    def append(self, thread: int, node: int, subject_node: int, start_ns: int, duration_ns: int) -> None:
        self.thread.append(thread)
        self.node.append(node)
        self.subject_node.append(subject_node)
        self.start_ns.append(start_ns)
        self.duration_ns.append(duration_ns)


_Table = TypeVar("_Table", Times, Tags)


def joined(table: _Table, more: _Table) -> _Table:
    """A new table with the rows of both. `more` knows no extra measure."""
    return type(table)(**{name: _joined_column(table, more, name) for name in table.__struct_fields__})


def _joined_column(table: Times | Tags, more: Times | Tags, name: str) -> Any:
    if (own := getattr(table, name)) is None:
        return None
    added = getattr(more, name) or amounts([UNKNOWN]) * len(more.node)
    try:
        return own + array(own.typecode, added)
    except OverflowError:  # a trace's columns are narrow where their figures fit
        return amounts(own) + added
