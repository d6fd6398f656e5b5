"""What a page holds. All but the sections' data is written as HTML, and reads without scripts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from passtime.model.measures import TIME, Measure
from passtime.reports.humanize import counted
from passtime.reports.page import Column, Passage


class Link(NamedTuple):
    name: str
    """In full."""
    label: str
    href: str | None
    """None if the page has no row for it."""

    def fields(self) -> dict[str, object]:
        return {"name": self.name, "label": self.label, "href": self.href}


class Explained(NamedTuple):
    """A remedy."""

    passage: Passage
    files: Sequence[Link]
    more_files: int


class CardRow(NamedTuple):
    link: Link
    amount: str
    share: str = ""
    bar: float | None = None
    """From 0 to 1."""
    aside: str = ""


class Card(NamedTuple):
    """A few lines of the answer, at the top of the first section."""

    title: str
    legend: str
    rows: Sequence[CardRow]


class Section(NamedTuple):
    key: str
    """Its name in addresses."""
    title: str
    view: str
    data: Mapping[str, object]


@dataclass(frozen=True)
class Document:
    title: str
    figures: Sequence[tuple[str, str]]
    sections: Sequence[Section]
    cards: Sequence[Card] = ()
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    left_out: Sequence[str] = ()
    """Such as `12 of 2,012 passes`."""
    kept: str = ""
    """How the rows that are not left out were chosen."""
    start: str = ""
    """The address to open at, if not the first section."""
    has_charts: bool = True
    measure: Measure = TIME
    verdict: Sequence[str] = ()
    tone: str = "unsure"
    """Of the verdict: `worse`, `better` or `unsure`."""
    remedies: Sequence[Explained] = ()
    """They open the first section."""


def described(columns: Sequence[Column]) -> list[dict[str, object]]:
    """Columns of figures, as `givenColumns` in the scripts takes them."""
    return [
        {
            "key": column.key,
            "title": column.title,
            "unit": column.unit if isinstance(column.unit, Measure) else column.unit.name,
            "rank": "minor" if column.is_minor else "lesser" if column.spare else None,
        }
        for column in columns
    ]


def omission(kept: int, total: int, noun: str) -> list[str]:
    """An item for `left_out`, or none."""
    return [f"{total - kept:,} of {counted(total, noun)}"] if kept < total else []
