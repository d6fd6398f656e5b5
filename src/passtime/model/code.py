"""Samples of a compiler's own code, as subjects.

A stack is a path of `code` subjects, with a `line` below it for Python. These are an axis of their own: their
time is CPU time as sampled, and need not add up to that of their pass. Their count is of samples.
"""

from msgspec import Struct

CODE, LINE = SAMPLED_KINDS = "code", "line"
NO_SYMBOL = "(no symbol)"
"""It ends the name of a function that has none."""
CALLS_UNNAMED = f" > {NO_SYMBOL}"
"""After a function's name, it stands for all that this calls which has no symbol. Unlike an address, that
tells a reader where the code is, and is the same in the next build."""
CODE_TOOL = "sampled code"
"""The tool of a function that stands in a call tree, below its pass."""


class Phase(Struct, frozen=True, order=True):
    """A pass that no timer has measured. It is a function, and its time is sampled."""

    tool: str
    name: str
    timer: str | None = None
    """For Python, the argument of `--timer` that makes it a pass with exact times, under the same name."""
