"""Block counts for xDSL: all that an IR has to supply to use `passtime.BlockCounters`."""

from xdsl import ir
from xdsl.dialects import cf, func
from xdsl.interpreter import InterpreterFunctions, impl, register_impls
from xdsl.irdl import IRDLOperation, irdl_op_definition

import passtime


@irdl_op_definition
class CountOp(IRDLOperation):
    """Adds 1 to a counter. A back end would lower it to an addition at `counters.address + 8 * index`."""

    name = "passtime.count"

    def __init__(self, counters: passtime.BlockCounters, index: int):
        super().__init__()
        self.counters, self.index = counters, index


@register_impls
class CountFunctions(InterpreterFunctions):
    @impl(CountOp)
    def run_count(self, interpreter, op, arguments):
        op.counters.values[op.index] += 1
        return ()


def add_counters(function: func.FuncOp) -> passtime.BlockCounters:
    """Run this after the last pass that changes the code."""
    blocks = list(function.body.blocks)
    indices = {block: index for index, block in enumerate(blocks)}
    described = [
        passtime.Block(
            block.name_hint or f"bb{index}",
            successors=[indices[successor] for successor in block.last_op.successors],
            listing=[str(op) for op in block.ops],
            may_leave=any(isinstance(op, func.CallOp) for op in block.walk()),
        )
        for index, block in enumerate(blocks)
    ]
    counters = passtime.BlockCounters(function.sym_name.data, described, tool="xdsl")
    for index, (block, successor) in enumerate(counters.sites):
        where = blocks[block] if successor is None else split_edge(blocks[block], blocks[successor])
        where.insert_op_before(CountOp(counters, index), where.first_op)
    return counters


def split_edge(source: ir.Block, target: ir.Block) -> ir.Block:
    """A new block that runs just when `source` goes to `target`."""
    between = ir.Block(arg_types=target.arg_types)
    between.add_op(cf.BranchOp(target, *between.args))
    source.parent.add_block(between)
    source.last_op.successors = [between if to is target else to for to in source.last_op.successors]
    return between
