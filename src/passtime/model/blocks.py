"""How often each basic block of a compiled function ran."""

from msgspec import Struct, field


class Place(Struct, frozen=True, array_like=True):
    file: str
    line: int
    function: str
    inlined_at: int
    """The index of an earlier place of the same function, or -1."""


class CountedBlock(Struct, array_like=True):
    label: str
    count: int | None
    successors: list[int] = field(default_factory=list)
    """Indices of blocks, without repeats."""
    edge_counts: list[int | None] = field(default_factory=list)
    """One for each successor."""
    listing: list[str] = field(default_factory=list)
    """The instructions before counters were added. Empty if the source does not give them."""
    places: list[int] = field(default_factory=list)
    """For each instruction, an index into the function's places or -1. Empty if none is known."""


class CountedFunction(Struct, kw_only=True, omit_defaults=True):
    """Functions are copies of one another if their tool, name, identity and graph are equal."""

    tool: str
    name: str
    """As the compiler has it, so perhaps mangled."""
    identity: str = ""
    is_copy: bool = False
    """An inline function. Its copies may have been optimised differently, and the linker keeps only one."""
    file: str | None = None
    line: int | None = None
    entries: int | None = None
    increments: int | None = None
    """How often its counters were added to, which is what counting cost."""
    blocks: list[CountedBlock]
    """The first is the entry."""
    places: list[Place] = field(default_factory=list)


class BlockCounts(Struct, omit_defaults=True):
    functions: list[CountedFunction]
    sources: dict[str, dict[int, str]] = field(default_factory=dict)
    """By file and line, the text of the source as it was compiled."""
