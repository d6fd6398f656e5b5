"""Adds the counters. Only named values and blocks are added, so that the numbered ones keep their numbers."""

import re
from collections.abc import Callable, Iterator
from itertools import count

from passtime.blocks.graph import Site
from passtime.blocks.llvm.module import Module, targets
from passtime.blocks.llvm.registers import Register
from passtime.blocks.llvm.syntax import BlockText, FunctionText, opcode, unquote
from passtime.blocks.promotion import Promotion, promotions
from passtime.blocks.unit import Unit

_LEADING = ("phi", "landingpad", "catchpad", "cleanuppad", "alloca")
_OPAQUE_POINTER = re.compile(r"[ (<]ptr[ ,)>\n]")


class Rewriter:
    """Plans the counters of a module, which tells how many there are, and then adds them."""

    def __init__(
        self,
        text: str,
        unit: Unit,
        source: str | None,
        name_of: Callable[[str], str | None] = lambda name: name,
    ) -> None:
        """`name_of` gives the name that reports are to show for a symbol, or None to leave it uncounted."""
        self.module = Module(text)
        self.pointer = "ptr" if _OPAQUE_POINTER.search(re.sub(r'"[^"\n]*"|;.*', "", text)) else "i64*"
        """The type of the counters' address. Before LLVM 15 pointers have types, which all read."""
        self._is_atomic = unit.placement == "atomic"
        self._is_fast = unit.placement == "fast"
        self._serials = count()
        self._planned: list[tuple[FunctionText, dict[Site, int], list[Promotion]]] = []
        for function in self.module.functions():
            if (name := name_of(unquote(function.symbol))) is not None:
                described = self.module.describe(function, name, source, survives_kill=not self._is_fast)
                counters = unit.add(described)
                loops = list(promotions(described.blocks, counters)) if self._is_fast else []
                self._planned.append((function, counters, loops))

    def rewrite(self, array: str) -> str:
        """The module with counters in `array`, a constant of type `pointer`. Call it once."""
        for function, counters, loops in self._planned:
            addresses = {
                site: f"{self.pointer} getelementptr (i64, {self.pointer} {array}, i64 {index})"
                for site, index in counters.items()
            }
            self._instrument(function, addresses, loops)
        return "\n".join(map(str, self.module.items))

    def _instrument(self, function: FunctionText, counters: dict[Site, str], loops: list[Promotion]) -> None:
        blocks, exits = function.blocks, [edge for loop in loops for edge in loop.exits]
        # For each edge that gets code, the blocks at whose end that goes.
        edges = {
            site: self._ends_of(blocks[site.block], blocks[site.successor])
            for site in dict.fromkeys([*counters, *exits])
            if site.successor is not None
        }
        registers: dict[Site, Register] = {}
        for loop in loops:
            inner = (edge for edge in edges if {edge.block, edge.successor} <= loop.body)
            detours = [each for edge in inner for each in edges[edge] if each is not blocks[edge.block]]
            for site in loop.sites:
                register = registers[site] = Register(f"passtime.{next(self._serials)}")
                register.body = [*(blocks[index] for index in loop.body), *detours]
                register.exits = [each for edge in loop.exits for each in edges[edge]]
                for block in register.exits:
                    block.instructions[-1:-1] = self._addition(counters[site], register.value_in(block))
        for site, counter in counters.items():
            for block in edges.get(site) or [blocks[site.block]]:
                at = _first_free_place(block) if site.successor is None else -1
                code = registers[site].increment(block) if site in registers else self._addition(counter, "1")
                block.instructions[at:at] = code
        added: dict[int, list[BlockText]] = {}
        for edge, ends in edges.items():
            added.setdefault(edge.block, []).extend(each for each in ends if each is not blocks[edge.block])
        function.blocks = [each for at, block in enumerate(blocks) for each in (block, *added.get(at, ()))]
        predecessors = _predecessors(function) if registers else {}
        for register in registers.values():
            register.add_phis(predecessors)

    def _ends_of(self, source: BlockText, target: BlockText) -> list[BlockText]:
        return (
            [source] if len(set(targets(source.instructions[-1]))) == 1 else list(self._split(source, target))
        )

    def _split(self, source: BlockText, target: BlockText) -> Iterator[BlockText]:
        """Cases of a switch that share a target each have an entry in its phis, so each gets a detour."""
        to_target = re.compile(rf"label %{re.escape(target.label)}(?![-\w.$])")
        for _ in range(targets(source.instructions[-1]).count(target.label)):
            label = f"passtime.edge.{next(self._serials)}"
            source.instructions[-1] = to_target.sub(f"label %{label}", source.instructions[-1], count=1)
            for index, text in enumerate(target.instructions):
                if opcode(text) == "phi":
                    target.instructions[index] = text.replace(f", %{source.label} ]", f", %{label} ]", 1)
            yield BlockText(label, f"{label}:", [f"  br label %{target.label}"])

    def _addition(self, counter: str, amount: str) -> list[str]:
        """Volatile, because attributes such as `memory(none)` are now false. Taking them off instead would
        change the code that is generated for calls of `sqrt` and its like."""
        value = f"%passtime.{next(self._serials)}"
        if self._is_atomic:
            return [f"  {value} = atomicrmw volatile add {counter}, i64 {amount} monotonic"]
        return [
            f"  {value} = load volatile i64, {counter}, align 8",
            f"  {value}.next = add i64 {value}, {amount}",
            f"  store volatile i64 {value}.next, {counter}, align 8",
        ]


def _predecessors(function: FunctionText) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for block in function.blocks:
        for label in targets(block.instructions[-1]):
            found.setdefault(label, []).append(block.label)
    return found


def _first_free_place(block: BlockText) -> int:
    return next(index for index, text in enumerate(block.instructions) if opcode(text) not in _LEADING)
