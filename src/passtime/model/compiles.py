"""What is known of how a C or C++ file was compiled."""

from typing import NamedTuple

from msgspec import Struct


class Compile(Struct, frozen=True, omit_defaults=True):
    """The part that a profile keeps."""

    language: str
    """`c` or `c++`."""
    digest: str
    """Of the compiler and all its flags. Compiles with the same one could share a precompiled header."""
    flags: tuple[str, ...] = ()
    """Those that explain its cost, such as -O2 and -g."""
    folder: str = "."
    output: str | None = None
    """As the command named it, from `folder`."""
    linked_into: tuple[str, ...] = ()
    """The programs and libraries that took the output in the same run."""
    link_order: int | None = None
    """Of the first of those among all the links of the run, from 1."""
    place: int = 0
    """Among the objects of one of those, which have the order of their sources."""


class CommandLine(NamedTuple):
    """For running a compile or a link again. It is never part of a profile."""

    program: str
    arguments: tuple[str, ...]
    """Without any that name an output. Those of a compile lack the source too, and their paths are whole."""
    folder: str
    variables: tuple[tuple[str, str], ...]
