"""What the recipes of all build systems are made from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from passtime.advising.texts import path_from
from passtime.analysis.advice.build import Unit
from passtime.analysis.advice.remedy import Header
from passtime.model.compiles import CommandLine


@dataclass(frozen=True)
class Plan:
    home: Path
    folder: Path
    """Where the files go."""
    units: list[Unit]
    """All those of the build."""
    lines: Mapping[int, CommandLine]
    headers: Mapping[str, Header] = field(default_factory=dict)
    """By the name of its file, as are the batches."""
    batches: Mapping[str, list[Unit]] = field(default_factory=dict)

    def path(self, name: str) -> str:
        """Of something that the profile names, as seen from the folder."""
        return path_from(self.folder, (self.home / name).resolve())

    def others(self, units: list[Unit]) -> list[Unit]:
        """The rest of the target that these are in."""
        return [unit for unit in self.units if target_of(unit) == target_of(units[0]) and unit not in units]


def plain(text: str) -> str:
    """A name from a profile must not become a command of the build system."""
    return re.sub(r"[^\w.+/@-]", "_", text)


def target_of(unit: Unit) -> str:
    return plain(unit.target) or "YOUR_TARGET"
