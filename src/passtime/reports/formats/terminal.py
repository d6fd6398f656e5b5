"""What the stream that a report goes to can show."""

import os
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self, TextIO

import click
from rich.cells import cell_len, set_cell_size

from passtime.reports.humanize import harmless, shortened

_NARROWEST = 30
_EIGHTHS = " ▏▎▍▌▋▊▉█"


@dataclass(frozen=True)
class Terminal:
    """The defaults are those of a file."""

    width: int = 80
    colour: bool = False
    encoding: str = "utf-8"

    @classmethod
    def of(cls, stream: TextIO | None) -> Self:
        """The settings for a stream, or for a file if it is None."""
        width, colour = cls.width, False
        if stream is not None:
            with suppress(OSError, ValueError):
                width = os.get_terminal_size(stream.fileno()).columns or width
            capable = stream.isatty() and os.environ.get("TERM") != "dumb"
            colour = (capable or bool(os.environ.get("FORCE_COLOR"))) and not os.environ.get("NO_COLOR")
        with suppress(KeyError, ValueError):
            width = int(os.environ["COLUMNS"]) or width
        return cls(max(width, _NARROWEST), colour, getattr(stream, "encoding", None) or cls.encoding)

    def styled(self, text: str, **style: Any) -> str:
        return click.style(text, **style) if self.colour and style and text.strip() else text

    def printable(self, text: str) -> str:
        return harmless(text).encode(self.encoding, "backslashreplace").decode(self.encoding)

    def bar(self, fraction: float, width: int) -> str:
        if self.printable(_EIGHTHS) != _EIGHTHS:
            return "#" * round(fraction * width)
        whole, part = divmod(round(fraction * width * 8), 8)
        return (_EIGHTHS[-1] * whole + _EIGHTHS[part]).rstrip()


def fitted(text: str, width: int) -> str:
    """The text, shortened or padded to fill `width` cells. Some characters take two."""
    length = width
    while (over := cell_len(short := shortened(text, length)) - width) > 0 and length > 3:
        length = max(length - (over + 1) // 2, 3)
    return set_cell_size(short, width)
