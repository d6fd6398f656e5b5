"""A counter that lives in a register inside one loop, written in SSA form.

    loop:   %now = phi i64 [ 0, %before ], [ %next, %loop ]
            %next = add i64 %now, 1
    exit:   %sum = phi i64 [ %next, %loop ]

That is the form of an induction variable. Where LLVM can tell the loop's trips from its own variable, its
code generator works out %sum from those, and nothing is left in the loop.
"""

from collections.abc import Mapping, Sequence

from passtime.blocks.llvm.syntax import BlockText


class Register:
    def __init__(self, name: str) -> None:
        self._name = name
        self._counting: set[str] = set()
        self.body: list[BlockText] = []
        self.exits: list[BlockText] = []

    def value_in(self, block: BlockText) -> str:
        """At the start of a block of the body, or of an exit."""
        label = block.label.strip('"')
        return f'%"{self._name}.{label}"'

    def increment(self, block: BlockText) -> list[str]:
        self._counting.add(block.label)
        return [f"  {self._after(block)} = add i64 {self.value_in(block)}, 1"]

    def add_phis(self, predecessors: Mapping[str, Sequence[str]]) -> None:
        """Call it last. `predecessors` has a label once for each edge."""
        values = {block.label: self._after(block) for block in self.body}
        for block in (*self.body, *self.exits):
            sources = ", ".join(
                f"[ {values.get(label, 0)}, %{label} ]" for label in predecessors[block.label]
            )
            block.instructions.insert(0, f"  {self.value_in(block)} = phi i64 {sources}")

    def _after(self, block: BlockText) -> str:
        return (
            self.value_in(block).replace(".", ".after.", 1)
            if block.label in self._counting
            else self.value_in(block)
        )
