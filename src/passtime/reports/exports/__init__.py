"""Profiles for other viewers. Adding a format takes a file in this package and a line here."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from typing import Protocol, cast

from passtime.analysis.stacks import only_stated
from passtime.model.profile import Profile
from passtime.reports.humanize import counted

FORMATS = ("perfetto", "speedscope", "pprof", "folded")
"""Modules that are an `Exporter`."""

_MOST_LISTED = 3


class Exporter(Protocol):
    def render(self, profile: Profile, warnings: list[str]) -> Iterator[bytes]:
        """The file, in parts. What the format cannot tell truly is added to `warnings`."""


def exporter(name: str) -> Exporter:
    return cast(Exporter, import_module(f"{__name__}.{name}"))


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED:,} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(names[:_MOST_LISTED]) + more


def omissions(profile: Profile) -> Iterator[str]:
    """What no format shows."""
    if stated := only_stated(profile.names, profile.processes):
        yield (
            f"The export leaves out {counted(len(stated), 'stated total')} with no place in the call tree "
            f"({listed(stated)}). `passtime report` shows every pass."
        )
