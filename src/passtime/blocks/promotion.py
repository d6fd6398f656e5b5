"""The counters that `--counters fast` keeps in registers while a loop runs, and stores at its exits."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from passtime.blocks.graph import Block, Site
from passtime.blocks.loops import Loops

_MOST_REGISTERS, _MOST_STORES = 16, 200
"""One that finds no register costs what a plain counter does. But every exit has a store for each."""


class Promotion(NamedTuple):
    body: set[int]
    sites: list[Site]
    exits: list[Site]


def promotions(blocks: Sequence[Block], sites: Iterable[Site]) -> Iterator[Promotion]:
    """For innermost loops that only their exits can leave, so that no `exit` or exception loses a count."""
    loops, inside = Loops([block.successors for block in blocks]), dict[int, list[Site]]()
    for site in sites:
        inside.setdefault(site.block, []).append(site)
    taken: set[int] = set()
    for body in loops.bodies.values():
        if len(body & loops.bodies.keys()) > 1 or body & taken:
            continue
        if any(blocks[index].may_leave or not blocks[index].can_split for index in body):
            continue
        own = [s for index in sorted(body) for s in inside.get(index, ()) if s.successor in (None, *body)]
        edges = (Site(index, to) for index in sorted(body) for to in dict.fromkeys(blocks[index].successors))
        exits = [edge for edge in edges if edge.successor not in body]
        if len(own) <= _MOST_REGISTERS and 0 < len(own) * len(exits) <= _MOST_STORES:
            taken |= body
            yield Promotion(body, own, exits)
