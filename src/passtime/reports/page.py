"""What a command has to show, apart from any format. The text, Markdown and CSV formats render it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from passtime.model.measures import TIME, Measure

Cell = str | int | float | None


class Unit(Enum):
    NAME = auto()
    """Text that tells the rows apart. It is shortened to fit, and never dropped."""
    TEXT = auto()
    NUMBER = auto()
    """An integer that is no amount, such as a pid."""
    COUNT = auto()
    SHARE = auto()
    """A fraction of a whole, which the column's title must name."""
    BAR = auto()
    """An amount, drawn in proportion to the largest of its column."""


@dataclass(frozen=True)
class Column:
    key: str
    """The attribute of a row that holds the cell unless `value` is given, and the heading in CSV."""
    title: str | None
    """The heading for people, or None for a column that only CSV has."""
    unit: Unit | Measure
    value: Callable[[Any], Cell] | None = None
    in_csv: bool = True
    spare: int = 0
    """Where room is short, the columns with the highest number go first. Those with 0 stay."""
    fair_width: int = 28
    """For a name, the room on a terminal of usual width for which spare columns are given up."""
    is_minor: bool = False
    """On an HTML page, narrow windows lose these columns first, and then the spare ones."""

    def cell(self, row: object) -> Cell:
        cell: Cell = getattr(row, self.key) if self.value is None else self.value(row)
        return cell


@dataclass(frozen=True)
class Table:
    columns: Sequence[Column]
    rows: Sequence[object]
    rest: Sequence[Mapping[str, Cell]] = ()
    """Rows that sum up what the others leave out, by column key. They are for people only."""
    depths: Sequence[int] = ()
    """For a tree, how far to indent each row's name."""
    empty: str = "Nothing to show."

    def for_people(self) -> list[tuple[Column, list[Cell]]]:
        """The titled columns that know anything, each with the cells of the rows and then of the rest."""
        filled = [
            (column, [*map(column.cell, self.rows), *(row.get(column.key, "") for row in self.rest)])
            for column in self.columns
            if column.title is not None
        ]
        return [(column, cells) for column, cells in filled if any(c not in (None, "") for c in cells)]


class Unbroken(str):
    """A note that is meant to be copied, and so is never wrapped."""


class Passage(NamedTuple):
    title: str
    sentences: Sequence[str]


@dataclass(frozen=True)
class Page:
    title: str | None
    figures: Sequence[tuple[str, str]]
    """The headline, as pairs of a label and a value."""
    tables: Sequence[Table]
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    measure: Measure = TIME
    """That of the costs."""
    verdict: Sequence[str] = ()
    """The answer in words, before all else: a sentence, and then what supports it."""
    passages: Sequence[Passage] = ()
    """They follow the tables."""
