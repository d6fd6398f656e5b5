"""The part of a build tool's own graph that a run carried out. It has names, and never commands.

The tool's process has a `Graph`, and each of its children that was a job of that graph has a `Step`. They
refer to each other by *node*: a step's number, or `~n` for the graph's join n.
"""

from msgspec import Struct


class Step(Struct, frozen=True, omit_defaults=True):
    """One job of a build, which the process and all that it started carried out."""

    name: str
    number: int = 0
    """Unique among the children of one parent, and not negative."""
    after: tuple[int, ...] = ()
    """The nodes that had to end before it could start."""
    after_metadata: tuple[int, ...] = ()
    """The steps of which it needed only the metadata, as under cargo's pipelining."""
    metadata_ns: int | None = None
    """How long after its start its own metadata was written."""
    pool: str | None = None
    parallel_ns: int = 0
    """The work that it spreads over threads whenever the build has slots to spare."""
    threads: int = 1
    """How many threads that work can keep busy."""


class Graph(Struct, frozen=True, omit_defaults=True):
    tool: str
    jobs: int | None = None
    """The number of jobs, if the tool's command line gave one."""
    joins: tuple[tuple[int, ...], ...] = ()
    """Sets of nodes, such as a phony target, stored once for all that wait for them.

    A join refers to no later join.
    """
    pools: dict[str, int] = {}
    """The most steps of each pool that may run at once."""
    fault: str | None = None
    """Why the steps are not known."""
