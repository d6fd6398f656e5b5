"""What `doctor` has found out about one thing. The fields are public, as the rows of its JSON."""

from typing import Literal

from msgspec import Struct

Status = Literal["ok", "untried", "failed"]
"""`untried` is an adapter that attached to a version of its compiler which it has not been tested with."""


class Diagnosis(Struct, frozen=True, kw_only=True):
    name: str
    kind: Literal["passtime", "python", "adapter", "plug-in", "native"]
    version: str | None = None
    path: str | None = None
    """The program, or for a compiler that is hosted in Python, the Python."""
    status: Status = "ok"
    reason: str | None = None
    """Unless the status is `ok`: why not, and what to do."""
