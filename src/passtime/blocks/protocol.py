"""`passtime.BlockCounters`: block counts for any IR."""

from collections.abc import Sequence

from passtime.blocks import live
from passtime.blocks.graph import Block, Site
from passtime.blocks.solving import Counts, solve
from passtime.blocks.unit import RESERVED, Function, Unit


class BlockCounters:
    """The counters of one function. Make the code add 1 to `values[i]` whenever it passes `sites[i]`.

    Under `passtime run --blocks` or `record(blocks=True)` the counts reach the profile by themselves.
    """

    def __init__(
        self,
        name: str,
        blocks: Sequence[Block],
        *,
        tool: str = "",
        file: str | None = None,
        placement: str | None = None,
    ) -> None:
        _check(blocks)
        unit = Unit(tool, placement or live.placement)
        self._blocks = tuple(blocks)
        self.placement = unit.placement
        """With `atomic`, the code must add atomically."""
        self.sites: list[Site] = list(unit.add(Function(name, self._blocks, file, identity=file or "")))
        counters = live.Counters(unit)
        self.values = counters.values[RESERVED : unit.size]
        """Unsigned 64-bit integers."""
        self.address = counters.address + 8 * RESERVED
        """Of `values`, for machine code. It stays valid as long as the process."""

    @staticmethod
    def are_wanted() -> bool:
        """Whether block counts are being recorded."""
        return live.is_counting()

    def solve(self) -> Counts:
        """The counts that the present values stand for."""
        return solve(self._blocks, self.sites, self.values)


def _check(blocks: Sequence[Block]) -> None:
    if not blocks:
        raise ValueError("a function needs at least one block")
    for block in blocks:
        if not all(isinstance(to, int) and 0 <= to < len(blocks) for to in block.successors):
            raise ValueError(
                f"the successors of {block.label!r} must be indices of blocks: {block.successors}"
            )
        if block.lines and len(block.lines) != len(block.listing):
            raise ValueError(f"{block.label!r} must have one entry in `lines` for each in `listing`, or none")
