"""The loops of a control-flow graph, and a guess from them at how often each block runs."""

from collections import Counter
from collections.abc import Sequence

Successors = Sequence[Sequence[int]]

_TRIPS = 8.0
"""How often a loop is guessed to go round."""


class Loops:
    """A loop is found by an edge back to a block on the path of a depth-first search. That block is its
    header. In an irreducible loop the header is just the entry that the search took first."""

    def __init__(self, successors: Successors) -> None:
        self.order: list[int] = []
        """The reachable blocks, each before its successors except along back edges."""
        self.latches: dict[int, list[int]] = {}
        """For each header, the blocks with a back edge to it."""
        self._entered: dict[int, int] = {}
        self._last_below: dict[int, int] = {}
        self._search(successors)
        predecessors: list[list[int]] = [[] for _ in successors]
        for block in self.order:
            for successor in successors[block]:
                predecessors[successor].append(block)
        self.bodies = {header: self._body(header, predecessors) for header in self.latches}
        """For each header, the blocks of its loop and of the loops inside it."""
        self.depths = Counter(block for body in self.bodies.values() for block in body)

    def _search(self, successors: Successors) -> None:
        self._entered[0] = 0
        path = [(0, iter(dict.fromkeys(successors[0])))]
        while path:
            block, rest = path[-1]
            successor = next(rest, None)
            if successor is None:
                self._last_below[block] = len(self._entered) - 1
                self.order.append(path.pop()[0])
            elif successor not in self._entered:
                self._entered[successor] = len(self._entered)
                path.append((successor, iter(dict.fromkeys(successors[successor]))))
            elif successor not in self._last_below:
                self.latches.setdefault(successor, []).append(block)
        self.order.reverse()

    def _body(self, header: int, predecessors: Successors) -> set[int]:
        below = range(self._entered[header], self._last_below[header] + 1)
        body, pending = {header}, list(self.latches[header])
        while pending:
            block = pending.pop()
            if block not in body and self._entered[block] in below:
                body.add(block)
                pending += predecessors[block]
        return body


def guess_frequencies(
    successors: Successors, likelihoods: Sequence[float]
) -> tuple[list[float], dict[tuple[int, int], float]]:
    """Runs per call of each block and each edge. `likelihoods` weighs a block against its siblings."""
    loops = Loops(successors)
    depths = loops.depths
    blocks, edges = [1.0] + [0.0] * (len(successors) - 1), {}
    done = set()
    for block in loops.order:
        done.add(block)
        if block in loops.latches:
            blocks[block] = min(blocks[block] * _TRIPS, 1e100)
        shares = {
            to: likelihoods[to] / (_TRIPS - 1 if depths[to] < depths[block] and to not in done else 1)
            for to in successors[block]
        }
        whole = sum(shares.values())
        for to, share in shares.items():
            edges[block, to] = blocks[block] * share / whole
            if to not in done:
                blocks[to] += edges[block, to]
    return blocks, edges
