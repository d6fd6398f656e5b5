"""A remedy, and the changes that remedies make."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from passtime.analysis.advice.build import Unit
from passtime.analysis.advice.scanning import Directive

Kind = Literal["pch", "unity", "include", "template", "flag", "linker", "split", "rebuild"]
Status = Literal["predicted", "measured", "no gain", "does not compile"]


@dataclass(frozen=True)
class Project:
    """What is known beside the profile. Files have the profile's names."""

    read: Callable[[str], str | None] = lambda _: None
    is_stable: Callable[[str], bool] = lambda _: False
    """Whether a file is known to change seldom."""
    is_generated: Callable[[str], bool] = lambda _: False
    changes: Mapping[str, int] = field(default_factory=dict)
    """For each file, how many of the latest `commits` have changed it."""
    commits: int = 0
    linkers: Sequence[str] = ()
    """The faster ones that are installed, the fastest first."""


@dataclass
class Header:
    """One to precompile, for compiles with the same flags."""

    units: list[Unit]
    includes: list[str]
    """Each is `<name>`, or the name of a file of the project."""
    build_ns: int


@dataclass
class Precompile:
    headers: list[Header]


@dataclass
class Unity:
    batches: list[list[Unit]]


@dataclass
class Edit:
    texts: dict[str, tuple[str, str]]
    """By file, what it has and what it is to have."""
    units: list[Unit]
    lines: dict[str, Directive] = field(default_factory=dict)
    """If it only drops an #include from some source files, those lines. Any of them can be left out."""


@dataclass
class AddFlag:
    flag: str
    units: list[Unit]


@dataclass
class Relink:
    linker: str
    links: list[int]
    """The indices of the processes."""


Change = Precompile | Unity | Edit | AddFlag | Relink


@dataclass(eq=False)
class Remedy:
    kind: Kind
    title: str
    """What to do."""
    files: list[str]
    why: str
    cost: str
    """What the user pays for it."""
    saved_ns: dict[int, int] = field(default_factory=dict)
    """The predicted work saved, by process. It is empty if the remedy saves no work that can be foretold."""
    change: Change | None = None
    notes: list[str] = field(default_factory=list)
    wall_saved_ns: int | None = None

    status: Status = "predicted"
    measured_saved_ns: int | None = None
    measured_range_ns: tuple[int, int] | None = None
    unchecked: list[str] = field(default_factory=list)
    """After a trial, the files that were not compiled with it."""
    written: list[str] = field(default_factory=list)
    apply_in: str | None = None
    """Where its patch applies, if not in the working folder."""

    @property
    def units(self) -> list[Unit]:
        """The compiles that it changes."""
        match self.change:
            case Precompile(headers):
                return [unit for header in headers for unit in header.units]
            case Unity(batches):
                return [unit for batch in batches for unit in batch]
            case Edit(units=units) | AddFlag(units=units):
                return units
        return []

    @property
    def predicted_saved_ns(self) -> int | None:
        return sum(self.saved_ns.values()) if self.saved_ns else None

    @property
    def is_worthwhile(self) -> bool:
        return self.status in ("predicted", "measured")

    @property
    def best_saved_ns(self) -> int | None:
        """Measured if it was, and none if the trial failed."""
        return self.predicted_saved_ns if self.status == "predicted" else self.measured_saved_ns


def files_of(units: Sequence[Unit]) -> list[str]:
    return sorted({unit.file for unit in units})
