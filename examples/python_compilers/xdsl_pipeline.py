"""xdsl-opt simplifies and lowers sixty generated functions.

passtime run -- python xdsl_pipeline.py [XDSL-OPT FLAGS...]
"""

import hashlib
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from xdsl.xdsl_opt_main import xDSLOptMain

PIPELINE = "canonicalize,cse,licm,convert-scf-to-cf,canonicalize,dce"
FUNCTION = """
func.func @f{number}(%x: i32, %n: index) -> i32 {{
  %first = arith.constant 0 : index
  %step = arith.constant 1 : index
  %result = scf.for %i = %first to %n step %step iter_args(%sum0 = %x) -> (i32) {{{body}
    scf.yield %sum12 : i32
  }}
  func.return %result : i32
}}
"""
TERM = """
    %c{k} = arith.constant {constant} : i32
    %a{k} = arith.addi %x, %c{k} : i32
    %b{k} = arith.addi %x, %c{k} : i32
    %m{k} = arith.muli %a{k}, %b{k} : i32
    %sum{next} = arith.addi %sum{k}, %m{k} : i32"""
BODY = "".join(TERM.format(k=k, next=k + 1, constant=k % 3) for k in range(12))
SOURCE = "".join(FUNCTION.format(number=number, body=BODY) for number in range(60))


def build(*flags):
    with TemporaryDirectory() as folder:
        source, output = Path(folder, "loops.mlir"), Path(folder, "lowered.mlir")
        source.write_text(SOURCE)
        xDSLOptMain(args=[str(source), "-p", PIPELINE, "-o", str(output), *flags]).run()
        return output.read_text()


if __name__ == "__main__":
    print(hashlib.sha256(build(*sys.argv[1:]).encode()).hexdigest())
