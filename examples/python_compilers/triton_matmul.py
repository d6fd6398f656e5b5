"""Triton compiles a matrix product for an NVIDIA H100, ahead of time. It needs no GPU.

TRITON_CACHE_DIR=$(mktemp -d) passtime run -- python triton_matmul.py
"""

import hashlib

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

SIGNATURE = {"a": "*fp16", "b": "*fp16", "c": "*fp32", "depth": "i32", "width": "i32", "tile": "constexpr"}


@triton.jit
def matmul(a, b, c, depth, width, tile: tl.constexpr):
    offsets = tl.arange(0, tile)
    rows = tl.program_id(0) * tile + offsets
    columns = tl.program_id(1) * tile + offsets
    total = tl.zeros((tile, tile), tl.float32)
    for start in range(0, depth, tile):
        left = tl.load(a + rows[:, None] * depth + (start + offsets)[None, :])
        right = tl.load(b + (start + offsets)[:, None] * width + columns[None, :])
        total += tl.dot(left, right)
    tl.store(c + rows[:, None] * width + columns[None, :], total)


def build():
    source = triton.compiler.ASTSource(matmul, SIGNATURE, {"tile": 64})
    return triton.compile(source, target=GPUTarget("cuda", 90, 32)).asm["ptx"]


if __name__ == "__main__":
    print(hashlib.sha256(build().encode()).hexdigest())
