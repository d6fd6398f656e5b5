"""The include graph. Most headers include the same ones in every compile, so compiles share its parts."""

from typing import NamedTuple

HEADER = "header"
SOURCE = -1
"""In place of a header's label, the file that was compiled."""


class Inclusion(NamedTuple):
    """A file, and all that it includes directly in some compile, skipped includes too."""

    header: int
    included: tuple[int, ...]
    is_system: bool = False
    """Whether the compiler took it for a system header."""
