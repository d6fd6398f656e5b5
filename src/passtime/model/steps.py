"""The steps of a build tool's own graph."""

from msgspec import Struct


class Step(Struct, frozen=True, omit_defaults=True):
    """One job of a build, which the process and all that it started carried out."""

    name: str
    after: tuple[str, ...] = ()
    """The names of the steps of the same run that it had to wait for."""
