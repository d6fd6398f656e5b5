"""Interprets `main` of an MLIR file with xDSL, with block counters if passtime asks for them.

passtime run --blocks -- python run.py collatz.mlir 100
passtime blocks profile.passtime --function steps
"""

import sys
from pathlib import Path

from counting import CountFunctions, add_counters
from xdsl.context import Context
from xdsl.dialects import arith, builtin, cf, func
from xdsl.interpreter import Interpreter
from xdsl.interpreters.arith import ArithFunctions
from xdsl.interpreters.cf import CfFunctions
from xdsl.interpreters.func import FuncFunctions
from xdsl.parser import Parser

import passtime


def parse(text):
    context = Context()
    for dialect in (arith.Arith, builtin.Builtin, cf.Cf, func.Func):
        context.load_dialect(dialect)
    return Parser(context, text).parse_module()


def interpret(module, arguments, listeners=()):
    interpreter = Interpreter(module, listeners=listeners)
    for functions in (ArithFunctions(), CfFunctions(), FuncFunctions(), CountFunctions()):
        interpreter.register_implementations(functions)
    results = interpreter.call_op("main", tuple(builtin.IntegerAttr(value, 64) for value in arguments))
    return tuple(result.value.data for result in results)


if __name__ == "__main__":
    module = parse(Path(sys.argv[1]).read_text())
    if passtime.BlockCounters.are_wanted():
        for op in module.ops:
            if isinstance(op, func.FuncOp) and not op.is_declaration:
                add_counters(op)
    print(*interpret(module, map(int, sys.argv[2:])))
