"""What a page holds. All but the sections' data is written as HTML, and reads without scripts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from passtime.model.measures import TIME, Measure
from passtime.reports.humanize import counted
from passtime.reports.page import Column, Page, Passage


class CardRow(NamedTuple):
    label: str
    name: str
    """In full, where the label is short."""
    amount: str
    share: str = ""
    bar: float | None = None
    """From 0 to 1."""
    aside: str = ""
    link: str | None = None
    """A section's key, a slash, and the index of a row of it."""


class Card(NamedTuple):
    """A few lines of the answer, at the top of the first section."""

    title: str
    legend: str
    rows: Sequence[CardRow]


class Section(NamedTuple):
    key: str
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
    start: str = ""
    """The link to open at, if not the first section."""
    has_charts: bool = True
    measure: Measure = TIME
    verdict: Sequence[str] = ()
    tone: str = "unsure"
    """Of the verdict: `worse`, `better` or `unsure`."""
    passages: Sequence[Passage] = ()
    """They open the first section."""


def of_passes(title: str, page: Page, view: str, data: Mapping[str, object], left_out: list[str]) -> Document:
    """A document of one section, with the headline, the notes and the warnings of `page`."""
    sections = [Section("passes", "Passes", view, data)]
    return Document(
        title, page.figures, sections, (), page.notes, page.warnings, left_out, measure=page.measure
    )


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
