"""Adds the counters. Only named values and blocks are added, so that the numbered ones keep their numbers."""

import re
from collections.abc import Callable, Iterator
from itertools import count

from passtime.blocks.graph import Site
from passtime.blocks.llvm.module import Module, targets
from passtime.blocks.llvm.syntax import BlockText, FunctionText, opcode, unquote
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
        """The type of the counters' address. Before LLVM 15 pointers have types, which later ones read too."""
        self._is_atomic = unit.placement == "atomic"
        self._serials = count()
        self._planned = [
            (function, unit.add(self.module.describe(function, name, source)))
            for function in self.module.functions()
            if (name := name_of(unquote(function.symbol))) is not None
        ]

    def rewrite(self, array: str) -> str:
        """The module with counters in `array`, a constant of type `pointer`. Call it once."""
        for function, counters in self._planned:
            self._instrument(function, counters, array)
        return "\n".join(map(str, self.module.items))

    def _instrument(self, function: FunctionText, counters: dict[Site, int], array: str) -> None:
        added: dict[int, list[BlockText]] = {}
        for site, index in counters.items():
            block = function.blocks[site.block]
            counter = f"{self.pointer} getelementptr (i64, {self.pointer} {array}, i64 {index})"
            if site.successor is None:
                start = _first_free_place(block)
                block.instructions[start:start] = self._increment(counter)
            elif len(set(targets(block.instructions[-1]))) == 1:
                block.instructions[-1:-1] = self._increment(counter)
            else:
                detours = self._split(block, function.blocks[site.successor], counter)
                added.setdefault(site.block, []).extend(detours)
        function.blocks = [
            each for index, block in enumerate(function.blocks) for each in (block, *added.get(index, ()))
        ]

    def _split(self, source: BlockText, target: BlockText, counter: str) -> Iterator[BlockText]:
        """Cases of a switch that share a target each have an entry in its phis, so each gets a detour."""
        to_target = re.compile(rf"label %{re.escape(target.label)}(?![-\w.$])")
        for _ in range(targets(source.instructions[-1]).count(target.label)):
            label = f"passtime.edge.{next(self._serials)}"
            source.instructions[-1] = to_target.sub(f"label %{label}", source.instructions[-1], count=1)
            for index, text in enumerate(target.instructions):
                if opcode(text) == "phi":
                    target.instructions[index] = text.replace(f", %{source.label} ]", f", %{label} ]", 1)
            yield BlockText(label, f"{label}:", [*self._increment(counter), f"  br label %{target.label}"])

    def _increment(self, counter: str) -> list[str]:
        """Volatile, because attributes such as `memory(none)` are now false. Taking them off instead would
        change the code that is generated for calls of `sqrt` and its like."""
        value = f"%passtime.{next(self._serials)}"
        if self._is_atomic:
            return [f"  {value} = atomicrmw volatile add {counter}, i64 1 monotonic"]
        return [
            f"  {value} = load volatile i64, {counter}, align 8",
            f"  {value}.next = add i64 {value}, 1",
            f"  store volatile i64 {value}.next, {counter}, align 8",
        ]


def _first_free_place(block: BlockText) -> int:
    return next(index for index, text in enumerate(block.instructions) if opcode(text) not in _LEADING)
